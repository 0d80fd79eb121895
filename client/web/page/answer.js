// A plan in words and tables: what was advised, and why.

import { clipped, element, named, namedList, note, row, strong, table, warning } from "./dom.js";
import {
  countText,
  enumText,
  joined,
  listed,
  numberText,
  percentText,
  poseText,
  spanText,
  vetoPhrase,
} from "./phrases.js";
import { choose } from "./state.js";
import { dateText } from "./time.js";

const MAX_ROWS = 1000;
const BAR_PIXELS = 36;

/** @param {string} kind @param {Child} heading @param {Child[]} content */
export const section = (kind, heading, ...content) =>
  element("section", { class: kind }, element("h3", {}, heading), content);

/** @param {Child[]} sides */
export const columns = (...sides) =>
  element("div", { class: "columns" }, ...sides.map((side) => element("div", {}, side)));

/** @param {string[]} headings @param {Child[]} rows */
const boundedTable = (headings, rows) => [
  table(headings, rows.slice(0, MAX_ROWS)),
  rows.length > MAX_ROWS && note(`And ${numberText(rows.length - MAX_ROWS)} more.`),
];

/** @param {number} seconds @param {boolean} isGuess */
const timeText = (seconds, isGuess) => `${isGuess ? "about " : ""}${spanText(seconds)}`;

/** @param {Plan} plan @returns {Child} */
const movePhrase = ({ action, next_node }) => [
  named(next_node),
  action !== next_node && [" (", named(action), ")"],
];

/** @param {Plan} plan @returns {Child} */
function headline(plan) {
  if (plan.no_route) {
    const cause = enumText(plan.no_route.cause, "CAUSE_");
    return element("strong", { class: "problem" }, `No route: ${cause}`);
  }
  if (plan.status === "STATUS_AT_GOAL") return strong("Already at the goal");
  const isGuess = plan.map_only || plan.route.some((step) => !step.measured);
  return joined([
    strong(plan.next_pose ? `Drive to ${poseText(plan.next_pose)}` : ["Go to ", movePhrase(plan)]),
    plan.expected_seconds > 0 && `${timeText(plan.expected_seconds, isGuess)} to the goal`,
    plan.expected_steps > 0 && countText(Number(plan.expected_steps.toFixed(1)), "step"),
    plan.arrival_chance > 0 &&
      plan.arrival_chance < 0.9995 &&
      `${percentText(plan.arrival_chance)} chance of arriving`,
  ]);
}

/** @param {Plan} plan @param {Inhibition[]} closures @returns {Child} */
export function verdict(plan, closures) {
  const vetoes = (plan.no_route?.vetoes ?? []).map((veto) => {
    const { node, name } = veto.action ?? { node: "", name: "" };
    return note(named(node), " → ", named(name), ": ", vetoPhrase(veto, closures));
  });
  return [
    element("p", { class: "verdict" }, headline(plan)),
    plan.no_route && element("p", {}, named(plan.no_route.message)),
    vetoes,
    plan.unknown_nodes.map(({ name, near_names }) =>
      warning("Unknown node ", named(name), listed(". Similar: ", near_names)),
    ),
    plan.unknown_tags.length > 0 &&
      warning("No episode has the tag ", namedList(plan.unknown_tags)),
    plan.trial && warning("This is a trial of a way that has lately been avoided."),
    plan.prefer_fell_back && note("This rests in part on episodes outside those preferred."),
  ];
}

/** @param {number} share */
function bar(share) {
  const made = element("span", { class: "bar" });
  made.style.width = `${Math.max(1, BAR_PIXELS * share || 0)}px`;
  return made;
}

/**
 * @param {string} node @param {Plan} plan @param {{candidates: Candidate[], reason: string}} why
 * @param {Inhibition[]} closures
 */
export function candidateSection(node, plan, { candidates, reason }, closures) {
  if (!candidates.length) return undefined;
  const top = candidates.reduce((most, { vote }) => Math.max(most, vote), 0);
  const rows = candidates.map((candidate) => {
    const { action, vote, seconds, route_seconds, route_steps, veto, outcomes } = candidate;
    const isChosen = plan.status === "STATUS_MOVE" && action === plan.action;
    const ends = outcomes.map((outcome) => `${outcome.count}× ${outcome.node || "unknown"}`);
    const result = veto
      ? element(
          "span",
          { class: veto.inhibition_ids.length ? "problem" : "muted" },
          "Veto: ",
          vetoPhrase(veto, closures),
        )
      : isChosen
        ? strong("Chosen")
        : "Allowed";
    const cells = [
      named(action),
      [bar(vote / top), numberText(vote)],
      seconds > 0 && spanText(seconds),
      route_seconds > 0
        ? timeText(route_seconds, !seconds)
        : route_steps > 0 && countText(route_steps, "step"),
      [result, ends.length > 1 && note("Ended in ", namedList(ends))],
    ];
    return row(cells, { class: isChosen && "chosen" });
  });
  return section(
    "candidates",
    ["Candidates", !!node && [" at ", clipped(node)]],
    reason !== plan.no_route?.message && element("p", {}, named(reason)),
    boundedTable(["Action", "Vote", "Time", "To the goal", "Result"], rows),
  );
}

/** @param {RouteStep[]} steps @param {string} junction */
export function stepSection(steps, junction) {
  if (!steps.length) return undefined;
  const rows = steps.map((step) => {
    const open = () => choose({ at: step.node, floor: "" });
    const cells = [
      named(step.node),
      named(step.next_node),
      step.seconds > 0 && [spanText(step.seconds), !step.measured && " (guess)"],
      !step.map_only && step.chance > 0 && percentText(step.chance),
      step.map_only ? "map only" : numberText(step.episode_count),
    ];
    return row(cells, {
      tabindex: "0",
      title: `Action ${step.action}. Click for the candidates here.`,
      "aria-current": step.node === junction && "step",
      click: open,
      keydown: (event) => event.key === "Enter" && open(),
    });
  });
  return section(
    "steps",
    "Route",
    boundedTable(["From", "To", "Time", "Success", "Episodes"], rows),
  );
}

/** @param {Contributor[]} episodes @param {(episodeId?: string) => void} highlight */
function episodeTable(episodes, highlight) {
  const hasWeights = episodes.some(({ weight }) => (weight ?? 1) !== 1);
  const rows = episodes.map(({ episode_id, key, robot, weight, start_time_us, tags }) => {
    const known = joined([!!key && named(key), !!robot && ["by ", named(robot)]], " ");
    const cells = [
      [element("span", { class: "id" }, episode_id), known.length > 0 && note(known)],
      dateText(start_time_us),
      ...(hasWeights ? [numberText(weight ?? 1)] : []),
      tags.map((tag) => element("bdi", { class: "tag" }, tag)),
    ];
    const [light, dim] = [() => highlight(episode_id), () => highlight()];
    return row(cells, {
      tabindex: "0",
      pointerenter: light,
      focus: light,
      pointerleave: dim,
      blur: dim,
    });
  });
  return (
    rows.length > 0 &&
    table(["Episode", "Started", ...(hasWeights ? ["Weight"] : []), "Tags"], rows)
  );
}

/** @param {number} shown @param {number} count @param {string} noun */
const shareText = (shown, count, noun) =>
  `${shown < count ? `${shown} of ` : ""}${countText(count, noun)}`;

/**
 * @param {Plan} plan @param {Contributor[]} contributors
 * @param {(episodeId?: string) => void} highlight @param {Child} [afterword]
 */
export function episodeSection(plan, contributors, highlight, afterword) {
  if (plan.map_only) return note("No episode took this move. It is known only from the site map.");
  if (!plan.episode_count) return undefined;
  return section(
    "episodes",
    shareText(contributors.length, plan.episode_count, "supporting episode"),
    !!plan.subgoal &&
      note("None reached the goal this way. These got to ", named(plan.subgoal), "."),
    episodeTable(contributors, highlight),
    afterword,
  );
}

/**
 * @param {number} count @param {Contributor[]} newest
 * @param {(episodeId?: string) => void} highlight
 */
export function decisiveSection(count, newest, highlight) {
  if (!count) return undefined;
  return section(
    "decisive",
    shareText(newest.length, count, "decisive episode"),
    note("Without them the choice would have been another."),
    episodeTable(newest, highlight),
  );
}
