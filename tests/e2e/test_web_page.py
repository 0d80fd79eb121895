"""The inspector as a person uses it, in Chromium."""

import datetime
import http.server
import math
import os
import pty
import random
import re
import subprocess
import threading

import networkx
import pytest

from advice_support import learn_a_jam, open_a_trial
from harness import BUILD_DIR, PATIENCE_SECONDS, SOURCE_DIR, wait_until
from harness.broker import Broker
from harness.browser import Page, chromium
from harness.inspector import Inspector
from harness.programs import environment
from support import run

TRIP = {"from": "dock", "to": "packing"}

# The colours of style.css.
ROUTE, CLOSED = [0xF2, 0x68, 0x1C], [0xCF, 0x1F, 0x36]

COLOURS_NEAR = """
    const [x, y, reach, selector] = args;
    const canvas = [...document.querySelectorAll(selector)].find((one) => {
        const { left, right } = one.parentElement.getBoundingClientRect();
        return left < x && x < right;
    });
    const { left, top } = canvas.getBoundingClientRect();
    const box = [x - left - reach, y - top - reach, 2 * reach, 2 * reach];
    return [...canvas.getContext("2d").getImageData(...box).data];
"""
POSITIONS = """
    const site = await (await import("/site.js")).loadSite();
    return Object.fromEntries(site.names.map((name, i) => [name, [site.x[i], site.y[i]]]));
"""
SPHERE = """
    const { sphere } = (await import("/main.js")).panes.panes[0];
    const { left, top } = sphere.stage.box.getBoundingClientRect();
    const pixels = [...sphere.index].map(([node, i]) => [node, sphere.pixel(i)]);
    return Object.fromEntries(pixels.map(([node, { x, y }]) => [node, [left + x, top + y]]));
"""


@pytest.fixture(scope="session")
def browser():
    with chromium() as driver:
        yield driver


@pytest.fixture
def page(browser, daemon):
    with Inspector(daemon) as inspector:
        page = Page(browser, inspector)
        yield page
        browser.get("about:blank")
        assert page.errors() == []


@pytest.fixture
def demo_site(enactl):
    enactl("import", SOURCE_DIR / "demo/site.jsonl")


def colours_near(page, pixel, reach=3, layer="canvas[role=img]"):
    data = page.run(COLOURS_NEAR, *pixel, reach, layer)
    return [data[i : i + 3] for i in range(0, len(data), 4) if data[i + 3] > 40]


def along(page, origin, end, share=0.3, pane=0):
    ends = zip(page.pixel_of(origin, pane), page.pixel_of(end, pane))
    return [round(a + share * (b - a)) for a, b in ends]


def has_episodes_near(page, pixel):
    return any(blue > 180 and green < 70 for _, green, blue in colours_near(page, pixel, 14))


def route_of(page, pane=1):
    return [row[1] for row in page.rows(f".pane:nth-child({pane}) .steps")]


def test_picking_a_trip_and_a_context_explains_the_route(demo_site, page, client):
    page.open()
    for node in "dock", "packing":
        page.drag(page.pixel_of(node))
    page.click("#context-a button", "day")
    assert page.choices == {"from": ["dock"], "to": ["packing"], "a.all": ["day"]}

    plan = client.plan("dock", "packing", context={"all": ["day"]}, dry_run=True)
    assert route_of(page) == ["aisle-1", "aisle-2", "packing"]
    candidates = page.rows(".candidates")
    assert [row[:2] for row in candidates] == [[c.action, f"{c.vote:g}"] for c in plan.candidates]
    assert ["not the best way" in row[-1] for row in candidates] == [False, True, True]
    assert [row[0].split()[0] for row in page.rows(".episodes")] == list(map(str, plan.episode_ids))
    on_route, off_route = along(page, "aisle-1", "aisle-2"), along(page, "yard", "ramp")
    assert ROUTE in colours_near(page, on_route) and has_episodes_near(page, on_route)
    assert colours_near(page, off_route) == []

    page.click(".steps tr", "aisle-2 packing")
    assert "aisle-2" in page.text(".candidates h3")
    page.type("#to", "ramp")
    assert route_of(page) == ["yard", "ramp"]
    page.driver.back()
    page.wait_for(".steps", "aisle-1")
    assert client.status().decisions == 0


def test_a_link_compares_two_contexts_where_they_part(demo_site, page, client):
    for shift in "day", "night":
        client.imprint(run("gate dock", tags=[shift], seconds=[5]))
    page.open({"from": "gate", "to": "packing", "compare": 1, "a.all": "day", "b.none": "day"})
    assert page.texts(".pane > h2") == ["Context A: day", "Context B: not day"]
    assert [route_of(page, pane)[1] for pane in (1, 2)] == ["aisle-1", "hall"]
    assert ["dock" in heading for heading in page.texts(".candidates h3")] == [True, True]
    assert ROUTE in colours_near(page, along(page, "hall", "packing", pane=1))

    before = [page.pixel_of("hall", pane) for pane in (0, 1)]
    page.drag(before[0], (before[0][0] + 30, before[0][1] + 20))
    for pane, (x, y) in enumerate(before):
        assert page.pixel_of("hall", pane) == pytest.approx([x + 30, y + 20], abs=1)
    assert page.choices["from"] == ["gate"]


def test_a_past_jam_is_explained_by_its_runs_and_compared_with_a_departure_now(page, client):
    slow, during = learn_a_jam(client)
    decision = client.plan("A", "B", depart_us=during).decision_id
    page.open({"view": "decisions", "decision": decision, "now": 1, "zone": "UTC"})
    then = ".pane:nth-child(1)"
    assert "departing at 2024-03-05 06:24:00 UTC" in page.text(then)
    assert client.explain(decision).decision.reason in page.text(f"{then} .candidates")
    assert page.rows(f"{then} .candidates")[0][:4] == ["L", "30", "15 s", "30 s"]
    decisive = page.rows(f"{then} .decisive")
    assert [row[0].split() for row in decisive] == [
        [str(slow[i]), f"slow-{i}", "by", "cart7"] for i in (3, 2, 1, 0)
    ]
    assert decisive[-1][1] == "2024-03-05 06:00:00 UTC"
    assert route_of(page, 2) == ["D", "B"]


def test_a_trial_is_marked(page, client):
    decision = client.plan("A", "B", depart_us=open_a_trial(client)).decision_id
    page.open({"view": "decisions", "decision": decision})
    assert "This is a trial" in page.text(".pane")


def test_a_guess_from_the_map_is_marked_and_has_no_chance(page, client, enactl):
    enactl("map", "load", "-", stdin="from,to,seconds\nA,B,10\nB,C,20\n")
    client.imprint(run("A B", seconds=[12]))
    page.open({"from": "A", "to": "C"})
    steps = [row[2:] for row in page.rows(".steps")]
    assert steps == [["12 s", "100%", "1"], ["20 s (guess)", "", "map only"]]
    assert "about 32 s to the goal" in page.text(".verdict")


def test_edges_are_darker_for_more_traffic_or_more_time(page, client):
    client.imprint(*[run("A B", seconds=[2])] * 9, run("B C", seconds=[50]))

    def darker_edge():
        pixels = {edge: along(page, *edge) for edge in ("AB", "BC")}
        return min(pixels, key=lambda edge: min(colours_near(page, pixels[edge], layer=".roads")))

    page.open()
    assert darker_edge() == "AB" and re.search(r"Tries 1\s+9", page.text(".legend"))
    page.click(".tools button", "Time")
    assert darker_edge() == "BC" and re.search(r"Time 2 s\s+50 s", page.text(".legend"))


def test_closures_come_and_go_by_themselves(demo_site, page, client):
    page.open(TRIP, **{"a.all": "night"})
    hall = client.inhibit("hall", reason="wet floor", ttl_seconds=3600)
    client.inhibit("aisle-1", to_node="aisle-2", reason="pallet")
    page.wait_for(".verdict", "No route: cut off")
    page.wait_for(".details", "the edge is closed: pallet")
    page.settle()
    assert "can end in hall, which is closed: wet floor" in page.text(".details")
    assert re.search(r"hall · wet floor\s+60 min left, until 20.* UTC", page.text("#closures"))
    for pixel in page.pixel_of("hall"), along(page, "aisle-1", "aisle-2", 0.4):
        assert CLOSED in colours_near(page, pixel, 6)

    client.call("renew", inhibition_id=hall, ttl_seconds=0.05)
    page.wait_for(".verdict", "Go to hall")
    assert "wet floor" not in page.text("#closures")


def test_a_decision_is_found_and_shown_as_it_stood(page, client):
    kept, forgotten = client.imprint(*[run("A left Z", tags=["night"])] * 2)
    client.imprint(*[run("A right Z")] * 3)
    spill = client.inhibit("right", reason="spill")
    decisions = [client.plan("A", "Z", robot=f"robot-{n}").decision_id for n in (7, 8, 7)]
    client.release(spill)
    client.call("annotate_episodes", episode_ids=[kept], add_tags=["new"], remove_tags=["night"])
    client.call("forget_episodes", episode_ids=[forgotten])

    page.open(view="decisions", zone="Asia/Kolkata")
    assert len(page.texts("#decisions a")) == 3
    page.type("#robot", "robot-8")
    page.click("#decisions a")
    assert page.choices["decision"] == [str(decisions[1])]
    assert "Go to left" in page.text(".verdict") and "closed: spill" in page.text(".candidates")
    assert "right · spill" in page.text(".closed-then")
    assert CLOSED in colours_near(page, page.pixel_of("right"), 6)
    assert [(row[0], row[-1]) for row in page.rows(".episodes")] == [(str(kept), "night")]
    assert f"1 episode forgotten since: {forgotten}" in page.text(".episodes")
    page.click("#now")
    assert [text.split(" ·")[0] for text in page.texts(".verdict")] == ["Go to left", "Go to right"]

    india = datetime.timezone(datetime.timedelta(hours=5.5))
    made = datetime.datetime.fromtimestamp(
        client.explain(decisions[1]).decision.time_us // 10**6, india
    )
    assert f"{made:%F %T} GMT+5:30" in page.text(".pane > h2")
    for field, seconds, count in ("since", 0, 1), ("before", 1, 1), ("before", 0, 0):
        page.set_date(f"#{field}", f"{made + datetime.timedelta(seconds=seconds):%FT%T}")
        assert len(page.texts("#decisions a")) == count
    assert "No decision" in page.text("#decisions")

    page.open(view="decisions", decision=1)
    assert "No answer" in page.text(".pane > h2") and "decision" in page.text(".details")


def test_older_decisions_come_in_pages(demo_site, page, client):
    client.pipeline("plan_step", [{"node": "dock", "goals": ["packing"]}] * 70)
    page.open(view="decisions")
    assert len(page.texts("#decisions a")) == 50
    page.click("#decisions button", "Older")
    wait_until(lambda: len(page.texts("#decisions a")) == 70, "all are listed")


def test_an_hour_that_comes_twice_is_searched_whole(page):
    page.open(view="decisions", zone="Europe/Berlin")
    page.set_date("#since", "2026-10-25T02:14")
    page.set_date("#before", "2026-10-25T02:15")
    assert page.choices["since"] == ["2026-10-25T00:14:00Z"]
    assert page.choices["before"] == ["2026-10-25T01:15:00Z"]


def test_a_map_is_drawn_by_floor_at_its_coordinates(page, client):
    places = {"a": (0, 0, "L1"), "b": (8, 0, "L1"), "lift": (8, 4, "L1"), "top": (8, 4, "L2")}
    nodes = [
        {"name": n, "position": {"x": x, "y": y}, "floor": f} for n, (x, y, f) in places.items()
    ]
    nodes += [{"name": "ward", "floor": "L2"}, {"name": "unplaced", "floor": "L1"}]
    edges = [{"from_node": a, "to_node": b} for a, b in zip(places, [*places, "ward"][1:])]
    client.call("load_map", map={"nodes": nodes, "edges": edges})
    client.imprint(run("a b lift top ward"))
    client.call("rename_node", node="b", new_name="corner")

    page.open({"from": "a", "to": "ward"})
    assert route_of(page) == ["corner", "lift", "top", "ward"]
    a, corner, lift = map(page.pixel_of, ("a", "corner", "lift"))
    assert (a[1], corner[0]) == (corner[1], lift[0])
    assert corner[0] - a[0] == pytest.approx(2 * (corner[1] - lift[1]), abs=2)
    assert has_episodes_near(page, along(page, "corner", "lift"))
    assert page.pixel_of("unplaced")[1] > a[1]
    assert page.texts(".floors [aria-pressed=true]") == ["L1"]
    page.click(".floors button", "L2")
    assert ROUTE in colours_near(page, along(page, "top", "ward"))


def test_nodes_without_an_edge_are_drawn_until_they_are_forgotten(page, client):
    slip = {"nodes": ["A", "ditch"], "actions": ["B"]}
    stuck = {"nodes": ["old", "old"], "actions": ["door"]}
    *_, gone = client.imprint(run("A B"), run("A B"), slip, stuck, run("secret"))
    client.call("rename_node", node="old", new_name="stuck")
    client.call("forget_episodes", episode_ids=[gone])
    client.inhibit("ditch")
    assert set(client.call("list_edges").lone_nodes) == {"ditch", "stuck"}
    assert set(page.open().run(POSITIONS)) == {"A", "B", "ditch", "stuck"}
    assert CLOSED in colours_near(page, page.pixel_of("ditch"), 6)


def test_a_decision_from_before_a_renaming_is_still_drawn(page, client):
    client.imprint(run("A old Z"))
    decision = client.plan("A", "Z").decision_id
    client.call("rename_node", node="old", new_name="new")
    page.open(view="decisions", decision=decision)
    assert ROUTE in colours_near(page, along(page, "A", "new"))
    assert has_episodes_near(page, along(page, "new", "Z"))


def test_the_arena_shows_paths_regions_and_decisions_by_pose(page, client):
    corners = [{"x": x, "y": y} for x, y in [(1, 1), (1, 5), (9, 5), (9, 1)]]
    wall = {"x0": 5, "y0": 0, "x1": 5, "y1": 4}
    arena = {"bounds": {"max_x": 10, "max_y": 6}, "walls": [wall], "waypoints": corners}
    client.call("define_arena", arena=arena)
    client.imprint({"poses": corners})
    region = {"min_x": 6, "min_y": 0.5, "max_x": 8, "max_y": 1.5}
    client.call("inhibit_node", region=region, reason="works")

    page.open({"from": "arena/0", "to": "arena/3"})
    assert "Drive to" in page.text(".verdict")
    assert ROUTE in colours_near(page, along(page, "arena/1", "arena/2", 0.5), 40)
    assert CLOSED in colours_near(page, page.pixel_of({"x": 7, "y": 1}), 6)
    assert colours_near(page, page.pixel_of({"x": 5, "y": 2}), layer=".roads")

    decision = client.call("plan_step", pose=corners[0], goal_pose=corners[3]).decision_id
    page.open(view="decisions", decision=decision, now=1)
    assert "From (1, 1) · to (9, 1)" in page.text(".details")
    assert len(set(page.texts(".verdict"))) == 1 and len(page.texts(".verdict")) == 2


@pytest.mark.parametrize("side", [8, 30])
def test_a_grid_is_laid_out_as_a_grid_and_stays_so(page, client, side):
    rng = random.Random(side)
    grid = networkx.grid_2d_graph(side, side)
    names = {place: f"{rng.getrandbits(40):x}" for place in grid}
    edges = [(names[a], names[b]) for a, b in grid.edges]
    client.imprint(*({"nodes": edge} for edge in edges), run("island other-island"))
    at = page.open().run(POSITIONS)
    lengths = [math.dist(at[a], at[b]) for a, b in edges]
    usual = sum(lengths) / len(lengths)
    assert 0.6 * usual < min(lengths) and max(lengths) < 1.4 * usual
    assert len({(round(2 * x / usual), round(2 * y / usual)) for x, y in at.values()}) == len(at)
    slants = [min(abs(p - q) for p, q in zip(at[a], at[b])) for a, b in edges]
    assert sum(slants) < 0.15 * sum(lengths)
    assert page.open().run(POSITIONS) == at

    client.imprint({"nodes": [names[3, 3], "new"]})
    grown = page.open().run(POSITIONS)
    assert max(math.dist(at[name], grown[name]) for name in names.values()) < 0.1 * side * usual


def test_the_sphere_turns_and_follows_the_context(demo_site, page):
    page.open(view="sphere")
    before = page.run(SPHERE)
    assert len(before) == 7
    assert colours_near(page, before["hall"]) != colours_near(page, before["ramp"])
    page.drag((800, 400), (900, 450))
    turned = page.run(SPHERE)
    assert max(math.dist(before[node], turned[node]) for node in before) > 50

    page.click("#context-a button", "night")
    assert set(page.run(SPHERE)) == {"dock", "hall", "aisle-1", "aisle-2", "packing"}
    assert "5 nodes from 5 episodes" in page.text(".details")
    page.type("#a-tag", "nihgt")
    assert "No episode is left" in page.text(".notice") and "nihgt" in page.text(".problem")


def test_hostile_names_stay_text(page, client):
    names = [f'"><img src=x onerror=alert({n})>&amp;#{n}' for n in range(6)]
    start, closed, tag, robot, reason, floor = names
    places = [start, "__proto__", closed]
    nodes = [{"name": name, "floor": floor} for name in places] + [{"name": "apart"}]
    edges = [{"from_node": start, "to_node": name} for name in places[1:]]
    client.call("load_map", map={"nodes": nodes, "edges": edges})
    client.imprint(*({"nodes": [start, end], "tags": [tag]} for end in places[1:]))
    client.inhibit(closed, reason=reason, owner=robot)
    decision = client.plan(start, "__proto__", robot=robot, context={"all": [tag]}).decision_id

    for view in "route", "decisions", "sphere":
        page.open({"from": start, "to": "__proto__", "a.all": tag}, view=view, decision=decision)
        shown = page.text("body")
        expected = [closed, tag, robot, reason] + [start, floor] * (view != "sphere")
        assert [name for name in expected if name not in shown] == []
        assert page.run("return document.querySelectorAll('img').length") == 1


def test_long_names_and_a_narrow_window_leave_the_answer_in_view(page, client):
    start, tag, robot = (letter * 255 for letter in "WTB")
    client.imprint({"nodes": [start, "Z"], "tags": [tag]})
    decision = client.plan(start, "Z", robot=robot).decision_id

    def box(selector):
        return page.find(selector).rect

    page.open(view="decisions", decision=decision)
    assert page.text(".pane > h2").startswith("As it stood at")
    assert box("#decisions a")["height"] < 100 and box(".candidates h3")["height"] < 30
    with page.window(800, 700):
        page.open({"from": start, "to": "Z", "compare": 1})
        assert box(".chips button")["height"] < 30
        assert box(".verdict")["y"] < 700 and box(".stage")["width"] > 400


def test_a_page_of_another_origin_cannot_read_it(page):
    class Blank(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    attempts = """
        const post = { method: "POST", body: "{}" };
        const json = { ...post, headers: { "Content-Type": "application/json" } };
        const url = args[0];
        const tries = [
            fetch(`${url}metrics`),
            fetch(`${url}metrics`, { mode: "no-cors" }),
            fetch(`${url}api/get_status`, post),
            fetch(`${url}api/get_status`, json),
            import(`${url}api.js`),
            fetch("/own"),
        ];
        return (await Promise.allSettled(tries)).map((one) => one.status);
    """
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank) as other:
        threading.Thread(target=other.serve_forever, args=[0.02], daemon=True).start()
        page.driver.get(f"http://127.0.0.1:{other.server_port}/")
        outcomes = page.run(attempts, page.inspector.url)
        page.run("location = args[0]", page.inspector.url)
        page.wait_for("h1", "inspector")
        other.shutdown()
    assert outcomes == ["rejected"] * 5 + ["fulfilled"]
    assert all("CORS" in error for error in page.errors())


def test_an_empty_site_a_typing_slip_and_a_daemon_that_is_away(page, daemon):
    page.open({"from": "dock", "to": "pakcing"})
    assert "no moves and no map" in page.text(".notice")
    daemon.client.imprint(run("dock packing"))
    page.wait_for(".details", "Unknown node pakcing. Similar: packing")

    daemon.stop()
    page.wait_for("#alert", "No contact with the daemon")
    page.open(TRIP)
    assert "cannot be shown" in page.text(".notice") and "away" in page.text("#status")
    daemon.start(same_port=True)
    page.wait_for(".verdict", "Go to packing")
    assert page.texts("#alert") == []


def test_the_header_shows_the_link_to_the_broker(browser, start_daemon, tmp_path):
    with Broker(tmp_path / "broker") as broker:
        with Inspector(start_daemon("--nats", broker.url, "--site", "plant")) as inspector:
            page = Page(browser, inspector).open()
            page.wait_for("#link", "Replication of plant: in step")
            broker.kill()
            page.wait_for("#link", "Replication of plant: cut off for")
            browser.get("about:blank")


def test_in_a_terminal_the_demo_gives_a_link_that_works(browser):
    ours, theirs = pty.openpty()
    command = [SOURCE_DIR / "demo/run", BUILD_DIR]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, env=environment()) as demo:
        os.close(theirs)
        with open(ours, "r+b", buffering=0) as terminal:
            try:
                link = next(line for line in terminal if b"/#" in line).decode().strip()
                browser.get(link)
                page = Page(browser, None).settle()
                assert [route_of(page, pane)[0] for pane in (1, 2)] == ["yard", "hall"]
            finally:
                browser.get("about:blank")
                terminal.write(b"\n")
                assert demo.wait(PATIENCE_SECONDS) == 0
