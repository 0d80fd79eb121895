// Turns what is chosen into what each pane shows. Nothing here changes the page.

import {
  candidateSection,
  columns,
  decisiveSection,
  episodeSection,
  section,
  stepSection,
  verdict,
} from "./answer.js";
import { ask, call, ifAbsent, keep } from "./api.js";
import { closureList } from "./closures.js";
import { chosenContext } from "./context_editor.js";
import { element, named, namedList, note, warning } from "./dom.js";
import { contextPhrase, countText, joined, percentText, requestPhrase } from "./phrases.js";
import { chosen } from "./state.js";
import { dateText } from "./time.js";

/**
 * @typedef {import("./marks.js").Marks} Marks
 * @typedef {object} World What is so now.
 * @property {import("./site.js").Site} site
 * @property {Inhibition[]} closures
 * @property {(episodeId?: string) => void} highlight
 *
 * @typedef {object} Content
 * @property {Child} title
 * @property {Child} details
 * @property {boolean} [isBrief] The details are a line or two.
 * @property {Marks} marks
 * @property {import("./site.js").Edges} [edges] Absent: those of all episodes.
 * @property {CognitiveMap} [sphere]
 */

const DRAWN_EPISODES = 16;

export const chosenSides = () => (chosen("compare") ? ["a", "b"] : ["a"]);

/** @param {string} side @returns {Child} */
const contextTitle = (side) => [
  chosen("compare") ? `Context ${side.toUpperCase()}: ` : "Context: ",
  contextPhrase(chosenContext(side)),
];

/** @param {World} world @param {PlanRequest} request @returns {Marks} */
const plainMarks = ({ closures }, request = {}) => ({
  closures,
  atUs: Date.now() * 1000,
  request,
  route: [],
  episodes: [],
  candidates: [],
});

/** @param {World} world @param {Child} title @param {Child} details @returns {Content} */
export const briefContent = (world, title, details, request = {}) => ({
  title,
  details,
  isBrief: true,
  marks: plainMarks(world, request),
});

/** @param {string} side @returns {PlanRequest} */
function chosenRequest(side) {
  const [type, load, load_set] = ["vehicle", "load", "load_set"].map(chosen);
  return {
    node: chosen("from"),
    goals: chosen("to") ? [chosen("to")] : [],
    context: chosenContext(side),
    robot: chosen("as"),
    rule: chosen("rule") || undefined,
    vehicle: { type, load: load || "LOAD_UNSPECIFIED", load_set },
  };
}

/**
 * Between waypoints of the arena a robot asks with poses.
 * @param {World} world @param {PlanRequest} request
 */
function planOf({ site }, request) {
  const ends = [request.node, request.goals?.[0]].map((name) => site.spot(name));
  const [pose, goal_pose] = ends.map((spot) => spot?.floor.arena && { x: spot.x, y: spot.y });
  const byPose = pose &&
    goal_pose &&
    request.goals?.length === 1 && { node: "", goals: [], pose, goal_pose };
  const asked = { ...request, ...byPose, want_route: true, max_episode_ids: DRAWN_EPISODES };
  // The answer depends on the minute of departure, even while memory stays the same.
  const minute = Math.floor(Date.now() / 60000);
  return keep(`plan_step${JSON.stringify(asked)}${minute}`, () => call("plan_step", asked));
}

/** @param {Plan} plan */
const nodesOn = ({ route }) =>
  route.flatMap((step, i) => (i ? [] : [step.node]).concat(step.next_node));

/**
 * Without those that have been forgotten.
 * @param {string[]} ids
 */
async function episodesOf(ids) {
  const replies = ids.map((episode_id) => ask("get_episode", { episode_id }).catch(ifAbsent));
  return (await Promise.all(replies)).flatMap((reply) => reply?.episode ?? []);
}

/** @param {Episode} episode @returns {Contributor} */
const asContributor = (episode) => ({ ...episode, episode_id: episode.id });

/**
 * The answer now, explained at one node of its route.
 * @param {World} world @param {PlanRequest} request @param {string} wanted
 */
async function explainNow(world, request, wanted) {
  const [plan, edges] = await Promise.all([
    planOf(world, request),
    world.site.edgesIn(request.context),
  ]);
  const start = request.node || (plan.route[0]?.node ?? "");
  const junction = plan.route.some((step) => step.node === wanted) ? wanted : start;
  const there = junction === start ? plan : await planOf(world, { ...request, node: junction });
  const episodes = await episodesOf(there.episode_ids);
  const contributors = episodes.map(asContributor);
  const details = [
    verdict(plan, world.closures),
    columns(
      [
        candidateSection(junction, there, there, world.closures),
        episodeSection(there, contributors, world.highlight),
      ],
      stepSection(plan.route, junction),
    ),
  ];
  const route = plan.path.length ? plan.path : nodesOn(plan);
  const { candidates, action } = there;
  const marks = { ...plainMarks(world, request), route, episodes, junction, candidates, action };
  return { details, marks, edges };
}

/**
 * The first node from which two routes go different ways.
 * @param {Plan[]} plans
 */
function forkOf([a, b]) {
  return a.route.find((step, i) => b?.route[i] && step.action !== b.route[i].action)?.node ?? "";
}

/** @param {World} world @returns {Promise<Content>[]} */
export function routeView(world) {
  const requests = chosenSides().map(chosenRequest);
  const isAsked = chosen("from") && chosen("to");
  const fork = Promise.all(isAsked ? requests.map((request) => planOf(world, request)) : [])
    .then(forkOf)
    .catch(() => "");
  return chosenSides().map(async (side, i) => {
    const title = contextTitle(side);
    if (isAsked)
      return { title, ...(await explainNow(world, requests[i], chosen("at") || (await fork))) };
    const hint = note(
      `Click a node, or type its name, to pick the ${chosen("from") ? "goal" : "start"}.`,
    );
    const edges = await world.site.edgesIn(requests[i].context);
    return { ...briefContent(world, title, hint, requests[i]), edges };
  });
}

/**
 * The rule that was used, which may have been the daemon's default. Old decisions do not say.
 * @param {Explanation["decision"]} decision
 */
const ruleOf = ({ rule, request }) => (rule === "RULE_UNSPECIFIED" ? request.rule : rule);

/** @param {World} world @param {Explanation} explanation @returns {Promise<Content>} */
async function explainThen(world, explanation) {
  const { decision, inhibitions, forgotten_count, forgotten_episode_ids, decisive_episode_ids } =
    explanation;
  const { time_us, depart_us, request, response: plan, candidates } = decision;
  const [episodes, decisive, edges] = await Promise.all([
    episodesOf(explanation.contributors.map((one) => one.episode_id)),
    episodesOf(decisive_episode_ids.slice(0, DRAWN_EPISODES)),
    world.site.edgesIn(request.context),
  ]);
  const contributors = explanation.contributors.map((one) => {
    const stored = episodes.find(({ id }) => id === one.episode_id);
    return { ...one, key: stored?.key, robot: stored?.robot };
  });
  const forgotten =
    forgotten_count > 0 &&
    warning(
      `${countText(forgotten_count, "episode")} forgotten since`,
      forgotten_episode_ids.length > 0 && [
        forgotten_episode_ids.length < forgotten_count ? ", among them " : ": ",
        element("span", { class: "id" }, forgotten_episode_ids.join(", ")),
      ],
    );
  const junction = request.node ?? "";
  const details = [
    verdict(plan, inhibitions),
    note(requestPhrase({ ...request, depart_us, rule: ruleOf(decision) })),
    columns(
      [
        candidateSection(junction, plan, decision, inhibitions),
        section("closed-then", "Closures then", closureList(inhibitions, time_us)),
        note("The site's shape and the colours of its edges are those of today."),
      ],
      [
        decisiveSection(decisive_episode_ids.length, decisive.map(asContributor), world.highlight),
        episodeSection(plan, contributors, world.highlight, forgotten),
      ],
    ),
  ];
  const move =
    request.pose && plan.next_pose ? [request.pose, plan.next_pose] : [junction, plan.next_node];
  const route = plan.status === "STATUS_MOVE" ? move : [];
  const drawn = [...new Set([...episodes, ...decisive])];
  const then = { closures: inhibitions, atUs: time_us, action: plan.action };
  return {
    title: joined([
      `As it stood at ${dateText(time_us)}`,
      !!request.robot && ["Robot: ", named(request.robot)],
    ]),
    details,
    edges,
    marks: { ...then, request, route, episodes: drawn, junction, candidates },
  };
}

/** @param {World} world @returns {Promise<Content>[]} */
export function decisionView(world) {
  if (!chosen("decision")) {
    const hint = note("Pick a decision from the list. Click a node to list those made there.");
    return [Promise.resolve(briefContent(world, "Past decisions", hint))];
  }
  const explanation = ask("explain", {
    decision_id: chosen("decision"),
    page_size: DRAWN_EPISODES,
  });
  const then = explanation.then((reply) => explainThen(world, reply));
  if (!chosen("now")) return [then];
  const now = explanation.then(async ({ decision }) => {
    // A departure that the robot gave belongs to the past.
    const request = { ...decision.request, depart_us: 0, rule: ruleOf(decision) };
    // Only a plain request means the same from a later node.
    const hasStops = request.visit_all || request.via?.length;
    const isPlain =
      request.node && !hasStops && !request.on_edge && !request.available_actions?.length;
    const answer = await explainNow(world, request, isPlain ? chosen("at") : "");
    return { title: "The same request, departing now", ...answer };
  });
  return [then, now];
}

/** @param {World} world @returns {Promise<Content>[]} */
export function sphereView(world) {
  return chosenSides().map(async (side) => {
    const request = chosenRequest(side);
    const [sphere, plan] = await Promise.all([
      ask("get_cognitive_map", { context: request.context }),
      request.node && request.goals?.length ? planOf(world, request) : undefined,
    ]);
    const variance = sphere.explained_variance.reduce((sum, share) => sum + share, 0);
    const nodes = countText(sphere.points.length, "node");
    const counts = `${nodes} from ${countText(sphere.episode_count, "episode")}`;
    const details = [
      element("p", {}, `${counts}. The three axes hold ${percentText(variance)} of the variance.`),
      note("Nodes that share episodes lie close together. Drag to turn the sphere."),
      world.closures.length > 0 && note("Episodes through a closed node are left out."),
      !!request.context?.prefer && note("Preferred tags play no part here."),
      sphere.unknown_tags.length > 0 &&
        warning("No episode has the tag ", namedList(sphere.unknown_tags)),
    ];
    const content = briefContent(world, contextTitle(side), details, request);
    return { ...content, sphere, marks: { ...content.marks, route: plan ? nodesOn(plan) : [] } };
  });
}
