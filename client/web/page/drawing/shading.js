// Colours edges by traffic, time or failures, on a logarithmic scale.

import { element } from "../dom.js";
import { numberText, percentText, spanText } from "../text/phrases.js";

/** @typedef {import("../site.js").Edge} Edge */

export const UNUSED_COLOUR = "#d2d7df";

export const MEASURES = {
  traffic: {
    label: "Traffic",
    title: "Tries",
    unused: "not taken",
    colours: ["#a3c8f5", "#7eaee9", "#5b93da", "#3f76bf", "#27579f", "#173a73"],
    of: (/** @type {Edge} */ edge) => edge.tries,
    text: numberText,
  },
  time: {
    label: "Time",
    title: "Time to get through",
    unused: "not timed",
    colours: ["#9bd6a0", "#6cc2a6", "#45a9a8", "#2f82a0", "#34598e", "#35306b"],
    of: (/** @type {Edge} */ edge) => (edge.measured ? edge.seconds : 0),
    text: spanText,
  },
  failures: {
    label: "Failures",
    title: "Tries failed",
    unused: "none failed",
    colours: ["#efd27a", "#e5b04d", "#d3882f", "#b3601f", "#873c17", "#551f10"],
    of: (/** @type {Edge} */ edge) => edge.failures && edge.failures / edge.tries,
    text: percentText,
  },
};

/** @param {string} background */
export function swatch(background) {
  const box = element("i");
  box.style.background = background;
  return box;
}

export class Shading {
  /**
   * One scale for all these sets of edges, so that they can be compared.
   * @param {keyof typeof MEASURES} kind @param {import("../site.js").Edges[]} sets
   */
  constructor(kind, sets) {
    this.kind = kind;
    this.measure = MEASURES[kind];
    const values = sets.flatMap((edges) => [...edges.values()].map(this.measure.of));
    const sorted = Float64Array.from(values.filter((value) => value > 0)).sort();
    // A few extremes would leave one colour for all the rest.
    const outliers = Math.floor(sorted.length / 100);
    this.low = sorted[outliers] ?? 0;
    this.high = sorted[sorted.length - 1 - outliers] ?? 0;
  }

  /**
   * An index into the colours, or -1.
   * @param {Edge} [edge]
   */
  level(edge) {
    const value = edge ? this.measure.of(edge) : 0;
    if (!value) return -1;
    const count = this.measure.colours.length;
    const share =
      this.high > this.low ? Math.log(value / this.low) / Math.log(this.high / this.low) : 0.5;
    return Math.max(0, Math.min(count - 1, Math.floor(share * count)));
  }

  legend() {
    const { title, unused, colours, text } = this.measure;
    return [
      this.high > 0 &&
        element(
          "span",
          {},
          `${title} ${text(this.low)} `,
          colours.map(swatch),
          ` ${text(this.high)}`,
        ),
      element("span", {}, swatch(UNUSED_COLOUR), ` ${unused}`),
    ];
  }
}
