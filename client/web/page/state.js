// All that the user has chosen is in the address after the #, so any view can be shared.

/** @typedef {Record<string, string | string[]>} Changes An empty value removes the key. */

const parameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} key */
export const chosen = (key) => parameters().get(key) ?? "";

/** @param {string} key */
export const chosenList = (key) => parameters().getAll(key);

/** @param {Changes} changes */
export function linkWith(changes) {
  const changed = parameters();
  for (const [key, values] of Object.entries(changes)) {
    changed.delete(key);
    for (const value of [values].flat()) if (value) changed.append(key, value);
  }
  changed.sort();
  return `#${changed}`;
}

/** @param {Changes} changes */
export function choose(changes) {
  const link = linkWith(changes);
  if (link === linkWith({})) return;
  history.pushState(null, "", link);
  dispatchEvent(new Event("hashchange"));
}
