// Ties the forms, the address and the panes together.

import { allPages, keep } from "./api.js";
import { ContextEditor } from "./context_editor.js";
import { DecisionSearch, SEARCH_KEYS } from "./decision_search.js";
import { byId, element, fill, inputById, link, note, sentence, warning } from "./dom.js";
import { bind, suggest } from "./fields.js";
import { Monitor } from "./monitor.js";
import { Panes } from "./panes.js";
import { Scrolling } from "./scrolling.js";
import { loadSite } from "./site.js";
import { amend, choose, chosen, question } from "./state.js";
import { closureList } from "./text/closures.js";
import { tripList } from "./text/trips.js";
import { pickZone, zone, ZONES } from "./time.js";
import { withCards } from "./views/cards.js";
import { sphereView } from "./views/cognitive_map.js";
import { briefContent } from "./views/content.js";
import { decisionView } from "./views/decisions.js";
import { reportView } from "./views/overview.js";
import { routeView } from "./views/routes.js";

const VIEWS = [
  { name: "report", label: "Report", contents: reportView },
  { name: "route", label: "Routes", contents: routeView },
  { name: "decisions", label: "Past decisions", contents: decisionView },
  { name: "sphere", label: "Cognitive map", contents: sphereView },
];
const ASKER_FIELDS = ["as", "vehicle", "load", "load_set", "rule"];
const PLAIN_FIELDS = ["to", "depart", "compare", "now", "period", "rows"];

const chosenView = () => VIEWS.find(({ name }) => name === chosen("view")) ?? VIEWS[0];

/** The field that the next click on a node fills, and the trip that was there when it was set. */
let picking = { field: "from", from: "", to: "" };
/** @type {import("./site.js").Site | undefined} */
let lastSite = undefined;
let latestRender = 0;
let answeredQuestion = "";

const panes = new Panes(byId("panes"), pick);
const editors = ["a", "b"].map((side) => new ContextEditor(byId(`context-${side}`), side));
const search = new DecisionSearch(byId("decisions"));
const scrolling = new Scrolling();
const monitor = new Monitor((isBack) => {
  if (isBack) search.reset();
  return render();
}, showLive);
const fields = [
  bind(inputById("from"), { floor: "" }),
  ...[...PLAIN_FIELDS, ...ASKER_FIELDS, ...SEARCH_KEYS].map((id) => bind(inputById(id))),
];

/** @param {string} field */
function setPicking(field) {
  picking = { field, from: chosen("from"), to: chosen("to") };
  for (const id of ["from", "to"]) byId(id).classList.toggle("picking", id === field);
}

/** However a start was given, the goal is next. */
function followTrip() {
  const [from, to] = [chosen("from"), chosen("to")];
  if (from === picking.from && to === picking.to) return;
  setPicking(from && (from !== picking.from || !to) ? "to" : "from");
}

/** @param {string} node */
function pick(node) {
  const view = chosenView().name;
  if (view === "report") return choose({ place: node, closing: "", episode: "" });
  if (view === "decisions") return choose({ node });
  const { field } = picking;
  setPicking(field === "from" ? "to" : "from");
  return choose({ [field]: node, place: "" });
}

function showLive() {
  const { closures, trips } = monitor;
  const unknown = () => note("Unknown.");
  const isNow =
    chosenView().name !== "decisions" && !(chosenView().name === "route" && chosen("depart"));
  fill(
    byId("closures"),
    monitor.knowsClosures() ? closureList(closures, Date.now() * 1000) : unknown(),
  );
  fill(byId("trips"), trips ? tripList(trips) : unknown());
  panes.showTrips((isNow && trips) || []);
}

function showForms() {
  // A link that only names a trip is about its route.
  if (!chosen("view")) amend({ view: chosen("from") || chosen("to") ? "route" : "report" });
  const view = chosenView();
  document.body.dataset.view = view.name;
  const links = VIEWS.map(({ name, label }) =>
    link(
      { view: name, place: "", closing: "" },
      { "aria-current": name === view.name && "page" },
      label,
    ),
  );
  fill(byId("views"), links);
  for (const show of fields) show();
  followTrip();
  const zones = new Set([...ZONES, zone()]);
  if (byId("zone").childElementCount !== zones.size)
    fill(byId("zone"), ...[...zones].map((name) => element("option", {}, name)));
  inputById("zone").value = zone();
  if (ASKER_FIELDS.some(chosen) && question() !== answeredQuestion)
    byId("asker").setAttribute("open", "");
  inputById("period").disabled = !!chosen("compare");
  byId("context-b").hidden = !chosen("compare");
  editors[0].show(chosen("compare") ? "Context A" : "Context");
  editors[1].show(view.name === "report" ? "Context B, the baseline" : "Context B");
  showLive();
}

const loadTags = () =>
  keep("tags", async () => {
    const pages = await allPages("list_tags");
    return pages.flatMap((page) => page.tags).sort((a, b) => b.episodes - a.episodes);
  });

/** @param {import("./views/content.js").World} world */
function contentsIn(world) {
  /** @param {Error} error */
  const failed = (error) => briefContent(world, "No answer", warning(sentence(error.message)));
  /** @param {Promise<import("./views/content.js").Content>} content @param {number} i */
  const complete = async (content, i) =>
    withCards(world, await content.catch(failed), i === 0).catch(failed);
  return Promise.all(chosenView().contents(world).map(complete));
}

/** @param {() => boolean} isLatest */
async function showPanes(isLatest) {
  const [site, tags] = await Promise.all([loadSite(), loadTags()]);
  if (!isLatest()) return;
  lastSite = site;
  for (const editor of editors) editor.tags = tags;
  showForms();
  const contents = await contentsIn({ site, closures: monitor.closures });
  if (isLatest()) panes.show(site, contents, chosenView().name);
}

function stopWaiting() {
  answeredQuestion = question();
  document.body.classList.remove("waiting");
}

async function render(isReturn = false) {
  const own = ++latestRender;
  const isLatest = () => own === latestRender;
  showForms();
  document.body.setAttribute("aria-busy", "true");
  document.body.classList.toggle("waiting", question() !== answeredQuestion);
  if (chosenView().name !== "decisions") search.reset();
  const listed = chosenView().name === "decisions" && search.show(isReturn);
  await showPanes(isLatest).catch((error) => isLatest() && panes.showProblem(error.message));
  if (isLatest()) stopWaiting();
  await listed;
  if (!isLatest()) return;
  scrolling.settle();
  document.body.setAttribute("aria-busy", "false");
}

for (const id of ["from", "to", "node"])
  suggest(inputById(id), () => (lastSite ? [...lastSite.stations.keys(), ...lastSite.names] : []));
suggest(inputById("vehicle"), () => lastSite?.vehicleTypes ?? []);
for (const id of ["from", "to"]) byId(id).addEventListener("focus", () => setPicking(id));
byId("zone").addEventListener("change", () => pickZone(inputById("zone").value));
byId("search").addEventListener("click", () => {
  search.reset();
  render();
});
// Only a step that has been left has a state.
addEventListener("hashchange", () => render(!!history.state));
addEventListener("turn", () => render());
// The tests find nodes on the canvas through this.
Object.assign(window, { inspector: panes });
setPicking("from");
showForms();
monitor.poll();
