// Closures in words.

import { element, named, note, strong } from "./dom.js";
import { joined, listed, numberText, regionText, spanText } from "./phrases.js";
import { dateText } from "./time.js";

const MAX_LISTED = 200;

/** @param {Inhibition} closure */
export const closesEdge = (closure) => !!(closure.to_node || closure.action);

/** @param {Inhibition} closure @param {number} atUs */
export function timeLeftText({ expires_us }, atUs) {
  if (!expires_us) return "until released";
  const minutes = Math.max(1, Math.ceil((expires_us - atUs) / 60e6));
  return `${minutes < 120 ? `${minutes} min` : spanText(60 * minutes)} left`;
}

/** @param {Inhibition} closure @param {number} atUs */
function closureItem(closure, atUs) {
  const { region, scope, reason, expires_us } = closure;
  const place = region
    ? `Region ${regionText(region)}`
    : [
        named(closure.node),
        !!closure.to_node && [" → ", named(closure.to_node)],
        !!closure.action && [", action ", named(closure.action)],
      ];
  const author = closure.owner || closure.author;
  const terms = joined([
    timeLeftText(closure, atUs) + (expires_us ? `, until ${dateText(expires_us)}` : ""),
    closure.no_transit && "may still be a goal",
    listed("for robots ", scope?.robots),
    listed("for vehicles ", scope?.vehicle_types),
    listed("for tags ", scope?.tags),
    !!author && ["by ", named(author)],
  ]);
  const heading = joined([strong(place), !!reason && named(reason)]);
  return element("li", { title: `Inhibition ${closure.id}` }, heading, note(terms));
}

/**
 * Newest first.
 * @param {Inhibition[]} closures @param {number} atUs
 */
export function closureList(closures, atUs) {
  if (!closures.length) return note("None.");
  const items = closures.slice(-MAX_LISTED).map((closure) => closureItem(closure, atUs));
  const older = closures.length - items.length;
  return [
    element("ul", { class: "closures" }, items.reverse()),
    older > 0 && note(`And ${numberText(older)} older ones.`),
  ];
}
