// Positions for nodes that have none. They depend only on the graph and the order of its nodes,
// so a site looks the same at every visit and in every browser.

import { placeConnected } from "./stress.js";

/** @typedef {import("./stress.js").Positions} Positions */

const GAP = 1.5;
const GOLDEN_ANGLE = 2.4;

/** @param {Iterable<number>} values */
export function rangeOf(values) {
  let [min, max] = [Infinity, -Infinity];
  for (const value of values) {
    min = Math.min(min, value);
    max = Math.max(max, value);
  }
  return { min, max, size: max - min };
}

/**
 * Turns most edges to the axes, and has the order of names run right and down.
 * @param {Positions} at @param {number[][]} neighbours
 */
function orient({ x, y }, neighbours) {
  let [cos, sin] = [0, 0];
  neighbours.forEach((others, i) => {
    for (const other of others) {
      const angle = 4 * Math.atan2(y[other] - y[i], x[other] - x[i]);
      cos += Math.cos(angle);
      sin += Math.sin(angle);
    }
  });
  const turn = Math.atan2(sin, cos) / 4;
  const axes = [turn, turn + Math.PI / 2].map((angle) => {
    const along = x.map((_, i) => x[i] * Math.cos(angle) + y[i] * Math.sin(angle));
    const trend = along.reduce((sum, value, i) => sum + value * (i - (x.length - 1) / 2), 0);
    const values = along.map((value) => (trend < 0 ? -value : value));
    const { min, size } = rangeOf(values);
    return { values: values.map((value) => value - min), size, trend: Math.abs(trend) };
  });
  const [a, b] = axes;
  const isSquare = Math.abs(a.size - b.size) < 0.1 * a.size;
  const [across, down] = (isSquare ? a.trend >= b.trend : a.size > b.size) ? [a, b] : [b, a];
  return { across, down };
}

/**
 * Largest first.
 * @param {number[][]} neighbours @param {number[]} nodes
 */
function componentsOf(neighbours, nodes) {
  const unseen = new Set(nodes);
  const components = [];
  for (const first of unseen) {
    const members = [first];
    unseen.delete(first);
    for (const node of members)
      for (const next of neighbours[node]) if (unseen.delete(next)) members.push(next);
    components.push(members.sort((a, b) => a - b));
  }
  return components.sort((a, b) => b.length - a.length);
}

/**
 * Places these nodes, with their connected parts in rows.
 * @param {Positions} at @param {number[][]} neighbours @param {number[]} nodes
 */
export function layOut({ x, y }, neighbours, nodes) {
  const parts = componentsOf(neighbours, nodes).map((members) => {
    const local = new Map(members.map((node, i) => [node, i]));
    const links = members.map((node) => neighbours[node].flatMap((next) => local.get(next) ?? []));
    return { members, ...orient(placeConnected(links), links) };
  });
  const area = parts.reduce((sum, p) => sum + (p.across.size + GAP) * (p.down.size + GAP), 0);
  let [left, top, bottom] = [0, 0, 0];
  for (const { members, across, down } of parts) {
    if (left > Math.sqrt(1.6 * area)) [left, top] = [0, bottom + GAP];
    members.forEach((node, i) => {
      x[node] = left + across.values[i];
      y[node] = -(top + down.values[i]);
    });
    left += across.size + GAP;
    bottom = Math.max(bottom, top + down.size);
  }
}

/**
 * Puts each node whose x is NaN beside its placed neighbours, or else in a row below the rest.
 * @param {Positions} at
 * @param {number[][]} neighbours
 * @param {number[]} nodes
 * @param {number} spacing
 */
export function fillIn({ x, y }, neighbours, nodes, spacing) {
  const waiting = new Set(nodes.filter((node) => Number.isNaN(x[node])));
  const placed = new Set(nodes.filter((node) => !waiting.has(node)));
  const left = rangeOf([...placed].map((node) => x[node])).min;
  const bottom = rangeOf([...placed].map((node) => y[node])).min;
  for (const anchor of placed)
    for (const node of neighbours[anchor].filter((next) => waiting.delete(next))) {
      const around = neighbours[node].filter((next) => placed.has(next));
      const away = spacing * (around.length > 1 ? 0.2 : 0.8);
      /** @param {Float64Array} axis */
      const mean = (axis) => around.reduce((sum, next) => sum + axis[next], 0) / around.length;
      x[node] = mean(x) + away * Math.cos(GOLDEN_ANGLE * node);
      y[node] = mean(y) + away * Math.sin(GOLDEN_ANGLE * node);
      placed.add(node);
    }
  [...waiting].forEach((node, i) => {
    x[node] = left + i * spacing;
    y[node] = bottom - 2 * spacing;
  });
}

/**
 * For each of some points, the shift that takes it clear of those with the same key. Neighbours end
 * up about 1 apart.
 * @param {string[]} keys @returns {Pose[]}
 */
export function fanOut(keys) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return keys.map((key) => {
    const rank = counts.get(key) ?? 0;
    counts.set(key, rank + 1);
    const [reach, angle] = [Math.sqrt(rank), Math.PI / 2 + GOLDEN_ANGLE * (rank - 1)];
    return { x: reach * Math.cos(angle), y: reach * Math.sin(angle) };
  });
}
