"""The inspector in a browser: routes, past decisions and the site."""

import datetime
import http.server
import itertools
import math
import os
import pty
import random
import re
import signal
import subprocess
import threading
import time

import networkx
import pytest
from selenium.webdriver.common.keys import Keys

from advice_support import MONDAY_US, learn_a_jam, open_a_trial
from harness import BUILD_DIR, PATIENCE_SECONDS, SOURCE_DIR, pb, wait_until
from harness.broker import Broker
from harness.browser import Page
from harness.inspector import Inspector
from harness.programs import environment
from support import run
from web_support import (
    CLOSED,
    ROUTE,
    SPHERE,
    TRIP,
    TRIPS,
    along,
    colours_near,
    has_episodes_near,
    route_of,
)

NAMES_WRITTEN = """
    const { sphere } = window.inspector.panes[0];
    const pen = document.createElement("canvas").getContext("2d");
    const written = [];
    pen.fillText = (text) => written.push(text.slice(1, -1));
    sphere.draw(pen);
    return written;
"""
POSITIONS = """
    const site = window.inspector.panes[0].picture.scene.ground.site;
    return Object.fromEntries(site.names.map((name, i) => [name, [site.x[i], site.y[i]]]));
"""


@pytest.mark.firefox
def test_picking_a_trip_and_a_context_explains_the_route(two_shifts, page, client):
    page.open(view="route")
    for node in "dock", "packing":
        page.drag(page.pixel_of(node))
    page.click("#context-a button", "day")
    assert page.choices == {
        "view": ["route"],
        "from": ["dock"],
        "to": ["packing"],
        "a.all": ["day"],
    }

    plan = client.plan("dock", "packing", context={"all": ["day"]}, dry_run=True)
    assert route_of(page) == ["aisle-1", "aisle-2", "packing"]
    assert f"Decided by measured times: {plan.reason}" == page.text(".reason")
    median, slow = (f"{seconds:.3g} s" for seconds in (plan.median_seconds, plan.p90_seconds))
    assert re.search(f"{median} .median.* {slow} .90th percentile", page.text(".promise"))
    candidates = page.rows(".candidates")
    assert [row[:2] for row in candidates] == [[c.action, f"{c.vote:g}"] for c in plan.candidates]
    assert ["not the best way" in row[-1] for row in candidates] == [False, True, True]
    assert [row[0].split()[0] for row in page.rows(".episodes")] == list(map(str, plan.episode_ids))
    on_route, off_route = along(page, "aisle-1", "aisle-2"), along(page, "yard", "ramp")
    assert ROUTE in colours_near(page, on_route) and has_episodes_near(page, on_route)
    assert colours_near(page, off_route) == []

    page.click(".steps tr", "aisle-2\tpacking")
    assert "aisle-2" in page.text(".why h3")
    page.type("#to", "ramp")
    assert route_of(page) == ["yard", "ramp"]
    page.driver.back()
    page.wait_for(".steps", "aisle-1")
    assert client.status().decisions == 0


def test_a_link_compares_two_contexts_where_they_part(two_shifts, page, client):
    for shift in "day", "night":
        client.imprint(run("gate dock", tags=[shift], seconds=[5]))
    page.open({"from": "gate", "to": "packing", "compare": 1, "a.all": "day", "b.none": "day"})
    assert page.texts(".pane > h2") == ["Context A: day", "Context B: not day"]
    assert [route_of(page, pane)[1] for pane in (1, 2)] == ["aisle-1", "hall"]
    assert ["dock" in heading for heading in page.texts(".why h3")] == [True, True]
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
    assert client.explain(decision).decision.reason in page.text(f"{then} .reason")
    assert page.rows(f"{then} .candidates")[0][:4] == ["L", "30", "15 s", "30 s"]
    decisive = page.rows(f"{then} .decisive")
    assert [row[0].split() for row in decisive] == [
        [str(slow[i]), f"slow-{i}", "by", "cart7"] for i in (3, 2, 1, 0)
    ]
    assert decisive[-1][1] == "2024-03-05 06:00:00 UTC"
    assert route_of(page, 2) == ["D", "B"]

    page.open({"from": "A", "to": "B"}, zone="Europe/Berlin")
    page.type("#depart", "2024-03-05 7:24")
    assert route_of(page) == ["L", "B"] and page.rows(".decisive")[0][0] == decisive[0][0]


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


def test_edges_are_darker_for_more_traffic_time_or_failures(page, client):
    retry = run("A A B", actions=["B", "B"], seconds=[2, 2])
    client.imprint(*[run("A B", seconds=[2])] * 6, retry, run("B C", seconds=[50]))

    def darker_edge():
        pixels = {edge: along(page, *edge) for edge in ("AB", "BC")}
        return min(
            pixels, key=lambda edge: min(map(sum, colours_near(page, pixels[edge], layer=".roads")))
        )

    page.open()
    assert darker_edge() == "AB" and "Tries failed 12.5%" in page.text(".legend")
    page.click(".tools button", "Traffic")
    assert darker_edge() == "AB" and re.search(r"Tries 1\s+8", page.text(".legend"))
    page.click(".tools button", "Time")
    assert darker_edge() == "BC" and re.search(r"through 2\S* s\s+50 s", page.text(".legend"))


def test_closures_come_and_go_by_themselves(two_shifts, page, client):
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
    for field, seconds, count in (
        ("since", 0, 1),
        ("before", 1, 1),
        ("since", -9, 1),
        ("before", 0, 0),
    ):
        page.type(f"#{field}", f"{made + datetime.timedelta(seconds=seconds):%F %T}")
        assert len(page.texts("#decisions a")) == count
    assert "No decision" in page.text("#decisions")

    page.open(view="decisions", decision=1)
    assert "No answer" in page.text(".pane > h2") and "decision" in page.text(".details")


def test_the_same_request_now_gets_the_same_answer(page, client):
    other, *_ = client.imprint(run("A C Y"), run("A B Z"), *[run("Z A pit")] * 3)
    like = client.call("plan_step", node="A", goal_episodes={"ids": [other]})
    # This rule advises a step from which there is no way on.
    stuck = client.plan("A", "Z", rule=pb.RULE_OUTCOME)
    plain = client.plan("A", "Z")
    page.open(view="decisions", decision=plain.decision_id, now=1)
    page.click(".steps tr", "B\tZ")
    assert [text.split()[-1] for text in page.texts(".why h3")] == ["A", "B"]
    for decision, next_node in (like, "C"), (stuck, "pit"):
        page.click(f"#decisions a[href*='{decision.decision_id}']")
        then, now = page.texts(".verdict")
        assert then == now and then.startswith(f"Go to {next_node}")
        assert [text.split()[-1] for text in page.texts(".why h3")] == ["A", "A"]
    assert "Further on" in page.text(".details")


def test_supporters_come_in_pages_and_open_to_their_steps(page, client):
    tries = {"actions": ["door", "door", "", "Z"], "ends_unknown": True, "untimed_steps": [3]}
    timing = {"seconds": [4, 6, 50, 0], "start_time_us": MONDAY_US}
    oldest, *_ = client.imprint(
        run("A A B C", **tries, **timing), *[run("A B", actions=["door"])] * 19
    )
    plan = client.plan("A", "B", max_episode_ids=100)
    assert (len(plan.episode_ids), plan.episode_ids[-1]) == (20, oldest)
    for choices in {"from": "A", "to": "B"}, {"view": "decisions", "decision": plan.decision_id}:
        listed = page.open(choices).texts(".episodes .id")
        page.click(".episodes button", "Next")
        assert listed + page.texts(".episodes .id") == list(map(str, plan.episode_ids))
        assert "17 to 20 of 20" in page.text(".episodes .pager")

    page.click(".episodes tr", str(oldest))
    assert [[cell.strip() for cell in row[1:]] for row in page.rows(".episode")] == [
        ["00:00:00", "A", "Failed, did not move", "door", "4 s"],
        ["00:00:04", "A", "B", "door", "6 s"],
        ["00:00:10", "B", "C", "", "50 s"],
        ["00:01:00", "C", "Failed, end unknown", "Z", "not timed"],
    ]
    page.click(".episode h3 a")
    assert page.texts(".episode") == [] and str(oldest) in page.text(":focus")


def test_a_trip_under_way_is_drawn_where_its_robot_should_be(page, client):
    client.imprint(run("A B C D", seconds=[200] * 3))
    client.plan("A", "D", robot="cart-7", depart_us=time.time_ns() // 1000 - 300 * 10**6)
    page.open().wait_for("#trips", "cart-7 to D")
    page.settle()
    assert TRIPS in colours_near(page, along(page, "B", "C", 0.55), 8)
    assert TRIPS in colours_near(page, along(page, "C", "D", 0.8), 6)
    assert TRIPS not in colours_near(page, along(page, "A", "B"), 6)
    page.click("#trips a")
    assert route_of(page) == ["B", "C", "D"]


def test_a_missing_or_misspelt_vehicle_is_told_from_a_real_limit(page, client):
    edges = [
        {"from_node": "A", "to_node": end, "permits": [{"vehicle_type": vehicle}]}
        for end, vehicle in [("B", "short"), ("C", "tall")]
    ]
    edges.append({"from_node": "B", "to_node": "C"})
    client.call("load_map", map={"nodes": [{"name": name} for name in "ABC"], "edges": edges})
    assert page.open({"from": "A", "to": "B"}).text(".verdict") == "State a vehicle: short or tall"
    page.click("#asker summary")
    for vehicle, verdict in ("tall", "No route: cut off"), ("shrot", "a vehicle: short or tall"):
        page.type("#vehicle", vehicle)
        assert page.text(".verdict").endswith(verdict)
    page.type("#from", "B")
    page.type("#to", "C")
    assert "knows no vehicle shrot, only short, tall" in page.text(".problem")


def test_a_closure_shows_its_scope_and_its_last_seconds(page, client):
    client.imprint(run("A B", actions=["door"]))
    client.call("rename_node", node="A", new_name="gate")
    client.inhibit("A", action="door", scope={"vehicle_types": ["tall"]}, ttl_seconds=50)
    page.open().point_at(page.pixel_of("gate"))
    for selector in "#closures", ".tooltip":
        assert re.search(r"action door\s+\d+ s left.*for vehicles tall", page.text(selector))
    first = page.text("#closures")
    wait_until(lambda: page.text("#closures") != first, "it counts down")


@pytest.mark.firefox
def test_a_map_is_drawn_by_floor_at_its_coordinates(page, client):
    places = {"a": (0, 0, "L1"), "b": (8, 0, "L1"), "lift": (8, 4, "L1"), "top": (8, 4, "L2")}
    nodes = [
        {"name": n, "position": {"x": x, "y": y}, "floor": f} for n, (x, y, f) in places.items()
    ]
    nodes += [{"name": "ward", "floor": "L2"}, {"name": "unplaced", "floor": "L1"}]
    nodes.append({**nodes[0], "name": "twin"})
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
    assert math.dist(page.pixel_of("twin"), a) > 20
    page.click(".floors button", "L2")
    assert ROUTE in colours_near(page, along(page, "top", "ward"))
    page.click(".steps tr", "corner\tlift")
    assert page.texts(".floors [aria-pressed=true]") == ["L1"]
    client.call("inhibit_node", region={"min_x": 7, "min_y": -1, "max_x": 9, "max_y": 1})
    page.wait_for(".verdict", "No route")
    assert CLOSED in colours_near(page.settle(), page.pixel_of("corner"), 6)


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


def test_the_sphere_turns_and_follows_the_context(two_shifts, page):
    page.open(view="sphere")
    before = page.run(SPHERE)
    assert len(before) == 7
    assert min(math.dist(*pair) for pair in itertools.combinations(before.values(), 2)) > 20
    assert set(page.run(NAMES_WRITTEN)) == set(before)
    assert colours_near(page, before["hall"]) != colours_near(page, before["ramp"])
    page.drag((800, 400), (900, 450))
    turned = page.run(SPHERE)
    assert max(math.dist(before[node], turned[node]) for node in before) > 50

    page.press(Keys.ARROW_LEFT)
    assert page.run(SPHERE) != turned
    turned = page.run(SPHERE)
    wait_until(lambda: "turn" in page.choices, "the address follows")
    page.drag([round(value) for value in turned["aisle-2"]])
    assert page.choices["from"] == ["aisle-2"]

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
    episode, _ = client.imprint(*({"nodes": [start, end], "tags": [tag]} for end in places[1:]))
    client.inhibit(closed, reason=reason, owner=robot)
    decision = client.plan(start, "__proto__", robot=robot, context={"all": [tag]}).decision_id

    choices = {"from": start, "to": "__proto__", "a.all": tag, "decision": decision}
    for view in "report", "route", "decisions", "sphere":
        page.open(choices, view=view, place=[start, closed], episode=episode)
        shown = page.text("body")
        expected = [closed, tag, robot, reason] + [start, floor] * (view != "sphere")
        assert [name for name in expected if name not in shown] == []
        assert page.run("return document.querySelectorAll('img').length") == 1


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
    assert all("CORS" in error for error in page.driver.errors())


def test_an_empty_site_a_typing_slip_and_a_daemon_that_is_away(page, daemon):
    page.open({"from": "dock", "to": "pakcing"})
    assert "no moves and no map" in page.text(".notice")
    daemon.client.imprint(run("dock packing"))
    page.wait_for(".details", "Unknown node pakcing. Similar: packing")

    daemon.stop()
    page.wait_for("#alert", "No contact with the daemon")
    page.wait_for("#closures", "Unknown")
    page.open(TRIP)
    assert "cannot be shown" in page.text(".notice") and "away" in page.text("#status")
    assert page.texts("#closures") == page.texts("#trips") == ["Unknown."]
    daemon.start(same_port=True)
    page.wait_for(".verdict", "Go to packing")
    assert page.texts("#alert") == [] and page.text("#closures") == "None."


def test_while_the_daemon_hangs_the_old_answer_gives_way_to_a_sign(two_shifts, page, daemon):
    assert route_of(page.open(TRIP))[-1] == "packing"
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        page.overwrite("#to", "ramp" + Keys.TAB)
        page.wait_for("#waiting", "Waiting for the daemon")
        wait_until(lambda: not page.texts(".verdict, canvas[role=img]"), "the old route is gone")
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    assert route_of(page.settle()) == ["yard", "ramp"] and page.texts("#waiting") == []


@pytest.mark.firefox
def test_it_works_over_https_with_a_password(browser, secured, credentials, tmp_path):
    secured.client.imprint(run("dock packing"))
    credentials.add("web", "robot")
    password = tmp_path / "password"
    password.write_text("0123456789abcdef")
    options = [*credentials.client_options("web"), *credentials.tls_options]
    with Inspector(secured, *options, "--password-file", password) as inspector:
        browser.get(inspector.url.replace("https://", f"https://me:{password.read_text()}@"))
        page = Page(browser, inspector).settle()
        assert "operator" in page.text(".details")
        page.drag(along(page, "dock", "packing", 0.5))
        assert "1 try" in page.text(".place")
        page.click("nav a", "Routes")
        for node in "dock", "packing":
            page.drag(page.pixel_of(node))
        assert route_of(page) == ["packing"]


@pytest.mark.firefox
def test_the_header_shows_the_link_to_the_broker(browser, start_daemon, tmp_path):
    with Broker(tmp_path / "broker") as broker:
        with Inspector(start_daemon("--nats", broker.url, "--site", "plant")) as inspector:
            page = Page(browser, inspector).open()
            page.wait_for("#link", "Replication of plant: in step")
            broker.kill()
            page.wait_for("#link", "Replication of plant: cut off for")


def test_in_a_terminal_the_demo_gives_a_link_that_works(browser):
    ours, theirs = pty.openpty()
    command = [SOURCE_DIR / "demo/run", BUILD_DIR]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, env=environment()) as demo:
        os.close(theirs)
        with open(ours, "r+b", buffering=0) as terminal:
            try:
                link = (
                    next(line for line in terminal if line.startswith(b"  http")).decode().strip()
                )
                browser.get(link)
                Page(browser, None).wait_for(".changes", "yard")
            finally:
                browser.get("about:blank")
                terminal.write(b"\n")
                assert demo.wait(PATIENCE_SECONDS) == 0
