// Ties the forms, the address and the panes together.

import { allPages, keep } from "./api.js";
import { closureList } from "./closures.js";
import { bind, ContextEditor } from "./context_editor.js";
import { DecisionSearch } from "./decision_search.js";
import { byId, element, fill, inputById, named, suggest, warning } from "./dom.js";
import { Monitor } from "./monitor.js";
import { Panes } from "./panes.js";
import { loadSite } from "./site.js";
import { choose, chosen, linkWith } from "./state.js";
import { zone, ZONES } from "./time.js";
import { briefContent, decisionView, routeView, sphereView } from "./views.js";

const VIEWS = [
  { name: "route", label: "Routes", contents: routeView },
  { name: "decisions", label: "Past decisions", contents: decisionView },
  { name: "sphere", label: "Cognitive map", contents: sphereView },
];
const ASKER_FIELDS = ["as", "vehicle", "load", "load_set", "rule"];

const chosenView = () => VIEWS.find(({ name }) => name === chosen("view")) ?? VIEWS[0];

/** The field that the next click on a node fills. */
let picking = chosen("from") ? "to" : "from";
/** @type {string[]} */
let placeNames = [];
let latestRender = 0;

export const panes = new Panes(byId("panes"), pick);
const editors = ["a", "b"].map((side) => new ContextEditor(byId(`context-${side}`), side));
const search = new DecisionSearch(byId("decisions"));
const monitor = new Monitor((isBack) => {
  if (isBack) search.reset();
  return render();
});
const fields = [
  bind(inputById("from"), { at: "", floor: "" }),
  ...["to", "compare", "now", ...ASKER_FIELDS].map((id) => bind(inputById(id), { at: "" })),
  ...["robot", "node", "since", "before"].map((id) => bind(inputById(id))),
];

/** @param {string} field */
function setPicking(field) {
  picking = field;
  for (const id of ["from", "to"]) byId(id).classList.toggle("picking", id === field);
}

/** @param {string} node */
function pick(node) {
  if (chosenView().name === "decisions") return choose({ node });
  const field = picking;
  setPicking(field === "from" ? "to" : "from");
  return choose({ [field]: node, at: "" });
}

function showForms() {
  const view = chosenView();
  document.body.dataset.view = view.name;
  const links = VIEWS.map(({ name, label }) => {
    const href = linkWith({ view: name });
    return element("a", { href, "aria-current": name === view.name && "page" }, label);
  });
  fill(byId("views"), links);
  for (const show of fields) show();
  const zones = new Set([...ZONES, zone()]);
  if (byId("zone").childElementCount !== zones.size)
    fill(byId("zone"), ...[...zones].map((name) => element("option", {}, name)));
  inputById("zone").value = zone();
  byId("context-b").hidden = !chosen("compare");
  editors[0].show(chosen("compare") ? "Context A" : "Context");
  editors[1].show("Context B");
  fill(byId("closures"), closureList(monitor.closures, Date.now() * 1000));
}

const loadTags = () =>
  keep("tags", async () => {
    const pages = await allPages("list_tags");
    return pages.flatMap((page) => page.tags).sort((a, b) => b.episodes - a.episodes);
  });

/** @param {() => boolean} isLatest */
async function showPanes(isLatest) {
  const [site, tags] = await Promise.all([loadSite(), loadTags()]);
  if (!isLatest()) return;
  placeNames = [...site.stations.keys(), ...site.names];
  for (const editor of editors) editor.tags = tags;
  showForms();
  /** @type {import("./views.js").World} */
  const world = { site, closures: monitor.closures, highlight: (id) => panes.highlight(id) };
  /** @param {Error} error */
  const failed = (error) => briefContent(world, "No answer", warning(named(error.message)));
  const view = chosenView();
  const contents = await Promise.all(view.contents(world).map((content) => content.catch(failed)));
  if (isLatest()) panes.show(site, contents, view.name);
}

async function render() {
  const own = ++latestRender;
  const isLatest = () => own === latestRender;
  document.body.setAttribute("aria-busy", "true");
  showForms();
  if (chosenView().name !== "decisions") search.reset();
  await Promise.all([
    chosenView().name === "decisions" && search.show(),
    showPanes(isLatest).catch((error) => panes.showProblem(error.message)),
  ]);
  if (isLatest()) document.body.setAttribute("aria-busy", "false");
}

for (const id of ["from", "to", "node"]) suggest(inputById(id), () => placeNames);
for (const id of ["from", "to"]) byId(id).addEventListener("focus", () => setPicking(id));
byId("zone").addEventListener("change", () => choose({ zone: inputById("zone").value }));
byId("search").addEventListener("click", () => {
  search.reset();
  render();
});
byId("asker").toggleAttribute("open", ASKER_FIELDS.some(chosen));
addEventListener("hashchange", render);
setPicking(picking);
showForms();
monitor.poll();
