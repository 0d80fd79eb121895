// One or two panes side by side, each with a title, a picture and details.

import { Camera } from "./camera.js";
import { element, fill, named, warning } from "./dom.js";
import { Shading } from "./shading.js";
import { SitePicture } from "./site_picture.js";
import { Orientation, Sphere } from "./sphere.js";
import { chosen } from "./state.js";

/** @typedef {import("./site.js").Site} Site @typedef {import("./views.js").Content} Content */

const EMPTY_SITE = [
  "This site has no moves and no map yet.",
  element("br"),
  "Record a run with enactl imprint, or load a map with enactl map load.",
];
// A decision on a floor where edges are shorter than this, in pixels, is shown from nearer.
const LEGIBLE_EDGE = 30;
const CLOSE_UP_EDGE = 70;

export class Panes {
  /** @param {HTMLElement} parent @param {(node: string) => void} pick */
  constructor(parent, pick) {
    this.camera = new Camera();
    const orientation = new Orientation();
    this.panes = [0, 1].map((i) => {
      const [title, details] = [element("h2"), element("div", { class: "details brief" })];
      const picture = new SitePicture(this.camera, pick);
      const sphere = new Sphere(orientation, pick);
      sphere.stage.box.hidden = true;
      const parts = [title, picture.stage.box, sphere.stage.box, details];
      const box = element("section", { class: "pane", hidden: i > 0 && "" }, parts);
      parent.append(box);
      return { box, title, picture, sphere, details };
    });
    this.panes[0].picture.showNothing("Loading the site…");
    /** @type {{shading: Shading, sets: import("./site.js").Edges[]} | undefined} */
    this.shaded = undefined;
    this.framedDecision = "";
  }

  /** @param {string} [episodeId] */
  highlight(episodeId) {
    for (const { picture } of this.panes) picture.highlight(episodeId);
  }

  /**
   * For when the site cannot be had. What is already drawn stays.
   * @param {string} problem
   */
  showProblem(problem) {
    for (const { picture, details } of this.panes) {
      if (!picture.scene) picture.showNothing("The site cannot be shown.");
      fill(details, warning(named(problem)));
    }
  }

  /** @param {import("./site.js").Edges[]} sets */
  shadingFor(sets) {
    const kind = chosen("edges") === "time" ? "time" : "traffic";
    const old = this.shaded;
    if (old?.shading.kind === kind && [0, 1].every((i) => old.sets[i] === sets[i]))
      return old.shading;
    this.shaded = { shading: new Shading(kind, sets), sets };
    return this.shaded.shading;
  }

  /** @param {Site} site @param {Content[]} contents @param {string} view */
  show(site, contents, view) {
    const shading = this.shadingFor(contents.map((content) => content.edges ?? site.edges));
    const { junction, request } = contents[0].marks;
    const focus = site.spot(junction || request.node || request.pose);
    // The = lets a floor without a name be chosen.
    const picked = site.floors.find(({ name }) => `=${name}` === chosen("floor"));
    const floor = picked ?? focus?.floor ?? site.floors[0];

    this.panes.forEach(({ box, title, picture, sphere, details }, i) => {
      box.hidden = i >= contents.length;
      if (box.hidden) return;
      const { marks, edges = site.edges, ...content } = contents[i];
      fill(title, content.title);
      fill(details, content.details);
      details.classList.toggle(
        "brief",
        contents.every((one) => one.isBrief),
      );
      picture.stage.box.hidden = view === "sphere";
      sphere.stage.box.hidden = view !== "sphere";
      if (content.sphere) sphere.show(content.sphere, site, marks.route.map(String));
      else if (view === "sphere") sphere.showNothing("The cognitive map cannot be shown.");
      else if (floor) picture.show({ site, floor, edges, shading }, marks);
      else picture.showNothing(EMPTY_SITE);
    });
    if (view === "decisions" && focus) this.frameDecision(focus);
  }

  /** @param {import("./site.js").Spot} spot */
  frameDecision({ x, y, floor }) {
    if (this.framedDecision === chosen("decision")) return;
    this.framedDecision = chosen("decision");
    const { width, height } = this.panes[0].picture.stage.box.getBoundingClientRect();
    const whole = new Camera().lens(floor, { width, height });
    const isLegible = floor.arena || whole.scale * floor.spacing >= LEGIBLE_EDGE;
    this.camera.aim(floor, isLegible ? undefined : { x, y, scale: CLOSE_UP_EDGE / floor.spacing });
  }
}
