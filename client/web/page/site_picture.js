// One floor of the site, to pan, zoom and click.

import { toPlace } from "./camera.js";
import { timeLeftText } from "./closures.js";
import { element, fill, named, strong } from "./dom.js";
import { MarkPainter } from "./marks.js";
import { colour } from "./pen.js";
import { countText, spanText } from "./phrases.js";
import { drawRoads } from "./roads.js";
import { swatch } from "./shading.js";
import { boundsAround } from "./site.js";
import { penFor, Stage } from "./stage.js";
import { choose } from "./state.js";

/** @typedef {import("./camera.js").Lens} Lens @typedef {import("./roads.js").Ground} Ground */

const PICK_PIXELS = 14;
const MAX_DESCRIBED = 8;
// With more edges in view, the drawn layer is only moved until the camera has rested.
const FEW_EDGES = 1500;
const REST_MS = 120;
// It is drawn this share of the view beyond each side, so that a drag does not bare the page.
const OVERHANG = 0.25;

/** @param {string} label @param {string} title @param {() => void} click */
const button = (label, title, click, isPressed = false) =>
  element("button", { title, click, "aria-pressed": isPressed && "true" }, label);

export class SitePicture {
  /** @param {import("./camera.js").Camera} camera @param {(node: string) => void} pick */
  constructor(camera, pick) {
    this.camera = camera;
    this.pick = pick;
    /** @type {{ground: Ground, marks: import("./marks.js").Marks} | undefined} */
    this.scene = undefined;
    /** @type {{ground: Ground, lens: Lens, edgeCount: number} | undefined} */
    this.drawn = undefined;
    /** @type {string | undefined} */
    this.highlighted = undefined;
    this.restTimer = 0;
    this.stage = new Stage("The site", this);
    this.roads = element("canvas", { class: "roads" });
    this.floors = element("div", { class: "floors" });
    this.tools = element("div", { class: "tools" });
    this.stage.box.prepend(this.roads);
    this.stage.tooltip.before(element("div", { class: "toolbar" }, this.floors, this.tools));
    camera.addEventListener("change", () => this.stage.redraw());
  }

  /** @param {Ground} ground @param {import("./marks.js").Marks} marks */
  show(ground, marks) {
    const { site, floor, shading } = ground;
    const old = this.scene?.ground;
    const isSame = old?.floor === floor && old.edges === ground.edges && old.shading === shading;
    this.scene = { ground: isSame ? old : ground, marks };
    const visited = new Set(marks.route.map((place) => site.spot(place)?.floor));
    const floorButtons = site.floors.map((one) => {
      const click = () => choose({ floor: `=${one.name}` });
      const made = button(one.name || "Site", "Show this floor", click, one === floor);
      made.classList.toggle("on-route", visited.has(one));
      return made;
    });
    fill(this.floors, site.floors.length > 1 && floorButtons);
    const byTime = shading.kind === "time";
    fill(
      this.tools,
      button("Traffic", "Colour edges by their tries", () => choose({ edges: "" }), !byTime),
      button("Time", "Colour edges by their time", () => choose({ edges: "time" }), byTime),
      button("+", "Zoom in", () => this.zoom(1.6)),
      button("−", "Zoom out", () => this.zoom(1 / 1.6)),
      visited.has(floor) && button("Route", "Zoom to the route", () => this.frameRoute()),
      button("All", "Show the whole floor", () => this.frameFloor()),
    );
    fill(
      this.stage.legend,
      shading.legend(),
      marks.route.length > 0 && element("span", {}, swatch(colour("route")), " advised"),
      marks.episodes.length > 0 && element("span", {}, swatch(colour("episode")), " episodes"),
      !floor.surveyed && element("span", {}, "Laid out automatically, not to scale"),
    );
    fill(this.stage.notice);
    this.stage.redraw();
  }

  /** @param {Child} notice */
  showNothing(notice) {
    this.scene = this.drawn = undefined;
    this.roads.width = 0;
    for (const part of [this.floors, this.tools, this.stage.legend]) fill(part);
    fill(this.stage.notice, element("span", {}, notice));
    this.stage.redraw();
  }

  /** @param {string} [episodeId] */
  highlight(episodeId) {
    this.highlighted = episodeId;
    this.stage.redraw();
  }

  frameFloor() {
    if (this.scene) this.camera.aim(this.scene.ground.floor);
  }

  frameRoute() {
    if (!this.scene) return;
    const { site, floor } = this.scene.ground;
    const spots = this.scene.marks.route.flatMap((place) => site.spot(place) ?? []);
    this.camera.aim(floor, boundsAround(spots.filter((spot) => spot.floor === floor)));
  }

  /** @param {number} factor */
  zoom(factor) {
    const centre = { x: this.stage.size.width / 2, y: this.stage.size.height / 2 };
    this.move(centre, centre, factor);
  }

  /** @param {Pose} from @param {Pose} to @param {number} factor */
  move(from, to, factor) {
    if (this.scene) this.camera.move(this.scene.ground.floor, this.stage.size, from, to, factor);
  }

  /** @param {import("./pen.js").Pen} pen */
  draw(pen) {
    if (!this.scene) return;
    const { ground, marks } = this.scene;
    const lens = this.camera.lens(ground.floor, this.stage.size);
    const { drawn } = this;
    if (drawn?.ground !== ground || JSON.stringify(drawn.lens) !== JSON.stringify(lens)) {
      clearTimeout(this.restTimer);
      if (drawn?.ground !== ground || drawn.edgeCount <= FEW_EDGES) this.drawRoads(ground, lens);
      else this.restTimer = setTimeout(() => this.rest(), REST_MS);
    }
    this.placeRoads(lens);
    new MarkPainter(pen, lens, ground).paint(marks, this.highlighted);
  }

  rest() {
    this.drawn = undefined;
    this.stage.redraw();
  }

  /** @param {Ground} ground @param {Lens} lens */
  drawRoads(ground, lens) {
    const { dx, dy } = overhangOf(lens);
    const wide = { width: lens.width + 2 * dx, height: lens.height + 2 * dy };

    const wideLens = { ...wide, scale: lens.scale, left: lens.left + dx, top: lens.top + dy };
    this.drawn = { ground, lens, edgeCount: drawRoads(penFor(this.roads, wide), wideLens, ground) };
  }

  /** @param {Lens} lens */
  placeRoads(lens) {
    const then = this.drawn?.lens ?? lens;
    const { dx, dy } = overhangOf(then);
    const zoom = lens.scale / then.scale;
    const [x, y] = [lens.left - zoom * (then.left + dx), lens.top - zoom * (then.top + dy)];
    this.roads.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
  }

  /** @param {Pose} pixel */
  nodeAt(pixel) {
    if (!this.scene) return undefined;
    const { site, floor } = this.scene.ground;
    const lens = this.camera.lens(floor, this.stage.size);
    const { x, y } = toPlace(lens, pixel);
    let [nearest, least] = [-1, (PICK_PIXELS / lens.scale) ** 2];
    for (const node of floor.nodes) {
      const squared = (site.x[node] - x) ** 2 + (site.y[node] - y) ** 2;
      if (squared < least) [nearest, least] = [node, squared];
    }
    return site.names[nearest];
  }

  /** @param {string} name */
  describe(name) {
    if (!this.scene) return undefined;
    const { ground, marks } = this.scene;
    const { site, edges } = ground;
    const node = site.index.get(name) ?? 0;
    const ways = site.neighbours[node].flatMap((next) => edges.get(site.key(node, next)) ?? []);
    const closures = marks.closures.filter((closure) => closure.node === name);
    const lines = [
      ...closures.map((closure) => [
        ["Closed", !!closure.to_node && [" toward ", named(closure.to_node)], ": "],
        [!!closure.reason && [named(closure.reason), ", "], timeLeftText(closure, marks.atUs)],
      ]),
      ...ways.map(({ to, tries, seconds, measured }) => [
        ["→ ", named(site.names[to]), `: taken ${countText(tries, "time")}`],
        seconds > 0 && `, ${measured ? "" : "about "}${spanText(seconds)}`,
      ]),
    ];
    const shown = lines.length > MAX_DESCRIBED ? [...lines.slice(0, MAX_DESCRIBED), "…"] : lines;
    return [strong(named(name)), shown.map((text) => element("p", {}, text))];
  }
}

/**
 * Whole pixels, which keep the layer sharp.
 * @param {Lens} lens
 */
const overhangOf = ({ width, height }) => ({
  dx: Math.round(OVERHANG * width),
  dy: Math.round(OVERHANG * height),
});
