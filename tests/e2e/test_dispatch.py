"""Stops, stations as starts, positions on edges and alternative routes, through frames and enactl.

test_promises.py checks them against the oracle on random sites.
"""

import math

import pytest
from advice_support import open_a_trial

from harness import pb
from support import INVALID, TOO_MUCH, names, refused, run

# A ring of two-way edges, with their seconds.
RING = {"AB": 10, "BC": 10, "CD": 10, "DE": 15, "EA": 20}
STATIONS = {"dock": "BE", "far": "CD"}


@pytest.fixture
def ring(client):
    edges = [
        {"from_node": one, "to_node": other, "seconds": seconds}
        for ends, seconds in RING.items()
        for one, other in (ends, ends[::-1])
    ]
    stations = [{"name": name, "nodes": nodes} for name, nodes in STATIONS.items()]
    nodes = [{"name": name} for name in "ABCDE"]
    client.call("load_map", map={"nodes": nodes, "edges": edges, "stations": stations})
    return client


def way(client, *places, **fields):
    reply = client.plan(*places, want_route=True, **fields)
    return "".join([reply.route[0].node, *(step.next_node for step in reply.route)])


def test_stops_are_made_in_order_and_each_has_its_time(ring):
    reply = ring.plan("A", "A", via=["C", "B"])
    assert (reply.next_node, reply.expected_seconds, reply.via_left) == ("B", 40, ["C", "B"])
    stops = [(each.name, each.route_steps, each.expected_seconds) for each in reply.stops]
    assert stops == [("C", 2, 20), ("B", 3, 30), ("A", 4, 40)]
    last = reply.stops[-1]
    assert (last.median_seconds, last.p90_seconds) == (reply.median_seconds, reply.p90_seconds)
    assert ring.plan("B", "A", via=["C", "B"]).via_left == ["C", "B"]
    assert ring.plan("C", "A", via=["C", "far", "B"]).via_left == ["B"]
    assert ring.plan("A", "A", via=["A"]).status == pb.STATUS_AT_GOAL


def test_a_station_is_used_at_the_node_that_suits_the_whole_trip(ring):
    assert way(ring, "A", "E", via=["dock"]) == "AE"
    assert way(ring, "A", "C", via=["dock"]) == "ABC"
    assert [ring.plan("dock", goal).start_node for goal in "CD"] == ["B", "E"]
    assert way(ring, "dock", "C", via=["A"]) == "BABC"
    assert way(ring, "dock", "C", avoid=["B"]) == "EDC"
    assert way(ring, "far", "A", "B", visit_all=True) == "CBA"
    for goal in "dock", "E":
        assert ring.plan("dock", goal).status == pb.STATUS_AT_GOAL
    assert "'X'" in ring.plan("dock", "X").no_route.message


def test_a_stop_that_is_closed_to_transit_is_open_only_on_its_own_leg(ring):
    ring.inhibit("B", no_transit=True)
    assert way(ring, "A", "A", via=["B", "C"]) == "ABCDEA"
    assert way(ring, "A", "C", "B", visit_all=True) == "ABC"


def test_no_route_names_the_leg(ring):
    ring.inhibit("D")
    for via, leg, cause in ("ABD", 2, pb.CAUSE_CUT_OFF), ("BCX", 3, pb.CAUSE_UNKNOWN_NODE):
        reply = ring.plan("A", "E", via=via)
        assert (reply.no_route.leg, reply.no_route.cause, reply.action) == (leg, cause, "")
        assert reply.no_route.message.startswith(f"leg {leg} of {leg + 1}: ")
        assert math.isinf(reply.expected_seconds)


def test_available_actions_hold_for_the_first_step_and_shape_the_tour(ring):
    assert way(ring, "A", "B", "D", visit_all=True) == "ABCD"
    assert way(ring, "A", "B", "D", visit_all=True, available_actions=["E"]) == "AEDCB"


def test_a_leg_is_a_trial_only_if_its_end_is_fixed(client):
    depart_us = open_a_trial(client)
    assert client.plan("A", "B", via=["B"], depart_us=depart_us).trial
    assert not client.plan("A", "B", "L", visit_all=True, depart_us=depart_us).trial


@pytest.mark.parametrize(
    "goal, progress, may_turn_back, route, seconds",
    [
        ("C", 0.3, False, "ABC", 17),
        ("B", 1, True, "AB", 0),
        ("A", 0.3, False, "ABA", 17),
        ("A", 0.3, True, "BA", 3),
        ("E", 0.9, True, "BAE", 29),
        ("D", 0.1, True, "ABCD", 29),
    ],
)
def test_a_robot_on_an_edge_pays_for_the_rest(ring, goal, progress, may_turn_back, route, seconds):
    on_edge = {"to_node": "B", "progress": progress, "may_turn_back": may_turn_back}
    assert way(ring, "A", goal, on_edge=on_edge) == route
    reply = ring.plan("A", goal, on_edge=on_edge)
    assert (reply.start_node, reply.next_node) == tuple(route[:2])
    assert reply.turn_back == (route[0] == "B")
    assert (reply.expected_seconds, reply.median_seconds) == pytest.approx((seconds, seconds))
    assert seconds <= reply.p90_seconds <= 2 * seconds


def test_enactl_tells_a_robot_to_turn_back(ring, enactl):
    for command in "plan", "route":
        arguments = command, "A", "E", "--on-edge=B", "--progress=0.1"
        assert enactl(*arguments, "--may-turn-back").stdout.startswith("Turn back to A.")
        assert "Turn back" not in enactl(*arguments).stdout


def test_a_robot_on_an_edge_has_yet_to_make_the_stops_at_both_ends(ring):
    on_edge = {"action": "B", "progress": 0.5}
    reply = ring.plan("A", "A", "B", visit_all=True, on_edge=on_edge)
    assert [(each.name, each.expected_seconds) for each in reply.stops] == [("B", 5), ("A", 15)]
    assert reply.goals_left == ["B", "A"]
    extra = [{"node": "B", "seconds": 60}]
    assert (
        ring.plan("A", "C", via=["B"], on_edge=on_edge, extra_seconds=extra).expected_seconds == 75
    )


def test_a_robot_on_an_edge_is_not_led_into_a_closure(ring):
    ring.inhibit("B")
    on_edge = {"to_node": "B", "progress": 0.9}
    no_route = ring.plan("A", "C", on_edge=on_edge).no_route
    assert (no_route.cause, no_route.vetoes[0].closed_node) == (pb.CAUSE_CUT_OFF, "B")
    reply = ring.plan("A", "C", on_edge=on_edge | {"may_turn_back": True})
    assert (reply.next_node, reply.decided_by) == ("A", pb.DECIDED_BY_CLOSURE)
    assert "no edge 'D'" in ring.plan("A", "C", on_edge={"to_node": "D"}).no_route.message


def test_a_named_robot_turns_back_on_an_edge_only_for_a_large_gain(ring):
    assert way(ring, "A", "D", robot="r1") == "ABCD"
    on_edge = {"to_node": "B", "progress": 0.01, "may_turn_back": True}
    for seconds, route in (5.5, "ABCD"), (30, "BAED"):
        extra = [{"node": "C", "seconds": seconds}]
        assert way(ring, "A", "D", robot="r1", on_edge=on_edge, extra_seconds=extra) == route


def test_parallel_edges_must_be_told_apart(client):
    client.imprint(run("A B", actions=["left"]), run("A B", actions=["right"]))
    with refused(INVALID):
        client.plan("A", "B", on_edge={"to_node": "B"})
    assert client.plan("A", "B", on_edge={"action": "right"}).action == "right"


def test_an_alternative_has_its_own_times_and_evidence(client):
    quick, slow = client.imprint(run("S A G", seconds=[5, 5]), run("S B G", seconds=[8, 9]))
    reply = client.plan("S", "G", max_alternatives=3, extra_seconds=[{"node": "B", "seconds": 1}])
    (other,) = reply.alternatives
    assert [step.episode_ids for step in (*reply.route, *other.route)] == [[quick]] * 2 + [
        [slow]
    ] * 2
    assert (other.expected_seconds, other.expected_steps, other.overlap) == (18, 2, 0)
    alone = client.plan("S", "G", avoid=["A"], extra_seconds=[{"node": "B", "seconds": 1}])
    assert (other.median_seconds, other.p90_seconds) == (alone.median_seconds, alone.p90_seconds)
    assert not client.plan("S", "G", max_alternatives=3, available_actions=["A"]).alternatives


EDGE = {"to_node": "B"}
POSES = {"node": "", "goals": [], "pose": {}, "goal_pose": {}}


@pytest.mark.parametrize(
    "fields, words",
    [
        ({"via": names(257)}, "via"),
        ({"via": [""]}, "via"),
        ({"via": "B", "visit_all": True}, "not both"),
        ({"max_alternatives": 4}, "max_alternatives"),
        ({"max_alternatives": 1, "via": "B"}, "one leg"),
        ({"on_edge": {"progress": 0.5}}, "to_node or an action"),
        ({"on_edge": EDGE | {"progress": 1.5}}, "progress"),
        ({"on_edge": EDGE | {"progress": math.nan}}, "progress"),
        ({"on_edge": EDGE, "available_actions": "B"}, "available_actions"),
        ({"on_edge": EDGE, "node": "dock"}, "is a station"),
        ({"node": "dock", "available_actions": "B"}, "is a station"),
        ({"node": "dock", "rule": pb.RULE_OUTCOME}, "guided rule"),
        ({"via": "B", "rule": pb.RULE_OUTCOME}, "via needs the guided rule"),
        ({"via": "B", **POSES}, "poses cannot go with via"),
    ],
)
def test_what_cannot_be_planned_is_refused_with_its_cause(ring, fields, words):
    with refused(INVALID, TOO_MUCH) as caught:
        ring.call("plan_step", {"node": "A", "goals": ["C"]} | fields)
    assert words in caught.value.message


def test_stations_to_stop_at_have_a_limit_and_those_at_the_ends_have_none(client):
    nodes = names(1025)
    edges = [
        {"from_node": one, "to_node": other} for n in nodes for one, other in ((n, "A"), ("A", n))
    ]
    site_map = {"nodes": [{"name": name} for name in [*nodes, "A"]], "edges": edges}
    client.call("load_map", map=site_map | {"stations": [{"name": "all", "nodes": nodes}]})
    assert way(client, "all", "all", via=["A"]) == "0A0"
    with refused(INVALID):
        client.plan("A", "A", via=["all"])


def test_enactl_shows_stops_and_explains_the_request(ring, enactl):
    asked = "A", "A", "--via=far", "--extra=B=1min", "--extra-edge=D=5", "--extra-from=E"
    shown = enactl("route", *asked).stdout
    assert "A -> E -> D -> E -> A" in shown and "Still to stop at: far" in shown
    assert ["far", "D", "2", "40.0", "s"] in [line.split()[:5] for line in shown.splitlines()]
    reply = enactl.json("plan", *asked)
    assert [stop["expected_seconds"] for stop in reply["stops"]] == [40, 75]
    explained = enactl("explain", reply["decision_id"]).stdout
    for words in "stopping at: far", "more for arriving at B", "5.0 s more for the edge D from E":
        assert words in explained


def test_enactl_shows_alternatives_and_positions(ring, enactl):
    shown = enactl("plan", "A", "D", "--alternatives=2").stdout
    assert "Alternative 1 shares 0% of the advised route.\nA -> E -> D" in shown
    assert "No other route" in enactl("plan", "A", "B", "--alternatives=2").stdout
    assert "From E, go to D." in enactl("plan", "dock", "D").stdout
    shown = enactl("plan", "A", "E", "--on-edge=B", "--progress=0.2", "--may-turn-back").stdout
    assert "Turn back to A" in shown and "22.0 s" in shown


@pytest.mark.parametrize(
    "options",
    ["--extra=B", "--extra=B=soon", "--extra-edge==5", "--extra-from=B", "--on-edge=B"]
    + ["--may-turn-back", "--on-edge=B --progress=half", "--alternatives=-1"],
)
def test_enactl_refuses_half_given_options(enactl, options):
    assert "--" in enactl("plan", "A", "C", *options.split(), expect=2).stderr


def test_trips_are_listed_by_the_clocks_that_they_departed_by(ring, enactl):
    enactl("time-zone", "America/New_York")
    at = "--at=2031-01-06 08:30"
    enactl("route", "A", "D", "--robot=r1", at)
    assert [trip["robot"] for trip in enactl.json("trips", at)["trips"]] == ["r1"]
