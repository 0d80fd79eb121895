// Dates in the chosen time zone.

import { choose, chosen } from "./state.js";

const DAY_MS = 86400000;
const TYPED_TIME = new RegExp(
  String.raw`^(?<day>\d{4}-\d\d-\d\d)?(?:(?:^|[T ] *)(?<hour>\d\d?):(?<minute>\d\d)` +
    String.raw`(?::(?<second>\d\d)(?:\.\d+)?)?(?<offset>Z|[+-]\d\d:\d\d)?)?$`,
);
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

/** Undefined if the user has forbidden sites to store anything. */
function storage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

let siteZone = "";

/**
 * A site that has no zone says UTC.
 * @param {string} name
 */
export function noteSiteZone(name) {
  siteZone = name === "UTC" ? "" : name;
}

/** The address's, or else the one that was last picked in this browser, or else the site's. */
export const zone = () =>
  [chosen("zone"), storage()?.getItem("zone"), siteZone].find((name) => name && formatIn(name)) ??
  BROWSER_ZONE;

/** @param {string} name */
export function pickZone(name) {
  storage()?.setItem("zone", name);
  choose({ zone: name });
}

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

/** @param {number} microseconds */
export const dayText = (microseconds) => clockAt(microseconds / 1000).date;

/** @param {number} microseconds */
export const timeOfDayText = (microseconds) => clockAt(microseconds / 1000).time;

/**
 * What the zone's clocks show at an instant, as if that were in UTC.
 * @param {number} milliseconds
 */
function shownAt(milliseconds) {
  const { date, time } = clockAt(milliseconds);
  return Date.parse(`${date}T${time}Z`);
}

/**
 * From what was typed to an ISO instant, or undefined if it is no time. A day alone is its
 * midnight, and a time alone is today's. Of an hour that comes twice, a range's end takes the
 * second, so that none is missed.
 * @param {string} text @param {boolean} isEnd
 */
export function toInstant(text, isEnd) {
  const parts = TYPED_TIME.exec(text.trim())?.groups;
  if (!parts || !(parts.day || parts.hour)) return undefined;
  const { day = dayText(1000 * Date.now()), hour = "0", minute = "00", second = "00" } = parts;
  const wallClock = `${day}T${hour.padStart(2, "0")}:${minute}:${second}`;
  const asIfUtc = Date.parse(`${wallClock}Z`);
  // Browsers let 31 April pass as 1 May.
  if (!(asIfUtc >= 0) || !new Date(asIfUtc).toISOString().startsWith(wallClock)) return undefined;
  const nearby = [asIfUtc - DAY_MS, asIfUtc + DAY_MS];
  const guesses = parts.offset
    ? [Date.parse(wallClock + parts.offset)]
    : nearby.map((near) => asIfUtc - (shownAt(near) - near));
  const exact = guesses.filter((guess) => guess && shownAt(guess) === asIfUtc);
  const instant = (isEnd ? Math.max : Math.min)(...(exact.length ? exact : guesses));
  return instant > 0 ? new Date(instant).toISOString().replace(".000", "") : undefined;
}

/**
 * The reverse. What is no time stays as it is.
 * @param {string} text @param {boolean} isEnd
 */
export function toWallClock(text, isEnd) {
  const instant = toInstant(text, isEnd);
  if (!instant) return text;
  const { date, time } = clockAt(Date.parse(instant));
  return `${date} ${time.replace(/:00$/, "")}`;
}
