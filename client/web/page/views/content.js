// What a pane shows. The views make it from what is chosen, and change nothing on the page.

import { chosenContext } from "../context_editor.js";
import { chosen } from "../state.js";
import { contextPhrase } from "../text/phrases.js";

/**
 * @typedef {import("../drawing/marks.js").Marks} Marks
 * @typedef {object} World What is so now.
 * @property {import("../site.js").Site} site
 * @property {Inhibition[]} closures
 *
 * @typedef {object} Content
 * @property {Child} title
 * @property {Child} details
 * @property {boolean} [isBrief] The details are a line or two.
 * @property {Marks} marks
 * @property {import("../site.js").Edges} [edges] Absent: those of all episodes.
 * @property {CognitiveMap} [sphere]
 */

export const chosenSides = () => (chosen("compare") ? ["a", "b"] : ["a"]);

/** @param {string} side @returns {Child} */
export const contextTitle = (side) => [
  chosen("compare") ? `Context ${side.toUpperCase()}: ` : "Context: ",
  contextPhrase(chosenContext(side)),
];

/** @param {World} world @param {PlanRequest} request @returns {Marks} */
export const plainMarks = ({ closures }, request = {}) => ({
  closures,
  atUs: Date.now() * 1000,
  request,
  route: [],
  episodes: [],
  candidates: [],
  spotlights: [],
});

/** @param {World} world @param {Child} title @param {Child} details @returns {Content} */
export const briefContent = (world, title, details, request = {}) => ({
  title,
  details,
  isBrief: true,
  marks: plainMarks(world, request),
});
