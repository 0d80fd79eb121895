// What can be opened on top of any answer: an edge or a node, and an episode.

import { ask } from "../api.js";
import {
  element,
  link,
  named,
  note,
  paragraph,
  section,
  sentence,
  strong,
  table,
  warning,
} from "../dom.js";
import { chosen, chosenList } from "../state.js";
import { episodeDetails, episodeRow, idText } from "../text/episodes.js";
import { pageOf } from "../text/pager.js";
import { edgePhrase, estimatePhrase, spanText } from "../text/phrases.js";
import {
  badTimesText,
  costliestSection,
  failureText,
  figuresPhrase,
  previewDetails,
  reportedEdge,
  rhythmCharts,
} from "../text/report.js";
import { dateText } from "../time.js";
import { episodesOf } from "./evidence.js";
import { chosenVehicle } from "./routes.js";

/**
 * @typedef {import("./content.js").Content} Content
 * @typedef {import("./content.js").World} World
 */

const PASSAGES_A_PAGE = 5;
// The most that a report lists.
const MAX_PASSAGES = 1000;
const MAX_EDGES = 100;

/**
 * @param {string} key The one in the address that opens it.
 * @param {Child} heading @param {Child[]} content
 */
const card = (key, heading, ...content) =>
  section(`card ${key}`, [element("span", {}, heading), link({ [key]: "" }, {}, "Close")], content);

/** @param {Error} error */
const problem = (error) => warning(sentence(error.message));

/** @param {string} heading @param {unknown} subject @param {EdgePassage[]} passages */
function passageSection(heading, subject, passages) {
  const { start, end, buttons } = pageOf(heading, subject, passages.length, PASSAGES_A_PAGE);
  const rows = passages
    .slice(start, end)
    .map(({ episode_id, time_us, tries, failures, seconds }) =>
      episodeRow(episode_id, [
        idText(episode_id),
        dateText(time_us),
        failureText({ tries, failures }),
        seconds > 0 && spanText(seconds),
      ]),
    );
  const headings = ["Episode", "When", "Tries failed", "Took"];
  return rows.length > 0 && section("passages", heading, table(heading, headings, rows), buttons);
}

/**
 * @param {EdgeReport} edge @param {string} timeZone
 * @param {boolean} isCounted Its tries have been given already.
 * @returns {Child}
 */
function edgeHistory(edge, timeZone, isCounted) {
  const subject = [edge.from_node, edge.action];
  const bad = badTimesText(edge);
  return [
    !isCounted && paragraph(reportedEdge(edge), `: ${failureText(edge.figures)} tries failed`),
    paragraph(figuresPhrase(edge.figures)),
    edge.off_map && note("The map lacks this edge."),
    note(bad ? `Bad beyond noise: ${bad}` : "No hour or weekday stands out", ` (${timeZone}).`),
    rhythmCharts(edge),
    element(
      "div",
      { class: "columns" },
      passageSection("Slowest passages", subject, edge.slowest),
      passageSection("Latest failures", subject, edge.failed),
    ),
  ];
}

/**
 * @param {World} world @param {Content} content @param {Context} context
 * @param {string} node @param {string} to_node
 */
async function edgeDetails({ site }, { edges = site.edges }, context, node, to_node) {
  /** @param {string} from @param {string} to */
  const estimate = (from, to) => site.edgeBetween(from, to, edges);
  const [there, back] = [estimate(node, to_node), estimate(to_node, node)];
  const history = await ask("get_report", { context, node, to_node, max_episodes: MAX_PASSAGES })
    .then(({ costliest, time_zone }) =>
      !costliest.length
        ? note("No episode of this context took it.")
        : costliest.map((edge) =>
            edgeHistory(edge, time_zone, there?.tries === edge.figures.tries),
          ),
    )
    .catch(problem);
  const turn = link(
    { place: [to_node, node], closing: "" },
    { "data-key": "turn" },
    "The other way",
  );
  return [
    there && paragraph(strong(estimatePhrase(there))),
    back && note(turn, ": ", estimatePhrase(back)),
    history,
  ];
}

/** @param {Context} context @param {string} node */
const nodeDetails = (context, node) =>
  ask("get_report", { context, node, max_rows: MAX_EDGES, max_episodes: 1 }).then(costliestSection);

/** @param {World} world @param {Content} content @param {Context} context */
async function placeCard(world, content, context) {
  const [node, to_node] = chosenList("place");
  const inhibition = { node, to_node };
  const [details, preview] = await Promise.all([
    to_node
      ? edgeDetails(world, content, context, node, to_node)
      : nodeDetails(context, node).catch(problem),
    !!chosen("closing") &&
      ask("preview_inhibition", { inhibition, context, vehicle: chosenVehicle() })
        .then(previewDetails)
        .catch(problem),
  ]);
  return card(
    "place",
    to_node ? ["Edge ", edgePhrase(node, to_node)] : ["Node ", named(node)],
    details,
    paragraph(
      link({ closing: preview ? "" : "1" }, { "data-key": "closing" }, "What if it were closed?"),
    ),
    preview && element("div", { class: "closing" }, preview),
  );
}

/**
 * Adds what the address opens to a pane.
 * @param {World} world @param {Content} content @param {boolean} isFirst
 * @returns {Promise<Content>}
 */
export async function withCards(world, content, isFirst) {
  const [id, [from, to]] = [chosen("episode"), chosenList("place")];
  if (content.sphere || !(id || from)) return content;
  const { marks } = content;
  const [[episode], place] = await Promise.all([
    episodesOf(id ? [id] : []),
    !!from && placeCard(world, content, marks.request.context ?? {}),
  ]);
  const steps = episode ? episodeDetails(episode) : warning("It has been forgotten.");
  const others = marks.episodes.filter((one) => one.id !== id);
  return {
    ...content,
    isBrief: false,
    details: [
      !!id && isFirst && card("episode", ["Episode ", idText(id)], steps),
      place,
      content.details,
    ],
    marks: {
      ...marks,
      episodes: episode ? [...others, episode] : others,
      highlighted: episode?.id,
      selection: from ? { from, to, text: "" } : undefined,
    },
  };
}
