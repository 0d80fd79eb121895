// One or two panes side by side, each with a title, a picture and details.

import { element, fill, sentence, warning } from "./dom.js";
import { Camera } from "./drawing/camera.js";
import { MEASURES, Shading } from "./drawing/shading.js";
import { SitePicture } from "./drawing/site_picture.js";
import { Orientation, Sphere } from "./drawing/sphere.js";
import { chosen, chosenList } from "./state.js";

/**
 * @typedef {import("./views/content.js").Content} Content
 * @typedef {import("./site.js").Site} Site
 */

const EMPTY_SITE = [
  "This site has no moves and no map yet.",
  element("br"),
  "Record a run with enactl imprint, or load a map with enactl map load.",
];

/** @param {import("./site.js").Edges} edges @param {string} view */
function chosenMeasure(edges, view) {
  const kinds = /** @type {(keyof typeof MEASURES)[]} */ (Object.keys(MEASURES));
  const showsFailures = view === "report" && [...edges.values()].some((edge) => edge.failures);
  return kinds.find((kind) => kind === chosen("edges")) ?? (showsFailures ? "failures" : "traffic");
}

export class Panes {
  /** @param {HTMLElement} parent @param {(node: string) => void} pick */
  constructor(parent, pick) {
    const [camera, orientation] = [new Camera(), new Orientation()];
    this.panes = [0, 1].map((i) => {
      const [title, details] = [element("h2"), element("div", { class: "details brief" })];
      const picture = new SitePicture(camera, pick);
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
    this.approached = "";
    addEventListener("highlight", (event) => {
      const episodeId = /** @type {CustomEvent} */ (event).detail;
      for (const { picture } of this.panes) picture.highlight(episodeId);
    });
  }

  /** @param {Trip[]} trips */
  showTrips(trips) {
    for (const { picture } of this.panes) picture.showTrips(trips);
  }

  /**
   * For when the site cannot be had.
   * @param {string} problem
   */
  showProblem(problem) {
    for (const { title, picture, sphere, details } of this.panes) {
      for (const drawing of [picture, sphere]) drawing.showNothing("The site cannot be shown.");
      fill(title, "No answer");
      fill(details, warning(sentence(problem)));
    }
  }

  /** @param {import("./site.js").Edges[]} sets @param {string} view */
  shadingFor(sets, view) {
    const kind = chosenMeasure(sets[0], view);
    const old = this.shaded;
    if (old?.shading.kind === kind && [0, 1].every((i) => old.sets[i] === sets[i]))
      return old.shading;
    this.shaded = { shading: new Shading(kind, sets), sets };
    return this.shaded.shading;
  }

  /** @param {Site} site @param {Content[]} contents @param {string} view */
  show(site, contents, view) {
    const sets = contents.map((content) => content.edges ?? site.edges);
    const shading = this.shadingFor(sets, view);
    const { junction, request, selection, spotlights } = contents[0].marks;
    const focus = site.spot(selection?.from || junction || request.node || request.pose);
    // The = lets a floor without a name be chosen.
    const picked = site.floors.find(({ name }) => `=${name}` === chosen("floor"));
    const floor = picked ?? (focus ?? site.spot(spotlights[0]?.from))?.floor ?? site.floors[0];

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
      if (content.sphere) sphere.show(content.sphere, site, marks);
      else if (view === "sphere") sphere.showNothing("The cognitive map cannot be shown.");
      else if (floor) picture.show({ site, floor, edges, shading }, marks);
      else picture.showNothing(EMPTY_SITE);
    });
    const opened = String([view === "decisions" && chosen("decision"), chosenList("place")]);
    const isOpened = view === "decisions" || (view === "report" && selection);
    if (focus && isOpened && opened !== this.approached) this.panes[0].picture.approach(focus);
    this.approached = opened;
  }
}
