// The form for one context. Its choices are in the address, under keys such as a.all.

import { button, clipped, element, fill } from "./dom.js";
import { bind, chosenNumber, chosenSpan, suggest } from "./fields.js";
import { choose, chosen, chosenList } from "./state.js";
import { countText } from "./text/phrases.js";

const MODES = /** @type {const} */ ([
  ["all", "With"],
  ["any", "Any of"],
  ["none", "Without"],
  ["prefer", "Prefer"],
]);
const MAX_OFFERED = 8;

/** @param {string} side "a" or "b". */
export function chosenContext(side) {
  /** @type {Context} */
  const context = chosenSpan(`${side}.`);
  for (const [mode] of MODES)
    if (chosen(`${side}.${mode}`)) context[mode] = chosenList(`${side}.${mode}`);
  if (chosen(`${side}.rating`)) context.min_rating = chosenNumber(`${side}.rating`);
  return context;
}

export class ContextEditor {
  /** @param {HTMLElement} box @param {string} side */
  constructor(box, side) {
    this.side = side;
    /** @type {TagCount[]} The commonest first. */
    this.tags = [];
    this.heading = element("h2");
    this.chips = element("div", { class: "chips" });
    const options = MODES.map(([value, label]) => element("option", { value }, label));
    this.mode = element("select", { "aria-label": "How the tag counts" }, options);
    const typed = element("input", { id: `${side}-tag`, placeholder: "Type or click a tag" });
    typed.setAttribute("aria-label", "Tag");
    typed.addEventListener("change", () => {
      if (typed.value) this.set(typed.value, this.mode.value);
      typed.value = "";
    });
    suggest(typed, () => this.tags.map(({ tag }) => tag));

    const rating = { id: `${side}.rating`, class: "number", placeholder: "At least" };
    const limits = Object.entries({
      Rated: element("input", rating),
      From: element("input", { id: `${side}.since`, class: "time" }),
      Before: element("input", { id: `${side}.before`, class: "time" }),
    });
    const labels = limits.map((parts) => element("label", {}, parts));
    const open = limits.some(([, input]) => chosen(input.id)) && "";
    const more = element("details", { open }, element("summary", {}, "Rating and dates"), labels);
    this.showLimits = limits.map(([, input]) => bind(input));
    box.append(this.heading, element("div", { class: "row" }, this.mode, typed), this.chips, more);
  }

  /** @param {string} tag @param {string} [wanted] A mode. Without one the tag is dropped. */
  set(tag, wanted) {
    const lists = MODES.map(([mode]) => {
      const others = chosenList(`${this.side}.${mode}`).filter((other) => other !== tag);
      return [`${this.side}.${mode}`, mode === wanted ? [...others, tag] : others];
    });
    choose(Object.fromEntries(lists));
  }

  /** @param {string} title */
  show(title) {
    const used = MODES.flatMap(([mode, label]) =>
      chosenList(`${this.side}.${mode}`).map((tag) => ({ tag, label })),
    );
    const offered = this.tags.filter(({ tag }) => !used.some((one) => one.tag === tag));
    fill(this.heading, title);
    fill(
      this.chips,
      used.map(({ tag, label }) => {
        const attributes = { "aria-pressed": "true", title: "Remove", click: () => this.set(tag) };
        return button(tag, attributes, `${label} `, clipped(tag), element("small", {}, "×"));
      }),
      offered.slice(0, MAX_OFFERED).map(({ tag, episodes }) => {
        const click = () => this.set(tag, this.mode.value);
        const count = element("small", {}, countText(episodes, "episode"));
        return button(tag, { click }, clipped(tag), count);
      }),
    );
    for (const show of this.showLimits) show();
  }
}
