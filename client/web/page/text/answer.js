// A plan in words and tables: what was advised, and why.

import {
  clipped,
  element,
  linkedRow,
  named,
  note,
  paragraph,
  row,
  section,
  sentence,
  strong,
  table,
  warning,
} from "../dom.js";
import {
  countText,
  edgePhrase,
  enumText,
  joined,
  listed,
  numberText,
  percentText,
  poseText,
  spanText,
  unknownTags,
  vetoPhrase,
} from "./phrases.js";

const MAX_ROWS = 1000;
const BAR_PIXELS = 36;

/** @type {Record<string, string>} */
const DECIDERS = {
  DECIDED_BY_CIRCLING: "a circle that this robot has driven",
  DECIDED_BY_CLOSURE: "a closure or a limit",
  DECIDED_BY_EXTRA_SECONDS: "the request's extra seconds",
  DECIDED_BY_KEPT_ROUTE: "the route that the robot is on",
  DECIDED_BY_MAP: "the map alone",
  DECIDED_BY_NO_ALTERNATIVE: "the lack of a better way",
  DECIDED_BY_STEPS: "the number of steps",
  DECIDED_BY_TIMES: "measured times",
  DECIDED_BY_TRIAL: "a trial",
};

/** @param {string} name @param {string[]} headings @param {HTMLTableRowElement[]} rows */
const boundedTable = (name, headings, rows) => [
  table(name, headings, rows.slice(0, MAX_ROWS)),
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
    const { cause, vehicle_hint } = plan.no_route;
    const text = vehicle_hint
      ? vehicle_hint[0].toUpperCase() + vehicle_hint.slice(1)
      : `No route: ${enumText(cause, "CAUSE_")}`;
    return element("strong", { class: "problem" }, sentence(text));
  }
  if (plan.status === "STATUS_AT_GOAL") return strong("Already at the goal");
  const isGuess = plan.map_only || plan.route.some((step) => !step.measured);
  return joined([
    strong(plan.next_pose ? `Drive to ${poseText(plan.next_pose)}` : ["Go to ", movePhrase(plan)]),
    plan.expected_seconds > 0 &&
      `${timeText(plan.expected_seconds, isGuess)} to the goal on average`,
    plan.expected_steps > 0 && countText(Number(plan.expected_steps.toFixed(1)), "step"),
    plan.arrival_chance > 0 &&
      plan.arrival_chance < 0.9995 &&
      `${percentText(plan.arrival_chance)} chance of arriving`,
  ]);
}

/** @param {Queue} queue */
const queueNote = ({ node, next_node, robots_ahead, seconds, on_route }) =>
  note(
    [on_route ? "A queue at " : "This avoids a queue at ", edgePhrase(node, next_node)],
    `: ${countText(Number(robots_ahead.toFixed(1)), "robot")} ahead, `,
    `${spanText(seconds)} of waiting.`,
  );

/** @param {Plan} plan @param {Inhibition[]} closures @returns {Child} */
export function verdict(plan, closures) {
  const vetoes = (plan.no_route?.vetoes ?? []).map((veto) => {
    const { node, name } = veto.action ?? { node: "", name: "" };
    return note(edgePhrase(node, name), ": ", vetoPhrase(veto, closures));
  });
  return [
    element("p", { class: "verdict" }, headline(plan)),
    plan.median_seconds > 0 &&
      element(
        "p",
        { class: "promise" },
        ["Half of such trips take at most ", strong(spanText(plan.median_seconds)), " (median), "],
        ["nine in ten at most ", strong(spanText(plan.p90_seconds)), " (90th percentile)."],
      ),
    plan.no_route && paragraph(sentence(plan.no_route.message)),
    vetoes,
    plan.queues.map(queueNote),
    plan.unknown_nodes.map(({ name, near_names }) =>
      warning("Unknown node ", named(name), listed(". Similar: ", near_names)),
    ),
    unknownTags(plan.unknown_tags),
    plan.trial && warning("This is a trial of a way that has lately been avoided."),
    plan.prefer_fell_back && note("This rests in part on episodes outside those preferred."),
  ];
}

/** @param {number} share */
export function bar(share) {
  const made = element("span", { class: "bar" });
  made.style.width = `${Math.max(1, BAR_PIXELS * share || 0)}px`;
  return made;
}

/**
 * @param {Candidate} candidate @param {Plan} plan
 * @param {number} topVote @param {Inhibition[]} closures
 */
function candidateRow(candidate, plan, topVote, closures) {
  const { action, vote, seconds, route_seconds, route_steps, veto, outcomes } = candidate;
  const isChosen = plan.status === "STATUS_MOVE" && action === plan.action;
  const ends = outcomes.map(({ node, count }) => [
    `${numberText(count)}× `,
    node ? named(node) : "an unknown place",
  ]);
  const result = veto
    ? element(
        "span",
        { class: veto.inhibition_ids.length ? "problem" : "muted" },
        "Passed over: ",
        vetoPhrase(veto, closures),
      )
    : isChosen
      ? strong("Chosen")
      : "Allowed";
  const cells = [
    named(action),
    [bar(vote / topVote), numberText(vote)],
    seconds > 0 && spanText(seconds),
    route_seconds > 0
      ? timeText(route_seconds, !seconds)
      : route_steps > 0 && countText(route_steps, "step"),
    [result, ends.length > 1 && note("Tries ended in ", joined(ends, ", "))],
  ];
  return row(cells, { class: isChosen && "chosen" });
}

/**
 * The reason for the choice at one node, and the candidates there.
 * @param {string} node @param {Plan} plan @param {{candidates: Candidate[], reason: string}} why
 * @param {Inhibition[]} closures
 */
export function whySection(node, plan, { candidates, reason }, closures) {
  const top = candidates.reduce((most, { vote }) => Math.max(most, vote), 0);
  const rows = candidates.map((candidate) => candidateRow(candidate, plan, top, closures));
  const decider = DECIDERS[plan.decided_by] ?? enumText(plan.decided_by, "DECIDED_BY_");
  const headings = ["Action", "Vote", "One try", "To the goal", "Result"];
  return section(
    "why",
    ["The choice", !!node && [" at ", clipped(node)]],
    element(
      "p",
      { class: "reason" },
      decider !== "unspecified" && strong(`Decided by ${decider}: `),
      reason !== plan.no_route?.message && sentence(reason),
    ),
    element("div", { class: "candidates" }, boundedTable("candidates", headings, rows)),
    rows.length > 0 && note("The vote weighs the episodes that link the action to the goal."),
  );
}

/** @param {RouteStep[]} steps @param {string} junction */
export function stepSection(steps, junction) {
  if (!steps.length) return undefined;
  const rows = steps.map((step) => {
    const cells = [
      named(step.node),
      [named(step.next_node), step.action !== step.next_node && note(named(step.action))],
      step.seconds > 0 && [spanText(step.seconds), !step.measured && " (guess)"],
      !step.map_only && step.chance > 0 && percentText(step.chance),
      step.map_only ? "map only" : numberText(step.episode_count),
    ];
    const isOpen = step.node === junction;
    return linkedRow({ at: step.node, floor: "" }, cells, { "aria-current": isOpen && "step" });
  });
  const headings = ["From", "To", "One try", "Expected success", "Supporting episodes"];
  return section(
    "steps",
    "Route",
    note("What enad expects of each step. Click one for the choice there."),
    boundedTable("route", headings, rows),
  );
}
