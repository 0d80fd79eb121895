// One floor of the site, to pan, zoom and click.

import { button, element, fill } from "../dom.js";
import { boundsAround } from "../site.js";
import { choose } from "../state.js";
import { toPlace } from "./camera.js";
import { MarkPainter } from "./marks.js";
import { colour } from "./pen.js";
import { drawRoads } from "./roads.js";
import { MEASURES, swatch } from "./shading.js";
import { penFor, Stage, ZOOM_STEP } from "./stage.js";
import { edgeTarget, nodeTarget } from "./targets.js";

/** @typedef {import("./camera.js").Lens} Lens @typedef {import("./roads.js").Ground} Ground */

// What is opened on a floor where edges are shorter than this, in pixels, is shown from nearer.
const LEGIBLE_EDGE = 30;
const CLOSE_UP_EDGE = 70;
// With more edges in view, the drawn layer is only moved until the camera has rested.
const FEW_EDGES = 1500;
const REST_MS = 120;
// It is drawn this share of the view beyond each side, so that a drag does not bare the page.
const OVERHANG = 0.25;

/** @param {string} label @param {string} title @param {() => void} click */
const tool = (label, title, click, isPressed = false) =>
  button(label, { title, click, "aria-pressed": isPressed && "true" }, label);

/** @param {string} name A colour of style.css. @param {string} meaning */
const key = (name, meaning) => element("span", {}, swatch(colour(name)), ` ${meaning}`);

export class SitePicture {
  /** @param {import("./camera.js").Camera} camera @param {(node: string) => void} pick */
  constructor(camera, pick) {
    this.camera = camera;
    this.pick = pick;
    /** @type {{ground: Ground, marks: import("./marks.js").Marks} | undefined} */
    this.scene = undefined;
    /** @type {{ground: Ground, lens: Lens, edgeCount: number} | undefined} */
    this.drawn = undefined;
    this.highlighted = "";
    /** @type {Trip[]} */
    this.trips = [];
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
      const made = tool(one.name || "Site", "Show this floor", click, one === floor);
      made.classList.toggle("on-route", visited.has(one));
      return made;
    });
    fill(this.floors, site.floors.length > 1 && floorButtons);
    fill(
      this.tools,
      Object.entries(MEASURES).map(([edges, { label, title }]) =>
        tool(label, `Colour edges by: ${title}`, () => choose({ edges }), edges === shading.kind),
      ),
      tool("+", "Zoom in", () => this.stage.nudge({ zoom: ZOOM_STEP })),
      tool("−", "Zoom out", () => this.stage.nudge({ zoom: 1 / ZOOM_STEP })),
      visited.has(floor) && tool("Route", "Zoom to the route", () => this.frameRoute()),
      tool("All", "Show the whole floor", () => this.frameFloor()),
    );
    this.showLegend();
    fill(this.stage.notice);
    this.stage.redraw();
  }

  showLegend() {
    if (!this.scene) return;
    const { ground, marks } = this.scene;
    fill(
      this.stage.legend,
      ground.shading.legend(),
      marks.route.length > 0 && key("route", "advised"),
      marks.candidates.some(({ veto }) => veto) && element("span", {}, "× passed over"),
      marks.episodes.length > 0 && key("episode", "episodes"),
      this.trips.length > 0 && key("trip", "trips under way"),
      !ground.floor.surveyed && element("span", {}, "Not to scale"),
    );
  }

  /** @param {Trip[]} trips */
  showTrips(trips) {
    if (!trips.length && !this.trips.length) return;
    this.trips = trips;
    this.showLegend();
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

  /** @param {string} episodeId Empty for none. */
  highlight(episodeId) {
    this.highlighted = episodeId;
    this.stage.redraw();
  }

  frameFloor() {
    if (this.scene) this.camera.aim(this.scene.ground.floor, this.stage.size);
  }

  frameRoute() {
    if (!this.scene) return;
    const { site, floor } = this.scene.ground;
    const spots = this.scene.marks.route.flatMap((place) => site.spot(place) ?? []);
    const bounds = boundsAround(spots.filter((spot) => spot.floor === floor));
    this.camera.frame(floor, this.stage.size, bounds);
  }

  /**
   * Goes nearer where the whole floor is too small to read, unless the user has zoomed.
   * @param {import("../site.js").Spot} spot
   */
  approach({ x, y, floor }) {
    const { width, height } = this.stage.box.getBoundingClientRect();
    const size = { width, height };
    if (floor.arena || this.camera.aims.has(floor.name)) return;
    if (this.camera.lens(floor, size).scale * floor.spacing < LEGIBLE_EDGE)
      this.camera.aim(floor, size, { x, y, scale: CLOSE_UP_EDGE / floor.spacing });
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
    const highlighted = this.highlighted || marks.highlighted;
    new MarkPainter(pen, lens, ground).paint({ ...marks, highlighted }, this.trips);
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
  targetAt(pixel) {
    if (!this.scene) return undefined;
    const lens = this.camera.lens(this.scene.ground.floor, this.stage.size);
    const pointer = { ...toPlace(lens, pixel), scale: lens.scale };
    return nodeTarget(this.scene, pointer, this.pick) ?? edgeTarget(this.scene, pointer);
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
