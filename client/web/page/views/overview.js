// The site report: the opening view.

import { ask } from "../api.js";
import { chosenContext } from "../context_editor.js";
import { columns, note } from "../dom.js";
import { chosenNumber } from "../fields.js";
import { chosen } from "../state.js";
import { contextPhrase, countText, spanText, unknownTags } from "../text/phrases.js";
import {
  arrivalSection,
  changeSection,
  costliestSection,
  failingSection,
  totals,
} from "../text/report.js";
import { briefContent, plainMarks } from "./content.js";

const SPOTLIGHTS = 5;

/** @param {SiteReport} report @returns {import("../drawing/marks.js").Spotlight[]} */
const worstOf = ({ costliest, failing }) =>
  (costliest.length ? costliest : failing).slice(0, SPOTLIGHTS).map((edge) => {
    const { lost_seconds, failures } = edge.figures;
    const text = lost_seconds ? `${spanText(lost_seconds)} lost` : countText(failures, "failure");
    return { from: edge.from_node, to: edge.to_node, text };
  });

/**
 * @param {import("./content.js").World} world
 * @returns {Promise<import("./content.js").Content>}
 */
async function reportContent(world) {
  const context = chosenContext("a");
  const baseline = chosen("compare") ? chosenContext("b") : undefined;
  const [period_seconds, max_rows] = ["period", "rows"].map(chosenNumber);
  const [report, edges] = await Promise.all([
    ask("get_report", { context, baseline, period_seconds, max_rows, max_episodes: 1 }),
    world.site.edgesIn(context),
  ]);
  const against = baseline && [", against ", contextPhrase(baseline)];
  const title = ["Site report: ", contextPhrase(context), against];
  const unknown = unknownTags(report.unknown_tags);
  if (!report.total?.tries)
    return {
      ...briefContent(world, title, [note("There is no try to report on."), unknown], { context }),
      edges,
    };
  const details = [
    totals(report),
    unknown,
    columns(
      costliestSection(report),
      failingSection(report),
      changeSection(report),
      arrivalSection(report),
    ),
  ];
  return {
    title,
    details,
    edges,
    marks: { ...plainMarks(world, { context }), spotlights: worstOf(report) },
  };
}

/** @param {import("./content.js").World} world */
export const reportView = (world) => [reportContent(world)];
