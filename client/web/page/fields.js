// Form fields. Each is tied to the key in the address that is its ID.

import { element, fill, sentence } from "./dom.js";
import { choose, chosen } from "./state.js";
import { toInstant, toWallClock } from "./time.js";

const MAX_SUGGESTIONS = 30;

/**
 * In microseconds, or 0 for none. What is no time is never passed over: this throws.
 * @param {string} key
 */
export function chosenTime(key) {
  const instant = chosen(key) && toInstant(chosen(key), key.endsWith("before"));
  if (instant === undefined)
    throw new Error(`'${chosen(key)}' is not a time. Write it as 2026-03-09 02:14.`);
  return instant ? 1000 * Date.parse(instant) : 0;
}

/**
 * From the keys `since` and `before`.
 * @param {string} prefix
 */
export function chosenSpan(prefix = "") {
  const [since_us, before_us] = [chosenTime(`${prefix}since`), chosenTime(`${prefix}before`)];
  if (before_us && since_us >= before_us) throw new Error("From must be earlier than Before.");
  return { ...(since_us > 0 && { since_us }), ...(before_us > 0 && { before_us }) };
}

/**
 * Undefined for none. It throws like chosenTime.
 * @param {string} key
 */
export function chosenNumber(key) {
  const number = Number(chosen(key).replace(",", "."));
  if (!Number.isFinite(number)) throw new Error(`'${chosen(key)}' is not a number.`);
  return chosen(key) ? number : undefined;
}

/** @param {string} key @param {(key: string) => unknown} read */
function problemWith(key, read) {
  try {
    read(key);
    return "";
  } catch (error) {
    return /** @type {Error} */ (error).message;
  }
}

/**
 * Returns the function that shows the key's value. The class "time" or "number" says what it holds.
 * @param {HTMLInputElement} input @param {import("./state.js").Changes} alongside
 */
export function bind(input, alongside = {}) {
  const key = input.id;
  const isTime = input.classList.contains("time");
  const read = isTime ? chosenTime : input.classList.contains("number") ? chosenNumber : chosen;
  const problem = element("p", { class: "problem", role: "alert" });
  /** @type {string | undefined} */
  let shown = undefined;
  if (read !== chosen) input.parentElement?.after(problem);
  if (isTime && !input.placeholder) input.placeholder = "YYYY-MM-DD HH:MM";
  input.addEventListener("change", () => {
    let { value } = input;
    if (isTime) value = toInstant(value, key.endsWith("before")) ?? value.trim();
    if (input.type === "checkbox") value = input.checked ? "1" : "";
    shown = input.value;
    choose({ ...alongside, [key]: value });
  });
  return () => {
    const value = isTime ? toWallClock(chosen(key), key.endsWith("before")) : chosen(key);
    if (input.type === "checkbox") input.checked = !!value;
    // Typing is not disturbed unless the value has changed.
    else if (shown !== value) input.value = shown = value;
    const message = problemWith(key, read);
    fill(problem, !!message && sentence(message));
    input.setAttribute("aria-invalid", String(!!message));
  };
}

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
