// All that the user has chosen is in the address after the #, so any view can be shared.

/** @typedef {Record<string, string | string[]>} Changes An empty value removes the key. */

/** What has been opened within an answer. Another question closes it. */
const OPENED = ["at", "episode"];
/** These say how an answer is looked at. Every other key is part of the question. */
const VIEWING = [...OPENED, "place", "closing", "floor", "edges", "zoom", "turn", "zone"];
// Browsers limit how often the address may change.
const MIRROR_MS = 150;

const parameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} key */
export const chosen = (key) => parameters().get(key) ?? "";

/** @param {string} key */
export const chosenList = (key) => parameters().getAll(key);

/** @param {Changes} changes */
function addressWith(changes) {
  const changed = parameters();
  for (const [key, values] of Object.entries(changes)) {
    changed.delete(key);
    for (const value of [values].flat()) if (value) changed.append(key, value);
  }
  changed.sort();
  return `#${changed}`;
}

/** @param {string[]} keys @returns {Changes} */
const without = (keys) => Object.fromEntries(keys.map((key) => [key, ""]));

/** @param {Changes} changes */
export const question = (changes = {}) => addressWith({ ...changes, ...without(VIEWING) });

/** @param {Changes} changes */
export const linkWith = (changes) =>
  addressWith({ ...(question(changes) !== question() && without(OPENED)), ...changes });

/**
 * A step that Back undoes. The event "choosing" comes before it, and has the changes.
 * @param {Changes} changes
 */
export function choose(changes) {
  dispatchEvent(new CustomEvent("choosing", { detail: changes }));
  const link = linkWith(changes);
  if (link !== linkWith({})) history.pushState(null, "", link);
  dispatchEvent(new Event("hashchange"));
}

/**
 * Changes the address without a step in the history, and without drawing the page again.
 * @param {Changes} changes
 */
export const amend = (changes) => history.replaceState(history.state, "", addressWith(changes));

/**
 * Ties a key to something that changes all the time. Returns the function that writes the key.
 * @param {string} key @param {(values: string[]) => void} adopt Called when the address changes it.
 */
export function mirror(key, adopt) {
  let [known, timer] = ["", 0];
  /** @type {string[] | undefined} */
  let unwritten = undefined;
  const read = () => {
    if (String(chosenList(key)) === known) return;
    unwritten = undefined;
    known = String(chosenList(key));
    adopt(chosenList(key));
  };
  const write = () => {
    if (!unwritten) return;
    known = String(unwritten);
    amend({ [key]: unwritten });
    unwritten = undefined;
  };
  addEventListener("hashchange", read);
  addEventListener("choosing", write);
  read();
  return (/** @type {string[]} */ values) => {
    unwritten = values;
    clearTimeout(timer);
    timer = setTimeout(write, MIRROR_MS);
  };
}
