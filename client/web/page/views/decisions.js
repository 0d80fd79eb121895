// A past decision as it stood, and the same request now.

import { ask } from "../api.js";
import { columns, named, note, section, warning } from "../dom.js";
import { chosen } from "../state.js";
import { verdict, whySection } from "../text/answer.js";
import { closureList } from "../text/closures.js";
import { idText } from "../text/episodes.js";
import { countText, joined, requestPhrase } from "../text/phrases.js";
import { dateText } from "../time.js";
import { briefContent, plainMarks } from "./content.js";
import { decisiveEvidence, EPISODES_A_PAGE, supportingEvidence } from "./evidence.js";
import { explainNow } from "./routes.js";

/**
 * @typedef {import("./content.js").Content} Content
 * @typedef {import("./content.js").World} World
 */

/** @param {string} decision_id @param {number} pageNumber */
async function explain(decision_id, pageNumber = 0) {
  const request = { decision_id, page_size: EPISODES_A_PAGE };
  let page = await ask("explain", request);
  for (let number = 0; number < pageNumber && page.next_page_token; number++)
    page = await ask("explain", { ...request, page_token: page.next_page_token });
  return page;
}

/**
 * The rule that was used, which may have been the daemon's default. Old decisions do not say.
 * @param {Explanation["decision"]} decision
 */
const ruleOf = ({ rule, request }) => (rule === "RULE_UNSPECIFIED" ? request.rule : rule);

/** @param {Explanation} explanation */
const forgottenWarning = ({ forgotten_count, forgotten_episode_ids: ids }) =>
  forgotten_count > 0 &&
  warning(
    `${countText(forgotten_count, "episode")} forgotten since`,
    ids.length > 0 && [
      ids.length < forgotten_count ? ", among them " : ": ",
      idText(ids.join(", ")),
    ],
  );

/** @param {World} world @param {string} id @returns {Promise<Content>} */
async function explainThen(world, id) {
  const explanation = await explain(id);
  const { decision, inhibitions: closures } = explanation;
  const { time_us, depart_us, request, response: plan, candidates } = decision;
  const [decisive, supporting, edges] = await Promise.all([
    decisiveEvidence(id, explanation.decisive_episode_ids),
    supportingEvidence(id, plan, {
      count: plan.episode_count - explanation.forgotten_count,
      read: async ({ number }) => (await explain(id, number)).contributors,
      afterword: forgottenWarning(explanation),
    }),
    world.site.edgesIn(request.context),
  ]);
  const junction = plan.start_node || (request.node ?? "");
  const details = [
    verdict(plan, closures),
    note(requestPhrase({ ...request, depart_us, rule: ruleOf(decision) })),
    columns(
      [
        candidates.length > 0 && whySection(junction, plan, decision, closures),
        section("closed-then", "Closures then", closureList(closures, time_us)),
        note("The site's shape and the colours of its edges are those of today."),
      ],
      [decisive.details, supporting.details],
    ),
  ];
  const move =
    request.pose && plan.next_pose ? [request.pose, plan.next_pose] : [junction, plan.next_node];
  const route = plan.status === "STATUS_MOVE" ? move : [];
  const episodes = [...new Set([...supporting.episodes, ...decisive.episodes])];
  const then = { closures, atUs: time_us, action: plan.action };
  return {
    title: joined([
      `As it stood at ${dateText(time_us)}`,
      !!request.robot && ["Robot: ", named(request.robot)],
    ]),
    details,
    edges,
    marks: { ...plainMarks(world, request), ...then, route, episodes, junction, candidates },
  };
}

/** @param {World} world @param {string} id @returns {Promise<Content>} */
async function askAgain(world, id) {
  const { decision } = await explain(id);
  // A departure that the robot gave belongs to the past.
  const request = { ...decision.request, depart_us: 0, rule: ruleOf(decision) };
  // Only a plain request means the same from a later node.
  const { node, visit_all, via, on_edge, available_actions } = request;
  const isPlain = node && !visit_all && !via?.length && !on_edge && !available_actions?.length;
  const answer = await explainNow(world, request, isPlain ? chosen("at") : "");
  return { title: "The same request, departing now", ...answer };
}

/** @param {World} world @returns {Promise<Content>[]} */
export function decisionView(world) {
  const id = chosen("decision");
  if (id) return [explainThen(world, id), ...(chosen("now") ? [askAgain(world, id)] : [])];
  const hint = note("Pick a decision from the list. Click a node to list those made there.");
  return [Promise.resolve(briefContent(world, "Past decisions", hint))];
}
