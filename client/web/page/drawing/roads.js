// The lower layer of the picture: walls, edges and nodes. It is the costly one.

import { toPixel } from "./camera.js";
import { chevron, colour, disc, line } from "./pen.js";
import { UNUSED_COLOUR } from "./shading.js";

/**
 * @typedef {import("./camera.js").Lens} Lens
 * @typedef {import("./pen.js").Pen} Pen
 * @typedef {object} Ground
 * @property {import("../site.js").Site} site
 * @property {import("../site.js").Floor} floor
 * @property {import("../site.js").Edges} edges Those of the context.
 * @property {import("./shading.js").Shading} shading
 */

// The length in pixels of a usual edge, from which there is room for more.
const ROOM_FOR_NODES = 14;
const ROOM_FOR_LANES = 44;
// Browsers fill short paths much faster than one long one.
const EDGES_PER_PATH = 32;

/** @param {Pen} pen @param {Lens} lens @param {Arena} arena */
function drawWalls(pen, lens, { bounds, walls }) {
  const corner = toPixel(lens, { x: bounds.min_x, y: bounds.max_y });
  const opposite = toPixel(lens, { x: bounds.max_x, y: bounds.min_y });
  pen.strokeStyle = colour("muted");
  pen.lineWidth = 1.5;
  pen.strokeRect(corner.x, corner.y, opposite.x - corner.x, opposite.y - corner.y);
  for (const { x0, y0, x1, y1 } of walls)
    line(pen, [toPixel(lens, { x: x0, y: y0 }), toPixel(lens, { x: x1, y: y1 })], colour("ink"), 4);
}

/**
 * The lines in view, by level from -1 up. Without lanes, the higher direction stands for both.
 * @param {Lens} lens @param {Ground} ground @param {boolean} hasLanes
 */
function linesInView(lens, { site, floor, edges, shading }, hasLanes) {
  /** @type {{from: Pose, to: Pose, isTwoWay: boolean}[][]} */
  const levels = [UNUSED_COLOUR, ...shading.measure.colours].map(() => []);
  /** @param {number} node */
  const pixel = (node) => toPixel(lens, { x: site.x[node], y: site.y[node] });
  /** @param {number} key @param {import("../site.js").Edge} edge */
  const add = (key, { from: a, to: b }) => {
    if (site.floorOf[a] !== floor || site.floorOf[b] !== floor) return;
    const from = pixel(a);
    const to = pixel(b);
    if (Math.max(from.x, to.x) < 0 || Math.min(from.x, to.x) > lens.width) return;
    if (Math.max(from.y, to.y) < 0 || Math.min(from.y, to.y) > lens.height) return;
    const back = site.key(b, a);
    const isTwoWay = site.edges.has(back) || edges.has(back);
    if (isTwoWay && !hasLanes && a > b) return;
    const level = Math.max(
      shading.level(edges.get(key)),
      hasLanes ? -1 : shading.level(edges.get(back)),
    );
    levels[level + 1].push({ from, to, isTwoWay });
  };
  site.edges.forEach((edge, key) => add(key, edge));
  if (edges !== site.edges) edges.forEach((edge, key) => site.edges.has(key) || add(key, edge));
  return levels;
}

/**
 * Returns how many edges it drew.
 * @param {Pen} pen @param {Lens} lens @param {Ground} ground
 */
export function drawRoads(pen, lens, ground) {
  const { site, floor, shading } = ground;
  const room = floor.spacing * lens.scale;
  const hasLanes = room >= ROOM_FOR_LANES;
  const levels = linesInView(lens, ground, hasLanes);
  levels.forEach((lines, level) => {
    pen.strokeStyle = shading.measure.colours[level - 1] ?? UNUSED_COLOUR;
    pen.lineWidth = Math.max(1, Math.min(room / 9, 2.6) * (0.55 + level / 10));
    for (let first = 0; first < lines.length; first += EDGES_PER_PATH) {
      pen.beginPath();
      for (const { from, to, isTwoWay } of lines.slice(first, first + EDGES_PER_PATH)) {
        const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
        const keepRight = hasLanes && isTwoWay ? 2.2 / length : 0;
        const [dx, dy] = [(from.y - to.y) * keepRight, (to.x - from.x) * keepRight];
        pen.moveTo(from.x + dx, from.y + dy);
        pen.lineTo(to.x + dx, to.y + dy);
        if (!isTwoWay && length > 26 && !floor.arena) chevron(pen, from, to, 6);
      }
      pen.stroke();
    }
  });
  if (floor.arena) drawWalls(pen, lens, floor.arena);

  for (const node of floor.nodes) {
    const at = toPixel(lens, { x: site.x[node], y: site.y[node] });
    if (at.x < 0 || at.y < 0 || at.x > lens.width || at.y > lens.height) continue;
    const others = site.neighbours[node];
    const radius = Math.max(1.5, Math.min(room / 11, 5));
    if (others.some((other) => site.floorOf[other] !== floor)) {
      pen.fillStyle = colour("ink");
      pen.fillRect(at.x - radius - 2, at.y - radius - 2, 2 * radius + 4, 2 * radius + 4);
    }
    if (!others.length) disc(pen, at, Math.min(radius, 2.5), "#b9c2d0");
    else if (room >= ROOM_FOR_NODES) disc(pen, at, radius, "#fff", "#66758c", radius / 3);
  }
  return levels.reduce((count, lines) => count + lines.length, 0);
}
