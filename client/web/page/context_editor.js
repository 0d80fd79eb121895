// The form for one context. Its choices are in the address, under keys such as a.all.

import { clipped, element, fill, showValue, suggest } from "./dom.js";
import { numberText } from "./phrases.js";
import { choose, chosen, chosenList } from "./state.js";
import { toInstant, toMicroseconds, toWallClock } from "./time.js";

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
  const context = {};
  for (const [mode] of MODES)
    if (chosen(`${side}.${mode}`)) context[mode] = chosenList(`${side}.${mode}`);
  const rating = parseFloat(chosen(`${side}.rating`));
  if (Number.isFinite(rating)) context.min_rating = rating;
  if (chosen(`${side}.since`)) context.since_us = toMicroseconds(chosen(`${side}.since`));
  if (chosen(`${side}.before`)) context.before_us = toMicroseconds(chosen(`${side}.before`));
  return context;
}

/**
 * Ties a field to the key that is its ID. Returns the function that shows the key's value.
 * @param {HTMLInputElement} input @param {import("./state.js").Changes} alongside
 */
export function bind(input, alongside = {}) {
  const key = input.id;
  const isDate = input.type === "datetime-local";
  input.addEventListener("change", () => {
    let { value } = input;
    if (isDate) value = toInstant(value, key.endsWith("before"));
    // A date that is being typed passes through years such as 0002.
    if (isDate && (input.validity.badInput || (input.value && !(toMicroseconds(value) > 0))))
      return;
    if (input.type === "checkbox") value = input.checked ? "1" : "";
    choose({ ...alongside, [key]: value });
  });
  return () => {
    if (input.type === "checkbox") input.checked = !!chosen(key);
    else showValue(input, isDate ? toWallClock(chosen(key)) : chosen(key));
  };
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

    const date = { type: "datetime-local", step: "1" };
    const limits = [
      [
        "Rated",
        element("input", {
          id: `${side}.rating`,
          type: "number",
          step: "any",
          placeholder: "At least",
        }),
      ],
      ["From", element("input", { id: `${side}.since`, ...date })],
      ["Before", element("input", { id: `${side}.before`, ...date })],
    ];
    this.showLimits = limits.map(([, input]) => bind(/** @type {HTMLInputElement} */ (input)));
    const labels = limits.map((parts) => element("label", {}, parts));
    const more = element("details", {}, element("summary", {}, "Rating and dates"), labels);
    box.append(this.heading, element("div", { class: "row" }, this.mode, typed), this.chips, more);
  }

  /** @param {string} tag @param {string} [wanted] A mode. Without one the tag is dropped. */
  set(tag, wanted) {
    const lists = MODES.map(([mode]) => {
      const others = chosenList(`${this.side}.${mode}`).filter((other) => other !== tag);
      return [`${this.side}.${mode}`, mode === wanted ? [...others, tag] : others];
    });
    choose({ ...Object.fromEntries(lists), at: "" });
  }

  /** @param {string} title */
  show(title) {
    const context = chosenContext(this.side);
    const used = MODES.flatMap(
      ([mode, label]) => context[mode]?.map((tag) => ({ tag, label })) ?? [],
    );
    const offered = this.tags.filter(({ tag }) => !used.some((one) => one.tag === tag));
    fill(this.heading, title);
    fill(
      this.chips,
      used.map(({ tag, label }) => {
        const attributes = { "aria-pressed": "true", title: "Remove", click: () => this.set(tag) };
        return element("button", attributes, `${label} `, clipped(tag), element("small", {}, "×"));
      }),
      offered.slice(0, MAX_OFFERED).map(({ tag, episodes }) => {
        const click = () => this.set(tag, this.mode.value);
        const count = element("small", {}, numberText(episodes));
        return element("button", { click }, clipped(tag), count);
      }),
    );
    for (const show of this.showLimits) show();
  }
}
