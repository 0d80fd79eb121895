// The cognitive map's sphere, to turn by dragging. Its points glide when the context changes.

import { element, fill, named, strong } from "../dom.js";
import { mirror } from "../state.js";
import { fanOut } from "./layout.js";
import { colour, disc, Labels, line, shortened } from "./pen.js";
import { Stage } from "./stage.js";

const GLIDE_MS = 700;
const HUES = 24;
const MAX_NAMED = 60;
// More links than this are drawn only once the sphere has rested.
const FEW_LINKS = 2500;
const MAX_LINKS = 50000;
const REST_MS = 150;
// Points this near each other are at one place. They are drawn this many of their radii apart.
const SAME_PLACE = 0.02;
const FAN_RADII = 5;
const NAME_DROPS = [15, -15, 31, -31];
const MATRIX_CELLS = /** @type {const} */ ([
  "m11",
  "m12",
  "m13",
  "m21",
  "m22",
  "m23",
  "m31",
  "m32",
  "m33",
]);

const firstTurn = () => new DOMMatrix().rotate(-20, 25, 0);

/** @param {number} count Of all points. */
const dotRadius = (count) => Math.max(1.2, Math.min(70 / Math.sqrt(count), 6));

/** How the spheres are turned. Panes side by side share one. */
export class Orientation extends EventTarget {
  constructor() {
    super();
    this.turn = firstTurn();
    this.zoom = 1;
    this.record = mirror("turn", ([text = ""]) => {
      const [zoom, ...cells] = text.split(" ").map(Number);
      const isValid =
        cells.length === MATRIX_CELLS.length && [zoom, ...cells].every(Number.isFinite);
      [this.turn, this.zoom] = [firstTurn(), isValid ? zoom : 1];
      if (isValid) MATRIX_CELLS.forEach((cell, i) => (this.turn[cell] = cells[i]));
      this.dispatchEvent(new Event("change"));
    });
  }

  /** @param {number} right @param {number} down In radians. @param {number} factor */
  change(right, down, factor) {
    const degrees = (Math.hypot(right, down) * 180) / Math.PI;
    this.turn = new DOMMatrix().rotateAxisAngle(down, right, 0, degrees).multiply(this.turn);
    this.zoom = Math.max(0.5, Math.min(this.zoom * factor, 8));
    const numbers = [this.zoom, ...MATRIX_CELLS.map((cell) => this.turn[cell])];
    this.record([numbers.map((number) => number.toFixed(3)).join(" ")]);
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * By a node's bearing from the middle of its floor.
 * @param {import("../site.js").Site} site @param {string} node
 */
function hueOf(site, node) {
  const spot = site.spot(node);
  if (!spot) return HUES;
  const { min_x, min_y, max_x, max_y } = spot.floor.bounds;
  const x = (spot.x - min_x) / (max_x - min_x) - 0.5 || 0;
  const y = (spot.y - min_y) / (max_y - min_y) - 0.5 || 0;
  return Math.floor((Math.atan2(x, y) / (2 * Math.PI) + 1) * HUES + 0.5) % HUES;
}

/** @param {number} hue */
const hueStyle = (hue) => (hue < HUES ? `hsl(${(360 * hue) / HUES}, 68%, 46%)` : "#888");

export class Sphere {
  /** @param {Orientation} orientation @param {(node: string) => void} pick */
  constructor(orientation, pick) {
    this.orientation = orientation;
    this.pick = pick;
    /** @type {CognitiveMap | undefined} */
    this.map = undefined;
    /** @type {Map<string, number>} */
    this.index = new Map();
    /** @type {number[][]} The points of each hue. */
    this.byHue = [];
    /** @type {CognitiveMap["points"]} Where each point's glide began. */
    this.origins = [];
    /** @type {Pose[]} */
    this.shifts = [];
    /** @type {Pick<import("./marks.js").Marks, "route" | "request">} */
    this.trip = { route: [], request: {} };
    /** Triples of x and y in pixels, and depth, which is positive in front. */
    this.screen = new Float32Array();
    this.shownAt = this.movedAt = -Infinity;
    this.restTimer = 0;
    this.stage = new Stage("The cognitive map", this);
    orientation.addEventListener("change", () => {
      this.movedAt = performance.now();
      this.stage.redraw();
    });
  }

  /**
   * @param {CognitiveMap} map @param {import("../site.js").Site} site
   * @param {Sphere["trip"]} trip
   */
  show(map, site, trip) {
    if (map !== this.map) {
      const earlier = this.map?.points ?? [];
      this.origins = map.points.map((point) => earlier[this.index.get(point.node) ?? -1] ?? point);
      if (earlier.length) this.shownAt = performance.now();
      this.map = map;
      this.index = new Map(map.points.map((point, i) => [point.node, i]));
      this.shifts = fanOut(
        map.points.map(({ x, y, z }) => String([x, y, z].map((at) => Math.round(at / SAME_PLACE)))),
      );
      this.byHue = Array.from({ length: HUES + 1 }, () => []);
      map.points.forEach((point, i) => this.byHue[hueOf(site, point.node)].push(i));
    }
    this.trip = trip;
    const bearings = ["top", "right", "bottom", "left"].map((side, i) => {
      const dot = element("span", {}, "● ");
      dot.style.color = hueStyle((i * HUES) / 4);
      return element("span", {}, dot, side);
    });
    fill(this.stage.legend, element("span", {}, "Place on the site:"), bearings);
    fill(this.stage.notice, !map.points.length && "No episode is left in this context.");
    this.stage.redraw();
  }

  /** @param {Child} notice */
  showNothing(notice) {
    this.map = undefined;
    fill(this.stage.legend);
    fill(this.stage.notice, element("span", {}, notice));
    this.stage.redraw();
  }

  radius() {
    const { width, height } = this.stage.size;
    return 0.43 * Math.min(width, height) * this.orientation.zoom;
  }

  /** @param {Pose} from @param {Pose} to @param {number} factor */
  move(from, to, factor) {
    const radius = this.radius();
    this.orientation.change((to.x - from.x) / radius, (to.y - from.y) / radius, factor);
  }

  /** @param {CognitiveMap["points"]} points @param {number} progress Of the glide, from 0 to 1. */
  project(points, progress) {
    const { m11, m12, m13, m21, m22, m23, m31, m32, m33 } = this.orientation.turn;
    const { width, height } = this.stage.size;
    const radius = this.radius();
    const share = progress * progress * (3 - 2 * progress);
    const gap = FAN_RADII * dotRadius(points.length) * this.orientation.zoom;
    const screen = (this.screen = new Float32Array(3 * points.length));
    points.forEach((point, i) => {
      const origin = this.origins[i];
      const x = origin.x + share * (point.x - origin.x);
      const y = origin.y + share * (point.y - origin.y);
      const z = origin.z + share * (point.z - origin.z);
      const length = Math.sqrt(x * x + y * y + z * z) || 1;
      screen[3 * i] = width / 2 + (radius * (m11 * x + m21 * y + m31 * z)) / length;
      screen[3 * i + 1] = height / 2 - (radius * (m12 * x + m22 * y + m32 * z)) / length;
      screen[3 * i] += gap * this.shifts[i].x;
      screen[3 * i + 1] += gap * this.shifts[i].y;
      screen[3 * i + 2] = m13 * x + m23 * y + m33 * z;
    });
  }

  /** @param {number | undefined} point */
  pixel(point) {
    if (point === undefined) return undefined;
    return { x: this.screen[3 * point], y: this.screen[3 * point + 1] };
  }

  /** @param {import("./pen.js").Pen} pen */
  draw(pen) {
    if (!this.map?.points.length) return;
    const { points, links } = this.map;
    const now = performance.now();
    const progress = Math.min(1, (now - this.shownAt) / GLIDE_MS);
    this.project(points, progress);
    const isResting = progress === 1 && now - this.movedAt >= REST_MS;
    clearTimeout(this.restTimer);
    if (progress < 1) this.stage.redraw();
    else if (!isResting) this.restTimer = setTimeout(() => this.stage.redraw(), REST_MS);

    const { width, height } = this.stage.size;
    disc(pen, { x: width / 2, y: height / 2 }, this.radius(), "#f6f8fc", colour("line"), 1.5);
    const shownLinks = links.length <= 2 * (isResting ? MAX_LINKS : FEW_LINKS) ? links : [];
    this.drawSide(pen, shownLinks, false);
    this.drawSide(pen, shownLinks, true);
    this.drawRouteAndNames(pen, points);
  }

  /** @param {import("./pen.js").Pen} pen @param {number[]} links @param {boolean} isFront */
  drawSide(pen, links, isFront) {
    const { screen } = this;
    const count = screen.length / 3;
    pen.globalAlpha = isFront ? 1 : count > MAX_NAMED ? 0.22 : 0.5;
    pen.strokeStyle = count > 1000 ? "#dde3ec" : "#aab5c6";
    pen.lineWidth = 1;
    for (let i = 0; i < links.length; i += 2) {
      const [from, to] = [3 * links[i], 3 * links[i + 1]];
      if (screen[from + 2] + screen[to + 2] >= 0 !== isFront) continue;
      pen.beginPath();
      pen.moveTo(screen[from], screen[from + 1]);
      pen.lineTo(screen[to], screen[to + 1]);
      pen.stroke();
    }
    const radius = dotRadius(count);
    this.byHue.forEach((members, hue) => {
      const style = (pen.fillStyle = hueStyle(hue));
      for (const point of members) {
        if (screen[3 * point + 2] >= 0 !== isFront) continue;
        const [x, y] = [screen[3 * point], screen[3 * point + 1]];
        if (radius > 2) disc(pen, { x, y }, radius, style);
        else pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      }
    });
    pen.globalAlpha = 1;
  }

  /** @param {import("./pen.js").Pen} pen @param {CognitiveMap["points"]} points */
  drawRouteAndNames(pen, points) {
    const labels = new Labels(pen, this.stage.size);
    const { route, request } = this.trip;
    const stops = route.map((node) => this.pixel(this.index.get(String(node))));
    line(pen, stops, colour("route"), 3);
    const ends = { Start: route[0] ?? request.node, Goal: route.at(-1) ?? request.goals?.[0] };
    for (const [role, node] of Object.entries(ends)) {
      const at = this.pixel(this.index.get(String(node)));
      if (!at) continue;
      disc(pen, at, 7, colour("ink"), "#fff");
      labels.add(at, `${role}: ${shortened(String(node))}`, colour("ink"));
    }
    if (points.length > MAX_NAMED * this.orientation.zoom ** 2) return;
    points.forEach(({ node }, i) => {
      const at = this.pixel(i);
      if (at && (this.screen[3 * i + 2] >= 0 || points.length < MAX_NAMED / 3))
        labels.add(at, node, undefined, NAME_DROPS);
    });
  }

  /**
   * Points in front come first.
   * @param {Pose} pixel
   */
  targetAt({ x, y }) {
    let [nearest, least] = [-1, 150];
    for (let i = 0; i < this.screen.length; i += 3) {
      const behind = this.screen[i + 2] < 0 ? 100 : 0;
      const squared = (this.screen[i] - x) ** 2 + (this.screen[i + 1] - y) ** 2 + behind;
      if (squared < least) [nearest, least] = [i / 3, squared];
    }
    const node = this.map?.points[nearest]?.node;
    return node ? { description: strong(named(node)), pick: () => this.pick(node) } : undefined;
  }
}
