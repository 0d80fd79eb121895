// The list of past decisions that match the search.

import { call } from "./api.js";
import {
  button,
  clipped,
  element,
  fill,
  link,
  namedList,
  note,
  sentence,
  strong,
  warning,
} from "./dom.js";
import { chosenSpan } from "./fields.js";
import { chosen } from "./state.js";
import { enumText } from "./text/phrases.js";
import { dateText } from "./time.js";

const PAGE_SIZE = 50;

export const SEARCH_KEYS = ["robot", "node", "since", "before", "refused"];

const chosenFilters = () => ({
  robot: chosen("robot"),
  node: chosen("node"),
  status: chosen("refused") ? "STATUS_NO_ROUTE" : undefined,
  ...chosenSpan(),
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
  return link(
    { decision: decision_id, floor: "", zoom: "", place: "" },
    { "aria-current": decision_id === chosen("decision") && "true" },
    note(dateText(time_us), !!robot && [" · ", clipped(robot)]),
    [strong(node ? clipped(node) : "A pose or code"), " ", outcomeOf(decision)],
    goals.length > 0 && [", for ", namedList(goals), goal_count > goals.length && "…"],
  );
}

/**
 * @typedef {object} Search
 * @property {string} key Its filters, as the address has them.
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
    /** @type {Map<string, Search>} The latest with each key. */
    this.earlier = new Map();
  }

  /** The list does not change under the pointer by itself, but only after this or a new filter. */
  reset() {
    this.search = undefined;
  }

  /** @param {boolean} isReturn After Back the list is as it was left. */
  async show(isReturn) {
    const key = JSON.stringify(SEARCH_KEYS.map(chosen));
    if (this.search?.key !== key) this.search = isReturn ? this.earlier.get(key) : undefined;
    if (this.search) return this.list();
    this.search = { key, found: [] };
    this.earlier.set(key, this.search);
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
      const filters = chosenFilters();
      while (search === this.search && search.token !== "" && search.found.length < wanted) {
        this.list();
        const paging = { page_token: search.token, page_size: wanted - search.found.length };
        const page = await call("list_decisions", { ...filters, ...paging });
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
    const click = () => this.search && !this.search.isBusy && this.extend(this.search);
    fill(
      this.box,
      found.map(linkTo),
      isBusy && note("Searching…"),
      problem && warning(sentence(problem)),
      !isBusy && !problem && !found.length && note("No decision in the log matches."),
      !!token && button("older", { click }, "Older decisions"),
    );
  }
}
