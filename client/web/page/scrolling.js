// Brings what was clicked for into view, and after Back or Close returns to where the user was.

import { controlIn } from "./dom.js";

/** What a key opens. The first that is being chosen counts. */
const ANSWERS = [
  ["episode", ".episode"],
  ["closing", ".closing"],
  ["place", ".place"],
  ["at", ".why"],
  ["decision", ".verdict"],
];

const scrollers = () => document.querySelectorAll("html, aside, main, .details");

/** @param {string} selector @param {Element | null | undefined} pane Its answer wins. */
function reveal(selector, pane) {
  const answers = [...document.querySelectorAll(selector)].reverse();
  for (const answer of [...answers, pane?.querySelector(selector)]) answer?.scrollIntoView();
}

export class Scrolling {
  constructor() {
    history.scrollRestoration = "manual";
    /** @type {(() => void) | undefined} */
    this.due = undefined;
    /** @type {Map<string, string | undefined>} By key, the `data-key` of what opened it. */
    this.openers = new Map();
    addEventListener("choosing", (event) => {
      this.due = this.follow(/** @type {CustomEvent} */ (event).detail);
      history.replaceState({ tops: [...scrollers()].map((box) => box.scrollTop) }, "");
    });
    addEventListener("popstate", ({ state }) => {
      this.due = () => scrollers().forEach((box, i) => (box.scrollTop = state?.tops[i] ?? 0));
    });
  }

  /** @param {import("./state.js").Changes} changes */
  follow(changes) {
    const active = /** @type {HTMLElement | null} */ (document.activeElement);
    const pane = active?.closest(".pane");
    const opened = ANSWERS.find(([key]) => changes[key]?.length);
    if (opened) {
      this.openers.set(opened[0], active?.dataset.key);
      return () => reveal(opened[1], pane);
    }
    const opener = this.openers.get(String(Object.keys(changes)));
    return () => pane && controlIn(pane, opener)?.focus();
  }

  /** For when the page shows what the address asks for. */
  settle() {
    this.due?.();
    this.due = undefined;
  }
}
