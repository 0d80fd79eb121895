// The list of past decisions that match the search.

import { call } from "./api.js";
import { clipped, element, fill, named, namedList, note, strong, warning } from "./dom.js";
import { enumText } from "./phrases.js";
import { chosen, linkWith } from "./state.js";
import { dateText, toMicroseconds } from "./time.js";

const PAGE_SIZE = 50;

const chosenFilters = () => ({
  robot: chosen("robot"),
  node: chosen("node"),
  since_us: toMicroseconds(chosen("since")),
  before_us: toMicroseconds(chosen("before")),
});

/** @param {DecisionSummary} decision */
function outcomeOf({ status, action, cause, trial }) {
  if (status === "STATUS_MOVE") return ["→ ", clipped(action), trial && " · trial"];
  if (status === "STATUS_AT_GOAL") return "· at the goal";
  return element("span", { class: "problem" }, `· no route: ${enumText(cause, "CAUSE_")}`);
}

/** @param {DecisionSummary} decision */
function linkTo(decision) {
  const { decision_id, time_us, robot, node, goals, goal_count } = decision;
  const attributes = {
    href: linkWith({ decision: decision_id, floor: "" }),
    "aria-current": decision_id === chosen("decision") && "true",
  };
  return element(
    "a",
    attributes,
    note(dateText(time_us), !!robot && [" · ", clipped(robot)]),
    [strong(node ? clipped(node) : "A pose or code"), " ", outcomeOf(decision)],
    goals.length > 0 && [", for ", namedList(goals), goal_count > goals.length && "…"],
  );
}

/**
 * @typedef {object} Search
 * @property {object} filters
 * @property {DecisionSummary[]} found
 * @property {string} [token] Of the next page. Empty after the last.
 * @property {boolean} [isBusy]
 * @property {string} [problem]
 */

export class DecisionSearch {
  /** @param {HTMLElement} box */
  constructor(box) {
    this.box = box;
    /** @type {Search | undefined} */
    this.search = undefined;
  }

  /** The list does not change under the pointer by itself, but only after this or a new filter. */
  reset() {
    this.search = undefined;
  }

  async show() {
    if (JSON.stringify(this.search?.filters) === JSON.stringify(chosenFilters()))
      return this.list();
    this.search = { filters: chosenFilters(), found: [] };
    return this.extend(this.search);
  }

  /**
   * A page may be empty and still not be the last.
   * @param {Search} search
   */
  async extend(search) {
    const wanted = search.found.length + PAGE_SIZE;
    Object.assign(search, { isBusy: true, problem: undefined });
    try {
      while (search === this.search && search.token !== "" && search.found.length < wanted) {
        this.list();
        const paging = { page_token: search.token, page_size: wanted - search.found.length };
        const page = await call("list_decisions", { ...search.filters, ...paging });
        search.found.push(...page.decisions);
        Object.assign(search, { token: page.next_page_token });
      }
    } catch (error) {
      Object.assign(search, { problem: /** @type {Error} */ (error).message });
    }
    Object.assign(search, { isBusy: false });
    this.list();
  }

  list() {
    if (!this.search) return;
    const { found, token, isBusy, problem } = this.search;
    const click = () => this.search && this.extend(this.search);
    fill(
      this.box,
      found.map(linkTo),
      isBusy && note("Searching…"),
      problem && warning(named(problem)),
      !isBusy && !problem && !found.length && note("No decision in the log matches."),
      !isBusy && !!token && element("button", { click }, "Older decisions"),
    );
  }
}
