// Trips under way, in words.

import { clipped, link, note, strong } from "../dom.js";
import { timeOfDayText } from "../time.js";
import { numberText } from "./phrases.js";

const MAX_LISTED = 50;

/**
 * Each leads to the advice that its robot would get where it last asked.
 * @param {Trip[]} trips
 */
export function tripList(trips) {
  if (!trips.length) return note("None. A robot must give its name to be followed.");
  const links = trips.slice(0, MAX_LISTED).map(({ robot, goal, due_us, route, trial }) => {
    const changes = { view: "route", from: route[0]?.node ?? goal, to: goal, as: robot, floor: "" };
    const due = note(`due at ${timeOfDayText(due_us)}`, trial && " · trial");
    return link(changes, { "data-key": robot }, strong(clipped(robot)), " to ", clipped(goal), due);
  });
  return [
    links,
    trips.length > MAX_LISTED && note(`And ${numberText(trips.length - MAX_LISTED)} more.`),
  ];
}
