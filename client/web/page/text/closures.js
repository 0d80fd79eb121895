// Closures in words.

import { element, named, note, strong } from "../dom.js";
import { dateText } from "../time.js";
import { edgePhrase, joined, listed, numberText, regionText, spanText } from "./phrases.js";

const MAX_LISTED = 200;

/** @param {Inhibition} closure */
export const closesEdge = (closure) => !!(closure.to_node || closure.action);

/** @param {Inhibition} closure @param {number} atUs */
export function timeLeftText({ expires_us, unconfirmed }, atUs) {
  if (!expires_us) return "until released";
  if (unconfirmed) return "overdue, until its gateway is heard from";
  const seconds = Math.ceil((expires_us - atUs) / 1e6);
  if (seconds <= 0) return "ending";
  return `${spanText(seconds < 120 ? seconds : 60 * Math.ceil(seconds / 60))} left`;
}

/**
 * For whom it holds. Empty for everyone.
 * @param {Inhibition} closure @returns {[string, string[]][]}
 */
export const scopeOf = ({ scope }) =>
  Object.entries({
    "for robots ": scope?.robots ?? [],
    "for vehicles ": scope?.vehicle_types ?? [],
    "for tags ": scope?.tags ?? [],
  }).filter(([, names]) => names.length);

/** @param {Inhibition} closure @param {number} atUs @returns {Child} */
export function closurePhrase(closure, atUs) {
  const { node, to_node, action, region, reason, expires_us } = closure;
  const place = region
    ? `Region ${regionText(region)}`
    : [to_node ? edgePhrase(node, to_node) : named(node), !!action && [", action ", named(action)]];
  const author = closure.owner || closure.author;
  const terms = joined([
    timeLeftText(closure, atUs) + (expires_us ? `, until ${dateText(expires_us)}` : ""),
    closure.no_transit && "may still be a goal",
    ...scopeOf(closure).map(([label, names]) => listed(`only ${label}`, names)),
    !!author && ["by ", named(author)],
  ]);
  return [joined([strong(place), !!reason && named(reason)]), note(terms)];
}

/**
 * Newest first.
 * @param {Inhibition[]} closures @param {number} atUs
 */
export function closureList(closures, atUs) {
  if (!closures.length) return note("None.");
  const items = closures
    .slice(-MAX_LISTED)
    .map((one) => element("li", { title: `Inhibition ${one.id}` }, closurePhrase(one, atUs)));
  const older = closures.length - items.length;
  return [
    element("ul", { class: "closures" }, items.reverse()),
    older > 0 && note(`And ${numberText(older)} older ones.`),
  ];
}
