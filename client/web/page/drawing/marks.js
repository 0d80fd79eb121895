// The upper layer of the picture: episodes, trips, the route, votes, closures and names.

import { closesEdge, scopeOf, timeLeftText } from "../text/closures.js";
import { countText } from "../text/phrases.js";
import { toPixel } from "./camera.js";
import { between, chevron, colour, disc, Labels, line, shortened } from "./pen.js";
import { distance } from "./stage.js";

/**
 * @typedef {string | Pose} Place A node, or a pose in the arena.
 * @typedef {{from: string, to?: string, text: string}} Spotlight On an edge, or on a node.
 * @typedef {object} Marks
 * @property {Inhibition[]} closures
 * @property {number} atUs The moment that is shown.
 * @property {PlanRequest} request
 * @property {Place[]} route
 * @property {Episode[]} episodes
 * @property {string} [junction] The node whose candidates are shown.
 * @property {Candidate[]} candidates
 * @property {string} [action] The one that won.
 * @property {string} [highlighted] An episode's ID.
 * @property {Spotlight[]} spotlights
 * @property {Spotlight} [selection]
 */

const ROOM_FOR_NAMES = 42;
// More labels than this of one kind would hide the site.
const MAX_CAPTIONS = 12;

/** @param {Pose} from @param {Pose} to */
function heading(from, to) {
  const length = distance(from, to) || 1;
  return { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}

/**
 * A line that runs alongside this one.
 * @param {(Pose | undefined)[]} points @param {number} shift
 */
const beside = (points, shift) =>
  points.map((at, i) => {
    if (!at) return at;
    const [a, b] = [heading(points[i - 1] ?? at, at), heading(at, points[i + 1] ?? at)];
    const share = shift / Math.max(0.7, 1 + a.x * b.x + a.y * b.y);
    return { x: at.x - share * (a.y + b.y), y: at.y + share * (a.x + b.x) };
  });

export class MarkPainter {
  /**
   * @param {import("./pen.js").Pen} pen
   * @param {import("./camera.js").Lens} lens
   * @param {import("./roads.js").Ground} ground
   */
  constructor(pen, lens, { site, floor }) {
    this.pen = pen;
    this.lens = lens;
    this.site = site;
    this.floor = floor;
    this.room = floor.spacing * lens.scale;
    this.labels = new Labels(pen, lens);
    /** @type {Parameters<Labels["add"]>[]} Written last, so that they lie on top. */
    this.captions = [];
    /** @type {Parameters<Labels["add"]>[]} Those of closures. */
    this.signs = [];
    /** @type {Parameters<Labels["add"]>[]} Those of trips. */
    this.robots = [];
  }

  /**
   * Undefined unless it is on this floor.
   * @param {Place | undefined} place
   */
  pixel(place) {
    const spot = this.site.spot(place);
    return spot?.floor === this.floor ? toPixel(this.lens, spot) : undefined;
  }

  /** @param {Marks} marks @param {Trip[]} trips */
  paint(marks, trips) {
    const { request } = marks;
    this.pen.lineCap = "round";
    for (const region of request.avoid_regions ?? []) this.region(region, "avoided");
    if (marks.selection) this.select(marks.selection);
    for (const spotlight of marks.spotlights) this.spotlight(spotlight);
    this.episodes(marks.episodes, marks.highlighted);
    for (const trip of trips) this.trip(trip);
    this.route(marks.route);
    this.end(request.node || request.pose, false);
    for (const goal of request.goals?.flatMap((name) => this.site.nodesOf(name)) ?? [])
      this.end(goal, true);
    this.end(request.goal_pose, true);
    this.candidates(marks);
    for (const closure of marks.closures) this.closure(closure, marks.atUs);
    for (const node of request.avoid?.flatMap((name) => this.site.nodesOf(name)) ?? [])
      this.noEntry(this.pixel(node), "avoided", colour("muted"));
    const [signs, robots] = [this.signs, this.robots].map((kind) => {
      const inView = kind.filter(([at]) => this.labels.isInView(at));
      return inView.length > MAX_CAPTIONS ? [] : inView;
    });
    for (const caption of [...this.captions, ...signs, ...robots]) this.labels.add(...caption);
    if (this.room < ROOM_FOR_NAMES && this.floor.nodes.length > 80) return;
    if (this.floor.arena && this.room < 2 * ROOM_FOR_NAMES) return;
    for (const node of this.floor.nodes) {
      const at = toPixel(this.lens, { x: this.site.x[node], y: this.site.y[node] });
      this.labels.add(at, this.site.names[node]);
    }
  }

  /**
   * Each is shifted a little, so that those on one road show as a bundle.
   * @param {Episode[]} episodes @param {string} [highlighted]
   */
  episodes(episodes, highlighted) {
    const spread = this.room > 12 ? 9 : 6;
    episodes.forEach((episode, i) => {
      const shift = (i % 2 ? -1 : 1) * spread * (0.55 + (0.45 * i) / episodes.length);
      const isLit = episode.id === highlighted;
      /** @type {Place[]} */
      const places = episode.poses.length ? episode.poses : episode.nodes;
      const exact = places.map((place) => this.pixel(place));
      const points = episode.poses.length ? exact : beside(exact, shift);
      this.pen.globalAlpha = isLit ? 1 : highlighted ? 0.1 : 0.3 + 0.5 / episodes.length;
      line(this.pen, points, colour("episode"), isLit ? 3 : 1.2);
      if (points[0]) disc(this.pen, points[0], isLit ? 4 : 2, colour("episode"));
    });
    this.pen.globalAlpha = 1;
  }

  /** @param {Spotlight} selection */
  select({ from, to }) {
    const [a, b] = [this.pixel(from), this.pixel(to)];
    const style = `${colour("blue")}50`;
    if (a && b) line(this.pen, [a, b], style, 16);
    else if (a) disc(this.pen, a, 14, style);
    if (a) this.captions.push([a, shortened(from), colour("blue")]);
    if (b && to) this.captions.push([b, shortened(to), colour("blue")]);
  }

  /** @param {Spotlight} spotlight */
  spotlight({ from, to, text }) {
    const [a, b] = [this.pixel(from), this.pixel(to)];
    if (!a) return;
    const at = between(a, b ?? a, 0.4);
    disc(this.pen, at, 4.5, colour("trouble"), "#fff", 1.5);
    this.captions.push([at, text, colour("trouble")]);
  }

  /**
   * The robot is drawn where it should be by now, with the rest of its way.
   * @param {Trip} trip
   */
  trip({ robot, asked_us, route }) {
    if (!route.length) return;
    const nowUs = 1000 * Date.now();
    const due = route.findIndex((step) => step.due_us > nowUs);
    const current = due < 0 ? route.length - 1 : due;
    const leftUs = route[current - 1]?.due_us ?? asked_us;
    const progress = due < 0 ? 1 : Math.max(0, (nowUs - leftUs) / (route[due].due_us - leftUs));
    const ahead = route.slice(current).map((step) => this.pixel(step.next_node));
    const from = this.pixel(route[current].node);
    const at = from && ahead[0] ? between(from, ahead[0], progress) : (from ?? ahead[0]);
    this.pen.setLineDash([2, 6]);
    line(this.pen, [at, ...ahead], colour("trip"), 3);
    this.pen.setLineDash([]);
    if (!at) return;
    disc(this.pen, at, this.room > 12 ? 7 : 4.5, colour("trip"), "#fff");
    this.robots.push([at, shortened(robot), colour("trip")]);
  }

  /** @param {Place[]} route */
  route(route) {
    const { pen } = this;
    const points = route.map((place) => this.pixel(place));
    const width = this.room > 12 ? 6 : 3.5;
    line(pen, points, "#fff", width + 2);
    line(pen, points, colour("route"), width);
    pen.beginPath();
    points.forEach((from, i) => {
      const to = points[i + 1];
      if (from && to && distance(from, to) > 20) chevron(pen, from, to, 3.6, 0.6);
      const [before, after] = [route[i - 1], route[i + 1]].map((place) => this.site.spot(place));
      if (from && after && !to)
        this.captions.push([from, `to ${shortened(after.floor.name)}`, colour("ink")]);
      if (from && before && !points[i - 1])
        this.captions.push([from, `from ${shortened(before.floor.name)}`, colour("ink")]);
    });
    pen.strokeStyle = "#fff";
    pen.lineWidth = 1.5;
    pen.stroke();
  }

  /** @param {Place | undefined} place @param {boolean} isGoal */
  end(place, isGoal) {
    const at = this.pixel(place);
    if (!at) return;
    disc(this.pen, at, 8, isGoal ? "#fff" : colour("ink"), isGoal ? colour("ink") : "#fff", 2.5);
    if (isGoal) disc(this.pen, at, 3.5, colour("route"));
    this.labels.reserve(at);
    const role = isGoal ? "Goal" : "Start";
    const text = typeof place === "string" ? `${role}: ${shortened(place)}` : role;
    this.captions.push([at, text, colour("ink")]);
  }

  /** @param {Marks} marks */
  candidates({ junction, candidates, action: winner, request }) {
    const from = this.pixel(junction);
    if (!junction || !from) return;
    if (junction !== request.node) disc(this.pen, from, 6, "#fff", colour("route"), 3);
    for (const { action, vote, veto, outcomes } of candidates.slice(0, MAX_CAPTIONS).reverse()) {
      const to = this.pixel(this.site.endOf(junction, action) ?? outcomes[0]?.node);
      if (!to || distance(from, to) < 36) continue;
      const background = action === winner ? "#c64d0a" : colour(veto ? "muted" : "blue");
      const text = `${veto ? "× " : ""}${countText(vote, "vote")}`;
      this.captions.unshift([between(from, to, 0.62), text, background, [0]]);
    }
  }

  /** @param {Inhibition} closure @param {number} atUs */
  closure(closure, atUs) {
    const text = [
      shortened(closure.reason || "closed", 24),
      ...(closure.action ? [`action ${shortened(closure.action, 16)}`] : []),
      ...scopeOf(closure).map(([label, names]) => label + shortened(names.join(", "), 16)),
      timeLeftText(closure, atUs),
    ].join(" · ");
    if (closure.region) return this.region(closure.region, text);
    if (!closesEdge(closure))
      return this.site
        .nodesOf(closure.node)
        .forEach((node) => this.noEntry(this.pixel(node), text));
    const from = this.pixel(closure.node);
    const end = closure.to_node || this.site.endOf(closure.node, closure.action) || closure.action;
    const to = this.pixel(end);
    if (!from) return undefined;
    const aside = { x: from.x + 12, y: from.y - 12 };
    if (!to)
      return this.noEntry(aside, closure.to_node ? `to ${shortened(end, 16)}: ${text}` : text);
    line(this.pen, [from, to], colour("closed"), 2.5);
    this.pen.beginPath();
    chevron(this.pen, from, to, 8, 0.9);
    this.pen.stroke();
    return this.noEntry(between(from, to, 0.4), text);
  }

  /** @param {Pose | undefined} at @param {string} text */
  noEntry(at, text, style = colour("closed")) {
    if (!at) return;
    const radius = this.room > 12 ? 8 : 5;
    disc(this.pen, at, radius, style, "#fff", 1.5);
    this.pen.fillStyle = "#fff";
    this.pen.fillRect(at.x - 0.6 * radius, at.y - 0.17 * radius, 1.2 * radius, 0.34 * radius);
    this.signs.push([at, text, style]);
  }

  /** @param {Region} region @param {string} text */
  region({ min_x, min_y, max_x, max_y }, text) {
    if (!this.floor.surveyed) return;
    const a = toPixel(this.lens, { x: min_x, y: max_y });
    const b = toPixel(this.lens, { x: max_x, y: min_y });
    this.pen.fillStyle = `${colour("closed")}30`;
    this.pen.fillRect(a.x, a.y, b.x - a.x, b.y - a.y);
    line(this.pen, [a, { x: b.x, y: a.y }, b, { x: a.x, y: b.y }, a], colour("closed"), 1.5);
    this.noEntry(between(a, b, 0.5), text);
  }
}
