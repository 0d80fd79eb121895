// Builds elements. Strings only ever become text nodes, so no name can become markup.

/** @param {Child[]} children @returns {(Node | string)[]} */
const flatten = (children) =>
  children.flatMap((child) => (Array.isArray(child) ? flatten(child) : child || []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | ((event: any) => void)>} attributes
 *   A function listens for the event of that name.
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

/**
 * Leaves equal content alone, which keeps the focus and any selected text.
 * @param {Element} parent @param {Child[]} children
 */
export function fill(parent, ...children) {
  const fresh = [...element("div", {}, children).childNodes];
  const old = parent.childNodes;
  if (fresh.length !== old.length || fresh.some((node, i) => !node.isEqualNode(old[i])))
    parent.replaceChildren(...fresh);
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

/** @param {Child[]} children */
export const strong = (...children) => element("strong", {}, children);

/** @param {Child[]} children */
export const note = (...children) => element("p", { class: "muted" }, children);

/** @param {Child[]} children */
export const warning = (...children) => element("p", { class: "problem" }, children);

/** @param {Child[]} cells @param {Parameters<typeof element>[1]} attributes */
export const row = (cells, attributes = {}) =>
  element("tr", attributes, ...cells.map((cell) => element("td", {}, cell)));

/** @param {string[]} headings @param {Child[]} rows */
export function table(headings, rows) {
  const heads = headings.map((heading) => element("th", {}, heading));
  const head = element("thead", {}, element("tr", {}, heads));
  return element("table", {}, head, element("tbody", {}, rows));
}

const MAX_SUGGESTIONS = 30;

/**
 * Offers the names that hold what has been typed. A list of thousands would stall the browser.
 * @param {HTMLInputElement} input @param {() => string[]} names
 */
export function suggest(input, names) {
  const list = element("datalist", { id: `${input.id}-suggestions` });
  document.body.append(list);
  input.setAttribute("list", list.id);
  input.autocomplete = "off";
  const update = () => {
    const typed = input.value.toLowerCase();
    const found = names().filter((name) => name.toLowerCase().includes(typed));
    found.sort((a, b) => (typed ? a.length - b.length : 0));
    fill(list, ...found.slice(0, MAX_SUGGESTIONS).map((value) => element("option", { value })));
  };
  input.addEventListener("input", update);
  input.addEventListener("focus", update);
}

/** @type {WeakMap<HTMLInputElement, string>} */
const lastShown = new WeakMap();

/**
 * Does not disturb typing unless the value has changed.
 * @param {HTMLInputElement} input @param {string} value
 */
export function showValue(input, value) {
  if (lastShown.get(input) !== value && input.value !== value) input.value = value;
  lastShown.set(input, value);
}
