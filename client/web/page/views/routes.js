// What a robot would be told now, in one context or two.

import { call, keep } from "../api.js";
import { chosenContext } from "../context_editor.js";
import { columns, named, note, sentence, warning } from "../dom.js";
import { chosenTime } from "../fields.js";
import { chosen } from "../state.js";
import { stepSection, verdict, whySection } from "../text/answer.js";
import { listed } from "../text/phrases.js";
import { dateText } from "../time.js";
import { briefContent, chosenSides, contextTitle, plainMarks } from "./content.js";
import { decisiveEvidence, supportingEvidence } from "./evidence.js";

/** @typedef {import("./content.js").World} World */

// The most that a plan cites.
const MAX_SUPPORTERS = 10000;

export function chosenVehicle() {
  const [type, load, load_set] = ["vehicle", "load", "load_set"].map(chosen);
  return type || load || load_set
    ? { type, load: load || "LOAD_UNSPECIFIED", load_set }
    : undefined;
}

/** @param {string} side @returns {PlanRequest} */
export function chosenRequest(side) {
  return {
    node: chosen("from"),
    goals: chosen("to") ? [chosen("to")] : [],
    context: chosenContext(side),
    depart_us: chosenTime("depart"),
    robot: chosen("as"),
    rule: chosen("rule") || undefined,
    vehicle: chosenVehicle(),
    want_route: true,
  };
}

/**
 * Between waypoints of the arena a robot asks with poses.
 * @param {World} world @param {PlanRequest} request
 */
export function planOf({ site }, request, max_episode_ids = 1) {
  const ends = [request.node, request.goals?.[0]].map((name) => site.spot(name));
  const [pose, goal_pose] = ends.map((spot) => spot?.floor.arena && { x: spot.x, y: spot.y });
  const byPose = pose &&
    goal_pose &&
    request.goals?.length === 1 && { node: "", goals: [], pose, goal_pose };
  const asked = { ...request, ...byPose, max_episode_ids };
  // The answer depends on the minute of departure, even while memory stays the same.
  const minute = request.depart_us || Math.floor(Date.now() / 60000);
  return keep(`plan_step${JSON.stringify(asked)}${minute}`, () => call("plan_step", asked));
}

/** @param {Plan} plan */
export const nodesOn = ({ route }) =>
  route.flatMap((step, i) => (i ? [] : [step.node]).concat(step.next_node));

/**
 * The choice at the request's node, with its episodes.
 * @param {World} world @param {PlanRequest} request
 */
async function choiceFor(world, request) {
  const step = { ...request, want_route: false };
  const plan = await planOf(world, { ...step, want_decisive: true });
  const [decisive, supporting] = await Promise.all([
    decisiveEvidence(step, plan.decisive_episode_ids),
    supportingEvidence(step, plan, {
      count: Math.min(plan.episode_count, MAX_SUPPORTERS),
      read: async ({ start, end }) => {
        const { episode_ids } = await planOf(world, step, end || 1);
        return episode_ids.slice(start).map((episode_id) => ({ episode_id }));
      },
    }),
  ]);
  return { plan, decisive, supporting };
}

/**
 * The answer now, explained at its start or at the node `at`.
 * @param {World} world @param {PlanRequest} request @param {string} at
 */
export async function explainNow(world, request, at) {
  // Under a published rule a step can be advised although the whole route gets stuck.
  const [plan, whole, choice, edges] = await Promise.all([
    planOf(world, request),
    planOf(world, { ...request, want_route: true }),
    choiceFor(world, at ? { ...request, node: at } : request),
    world.site.edgesIn(request.context),
  ]);
  const junction = at || plan.start_node || request.node || (whole.route[0]?.node ?? "");
  const { plan: there, decisive, supporting } = choice;
  const details = [
    verdict(plan, world.closures),
    !plan.no_route && whole.no_route && warning("Further on: ", sentence(whole.no_route.message)),
    columns(
      [
        (there.candidates.length > 0 || !!at) && whySection(junction, there, there, world.closures),
        !!at && there.no_route && warning(sentence(there.no_route.message)),
        decisive.details,
        supporting.details,
      ],
      stepSection(whole.route, junction),
    ),
  ];
  const route = whole.path.length ? whole.path : nodesOn(whole);
  const episodes = [...new Set([...decisive.episodes, ...supporting.episodes])];
  const { candidates, action } = there;
  const marks = { ...plainMarks(world, request), route, episodes, junction, candidates, action };
  return { details, marks, edges, isRefused: !!plan.no_route };
}

/**
 * Both sides explain the same node: the chosen one if either route has it, or where they part.
 * @param {Plan[]} plans
 */
function junctionOf(plans) {
  const [a, b] = plans.map((plan) => plan.route);
  if (plans.some(({ route }) => route.some((step) => step.node === chosen("at"))))
    return chosen("at");
  return a.find((step, i) => b?.[i] && step.action !== b[i].action)?.node ?? "";
}

/**
 * A misspelt vehicle would otherwise only be kept off every limited edge.
 * @param {World} world
 */
function vehicleWarning({ site: { vehicleTypes } }) {
  const type = chosen("vehicle");
  if (!type || !vehicleTypes.length || vehicleTypes.includes(type)) return undefined;
  return warning("The map knows no vehicle ", named(type), listed(", only ", vehicleTypes), ".");
}

/** @param {World} world @returns {Promise<import("./content.js").Content>[]} */
export function routeView(world) {
  const isAsked = chosen("from") && chosen("to");
  const plans = isAsked
    ? chosenSides().map(async (side) => planOf(world, chosenRequest(side)))
    : [];
  const junction = Promise.all(plans)
    .then(junctionOf)
    .catch(() => "");
  return chosenSides().map(async (side) => {
    const request = chosenRequest(side);
    const { depart_us, context } = request;
    const title = [contextTitle(side), !!depart_us && ` · departing ${dateText(depart_us)}`];
    if (isAsked) {
      const { details, isRefused, ...drawn } = await explainNow(world, request, await junction);
      return { title, details: [!isRefused && vehicleWarning(world), details], ...drawn };
    }
    const hint = note(
      `Click a node, or type its name, to pick the ${chosen("from") ? "goal" : "start"}. `,
      "Click an edge for its numbers.",
    );
    const edges = await world.site.edgesIn(context);
    return { ...briefContent(world, title, hint, request), edges };
  });
}
