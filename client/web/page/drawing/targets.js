// What is under the pointer on the site: a node or an edge.

import { element, named, paragraph, strong } from "../dom.js";
import { choose } from "../state.js";
import { closurePhrase } from "../text/closures.js";
import { edgePhrase, estimatePhrase } from "../text/phrases.js";

/**
 * @typedef {{ground: import("./roads.js").Ground, marks: import("./marks.js").Marks}} Scene
 * @typedef {Pose & {scale: number}} Pointer Its place on the floor, and the pixels to a unit.
 * @typedef {import("./stage.js").Target | undefined} Target
 */

const REACH_PIXELS = 14;
const MAX_DESCRIBED = 8;

/** @param {Child} heading @param {Child[]} lines @returns {Child} */
const description = (heading, lines) => [
  strong(heading),
  lines.slice(0, MAX_DESCRIBED).map((text) => element("div", {}, text)),
  lines.length > MAX_DESCRIBED && paragraph("…"),
];

/**
 * The closures at a node. With `to`, only those of its edge to there.
 * @param {Scene} scene @param {number} node @param {number} [to]
 */
function closuresAt({ ground: { site }, marks }, node, to) {
  /** @param {Inhibition} closure */
  const isHere = ({ node: place, to_node, action }) =>
    site.nodesOf(place).some((name) => site.index.get(name) === node) &&
    (to === undefined || site.index.get(to_node || (site.endOf(place, action) ?? "")) === to);
  return marks.closures.filter(isHere).map((one) => ["Closed: ", closurePhrase(one, marks.atUs)]);
}

/**
 * @param {Scene} scene @param {Pointer} pointer @param {(node: string) => void} pick
 * @returns {Target}
 */
export function nodeTarget(scene, { x, y, scale }, pick) {
  const { site, floor, edges } = scene.ground;
  // The middle of a short edge is left to the edge, unless it is too short to be meant.
  const room = floor.spacing * scale;
  const reach = room > REACH_PIXELS ? Math.min(REACH_PIXELS, room / 3) : REACH_PIXELS;
  let [nearest, least] = [-1, (reach / scale) ** 2];
  for (const node of floor.nodes) {
    const squared = (site.x[node] - x) ** 2 + (site.y[node] - y) ** 2;
    if (squared < least) [nearest, least] = [node, squared];
  }
  if (nearest < 0) return undefined;
  const name = site.names[nearest];
  const ways = site.neighbours[nearest]
    .flatMap((next) => edges.get(site.key(nearest, next)) ?? [])
    .map((edge) => ["To ", named(site.names[edge.to]), ": ", estimatePhrase(edge)]);
  const lines = [...closuresAt(scene, nearest), ...ways];
  return { description: description(named(name), lines), pick: () => pick(name) };
}

/**
 * Of two directions, the one that keeps to the pointer's side.
 * @param {Scene} scene @param {Pointer} pointer @returns {Target}
 */
export function edgeTarget(scene, { x, y, scale }) {
  const { site, floor, edges } = scene.ground;
  let [nearest, least] = [[-1, -1], REACH_PIXELS / scale];
  for (const { from, to } of site.edges.values()) {
    if (site.floorOf[from] !== floor || site.floorOf[to] !== floor) continue;
    const [dx, dy] = [site.x[to] - site.x[from], site.y[to] - site.y[from]];
    const [px, py] = [x - site.x[from], y - site.y[from]];
    const along = Math.max(0, Math.min((px * dx + py * dy) / (dx * dx + dy * dy), 1));
    const gap = Math.hypot(px - along * dx, py - along * dy);
    if (!(gap < least)) continue;
    const isOnTheLeft = dx * py - dy * px > 0;
    nearest = isOnTheLeft && site.edges.has(site.key(to, from)) ? [to, from] : [from, to];
    least = gap;
  }
  const [from, to] = nearest;
  if (from < 0) return undefined;
  const place = [site.names[from], site.names[to]];
  const edge = edges.get(site.key(from, to));
  const lines = [edge ? estimatePhrase(edge) : "Not taken", ...closuresAt(scene, from, to)];
  return {
    description: description(edgePhrase(place[0], place[1]), lines),
    pick: () => choose({ place, closing: "", episode: "" }),
  };
}
