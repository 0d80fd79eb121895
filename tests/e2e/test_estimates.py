"""estimate_route and estimate_matrix, beside plans, which the oracle checks."""

import itertools
import math
import random
from datetime import datetime, timezone

import pytest
from advice_support import MONDAY_US
from python_support import connect
from trips_support import NOW_US, ask, send, trips, waves

from harness import pb, wait_until
from harness.grpc_client import GrpcClient
from oracle.features import Ceilings, Forgetting, Maps, Mix, NarrowClosures, Ratings
from oracle.random_maps import STATION
from oracle.sites import RandomSite
from oracle.trial import Trial, blaming
from support import INVALID, TOO_MUCH, assert_same_times, names, refused, run, times_of

NEVER = [math.inf] * 3


def route(client, nodes, **fields):
    return client.call("estimate_route", nodes=nodes.split(), **fields)


def matrix(client, starts, goals, **fields):
    return client.call("estimate_matrix", starts=starts.split(), goals=goals.split(), **fields)


@pytest.fixture
def site(client):
    """A to C takes 30 s. A robot at the pit is stranded, and one at N only by day."""
    day = run("A B C", seconds=[10, 20], tags=["day"])
    client.imprint(*[day] * 9, run("A pit", seconds=[1]), run("N B", seconds=[2], tags=["night"]))
    return client


def test_cells_and_routes_agree_with_plans_on_random_sites(daemon, seed):
    site = RandomSite(seed)
    trial, client = Trial(daemon, site), daemon.client
    mix = Mix(trial, site.random.sample([Ceilings, Forgetting, Maps, NarrowClosures, Ratings], 3))
    trial.imprint_random(2 * len(site.nodes))
    for _ in range(6):
        mix.change()
        asked = mix.request([pb.RULE_GUIDED])
        shared = {name: getattr(asked, name) for name in ("context", "robot", "vehicle")}
        shared["depart_us"] = asked.depart_us or MONDAY_US
        limits = {"avoid": asked.avoid, "ceilings": asked.ceilings}
        starts, goals = ([*site.random.sample(site.nodes, 3), STATION] for _ in range(2))
        cells = client.call("estimate_matrix", starts=starts, goals=goals, **shared, **limits).cells
        for (start, goal), cell in zip(itertools.product(starts, goals), cells, strict=True):
            # A plan takes a robot's word that it is at its goal, known or not.
            if start == goal and cell.cause == pb.CAUSE_UNKNOWN_NODE:
                continue
            request = pb.PlanStepRequest(node=start, goals=[goal], **shared, **limits)
            request.dry_run = request.no_trial = request.want_route = True
            plan = client.call("plan_step", request)
            with blaming(request):
                assert (cell.status, cell.cause) == (plan.status, plan.no_route.cause)
                assert_same_times(cell, plan)
                assert cell.arrival_chance == pytest.approx(plan.arrival_chance)
                if plan.route:
                    assert cell.expected_steps == pytest.approx(plan.expected_steps)
                    check_route(client, plan, goal, shared)


@pytest.mark.parametrize("scatter", [0, 5], ids=["ties", "no ties"])
def test_routes_that_run_together_keep_their_own_times(client, scatter):
    rng = random.Random(1)
    places = list(itertools.product(range(6), repeat=2))

    def walk():
        way = [rng.choice(places)]
        for _ in range(8):
            way.append(rng.choice([place for place in places if math.dist(place, way[-1]) == 1]))
        seconds = [10 + scatter * rng.random() for _ in way[1:]]
        return pb.Episode(nodes=map(str, way), seconds=seconds, start_time_us=MONDAY_US)

    client.imprint(*(walk() for _ in range(300)))
    client.inhibit("(2, 2)", no_transit=True)
    starts, goals = list(map(str, places)), ["(0, 0)", "(2, 2)", "(5, 3)", "(3, 4)"]
    cells = client.call("estimate_matrix", starts=starts, goals=goals).cells
    for (start, goal), cell in zip(itertools.product(starts, goals), cells, strict=True):
        assert_same_times(cell, client.plan(start, goal))


def check_route(client, plan, goal, shared):
    nodes = [*(step.node for step in plan.route), goal]
    actions = [step.action for step in plan.route]
    reply = client.call("estimate_route", nodes=nodes, actions=actions, **shared)
    assert reply.status == pb.STATUS_MOVE
    assert reply.guessed_steps == sum(not step.measured for step in plan.route)
    if reply.arrival_chance == 1:
        assert_same_times(reply, plan)


def test_a_stranded_robot_never_looks_nearest(site):
    site.inhibit("pit")
    reply = matrix(site, "A pit N C gone", "C pit", context={"none": ["night", "dusk"]})
    assert [(cell.status, cell.cause) for cell in reply.cells[::2]] == [
        (pb.STATUS_MOVE, 0),
        (pb.STATUS_NO_ROUTE, pb.CAUSE_NOTHING_REMEMBERED),
        (pb.STATUS_NO_ROUTE, pb.CAUSE_EXCLUDED_BY_CONTEXT),
        (pb.STATUS_AT_GOAL, 0),
        (pb.STATUS_NO_ROUTE, pb.CAUSE_UNKNOWN_NODE),
    ]
    assert reply.cells[1].cause == pb.CAUSE_CUT_OFF
    assert [cell.median_seconds for cell in reply.cells[::2]] == [30, *NEVER[:2], 0, math.inf]
    assert times_of(reply.cells[2]) == times_of(site.plan("pit", "C")) == NEVER
    assert ([each.name for each in reply.unknown_nodes], reply.unknown_tags) == (["gone"], ["dusk"])


@pytest.mark.parametrize("seconds, text", [(614.2, "10 min 15 s"), (10830, "3 h 1 min")])
def test_enactl_does_not_round_a_promise_down(client, enactl, seconds, text):
    client.imprint(*[run("A B", seconds=[seconds])] * 50)
    assert f"take at most {text}," in enactl("estimate", "A", "B").stdout
    assert text in enactl("matrix", "A", "--to=B").stdout


def test_without_times_the_steps_say_who_is_nearest(client):
    client.imprint(run("A B C"))
    cells = matrix(client, "A B C", "B").cells
    assert [cell.expected_steps for cell in cells] == [1, 0, math.inf]
    assert times_of(cells[0]) == times_of(route(client, "A B C")) == [0] * 3


@pytest.mark.parametrize(
    "nodes, cause, words",
    [
        ("A B Z", pb.CAUSE_UNKNOWN_NODE, "no episode has visited 'Z'"),
        ("A B A", pb.CAUSE_NOTHING_REMEMBERED, "step 2, from 'B' to 'A', is no remembered move"),
        ("N B", pb.CAUSE_EXCLUDED_BY_CONTEXT, "step 1, from 'N' to 'B', needs episodes"),
        ("A pit", pb.CAUSE_CUT_OFF, "step 1, from 'A' to 'pit', is cut off"),
    ],
)
def test_a_route_that_cannot_be_driven_takes_for_ever(site, nodes, cause, words):
    site.inhibit("pit")
    reply = route(site, nodes, context={"none": ["night"]})
    assert (reply.status, reply.no_route.cause) == (pb.STATUS_NO_ROUTE, cause)
    assert words in reply.no_route.message and times_of(reply) == NEVER
    assert len(reply.no_route.vetoes) == (cause == pb.CAUSE_CUT_OFF)


def test_a_route_may_stop_where_only_transit_is_closed(site):
    site.inhibit("B", no_transit=True)
    times = [route(site, nodes).expected_seconds for nodes in ("A B", "A B C", "A B B C", "B")]
    assert times == [10, math.inf, 30, 0]
    site.imprint(run("C B", seconds=[5]))
    times = [route(site, nodes).expected_seconds for nodes in ("A B C B", "A B B C B")]
    assert times == [math.inf, 35]


def test_a_stop_may_be_named_by_two_names_of_its_node(site):
    site.call("rename_node", node="B", new_name="lobby")
    assert_same_times(route(site, "A B lobby C"), route(site, "A B B C"))


def test_a_station_is_passed_at_the_node_that_suits_the_whole_route(client):
    seconds = {"A near": 5, "A far": 6, "near B": 50, "far B": 5, "far C": 7}
    edges = [dict(zip(["from_node", "to_node"], k.split()), seconds=s) for k, s in seconds.items()]
    nodes = [{"name": name} for name in ("A", "B", "C", "near", "far")]
    stations = [{"name": "S", "nodes": ["near", "far"]}]
    client.call("load_map", map={"nodes": nodes, "edges": edges, "stations": stations})
    ways = "A S", "A S B", "A S C", "A near S B", "A S S C", "S B"
    assert [route(client, way).expected_seconds for way in ways] == [5, 11, 13, 55, 13, 5]
    client.inhibit("far")
    assert [route(client, way).expected_seconds for way in ways] == [
        *(5, 55, math.inf, 55, math.inf, 50)
    ]


def test_a_step_takes_the_cheapest_open_action_unless_it_names_one(client):
    client.imprint(*[run("A B", actions=[a], seconds=[s]) for a, s in (("lift", 9), ("ramp", 30))])
    assert route(client, "A B").expected_seconds == 9
    assert route(client, "A B", actions=["ramp"]).expected_seconds == 30
    client.inhibit("A", action="lift")
    assert route(client, "A B").expected_seconds == 30


def test_they_see_the_trips_under_way_and_change_none(client):
    client.imprint(*waves())
    way = "dock lift-1 top-1 ward"
    send(client, 3, lift=1)
    before = trips(client), client.status().decisions
    queued = route(client, way, depart_us=NOW_US, robot="to-2-0")
    assert (queued.expected_seconds, queued.median_seconds) == pytest.approx((100, 100), rel=0.02)
    assert_same_times(queued, ask(client, "", avoid=["lift-2"], dry_run=True))
    assert route(client, way, depart_us=NOW_US, robot="to-1-0").median_seconds < 50
    for avoid in [], ["lift-1"], ["lift-2"]:
        (cell,) = matrix(client, "dock", "ward", depart_us=NOW_US, avoid=avoid).cells
        assert_same_times(cell, ask(client, "", avoid=avoid, dry_run=True))
    assert (trips(client), client.status().decisions) == before


def test_a_large_matrix_counts_the_queues_without_looking_for_a_way_round(client):
    client.imprint(*waves([1]), run("dock stairs ward", seconds=[30, 30]), {"nodes": names(10_000)})
    send(client, 3, lift=1)
    small, large = (matrix(client, "dock " * n, "ward", depart_us=NOW_US) for n in (1, 1024))
    assert [each.cells[0].median_seconds for each in (small, large)] == pytest.approx(
        [60, 100], 0.02
    )


@pytest.mark.parametrize(
    "call, fields, code",
    [
        ("estimate_route", {}, INVALID),
        ("estimate_route", {"nodes": ["A", ""]}, INVALID),
        ("estimate_route", {"nodes": "AB", "actions": "BC"}, INVALID),
        ("estimate_route", {"nodes": "AB", "depart_us": 2**62}, INVALID),
        ("estimate_route", {"nodes": names(10_001)}, TOO_MUCH),
        ("estimate_matrix", {"starts": "A"}, INVALID),
        ("estimate_matrix", {"goals": "A"}, INVALID),
        ("estimate_matrix", {"starts": "A", "goals": "B", "context": {"all": [""]}}, INVALID),
        ("estimate_matrix", {"starts": names(1025), "goals": "A"}, TOO_MUCH),
        ("estimate_matrix", {"starts": names(257), "goals": names(256)}, TOO_MUCH),
    ],
)
def test_bad_requests_are_refused(site, call, fields, code):
    with refused(code):
        site.call(call, fields or pb.EstimateRouteRequest(robot="r"))


def test_the_largest_matrix_fits_a_default_grpc_client(daemon, site):
    with GrpcClient(daemon) as grpc:
        reply = grpc.call("EstimateMatrix", starts=["A"] * 1024, goals=["C"] * 64)
        assert_same_times(reply.cells[-1], grpc.call("EstimateRoute", nodes="ABC"))
    assert len(reply.cells) == 65_536 and reply.ByteSize() < 4 << 20


def test_long_matrices_hold_up_nobody_and_stop_when_their_clients_leave(daemon, site):
    aisle = names(100_000)
    site.imprint({"nodes": aisle})
    greedy = [daemon.connect() for _ in range(6)]
    for each in greedy:
        each.send("estimate_matrix", starts=aisle[:256], goals=aisle[-256:])
    assert site.route("A", "C") == ["A", "B", "C"]
    assert matrix(site, "A", "C").cells[0].expected_seconds == 30
    for each in greedy:
        each.reset_on_close()
        each.close()

    def given_up():
        (metrics,) = (m for m in site.call("get_metrics").calls if m.call == "estimate_matrix")
        return sum(e.count for e in metrics.errors if e.code == pb.ERROR_CODE_CANCELLED)

    wait_until(lambda: given_up() == len(greedy), "the matrices are given up")


def test_enactl_gives_them_in_words_and_as_json(site, enactl):
    assert enactl(
        "estimate", "A", "B", "C", "--all", "day", "--at", "2031-01-01"
    ).stdout.startswith(
        "Expect 30.0 s.\nHalf of such trips take at most 30.0 s, and nine in ten at most 32."
    )
    assert "nine in ten at most 32." in enactl("plan", "A", "C").stdout
    stuck = enactl("estimate", "pit", "A", "--action", "climb", expect=None)
    assert stuck.returncode == enactl("plan", "pit", "A", expect=None).returncode != 0
    assert stuck.stdout.startswith("No route: step 1, from 'pit' to 'A'")
    table = enactl("matrix", "A", "pit", "Pit", "--to", "C", "--prefer", "day")
    rows = [" ".join(line.split()) for line in table.stdout.splitlines()]
    assert rows[1].startswith("A C 30.0 s 30.0 s 32.")
    assert rows[2:] == ["pit C no known way", "Pit C unknown place"] and "'Pit'" in table.stderr
    cells = enactl.json("matrix", "A", "C", "--avoid", "pit")["cells"]
    assert [cell["median_seconds"] for cell in cells] == [0, 30, None, 0]
    assert enactl.json("estimate", "A", "B", "--vehicle", "cart")["median_seconds"] == 10


def test_the_python_client_asks_for_them(daemon, site):
    depart = datetime(2031, 1, 1, tzinfo=timezone.utc)
    with connect(daemon) as client:
        assert client.estimate_route(["A", "B", "C"], depart=depart).median_seconds == 30
        cells = client.estimate_matrix(["A", "N"], ["B", "C"], avoid=["C"]).cells
    assert [cell.median_seconds for cell in cells] == [10, math.inf, 2, math.inf]
