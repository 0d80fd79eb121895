// Which part of a floor is in view. Panes side by side share one camera.

import { mirror } from "../state.js";

/**
 * @typedef {{width: number, height: number}} Size
 * @typedef {Size & {scale: number, left: number, top: number}} Lens
 *   A place (x, y) is at the pixel (left + scale * x, top - scale * y).
 * @typedef {Pose & {span: number}} Aim The middle of the view, and the length of its shorter side.
 * @typedef {import("../site.js").Floor} Floor
 */

const MARGIN = 44;
// For the buttons.
const HEADROOM = 30;
const MAX_FITTED_EDGE = 170;
const MAX_EDGE = 2000;

/** @param {Lens} lens @param {Pose} place @returns {Pose} */
export const toPixel = ({ scale, left, top }, { x, y }) => ({
  x: left + scale * x,
  y: top - scale * y,
});

/** @param {Lens} lens @param {Pose} pixel @returns {Pose} */
export const toPlace = ({ scale, left, top }, { x, y }) => ({
  x: (x - left) / scale,
  y: (top - y) / scale,
});

/** @param {Region} region @param {Floor} floor @param {Size} size */
function framing({ min_x, min_y, max_x, max_y }, floor, { width, height }) {
  const scale = Math.min(
    Math.max(width - 2 * MARGIN, MARGIN) / (max_x - min_x),
    Math.max(height - 2 * MARGIN - HEADROOM, MARGIN) / (max_y - min_y),
    MAX_FITTED_EDGE / floor.spacing,
  );
  return { x: (min_x + max_x) / 2, y: (min_y + max_y + HEADROOM / scale) / 2, scale };
}

/** @param {Size} size */
const shorterSide = ({ width, height }) => Math.min(width, height);

/** @param {[string, Aim]} entry */
const aimText = ([floor, { x, y, span }]) => {
  const digits = Math.max(0, Math.min(4 - Math.floor(Math.log10(span)), 20));
  return [...[x, y, span].map((value) => value.toFixed(digits)), floor].join(" ").trim();
};

/** @param {string} text @returns {[string, Aim][]} Empty if it is no aim. */
function parseAim(text) {
  const words = text.split(" ");
  const [x, y, span] = words.map(Number);
  return Number.isFinite(x + y + span) && span > 0
    ? [[words.slice(3).join(" "), { x, y, span }]]
    : [];
}

export class Camera extends EventTarget {
  constructor() {
    super();
    /** @type {Map<string, Aim>} By floor. Absent: all of it. */
    this.aims = new Map();
    this.record = mirror("zoom", (texts) => {
      this.aims = new Map(texts.flatMap(parseAim));
      this.dispatchEvent(new Event("change"));
    });
  }

  /** @param {Floor} floor @param {Size} size @returns {Lens} */
  lens(floor, size) {
    const aim = this.aims.get(floor.name);
    const { x, y, scale } = aim
      ? { ...aim, scale: shorterSide(size) / aim.span }
      : framing(floor.bounds, floor, size);
    return { ...size, scale, left: size.width / 2 - scale * x, top: size.height / 2 + scale * y };
  }

  /**
   * Without a view it shows the whole floor.
   * @param {Floor} floor @param {Size} size @param {Pose & {scale: number}} [view]
   */
  aim(floor, size, view) {
    if (view) this.aims.set(floor.name, { ...view, span: shorterSide(size) / view.scale });
    else this.aims.delete(floor.name);
    this.record([...this.aims].map(aimText));
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Floor} floor @param {Size} size @param {Region} region */
  frame(floor, size, region) {
    this.aim(floor, size, framing(region, floor, size));
  }

  /**
   * Zooms, and brings what was at one pixel to another.
   * @param {Floor} floor
   * @param {Size} size
   * @param {Pose} from
   * @param {Pose} to
   * @param {number} factor
   */
  move(floor, size, from, to, factor) {
    const lens = this.lens(floor, size);
    const held = toPlace(lens, from);
    const least = framing(floor.bounds, floor, size).scale / 2;
    const scale = Math.max(least, Math.min(lens.scale * factor, MAX_EDGE / floor.spacing));
    const x = held.x + (size.width / 2 - to.x) / scale;
    this.aim(floor, size, { x, y: held.y - (size.height / 2 - to.y) / scale, scale });
  }
}
