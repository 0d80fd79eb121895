// The site report in words and tables.

import { element, linkedRow, named, note, paragraph, section, strong, table } from "../dom.js";
import { chosenList } from "../state.js";
import { dayText } from "../time.js";
import { bar } from "./answer.js";
import { countText, edgePhrase, joined, numberText, percentText, spanText } from "./phrases.js";

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const HOURS = Array.from({ length: 24 }, (_, hour) => String(hour).padStart(2, "0"));

/** @param {Period} period */
const periodText = ({ episodes, first_us, last_us }) =>
  countText(episodes, "episode") +
  (first_us ? ` from ${dayText(first_us)} to ${dayText(last_us)}` : "");

/** @param {{tries: number, failures: number}} figures */
export const failureText = ({ tries, failures }) =>
  `${numberText(failures)} of ${numberText(tries)}`;

/** @param {Figures} figures */
const failingShareText = ({ passages, passages_with_failure }) =>
  `${numberText(passages_with_failure)} of ${numberText(passages)}`;

/** @param {number} seconds */
const timeText = (seconds) => seconds > 0 && spanText(seconds);

/** @param {ReportedEdge} edge @returns {Child} */
export const reportedEdge = ({ from_node, to_node, action }) => [
  edgePhrase(from_node, to_node || action),
  !!to_node && action !== to_node && [" (", named(action), ")"],
];

/**
 * Neighbours become one span.
 * @param {number[]} indexes @param {(first: number, last: number) => string} word
 */
function spansOf(indexes, word) {
  const firsts = indexes.filter((index) => !indexes.includes(index - 1));
  const lasts = indexes.filter((index) => !indexes.includes(index + 1));
  return firsts.map((first, i) => word(first, lasts[i]));
}

/** @param {EdgeReport} edge */
export const badTimesText = ({ bad_hours, bad_weekdays }) =>
  [
    ...spansOf(bad_weekdays, (a, b) => WEEKDAYS[a] + (b > a ? `–${WEEKDAYS[b]}` : "")),
    ...spansOf(bad_hours, (a, b) => `${HOURS[a]}:00–${HOURS[b + 1] ?? 24}:00`),
  ].join("; ");

/** @param {ReportedEdge} edge @param {Child[]} cells */
function edgeRow(edge, cells) {
  const place = [edge.from_node, edge.to_node].filter(Boolean);
  const isOpen = String(place) === String(chosenList("place"));
  const changes = { place, closing: "", episode: "", floor: "", zoom: "" };
  return linkedRow(changes, [reportedEdge(edge), ...cells], { "aria-current": isOpen && "true" });
}

/** @param {SiteReport} report @returns {Child} */
export function totals({ period, total }) {
  const { tries, failures, lost_seconds, total_seconds } = total;
  const lost = `${spanText(lost_seconds)} lost of ${spanText(total_seconds)} driven`;
  return [
    element(
      "p",
      { class: "verdict" },
      joined([
        total_seconds > 0 && strong(`${lost} (${percentText(lost_seconds / total_seconds)})`),
        tries > 0 && `${failureText(total)} tries failed (${percentText(failures / tries)})`,
      ]),
    ),
    note(periodText(period), ". Click a row, an edge or a node for its hours and episodes."),
  ];
}

/** @param {SiteReport} report */
export function costliestSection({ costliest, total, time_zone }) {
  const rows = costliest.map((edge) => {
    const { lost_seconds, typical_seconds, slow_seconds } = edge.figures;
    return edgeRow(edge, [
      [bar(lost_seconds / costliest[0].figures.lost_seconds), spanText(lost_seconds)],
      failureText(edge.figures),
      timeText(typical_seconds),
      timeText(slow_seconds),
      badTimesText(edge),
    ]);
  });
  const headings = ["Edge", "Time lost", "Tries failed", "Typical", "Slow", "Worse at"];
  const meaning =
    "Time lost is all time beyond one typical try for each success. Half the successes take at " +
    `most the typical time, and nine in ten the slow one. Hours are in ${time_zone}.`;
  return section(
    "costliest",
    "Where the fleet loses time",
    table("costliest", headings, rows),
    note(rows.length ? meaning : total.timed_tries ? "Nowhere." : "No try was timed."),
  );
}

/** @param {SiteReport} report */
export function failingSection({ failing }) {
  const rows = failing.map((edge) => {
    const { failures, tries, lost_seconds } = edge.figures;
    const failed = [bar(failures / tries), failureText(edge.figures)];
    const passages = failingShareText(edge.figures);
    return edgeRow(edge, [failed, passages, timeText(lost_seconds), badTimesText(edge)]);
  });
  const headings = ["Edge", "Tries failed", "Passages with a failure", "Time lost", "Worse at"];
  return section(
    "failing",
    "Where tries fail",
    table("failing", headings, rows),
    note(rows.length ? "A passage is one robot's tries of an edge in a row." : "Nowhere."),
  );
}

/** @param {SiteReport} report */
export function changeSection({ changes, before, after }) {
  const rows = changes.map((change) => {
    /** @param {boolean} isChanged @param {(figures: Figures) => string} word */
    const pair = (isChanged, word) => {
      const text = `${word(change.before)} → ${word(change.after)}`;
      return isChanged ? strong(text) : text;
    };
    return edgeRow(change, [
      pair(change.time_changed, ({ typical_seconds }) => timeText(typical_seconds) || "none"),
      pair(change.failures_changed, failingShareText),
    ]);
  });
  const isCompared = before?.episodes && after?.episodes;
  return section(
    "changes",
    "What changed",
    isCompared
      ? [
          note(`Before: ${periodText(before)}. After: ${periodText(after)}.`),
          table("changes", ["Edge", "Typical time", "Passages with a failure"], rows) ||
            paragraph("Nothing beyond noise."),
        ]
      : note("Nothing to compare: a side has no episode. A baseline needs other tags or dates."),
  );
}

/** @param {SiteReport} report */
export function arrivalSection({ arrivals }) {
  if (!arrivals?.trips)
    return section("arrivals", "Arrival times", note("No trip could be judged."));
  const { trips, within_median, within_p90, typical_error, since_us } = arrivals;
  return section(
    "arrivals",
    "How enad's arrival times have held",
    paragraph(
      [`Of ${countText(trips, "trip")} since ${dayText(since_us)}, `],
      [strong(percentText(within_p90 / trips)), " kept within the 90th percentile and "],
      [strong(percentText(within_median / trips)), " within the median. The median was typically "],
      [strong(percentText(typical_error)), " off."],
    ),
    note("Each time was given from earlier episodes alone."),
  );
}

/**
 * A column for each hour or day: the time lost or, if none is, the share of tries that failed.
 * @param {string[]} labels @param {Figures[]} parts @param {number[]} bad @param {boolean} isTimed
 */
function chart(labels, parts, bad, isTimed) {
  const word = isTimed ? spanText : percentText;
  const values = parts.map(
    (part) => (isTimed ? part.lost_seconds : part.failures / part.tries) || 0,
  );
  const top = Math.max(...values);
  const bars = parts.map((part, i) => {
    const column = element("i", { class: bad.includes(i) ? "bad" : !part.tries && "unused" });
    column.style.height = `${(100 * values[i]) / top || 0}%`;
    const title = `${labels[i]}: ${word(values[i])}, ${failureText(part)} tries failed`;
    return element("div", { title }, element("div", {}, column), labels[i]);
  });
  const caption = `${isTimed ? "Time lost" : "Share of tries failed"}, up to ${word(top)}`;
  return top > 0 && element("figure", {}, element("figcaption", {}, caption), bars);
}

/** @param {EdgeReport} edge */
export function rhythmCharts({ figures, hours, weekdays, bad_hours, bad_weekdays }) {
  const isTimed = figures.lost_seconds > 0;
  const charts = [
    chart(HOURS, hours, bad_hours, isTimed),
    chart(WEEKDAYS, weekdays, bad_weekdays, isTimed),
  ];
  return element("div", { class: "charts" }, charts);
}

/** @param {Figures} figures @returns {Child} */
export const figuresPhrase = (figures) =>
  joined([
    figures.failures > 0 && `${failingShareText(figures)} passages had a failure`,
    figures.lost_seconds > 0 && `${spanText(figures.lost_seconds)} lost in all`,
    figures.typical_seconds > 0 &&
      `a try that succeeds takes ${spanText(figures.typical_seconds)} (median), ` +
        `and nine in ten at most ${spanText(figures.slow_seconds)}`,
  ]);

/** @param {Preview} preview @returns {Child} */
export function previewDetails(preview) {
  const { affected_trips, cut_off_trips, longer_trips, extra_seconds, extra_steps } = preview;
  if (preview.closes_nothing) return paragraph("It is closed already, or no way leads there.");
  /** @param {number} seconds @param {number} steps */
  const length = (seconds, steps) => timeText(seconds) || countText(Math.round(steps), "step");
  const rows = [...preview.cut_off, ...preview.detours].map((trip) =>
    linkedRow({ view: "route", from: trip.from_node, to: trip.to_node, closing: "", place: "" }, [
      edgePhrase(trip.from_node, trip.to_node),
      numberText(trip.trips),
      length(trip.seconds, trip.steps),
      trip.closed_steps ? length(trip.closed_seconds, trip.closed_steps) : strong("cut off"),
    ]),
  );
  return [
    paragraph(
      `${countText(affected_trips, "trip")} went this way. ${numberText(cut_off_trips)} would be `,
      `cut off, and ${numberText(longer_trips)} would be longer`,
      longer_trips > 0 ? `, by ${length(extra_seconds, extra_steps)} in all.` : ".",
    ),
    preview.unroutable_trips > 0 &&
      note(`${numberText(preview.unroutable_trips)} have no route even now.`),
    !!preview.vehicle_hint && note(`Under Routes, ${preview.vehicle_hint}.`),
    cut_off_trips > 0 &&
      preview.limited_by_context &&
      note("Only the ways of this context's episodes count. Others may know a way round."),
    preview.planned_trips < affected_trips &&
      note(`Scaled up from ${countText(preview.planned_trips, "trip")}.`),
    table("preview", ["Trip", "Times made", "Takes now", "If closed"], rows),
  ];
}
