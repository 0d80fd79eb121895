// A canvas that fills its box, is drawn at most once a frame, and follows pointers and keys.

import { element, fill } from "../dom.js";

/**
 * @typedef {object} Target What can be pointed at.
 * @property {Child} description
 * @property {() => void} pick
 *
 * @typedef {object} Actor
 * @property {(pen: CanvasRenderingContext2D) => void} draw
 * @property {(from: Pose, to: Pose, zoom: number) => void} move
 * @property {(pixel: Pose) => Target | undefined} targetAt
 */

// How far a pointer may slide in a click, in pixels.
const CLICK_SLOP = 8;
export const ZOOM_STEP = 1.6;
const KEY_PIXELS = 40;

/** @type {Record<string, {x?: number, y?: number, zoom?: number}>} */
const KEYS = {
  ArrowLeft: { x: KEY_PIXELS },
  ArrowRight: { x: -KEY_PIXELS },
  ArrowUp: { y: KEY_PIXELS },
  ArrowDown: { y: -KEY_PIXELS },
  "+": { zoom: ZOOM_STEP },
  "=": { zoom: ZOOM_STEP },
  "-": { zoom: 1 / ZOOM_STEP },
};

/**
 * Clears it too.
 * @param {HTMLCanvasElement} canvas @param {import("./camera.js").Size} size
 */
export function penFor(canvas, { width, height }) {
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.lineJoin = "round";
  return pen;
}

/** @param {MouseEvent} event @returns {Pose} */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/** @param {Pose} a @param {Pose} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export class Stage {
  /** @param {string} label @param {Actor} actor */
  constructor(label, actor) {
    this.actor = actor;
    this.size = { width: 0, height: 0 };
    this.isDue = false;
    /** @type {Map<number, Pose>} Those that are down. */
    this.pointers = new Map();
    this.travel = 0;
    this.canvas = element("canvas", {
      role: "img",
      tabindex: "0",
      "aria-label": `${label}. The arrow keys move it, and plus and minus zoom.`,
      keydown: (event) => this.type(event),
      pointerdown: (event) => this.press(event),
      pointermove: (event) => this.follow(event),
      pointerup: (event) => this.lift(event),
      pointercancel: (event) => this.pointers.delete(event.pointerId),
      pointerleave: () => this.hover(),
      wheel: (event) => this.turnWheel(event),
    });
    this.tooltip = element("div", { class: "tooltip", hidden: "" });
    this.notice = element("p", { class: "notice" });
    this.legend = element("div", { class: "legend" });
    this.box = element(
      "div",
      { class: "stage" },
      this.canvas,
      this.notice,
      this.legend,
      this.tooltip,
    );
    new ResizeObserver(([{ contentRect }]) => {
      // Whole pixels, or the canvas would be stretched and blurred.
      this.size = { width: Math.round(contentRect.width), height: Math.round(contentRect.height) };
      this.redraw();
    }).observe(this.box);
  }

  redraw() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      if (this.size.width) this.actor.draw(penFor(this.canvas, this.size));
    });
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button) return;
    // What has been typed counts before the click does. A touch would move the focus too late.
    this.canvas.focus({ preventScroll: true });
    if (!this.pointers.size) this.travel = 0;
    this.pointers.set(event.pointerId, pixelOf(event));
    this.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  follow(event) {
    const [from, to] = [this.pointers.get(event.pointerId), pixelOf(event)];
    this.hover(from ? undefined : to);
    if (!from) return;
    this.pointers.set(event.pointerId, to);
    this.travel += distance(from, to);
    const other = [...this.pointers.values()].find((pixel) => pixel !== to);
    if (other) this.actor.move(other, other, distance(to, other) / (distance(from, other) || 1));
    else this.actor.move(from, to, 1);
  }

  /** @param {PointerEvent} event */
  lift(event) {
    const isClick = this.pointers.delete(event.pointerId) && this.travel < CLICK_SLOP;
    if (isClick) this.actor.targetAt(pixelOf(event))?.pick();
  }

  /** @param {KeyboardEvent} event */
  type(event) {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.nudge(KEYS[event.key]);
  }

  /** @param {KEYS[string]} change */
  nudge({ x = 0, y = 0, zoom = 1 }) {
    const middle = { x: this.size.width / 2, y: this.size.height / 2 };
    this.actor.move(middle, { x: middle.x + x, y: middle.y + y }, zoom);
  }

  /** @param {WheelEvent} event */
  turnWheel(event) {
    event.preventDefault();
    this.hover();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.actor.move(pixelOf(event), pixelOf(event), Math.exp(-pixels / 400));
  }

  /** @param {Pose} [pixel] */
  hover(pixel) {
    const target = pixel && this.actor.targetAt(pixel);
    this.tooltip.hidden = !target;
    this.canvas.classList.toggle("over-target", !!target);
    if (!pixel || !target) return;
    fill(this.tooltip, target.description);
    const { offsetWidth, offsetHeight, style } = this.tooltip;
    style.left = `${Math.max(0, Math.min(pixel.x + 14, this.size.width - offsetWidth))}px`;
    style.top = `${Math.max(0, Math.min(pixel.y + 14, this.size.height - offsetHeight))}px`;
  }
}
