// The daemon's numbers and messages in words.

import { named, namedList, warning } from "../dom.js";
import { dateText } from "../time.js";

const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} value */
export const numberText = (value) => NUMBER.format(value);

/** @param {number} count @param {string} noun */
export const countText = (count, noun) => `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} share */
export const percentText = (share) => `${Number((100 * share).toFixed(1))}%`;

/** @param {number} seconds */
export function spanText(seconds) {
  if (seconds < 120) return `${Number(seconds.toPrecision(3))} s`;
  if (seconds < 7200) return `${Number((seconds / 60).toFixed(1))} min`;
  if (seconds < 864000) return `${Number((seconds / 3600).toFixed(1))} h`;
  return `${Math.round(seconds / 86400)} days`;
}

/**
 * CAUSE_CUT_OFF becomes "cut off".
 * @param {string} value @param {string} prefix
 */
export const enumText = (value, prefix) =>
  String(value).replace(prefix, "").replaceAll("_", " ").toLowerCase();

/** @param {Pose} pose */
export const poseText = ({ x, y }) => `(${numberText(x)}, ${numberText(y)})`;

/** @param {Region} region */
export const regionText = ({ min_x, min_y, max_x, max_y }) =>
  `${poseText({ x: min_x, y: min_y })} to ${poseText({ x: max_x, y: max_y })}`;

/**
 * Leaves out what is absent.
 * @param {Child[]} parts @returns {Child[]}
 */
export const joined = (parts, separator = " · ") =>
  parts.filter(Boolean).map((part, i) => [i > 0 && separator, part]);

/** @param {string} label @param {string[] | undefined} names @returns {Child} */
export const listed = (label, names, separator = ", ") =>
  !!names?.length && [label, namedList(names, separator)];

/** @param {string} from @param {string} to @returns {Child} */
export const edgePhrase = (from, to) => [named(from), " → ", named(to)];

/** @param {import("../site.js").Edge} edge */
export const estimatePhrase = ({ tries, failures, seconds, measured }) =>
  joined(
    [
      tries === 1 ? "1 try" : `${numberText(tries)} tries`,
      failures > 0 && `${numberText(failures)} failed`,
      seconds > 0 &&
        `${spanText(seconds)} ${measured ? "expected to get through, with retries" : "guessed"}`,
    ],
    ", ",
  );

/** @param {string[]} tags */
export const unknownTags = (tags) =>
  tags.length > 0 && warning("No episode has the tag ", namedList(tags));

/** @param {Context} context @returns {Child} */
export function contextPhrase(context = {}) {
  const { min_rating, since_us, before_us, max_age_seconds } = context;
  const parts = joined([
    listed("", context.all, " and "),
    listed("any of ", context.any),
    listed("not ", context.none, " or "),
    listed("prefer ", context.prefer, " and "),
    min_rating !== undefined &&
      `rated ${min_rating} or more${context.admit_unrated ? ", or unrated" : ""}`,
    !!since_us && `since ${dateText(since_us)}`,
    !!before_us && `before ${dateText(before_us)}`,
    !!max_age_seconds && `at most ${spanText(max_age_seconds)} older than the newest`,
  ]);
  return parts.length ? parts : "all episodes";
}

/** @param {PlanRequest} request @returns {Child} */
export function requestPhrase(request) {
  const { node, pose, goal_pose, vehicle, rule, goal_episodes: like } = request;
  const actions = request.avoid_actions?.map((action) => `${action.name} at ${action.node}`);
  const ceilings = request.ceilings?.map(({ attribute, max }) => `${attribute} above ${max}`);
  const extras = request.extra_seconds?.map((extra) => {
    const edge = extra.action || extra.to_node;
    return `${extra.seconds} s at ${extra.node}${edge && ` for ${edge}`}`;
  });
  const edge = request.on_edge;
  return joined([
    ["From ", node ? named(node) : pose ? poseText(pose) : "an observation code"],
    edge && [`${Math.round(100 * edge.progress)}% along `, named(edge.action || edge.to_node)],
    listed("via ", request.via),
    listed(
      request.visit_all ? "to visit " : "to ",
      request.goals,
      request.visit_all ? ", " : " or ",
    ),
    goal_pose && `to ${poseText(goal_pose)}`,
    like && listed("like the episodes ", [...like.ids, ...like.tags]),
    !!request.depart_us && `departing at ${dateText(request.depart_us)}`,
    request.no_trial && "declining trials",
    ["context: ", contextPhrase(request.context)],
    !!vehicle?.type && ["vehicle ", named(vehicle.type)],
    !!vehicle?.load_set && ["carrying ", named(vehicle.load_set)],
    vehicle && vehicle.load !== "LOAD_UNSPECIFIED" && enumText(vehicle.load, "LOAD_"),
    listed("adding ", extras),
    listed("avoiding ", request.avoid),
    listed("avoiding the actions ", actions),
    listed("avoiding ", request.avoid_regions?.map(regionText)),
    listed("avoiding ", ceilings),
    listed("with only the actions ", request.available_actions),
    !!rule && rule !== "RULE_UNSPECIFIED" && `${enumText(rule, "RULE_")} rule`,
  ]);
}

/** @type {Record<string, string>} */
const PLAIN_VETOES = {
  VETO_KIND_AVOIDED_ACTION: "the request avoids it",
  VETO_KIND_DEAD_END: "no known way on to the goal",
  VETO_KIND_EDGE_INHIBITED: "the edge is closed",
  VETO_KIND_NOT_PERMITTED: "not permitted for this vehicle or load",
  VETO_KIND_NO_PROGRESS: "not the best way",
  VETO_KIND_OBSTRUCTED: "a wall or a closed region is in the way",
  VETO_KIND_OFF_MAP: "not an edge of the site map",
  VETO_KIND_OUT_OF_CONTEXT: "never taken in this context",
  VETO_KIND_UNAVAILABLE: "not available now",
};

/** @type {Record<string, string>} */
const NODE_VETOES = {
  VETO_KIND_AVOIDED_NODE: "the request avoids",
  VETO_KIND_INHIBITED: "is closed",
  VETO_KIND_OVER_CEILING: "is above the ceiling",
};

/** @param {Veto} veto @param {Inhibition[]} closures @returns {Child} */
export function vetoPhrase(veto, closures) {
  const reasons = closures
    .filter((closure) => closure.reason && veto.inhibition_ids.includes(closure.id))
    .map((closure) => closure.reason);
  return [
    NODE_VETOES[veto.kind]
      ? ["can end in ", named(veto.closed_node), `, which ${NODE_VETOES[veto.kind]}`]
      : (PLAIN_VETOES[veto.kind] ?? enumText(veto.kind, "VETO_KIND_")),
    veto.attribute && [" with ", named(veto.attribute.name), ` ${veto.attribute.value}`],
    listed(": ", reasons, "; "),
  ];
}
