// Episodes in tables, and one of them step by step.

import { clipped, element, linkedRow, named, note, row, table, warning } from "../dom.js";
import { chosen } from "../state.js";
import { dateText, timeOfDayText } from "../time.js";
import { pageOf } from "./pager.js";
import { countText, joined, numberText, poseText, spanText } from "./phrases.js";

const STEPS_A_PAGE = 50;

/** @param {string} text */
export const idText = (text) => element("span", { class: "id" }, text);

/** @param {string[]} tags */
const tagList = (tags) => tags.map((tag) => element("bdi", { class: "tag" }, tag));

/** @param {{key?: string, robot?: string}} episode */
const origin = ({ key, robot }) =>
  joined([!!key && clipped(key), !!robot && ["by ", named(robot)]], " ");

/**
 * A row that opens the episode. Pointing at it raises the event "highlight".
 * @param {string} id @param {Child[]} cells
 */
export function episodeRow(id, cells) {
  const highlight = (detail = "") => dispatchEvent(new CustomEvent("highlight", { detail }));
  const [light, dim] = [() => highlight(id), () => highlight()];
  const pointing = { pointerenter: light, focus: light, pointerleave: dim, blur: dim };
  const isOpen = id === chosen("episode");
  return linkedRow({ episode: id }, cells, { ...pointing, "aria-current": isOpen && "true" });
}

/** @param {string} name @param {Contributor[]} episodes */
export function episodeTable(name, episodes) {
  const hasWeights = episodes.some(({ weight }) => (weight ?? 1) !== 1);
  const rows = episodes.map((episode) =>
    episodeRow(episode.episode_id, [
      [idText(episode.episode_id), origin(episode).length > 0 && note(origin(episode))],
      dateText(episode.start_time_us),
      ...(hasWeights ? [numberText(episode.weight ?? 1)] : []),
      tagList(episode.tags),
    ]),
  );
  const headings = ["Episode", "Started", ...(hasWeights ? ["Share of the vote"] : []), "Tags"];
  return table(name, headings, rows);
}

/** @param {string} from @param {string | undefined} to @param {string} action */
function destination(from, to, action) {
  if (to === undefined) return warning("Failed, end unknown");
  if (to === from) return action ? warning("Failed, did not move") : note("Pause");
  return named(to);
}

/** @param {Episode} episode @returns {Child} */
export function episodeDetails(episode) {
  const { nodes, poses, actions, rating, start_time_us, believed_start_time_us } = episode;
  const places = poses.length ? poses.map(poseText) : nodes;
  const count = places.length - 1 + Number(episode.ends_unknown);
  const untimed = new Set(episode.untimed_steps);
  const times = episode.seconds.map((seconds, i) => (untimed.has(i) ? 0 : seconds));
  /** @param {number} step */
  const secondsBefore = (step) => times.slice(0, step).reduce((sum, seconds) => sum + seconds, 0);
  const { start, end, buttons } = pageOf("steps", episode.id, count, STEPS_A_PAGE);
  const rows = places.slice(start, end).map((from, offset) => {
    const i = start + offset;
    const isDated =
      i === 0 || (times.length > 0 && !episode.untimed_steps.some((step) => step < i));
    return row([
      numberText(i + 1),
      isDated && timeOfDayText(start_time_us + 1e6 * secondsBefore(i)),
      named(from),
      destination(from, places[i + 1], actions[i]),
      !!actions[i] && actions[i] !== places[i + 1] && named(actions[i]),
      times[i] > 0 ? spanText(times[i]) : "not timed",
    ]);
  });
  const total = secondsBefore(count);
  const summary = joined([
    origin(episode).length > 0 && origin(episode),
    `started ${dateText(start_time_us)}`,
    countText(count, "step"),
    total > 0 && `${untimed.size ? "at least " : ""}${spanText(total)} in all`,
    rating !== undefined && `rated ${numberText(rating)}`,
    episode.tags.length > 0 && tagList(episode.tags),
  ]);
  return [
    element("p", {}, summary),
    believed_start_time_us > 0 &&
      warning(`Its clock was wrong. It counts as from ${dateText(believed_start_time_us)}.`),
    table("steps", ["Step", "Began", "From", "To", "Action", "Took"], rows),
    buttons,
  ];
}
