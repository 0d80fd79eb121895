// Dates in the chosen time zone. They are always shown with the zone's name.

import { chosen } from "./state.js";

const BROWSER_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @type {string[]} */
export const ZONES = [
  ...new Set([BROWSER_ZONE, "UTC", .../** @type {any} */ (Intl).supportedValuesOf("timeZone")]),
];

/** @type {Map<string, Intl.DateTimeFormat | undefined>} */
const formats = new Map();

/**
 * Undefined if there is no such zone.
 * @param {string} timeZone
 */
function formatIn(timeZone) {
  if (!formats.has(timeZone)) {
    const two = "2-digit";
    try {
      const day = /** @type {const} */ ({ year: "numeric", month: two, day: two });
      const time = /** @type {const} */ ({ hour: two, minute: two, second: two, hourCycle: "h23" });
      formats.set(
        timeZone,
        new Intl.DateTimeFormat("en-GB", { ...day, ...time, timeZone, timeZoneName: "short" }),
      );
    } catch {
      formats.set(timeZone, undefined);
    }
  }
  return formats.get(timeZone);
}

export const zone = () => (formatIn(chosen("zone")) ? chosen("zone") : BROWSER_ZONE);

/** @param {number} milliseconds */
function clockAt(milliseconds) {
  const parts = formatIn(zone())?.formatToParts(milliseconds) ?? [];
  const part = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return {
    date: `${part.year.padStart(4, "0")}-${part.month}-${part.day}`,
    time: `${part.hour}:${part.minute}:${part.second}`,
    zoneName: part.timeZoneName,
  };
}

/** @param {number} microseconds */
export function dateText(microseconds) {
  const { date, time, zoneName } = clockAt(microseconds / 1000);
  return `${date} ${time} ${zoneName}`;
}

/**
 * From an ISO instant to the value of a date field.
 * @param {string} instant
 */
export function toWallClock(instant) {
  if (!toMicroseconds(instant)) return "";
  const { date, time } = clockAt(Date.parse(instant));
  return `${date}T${time}`;
}

/**
 * The reverse. Of an hour that comes twice, a range's end takes the second, so that none is missed.
 * @param {string} wallClock @param {boolean} isEnd
 */
export function toInstant(wallClock, isEnd) {
  const asIfUtc = Date.parse(`${wallClock}Z`);
  if (Number.isNaN(asIfUtc)) return "";
  /** @param {number} instant */
  const shown = (instant) => Date.parse(`${toWallClock(new Date(instant).toISOString())}Z`);
  const day = 86400000;
  const guesses = [asIfUtc - day, asIfUtc + day].map((near) => asIfUtc - (shown(near) - near));
  const exact = guesses.filter((guess) => guess && shown(guess) === asIfUtc);
  const instant = (isEnd ? Math.max : Math.min)(...(exact.length ? exact : guesses));
  return Number.isNaN(instant) ? "" : new Date(instant).toISOString().replace(".000", "");
}

/**
 * 0 for no date.
 * @param {string} instant
 */
export const toMicroseconds = (instant) => Date.parse(instant) * 1000 || 0;
