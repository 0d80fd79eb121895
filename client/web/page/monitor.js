// Polls the daemon, shows its state, and drops what has gone stale.

import { allPages, call, forget } from "./api.js";
import { byId, element, fill, named, sentence, strong } from "./dom.js";
import { timeLeftText } from "./text/closures.js";
import { countText, spanText } from "./text/phrases.js";
import { noteSiteZone } from "./time.js";

const POLL_MS = 1000;
const PATIENCE_MS = 10000;
// How often an answer for a departure now is brought up to date.
const TICK_MS = 20000;

/**
 * On a busy site memory changes all the time, so the longer a reload took, the longer the pause.
 * @param {number} tookMs
 */
const pauseAfter = (tookMs) => Math.min(15 * tookMs, 20000 + 2 * tookMs);

/** @param {Replication} replication */
function linkState({ site, connected, error, lag_seconds, unsent_changes, unread_records }) {
  const lag = spanText(Math.ceil(lag_seconds));
  const state = !connected ? `cut off for ${lag}` : lag_seconds > 0 ? `${lag} behind` : "in step";
  const title = `${unsent_changes} changes to send, ${unread_records} records to read. ${error}`;
  const attributes = { id: "link", class: connected ? "up" : "down", title };
  return element("span", attributes, "Replication of ", named(site), `: ${state}`);
}

/** @param {Status | undefined} status @param {string} problem */
function showStatus(status, problem) {
  const parts = status
    ? [countText(status.episodes, "episode"), countText(status.map_nodes || status.nodes, "node")]
    : [];
  fill(
    byId("status"),
    parts.map((text) => element("span", {}, text)),
    status?.replication && linkState(status.replication),
    element("span", { class: status ? "up" : "down" }, status ? "Daemon up" : "Daemon away"),
  );
  const alert = status
    ? !!status.storage_error && [
        strong("The daemon cannot write: "),
        sentence(status.storage_error),
      ]
    : [
        strong("No contact with the daemon: "),
        sentence(problem),
        ". What is shown may be out of date. Trying again…",
      ];
  fill(byId("alert"), alert);
  byId("alert").hidden = !alert;
}

export class Monitor {
  /**
   * @param {(isBack: boolean) => Promise<void>} refresh Draws the page again.
   * @param {() => void} showLive Shows the closures' list and the trips, after every poll.
   */
  constructor(refresh, showLive) {
    this.refresh = refresh;
    this.showLive = showLive;
    /** @type {Inhibition[]} The last known. */
    this.closures = [];
    /** @type {Trip[] | undefined} Undefined while the daemon is away. */
    this.trips = undefined;
    /** The versions of memory that the closures and all the rest are from, or -1. */
    this.closureVersion = this.loadedVersion = -1;
    this.reloadAt = this.tripsAt = 0;
    /** All that changes with time alone. */
    this.moment = "";
  }

  knowsClosures() {
    return this.closureVersion >= 0;
  }

  async poll() {
    try {
      const status = await call("get_status", {}, PATIENCE_MS);
      showStatus(status, "");
      noteSiteZone(status.time_zone);
      await this.catchUp(status.memory_version);
      if (performance.now() >= this.tripsAt) await this.readTrips();
    } catch (error) {
      showStatus(undefined, /** @type {Error} */ (error).message);
      if (!this.moment) this.refresh(false);
      this.closureVersion = this.loadedVersion = -1;
      this.trips = undefined;
    }
    this.showLive();
    setTimeout(() => this.poll(), document.hidden ? 10 * POLL_MS : POLL_MS);
  }

  async readTrips() {
    const start = performance.now();
    this.trips = (await allPages("list_trips", {}, PATIENCE_MS)).flatMap((page) => page.trips);
    this.tripsAt = start + pauseAfter(performance.now() - start);
  }

  /** @param {number} version */
  async readClosures(version) {
    const ids = () => this.closures.map(({ id }) => id).join();
    const before = ids();
    this.closures = (await call("list_inhibitions", {}, PATIENCE_MS)).inhibitions;
    this.closureVersion = version;
    if (ids() !== before) forget("plan_step");
  }

  /** @param {number} version */
  async catchUp(version) {
    const hasChanged = version !== this.closureVersion;
    if (hasChanged) await this.readClosures(version);
    const [start, isBack] = [performance.now(), this.loadedVersion < 0];
    const timesLeft = this.closures.map((closure) => timeLeftText(closure, 1000 * Date.now()));
    const moment = `${Math.floor(Date.now() / TICK_MS)} ${timesLeft}`;
    if (isBack || (version !== this.loadedVersion && start >= this.reloadAt)) {
      forget();
      this.loadedVersion = version;
      this.reloadAt = Infinity;
      // Not awaited, so that closures stay fresh during a slow reload.
      this.refresh(isBack).finally(() => {
        this.reloadAt = performance.now() + pauseAfter(performance.now() - start);
      });
    } else if (hasChanged || moment !== this.moment) {
      this.refresh(false);
    }
    this.moment = moment;
  }
}
