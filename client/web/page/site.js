// The site as it is drawn: nodes with a place on a floor, and the edges between them.

import { allPages, call, ifAbsent, keep } from "./api.js";
import { fanOut, fillIn, layOut, rangeOf } from "./drawing/layout.js";

/**
 * @typedef {object} Floor
 * @property {string} name
 * @property {number[]} nodes
 * @property {Region} bounds
 * @property {number} spacing The usual distance between neighbours.
 * @property {boolean} surveyed Its positions are in metres, and not made up.
 * @property {Arena} [arena]
 *
 * @typedef {object} Edge One direction between two nodes.
 * @property {number} from
 * @property {number} to
 * @property {string[]} actions
 * @property {number} tries
 * @property {number} failures
 * @property {number} seconds
 * @property {boolean} measured
 *
 * @typedef {Map<number, Edge>} Edges By Site.key.
 * @typedef {Pose & {floor: Floor}} Spot
 * @typedef {{position?: Pose, floor: string}} Placement
 */

const ARENA_FLOOR = "Arena";
// How far apart nodes at one position are drawn, in usual edges.
const FAN_SPACING = 0.25;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @param {Context} context */
async function estimatesIn(context) {
  const pages = await allPages("list_edges", { context });
  const { renamings, lone_nodes } = pages[0];
  return { estimates: pages.flatMap((page) => page.edges), renamings, lone_nodes };
}

/** @type {Map<string, {graph: string, places: Pose[]}>} The latest layout of each floor. */
const layouts = new Map();
let siteCount = 0;

export class Site {
  /**
   * @param {Awaited<ReturnType<typeof estimatesIn>>} learnt
   * @param {SiteMap} [map]
   * @param {Arena} [arena]
   */
  constructor({ estimates, renamings, lone_nodes }, map, arena) {
    this.serial = siteCount++;
    // The map, stored episodes and past decisions keep the names that they were given.
    const renamed = new Map(renamings.map(({ node, new_name }) => [node, new_name]));
    /** @type {Map<string, Placement>} */
    const placements = new Map(lone_nodes.map((name) => [name, { floor: "" }]));
    for (const { from_node, to_node } of estimates)
      placements.set(from_node, { floor: "" }).set(to_node, { floor: "" });
    arena?.waypoints.forEach((position, i) =>
      placements.set(`arena/${i}`, { position, floor: ARENA_FLOOR }),
    );
    for (const node of map?.nodes ?? []) placements.set(node.name, node);
    for (const [old, name] of renamed) {
      const placement = placements.get(old);
      if (placement && !placements.get(name)?.position) placements.set(name, placement);
      placements.delete(old);
    }

    this.names = [...placements.keys()].sort().sort(byName);
    this.index = new Map(this.names.map((name, i) => [name, i]));
    for (const [old, name] of renamed) {
      const node = this.index.get(name);
      if (node !== undefined) this.index.set(old, node);
    }
    this.stations = new Map(map?.stations.map(({ name, nodes }) => [name, nodes]));
    const permits = [...(map?.nodes ?? []), ...(map?.edges ?? [])].flatMap((one) => one.permits);
    this.vehicleTypes = [...new Set(permits.flatMap((permit) => permit.vehicle_type || []))].sort();
    this.edges = this.edgesFrom(estimates);
    /** @type {number[][]} In either direction. */
    this.neighbours = this.names.map(() => []);
    for (const { from, to } of this.edges.values()) {
      this.neighbours[from].push(to);
      if (!this.edges.has(this.key(to, from))) this.neighbours[to].push(from);
    }
    for (const others of this.neighbours) others.sort((a, b) => a - b);

    this.x = new Float64Array(this.names.length);
    this.y = new Float64Array(this.names.length);
    /** @type {Map<string, number[]>} */
    const members = new Map();
    this.names.forEach((name, node) => {
      const { position, floor } = /** @type {Placement} */ (placements.get(name));
      this.x[node] = position?.x ?? NaN;
      this.y[node] = position?.y ?? NaN;
      if (!members.get(floor)?.push(node)) members.set(floor, [node]);
    });
    /** @type {Floor[]} By node. */
    this.floorOf = new Array(this.names.length);
    this.floors = [...members]
      .sort(([a], [b]) => byName(a, b))
      .map(([name, nodes]) =>
        this.makeFloor(name, nodes, name === ARENA_FLOOR ? arena : undefined),
      );
    this.arenaFloor = this.floors.find((floor) => floor.arena);
  }

  /** @param {string} name @param {number[]} nodes @param {Arena} [arena] */
  makeFloor(name, nodes, arena) {
    const { x, y } = this;
    const placed = nodes.filter((node) => !Number.isNaN(x[node]));
    const isSpread = placed.some((node) => x[node] !== x[placed[0]] || y[node] !== y[placed[0]]);
    const surveyed = !!arena || (isSpread && 2 * placed.length >= nodes.length);
    /** @type {Floor} */
    const floor = { name, nodes, arena, surveyed, spacing: 1, bounds: this.boundsOf(placed) };
    for (const node of nodes) this.floorOf[node] = floor;
    if (surveyed) {
      fillIn(this, this.neighbours, nodes, this.spacingOf(floor));
      this.separate(nodes, FAN_SPACING * this.spacingOf(floor));
    } else {
      this.layOutOnce(floor);
    }
    floor.bounds = arena?.bounds ?? this.boundsOf(nodes);
    floor.spacing = this.spacingOf(floor);
    return floor;
  }

  /** @param {number[]} nodes @param {number} gap */
  separate(nodes, gap) {
    fanOut(nodes.map((node) => `${this.x[node]} ${this.y[node]}`)).forEach((shift, i) => {
      this.x[nodes[i]] += gap * shift.x;
      this.y[nodes[i]] += gap * shift.y;
    });
  }

  /** @param {Floor} floor */
  layOutOnce({ name, nodes }) {
    const graph = JSON.stringify(nodes.map((node) => [node, this.neighbours[node]]));
    const last = layouts.get(name);
    if (last?.graph === graph) {
      last.places.forEach(({ x, y }, i) => ([this.x[nodes[i]], this.y[nodes[i]]] = [x, y]));
      return;
    }
    layOut(this, this.neighbours, nodes);
    layouts.set(name, { graph, places: nodes.map((n) => ({ x: this.x[n], y: this.y[n] })) });
  }

  /** @param {number[]} nodes @returns {Region} */
  boundsOf(nodes) {
    return boundsAround(nodes.map((node) => ({ x: this.x[node], y: this.y[node] })));
  }

  /** @param {Floor} floor */
  spacingOf(floor) {
    const { x, y } = this;
    const lengths = floor.nodes.flatMap((a) =>
      this.neighbours[a]
        .filter((b) => this.floorOf[b] === floor)
        .map((b) => Math.hypot(x[a] - x[b], y[a] - y[b])),
    );
    const sorted = Float64Array.from(lengths.filter((length) => length > 0)).sort();
    const { min_x, min_y, max_x, max_y } = floor.bounds;
    const span = Math.max(max_x - min_x, max_y - min_y);
    // Where many long edges cross, the nodes are closer than an edge is long.
    return (
      Math.min(
        sorted[sorted.length >> 1] ?? Infinity,
        (1.5 * span) / Math.sqrt(floor.nodes.length),
      ) || 1
    );
  }

  /** @param {number} from @param {number} to */
  key(from, to) {
    return from * this.names.length + to;
  }

  /**
   * Parallel edges become one.
   * @param {EdgeEstimate[]} estimates @returns {Edges}
   */
  edgesFrom(estimates) {
    /** @type {Edges} */
    const edges = new Map();
    for (const { from_node, to_node, action, tries, failures, seconds, measured } of estimates) {
      const [from, to] = [this.index.get(from_node), this.index.get(to_node)];
      if (from === undefined || to === undefined || from === to) continue;
      const edge = edges.get(this.key(from, to));
      if (!edge) {
        const figures = { tries, failures, seconds, measured };
        edges.set(this.key(from, to), { from, to, actions: [action], ...figures });
        continue;
      }
      edge.actions.push(action);
      edge.tries += tries;
      edge.failures += failures;
      if (measured && (!edge.measured || seconds < edge.seconds))
        Object.assign(edge, { seconds, measured });
    }
    return edges;
  }

  /** @param {string} from @param {string} to @param {Edges} edges */
  edgeBetween(from, to, edges) {
    return edges.get(this.key(this.index.get(from) ?? NaN, this.index.get(to) ?? NaN));
  }

  /** @param {Context} context */
  async edgesIn(context = {}) {
    if (!Object.keys(context).length) return this.edges;
    const key = `edges ${this.serial} ${JSON.stringify(context)}`;
    return keep(key, async () => this.edgesFrom((await estimatesIn(context)).estimates));
  }

  /**
   * Undefined if it is not on the site.
   * @param {string | Pose | undefined} place @returns {Spot | undefined}
   */
  spot(place) {
    if (typeof place !== "string")
      return place && this.arenaFloor && { ...place, floor: this.arenaFloor };
    const node = this.index.get(place);
    if (node === undefined) return undefined;
    return { x: this.x[node], y: this.y[node], floor: this.floorOf[node] };
  }

  /**
   * The node where an action leads, by the edges.
   * @param {string} name @param {string} action
   */
  endOf(name, action) {
    const from = this.index.get(name) ?? -1;
    const to = this.neighbours[from]?.find((next) =>
      this.edges.get(this.key(from, next))?.actions.includes(action),
    );
    return to === undefined ? undefined : this.names[to];
  }

  /** @param {string} name A node or a station. */
  nodesOf(name) {
    return (!this.index.has(name) && this.stations.get(name)) || [name];
  }
}

/** @param {Pose[]} places @returns {Region} */
export function boundsAround(places) {
  const across = rangeOf(places.map((place) => place.x));
  const up = rangeOf(places.map((place) => place.y));
  return { min_x: across.min, min_y: up.min, max_x: across.max, max_y: up.max };
}

export const loadSite = () =>
  keep("site", async () => {
    const [learnt, map, arena] = await Promise.all([
      estimatesIn({}),
      call("get_map").catch(ifAbsent),
      call("get_arena").catch(ifAbsent),
    ]);
    return new Site(learnt, map?.map, arena?.arena);
  });
