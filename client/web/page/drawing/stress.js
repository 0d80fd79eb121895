// Places one connected graph so that distances on the page match distances in hops: pivot MDS
// (Brandes and Pich 2006) gives the shape, and sparse stress (Ortmann et al. 2016) evens it out.

const PIVOTS = 40;
const SMALL_GRAPH = 400;
const MAX_NEAR = 30;

/** @typedef {{x: Float64Array, y: Float64Array}} Positions */

/** @param {number[][]} neighbours @param {number} source */
function hopsFrom(neighbours, source) {
  const hops = new Int32Array(neighbours.length).fill(-1);
  const queue = [source];
  hops[source] = 0;
  for (const node of queue)
    for (const next of neighbours[node])
      if (hops[next] < 0) {
        hops[next] = hops[node] + 1;
        queue.push(next);
      }
  return hops;
}

/**
 * Each is as far as can be from those before.
 * @param {number[][]} neighbours
 */
function choosePivots(neighbours) {
  const count = neighbours.length;
  const gap = new Float64Array(count).fill(Infinity);
  const owner = new Int32Array(count);
  const pivots = [];
  for (let node = 0; pivots.length < (count <= SMALL_GRAPH ? count : PIVOTS);) {
    const hops = hopsFrom(neighbours, node);
    const index = pivots.push({ node, hops, within: new Float64Array(count) }) - 1;
    for (let i = 0; i < count; i++)
      if (hops[i] < gap[i]) {
        gap[i] = hops[i];
        owner[i] = index;
      }
    node = gap.reduce((farthest, value, i) => (value > gap[farthest] ? i : farthest), 0);
  }
  // A pivot stands for the nodes nearest to it. within[d] counts those up to d hops away.
  for (let i = 0; i < count; i++) pivots[owner[i]].within[gap[i]]++;
  for (const { within } of pivots) for (let d = 1; d < count; d++) within[d] += within[d - 1];
  return pivots;
}

/** @param {Float64Array} a @param {Float64Array} b */
function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/**
 * By power iteration.
 * @param {Float64Array[]} matrix @param {Float64Array} [perpendicularTo]
 */
function mainAxis(matrix, perpendicularTo) {
  let axis = Float64Array.from(matrix, (_, i) => Math.sin(1 + i * i));
  for (let round = 0; round < 100; round++) {
    const next = Float64Array.from(matrix, (line) => dot(line, axis));
    if (perpendicularTo) {
      const shared = dot(next, perpendicularTo);
      next.forEach((value, i) => (next[i] = value - shared * perpendicularTo[i]));
    }
    const length = Math.sqrt(dot(next, next)) || 1;
    axis = next.map((value) => value / length);
  }
  return axis;
}

/** @param {Int32Array[]} hops @returns {Positions} */
function pivotMds(hops) {
  const count = hops[0].length;
  const means = new Float64Array(count);
  const columns = hops.map((from) => {
    const squares = new Float64Array(from).map((d) => d * d);
    const mean = squares.reduce((sum, value) => sum + value) / count;
    for (let i = 0; i < count; i++) means[i] += (squares[i] -= mean) / hops.length;
    return squares;
  });
  for (const column of columns) for (let i = 0; i < count; i++) column[i] -= means[i];
  const products = columns.map((a) => Float64Array.from(columns, (b) => dot(a, b)));
  const first = mainAxis(products);
  const [x, y] = [first, mainAxis(products, first)].map((axis) => {
    const along = new Float64Array(count);
    columns.forEach((column, p) => {
      for (let i = 0; i < count; i++) along[i] += axis[p] * column[i];
    });
    const stretch = dot(along, along) ** 0.25 || 1;
    return along.map((value) => value / stretch);
  });
  return { x, y };
}

/**
 * Some of the nodes that are two hops away.
 * @param {number[][]} neighbours @param {number} node
 */
function secondNeighbours(neighbours, node) {
  /** @type {Set<number>} */
  const found = new Set();
  for (const via of neighbours[node].slice(0, MAX_NEAR)) {
    const onward = neighbours[via];
    for (let i = 0; i < onward.length && found.size < MAX_NEAR && i < MAX_NEAR; i++)
      found.add(onward[(node + i) % onward.length]);
  }
  for (const nearer of [node, ...neighbours[node]]) found.delete(nearer);
  return [...found];
}

/**
 * For each node, flat triples of another node, the distance to it, and a weight.
 * Near ones come first.
 * @param {number[][]} neighbours @param {ReturnType<typeof choosePivots>} pivots
 */
function springsOf(neighbours, pivots) {
  return neighbours.map((direct, node) => {
    const springs = [];
    for (const other of direct) springs.push(other, 1, 1);
    const nearest = pivots.length < neighbours.length ? 3 : 2;
    if (nearest > 2)
      for (const other of secondNeighbours(neighbours, node)) springs.push(other, 2, 1 / 4);
    for (const { node: pivot, hops, within } of pivots) {
      const d = hops[node];
      if (d >= nearest) springs.push(pivot, d, within[d >> 1] / (d * d));
    }
    return Float32Array.from(springs);
  });
}

/**
 * Moves each node to where its springs would have it.
 * @param {Positions} at @param {Float32Array[]} springs @param {number} longest
 */
function relax({ x, y }, springs, longest) {
  springs.forEach((own, node) => {
    let sumX = 0;
    let sumY = 0;
    let total = 0;
    for (let i = 0; i < own.length && own[i + 1] <= longest; i += 3) {
      const other = own[i] | 0;
      const weight = own[i + 2];
      const dx = x[node] - x[other];
      const dy = y[node] - y[other];
      const stretch = own[i + 1] / (Math.sqrt(dx * dx + dy * dy) || 1);
      sumX += weight * (x[other] + dx * stretch);
      sumY += weight * (y[other] + dy * stretch);
      total += weight;
    }
    x[node] = sumX / total;
    y[node] = sumY / total;
  });
}

/**
 * An edge comes out about 1 long.
 * @param {number[][]} neighbours @returns {Positions}
 */
export function placeConnected(neighbours) {
  const count = neighbours.length;
  if (count < 3)
    return { x: Float64Array.from(neighbours, (_, i) => i), y: new Float64Array(count) };
  const pivots = choosePivots(neighbours);
  const { x, y } = pivotMds(pivots.slice(0, PIVOTS).map((pivot) => pivot.hops));
  let [wanted, got] = [0, 0];
  for (const { node, hops } of pivots)
    hops.forEach((d, i) => {
      wanted += d;
      got += Math.sqrt((x[i] - x[node]) ** 2 + (y[i] - y[node]) ** 2);
    });
  // The nudge parts nodes that the pivots cannot tell apart.
  for (let i = 0; i < count; i++) {
    x[i] = (x[i] * wanted) / (got || 1) + 0.05 * Math.cos(2.4 * i);
    y[i] = (y[i] * wanted) / (got || 1) + 0.05 * Math.sin(2.4 * i);
  }
  const isSmall = count <= SMALL_GRAPH;
  const springs = springsOf(neighbours, pivots);
  const rounds = isSmall ? Math.min(200, 30000 / count) : 15;
  for (let round = 0; round < rounds; round++) relax({ x, y }, springs, Infinity);
  // Each pivot leaves a dent around itself, which the short springs alone smooth out.
  for (let round = 0; round < (isSmall ? 0 : 40); round++) relax({ x, y }, springs, 2);
  return { x, y };
}
