// Builds elements. Strings only ever become text nodes, so no name can become markup.

import { choose, linkWith } from "./state.js";

/** @typedef {Record<string, string | false | ((event: any) => void)>} Attributes */

/** @param {Child[]} children @returns {(Node | string)[]} */
const flatten = (children) =>
  children.flatMap((child) => (Array.isArray(child) ? flatten(child) : child || []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes A function listens for the event of that name.
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(key, value);
    else if (value !== false) made.setAttribute(key, value);
  }
  made.append(...flatten(children));
  return made;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {Element} parent */
const controlsIn = (parent) => [
  .../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll("[data-key]")),
];

/** @param {Element} parent @param {string | undefined} key */
export const controlIn = (parent, key) =>
  controlsIn(parent).find((control) => control.dataset.key === key);

/**
 * Leaves equal content alone, which keeps any selected text. Otherwise the focus goes to the
 * control with the same `data-key`, or else to the one that has taken its place.
 * @param {Element} parent @param {Child[]} children
 */
export function fill(parent, ...children) {
  const fresh = [...element("div", {}, children).childNodes];
  const old = parent.childNodes;
  if (fresh.length === old.length && fresh.every((node, i) => node.isEqualNode(old[i]))) return;
  const before = controlsIn(parent);
  const place = before.findIndex((control) => control === document.activeElement);
  parent.replaceChildren(...fresh);
  if (place < 0) return;
  const after = controlsIn(parent);
  const same = controlIn(parent, before[place].dataset.key);
  (same ?? after[Math.min(place, after.length - 1)])?.focus({ preventScroll: true });
}

/**
 * @param {string} key Tells it from the other controls near it.
 * @param {Attributes} attributes @param {Child[]} children
 */
export const button = (key, attributes, ...children) =>
  element("button", { "data-key": key, ...attributes }, children);

/** @param {import("./state.js").Changes} changes @param {Attributes} attributes */
export function link(changes, attributes = {}, /** @type {Child[]} */ ...children) {
  /** @param {MouseEvent} event */
  const click = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose(changes);
  };
  const own = { href: linkWith(changes), "data-key": JSON.stringify(changes), click };
  return element("a", { ...own, ...attributes }, children);
}

/**
 * A user's text, which cannot reverse the writing around it.
 * @param {string} text
 */
export const named = (text) => element("bdi", {}, text);

/**
 * The same on one short line. Pointing at it shows all of it.
 * @param {string} text
 */
export const clipped = (text) => element("bdi", { class: "clipped", title: text }, text);

/** @param {string[]} texts */
export const namedList = (texts, separator = ", ") =>
  texts.map((text, i) => [i > 0 && separator, named(text)]);

/**
 * An English sentence that has users' text between quotes or brackets.
 * @param {string} text
 */
export function sentence(text) {
  const parts = text.split(/((?<=(?:^|\s)').+?(?='(?:$|[\s,.:;)]))|(?<=\()[^']+?(?=\)))/su);
  return element("span", { dir: "ltr" }, ...parts.map((part, i) => (i % 2 ? named(part) : part)));
}

/** @param {Child[]} children */
export const strong = (...children) => element("strong", {}, children);

/** @param {Child[]} children */
export const paragraph = (...children) => element("p", {}, children);

/** @param {Child[]} children */
export const note = (...children) => element("p", { class: "muted" }, children);

/** @param {Child[]} children */
export const warning = (...children) => element("p", { class: "problem" }, children);

/** @param {string} kind @param {Child} heading @param {Child[]} content */
export const section = (kind, heading, ...content) =>
  element("section", { class: kind }, element("h3", {}, heading), content);

/** @param {Child[]} sides */
export const columns = (...sides) =>
  element("div", { class: "columns" }, ...sides.map((side) => element("div", {}, side)));

/** @param {Child[]} cells @param {Attributes} attributes */
export const row = (cells, attributes = {}) =>
  element("tr", attributes, ...cells.map((cell) => element("td", {}, cell)));

/**
 * A row that makes these changes when it is clicked.
 * @param {import("./state.js").Changes} changes
 * @param {Child[]} cells @param {Attributes} attributes
 */
export const linkedRow = (changes, cells, attributes = {}) =>
  row(cells, {
    tabindex: "0",
    "data-key": JSON.stringify(changes),
    click: () => choose(changes),
    keydown: (event) => event.key === "Enter" && choose(changes),
    ...attributes,
  });

/**
 * Each cell carries its heading, which stands beside it where there is no room for columns.
 * @param {string} name Tells its rows from equal ones in other tables.
 * @param {string[]} headings @param {HTMLTableRowElement[]} rows
 */
export function table(name, headings, rows) {
  for (const { cells, dataset } of rows) {
    headings.forEach((heading, i) => (cells[i].dataset.heading = heading));
    if (dataset.key) dataset.key += name;
  }
  const heads = headings.map((heading) => element("th", {}, heading));
  const head = element("thead", {}, element("tr", {}, heads));
  const whole = element("table", {}, head, element("tbody", {}, rows));
  return rows.length > 0 && element("div", { class: "table" }, whole);
}
