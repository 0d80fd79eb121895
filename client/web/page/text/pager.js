// Long lists, a page at a time.

import { button, element } from "../dom.js";
import { numberText } from "./phrases.js";

/** @type {Map<string, number>} The open page of each list that has been turned. */
const turned = new Map();

/**
 * Which items to show, and the buttons that turn the page. Those raise the event "turn".
 * @param {string} name The kind of list.
 * @param {unknown} subject Whose list it is. Another one's begins at its first page.
 * @param {number} count @param {number} size
 */
export function pageOf(name, subject, count, size) {
  const key = name + JSON.stringify(subject);
  const last = Math.max(0, Math.ceil(count / size) - 1);
  const number = Math.min(turned.get(key) ?? 0, last);
  const [start, end] = [number * size, Math.min(count, (number + 1) * size)];
  /** @param {string} label @param {number} wanted */
  const turner = (label, wanted) => {
    const isPossible = wanted >= 0 && wanted <= last;
    const click = () => {
      if (isPossible) turned.set(key, wanted);
      dispatchEvent(new Event("turn"));
    };
    // Equal content is not replaced, so the key must tell one list's buttons from another's.
    return button(label + key, { click, "aria-disabled": String(!isPossible) }, label);
  };
  const place = `${numberText(start + 1)} to ${numberText(end)} of ${numberText(count)}`;
  const parts = [turner("Previous", number - 1), place, turner("Next", number + 1)];
  return { number, start, end, buttons: last > 0 && element("p", { class: "pager" }, parts) };
}
