// Shapes and labels on a canvas, in pixels.

/** @typedef {CanvasRenderingContext2D} Pen */

const MAX_NAME = 40;

const theme = getComputedStyle(document.documentElement);

/**
 * A colour of style.css.
 * @param {string} name
 */
export const colour = (name) => theme.getPropertyValue(`--${name}`).trim();

/**
 * @param {Pen} pen
 * @param {Pose} at
 * @param {number} radius
 * @param {string} inside
 * @param {string} [rim]
 */
export function disc(pen, { x, y }, radius, inside, rim, rimWidth = 2) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = inside;
  pen.fill();
  if (!rim) return;
  pen.strokeStyle = rim;
  pen.lineWidth = rimWidth;
  pen.stroke();
}

/**
 * The line breaks where a point is missing.
 * @param {Pen} pen @param {(Pose | undefined)[]} points @param {string} style @param {number} width
 */
export function line(pen, points, style, width) {
  pen.beginPath();
  points.forEach((point, i) => point && pen[points[i - 1] ? "lineTo" : "moveTo"](point.x, point.y));
  pen.strokeStyle = style;
  pen.lineWidth = width;
  pen.stroke();
}

/** @param {Pose} from @param {Pose} to @param {number} share @returns {Pose} */
export const between = (from, to, share) => ({
  x: from.x + share * (to.x - from.x),
  y: from.y + share * (to.y - from.y),
});

/**
 * Adds to the path an arrowhead, part of the way along a line.
 * @param {CanvasPath} path @param {Pose} from @param {Pose} to @param {number} size
 */
export function chevron(path, from, to, size, share = 0.55) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const { x, y } = between(from, to, share);
  path.moveTo(x - size * Math.cos(angle - 0.6), y - size * Math.sin(angle - 0.6));
  path.lineTo(x, y);
  path.lineTo(x - size * Math.cos(angle + 0.6), y - size * Math.sin(angle + 0.6));
}

/**
 * Isolated too, as in a bdi element.
 * @param {string} text
 */
export function shortened(text, most = MAX_NAME) {
  const letters = [...text];
  return `\u2068${letters.slice(0, most).join("")}${letters.length > most ? "…" : ""}\u2069`;
}

const MAX_LABEL = 90;
const MAX_LABELS = 400;
const LABEL_HEIGHT = 18;

/** Writes labels in the order of their importance, and leaves out those that would collide. */
export class Labels {
  /** @param {Pen} pen @param {import("./camera.js").Size} size */
  constructor(pen, size) {
    this.pen = pen;
    this.size = size;
    /** @type {(Pose & {width: number})[]} */
    this.taken = [];
  }

  /** @param {Pose} at */
  isInView({ x, y }) {
    return x >= 0 && y >= 0 && x <= this.size.width && y <= this.size.height;
  }

  /**
   * Keeps labels off a mark.
   * @param {Pose} at
   */
  reserve(at, width = LABEL_HEIGHT) {
    if (this.taken.length < MAX_LABELS) this.taken.push({ ...at, width });
  }

  /**
   * @param {Pose} at @param {string} text
   * @param {string} [background] Without one it is plain grey text.
   * @param {number[]} drops How far below `at` it may stand, best first.
   */
  add(at, text, background, drops = background ? [-22, 22, -44, 44, -64, 64] : [13]) {
    const { pen, size, taken } = this;
    if (taken.length >= MAX_LABELS || !this.isInView(at)) return;
    const short = shortened(text, background ? MAX_LABEL : MAX_NAME);
    pen.font = `${background ? "bold " : ""}11px ${theme.fontFamily}`;
    const room = Math.min(pen.measureText(short).width, size.width - 20);
    const width = room + (background ? 12 : 4);
    // A short name stands aside, clear of an edge that runs straight down.
    const wanted = at.x + (background || width > 30 ? 0 : width / 2 + 3);
    const x = Math.max(width / 2 + 4, Math.min(wanted, size.width - width / 2 - 4));
    /** @param {number} y */
    const isFree = (y) =>
      taken.every(
        (box) =>
          Math.abs(box.y - y) >= LABEL_HEIGHT || 2 * Math.abs(box.x - x) >= box.width + width,
      );
    const y = drops.map((drop) => Math.round(at.y + drop)).find(isFree);
    if (y === undefined) return;
    this.reserve({ x, y }, width);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    if (background) {
      const reach = Math.max(0, width - LABEL_HEIGHT) / 2 + 0.01;
      pen.lineCap = "round";
      line(
        pen,
        [
          { x: x - reach, y },
          { x: x + reach, y },
        ],
        background,
        LABEL_HEIGHT - 1,
      );
    } else {
      pen.strokeStyle = "#fff";
      pen.lineWidth = 3;
      pen.strokeText(short, x, y, room);
    }
    pen.fillStyle = background ? "#fff" : colour("muted");
    pen.fillText(short, x, y, room);
  }
}
