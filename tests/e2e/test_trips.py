"""A named robot's trip: how it begins and ends, when its route is kept, and how circles end."""

import json

import pytest

from advice_support import HOUR_US, MONDAY_US, open_a_trial
from fleet_support import site_map
from harness import pb
from support import names, refused, run
from trips_support import NOW_US, SECOND_US, ask, nodes_of, trips

NORTH, SOUTH = "S N1 N2 N3 G", "S S1 S2 S3 G"
MAX_TRIPS = 4096


def drive(client, nodes, seconds=10, times=8):
    """Both ways, an hour apart, so that nothing overlaps."""
    steps = [seconds] * (len(nodes.split()) - 1)
    ways = nodes, " ".join(reversed(nodes.split()))
    starts = range(MONDAY_US, MONDAY_US + times * HOUR_US, HOUR_US)
    return client.imprint(*(run(w, seconds=steps, start_time_us=t) for w in ways for t in starts))


@pytest.fixture
def client(client):
    """North takes 40 s and south 42 s."""
    drive(client, NORTH)
    drive(client, SOUTH, 10.5)
    return client


def to_g(client, node="S", robot="r", **fields):
    return ask(client, robot, node, "G", **fields)


def delay(node, seconds):
    return {"extra_seconds": [{"node": node, "seconds": seconds}]}


def test_the_list_has_each_trips_route_with_its_due_times(client):
    to_g(client)
    to_g(client, "N1", after=12)
    to_g(client, robot="")
    (trip,) = trips(client).values()
    assert (trip.robot, trip.goal, nodes_of(trip)) == ("r", "G", "N1 N2 N3 G")
    times = [trip.began_us, trip.asked_us, *(step.due_us for step in trip.route), trip.due_us]
    assert [round((time - NOW_US) / SECOND_US) for time in times] == [0, 12, 22, 32, 42, 42]
    assert not trips(client, robot="other")


def test_enactl_lists_the_trips(client, enactl):
    assert enactl("trips").stdout == "No trips under way.\n"
    for robot in "r1", "bell\a":
        client.plan("S", "G", robot=robot)
    heading, *rows = enactl("trips").stdout.splitlines()
    assert heading.split() == "ROBOT ASKED AT NEXT GOAL STEPS DUE".split()
    assert len(rows) == 2 and rows[0].split()[0] == "r1" and "\a" not in rows[1]
    route = enactl("trips", "--robot", "r1").stdout.splitlines()[4:]
    assert [line.split()[1] for line in route] == NORTH.split()[1:]
    listed = json.loads(enactl("--json", "trips").stdout)["trips"]
    assert [trip["robot"] for trip in listed] == ["r1", "bell\a"]
    assert enactl("trips", "--at", "2020-01-01").stdout == "No trips under way.\n"


@pytest.mark.parametrize("fields", [{"page_token": "x"}, {"robot": "r" * 256}, {"at_us": 2**62}])
def test_a_bad_listing_is_refused(client, fields):
    with refused(pb.ERROR_CODE_INVALID_ARGUMENT, pb.ERROR_CODE_LIMIT_EXCEEDED):
        client.call("list_trips", **fields)


def test_a_trip_ends_at_the_goal_when_long_overdue_and_with_a_restart(daemon, client):
    for robot in "arrives", "vanishes", "is lost":
        to_g(client, robot=robot)
    to_g(client, "G", "arrives")
    to_g(client, "nowhere", "is lost")
    assert list(trips(client, after=120)) == ["vanishes"]
    assert not trips(client, after=600)
    assert to_g(client, "S1", "vanishes", after=600).action == "S2"
    assert trips(client, after=600)["vanishes"].began_us == NOW_US + 600 * SECOND_US
    daemon.restart()
    assert not trips(daemon.client, after=600)


@pytest.mark.parametrize(
    "nodes, after, robot, ends",
    [
        (NORTH, 0, "r", True),
        (NORTH, -1, "r", True),
        (NORTH, None, "r", True),
        ("S N1 S", None, "r", True),
        (NORTH, 0, "other", False),
        (NORTH, -3600, "r", False),
        ("G N3 N2 N1 S", -39, "r", False),
        ("G N3 N2 N1 S", None, "r", False),
    ],
)
def test_the_run_ends_its_trip_and_a_late_report_of_an_earlier_one_does_not(
    client, nodes, after, robot, ends
):
    to_g(client)
    start_us = 0 if after is None else NOW_US + after * SECOND_US
    seconds = [10] * (len(nodes.split()) - 1)
    client.imprint(run(nodes, seconds=seconds, start_time_us=start_us, robot=robot))
    assert bool(trips(client)) != ends


def test_the_robot_that_asked_longest_ago_makes_room(client):
    robots = [*names(MAX_TRIPS), "0", "one more"]
    asks = ({"node": "S", "goals": ["G"], "robot": name, "depart_us": NOW_US} for name in robots)
    client.pipeline("plan_step", asks)
    assert len(client.pages("list_trips", at_us=NOW_US)) > 1
    assert list(trips(client)) == ["0", *robots[2:MAX_TRIPS], "one more"]


def test_a_robot_keeps_its_route_until_another_is_clearly_better(client):
    to_g(client)
    kept = to_g(client, after=1, want_route=True, **delay("N3", 5))
    assert (nodes_of(kept), kept.decided_by) == (NORTH, pb.DECIDED_BY_KEPT_ROUTE)
    assert kept.expected_seconds == pytest.approx(45) and all(s.episode_ids for s in kept.route)
    assert "not clearly better" in client.explain(kept.decision_id).decision.reason
    assert to_g(client, robot="new", **delay("N3", 5)).action == "S1"
    assert to_g(client, after=2, **delay("N3", 7)).action == "S1"
    assert to_g(client, after=3).action == "S1"


def test_a_new_goal_is_a_new_trip(client):
    to_g(client, **delay("N3", 5))
    ask(client, "r", "S", "S1")
    assert to_g(client).action == "N1"


def test_the_way_beyond_the_next_node_is_kept_too(client):
    drive(client, "door S")
    to_g(client, "door", **delay("N3", 5))
    reply = to_g(client, "door", want_route=True)
    assert (nodes_of(reply), reply.expected_seconds) == (f"door {SOUTH}", pytest.approx(52))


@pytest.mark.parametrize(
    "fields",
    [
        {"avoid": ["N3"]},
        {"avoid_actions": [{"node": "N2", "name": "N3"}]},
        {"available_actions": ["S1"]},
        {"context": {"all": ["south"]}},
    ],
)
def test_what_the_request_rules_out_beats_the_route(client, fields):
    client.imprint(run(SOUTH, tags=["south"]))
    to_g(client)
    assert to_g(client, **fields).action == "S1"


def test_a_closure_always_beats_the_route_and_one_that_flaps_leads_in_no_endless_circle(client):
    drive(client, "S S1 far G", 100)
    client.inhibit("S2")
    path = ["S"]
    while path[-1] != "G":
        closure = client.inhibit("N3") if path[-1] == "N1" else None
        path.append(to_g(client, path[-1]).next_node)
        if closure:
            assert path[-1] == "S"
            client.release(closure)
    assert path == "S N1 S N1 S S1 far G".split()


def test_a_trip_follows_a_renaming_and_a_new_map_and_gives_up_what_is_gone(client):
    to_g(client, **delay("N3", 5))
    client.call("rename_node", node="S2", new_name="hall")
    client.call("rename_node", node="G", new_name="goal")
    south = "S S1 hall S3 goal"
    assert (nodes_of(trips(client)["r"]), trips(client)["r"].goal) == (south, "goal")
    ways = [way.split() for way in (south, "S N1 N2 N3 goal")]
    edges = {f"{a} {b}": 10 for way in ways for a, b in zip(way, way[1:])}
    client.call("load_map", map=site_map(edges), match_by_name=True)
    assert ask(client, "r", "S", "goal").decided_by == pb.DECIDED_BY_KEPT_ROUTE
    del edges["hall S3"]
    client.call("load_map", map=site_map(edges), match_by_name=True)
    assert ask(client, "r", "S", "goal").action == "N1"


def test_a_trip_outlives_the_episodes_that_it_rested_on(client):
    side = drive(client, "S short G", 5)
    assert to_g(client).action == "short"
    client.call("forget_episodes", episode_ids=side)
    client.imprint(run("other names take its place"))
    assert not trips(client)["r"].route
    assert to_g(client).action == "N1"


def test_a_trial_is_driven_to_its_end_and_diverts_nobody(start_daemon):
    client = start_daemon().client
    depart_us = open_a_trial(client)

    def advice(robot, **fields):
        reply = client.plan("A", "B", robot=robot, depart_us=depart_us, **fields)
        return reply.action, reply.trial, reply.decided_by == pb.DECIDED_BY_TRIAL

    on_trial, as_usual = ("D", True, True), ("L", False, False)
    assert advice("on its way", no_trial=True) == advice("on its way") == as_usual
    assert advice("scout") == advice("in a hurry") == on_trial
    client.imprint(run("X Y", start_time_us=depart_us))
    assert (advice("new"), advice("scout")) == (as_usual, on_trial)
    assert [trip.trial for trip in client.call("list_trips", at_us=depart_us).trips[:2]] == [0, 1]
    assert advice("in a hurry", no_trial=True) == as_usual
    depart_us += 200 * SECOND_US
    assert advice("scout") == as_usual


def circle(client, start, ends_in, polls=1):
    """Follows the advice, but a step in `ends_in` ends there. Returns nodes and last replies."""
    path, replies = [start], []
    while path[-1] != "G" and len(path) < 100:
        for poll in range(polls):
            reply = to_g(client, path[-1], after=10 * len(path) + poll)
        replies.append(reply)
        path.append(ends_in.get((path[-1], reply.next_node), reply.next_node))
    return " ".join(path), replies


@pytest.mark.parametrize("polls", [1, 10])
@pytest.mark.parametrize("side_seconds, laps", [(15, 1), (1000, 2)])
def test_a_robot_that_comes_round_again_is_sent_another_way(
    start_daemon, polls, side_seconds, laps
):
    client = start_daemon().client
    drive(client, "a c G")
    drive(client, "c side G", side_seconds / 2 + 5)
    path, replies = circle(client, "a", {("c", "G"): "a"}, polls)
    assert path == "a c " * (laps + 1) + "side G"
    turn = replies[-2]
    assert turn.decided_by == pb.DECIDED_BY_CIRCLING
    assert [(action.node, action.name) for action in turn.failed_actions] == [("c", "G")]
    assert "in a circle" in client.explain(turn.decision_id).decision.reason
    assert to_g(client, "c", "another").action == "G"


def test_without_another_way_the_robot_tries_on_and_its_time_is_no_price(start_daemon):
    client = start_daemon().client
    drive(client, "a c G")
    path, replies = circle(client, "a", {("c", "G"): "a"})
    assert path.startswith("a c " * 49)
    assert replies[-1].expected_seconds == pytest.approx(20)
    assert replies[-1].p90_seconds < 40


def test_polling_and_turning_back_as_advised_are_no_failures(client):
    for second in range(100):
        assert to_g(client, after=second).action == "N1"
    closure = client.inhibit("N3")
    assert to_g(client, "N1", after=100).action == "S"
    client.release(closure)
    assert not to_g(client, after=110).failed_actions


def test_a_trip_with_stops_is_listed_whole_and_passing_a_node_again_is_no_circle(client):
    fields = {"via": ["N2", "S", "N2"]}
    path = ["S"]
    while (reply := to_g(client, path[-1], **fields)).status == pb.STATUS_MOVE:
        assert not reply.failed_actions
        assert (
            nodes_of(trips(client)["r"]).split() == f"S N1 N2 N1 {NORTH}".split()[len(path) - 1 :]
        )
        path.append(reply.next_node)
        fields["via"] = reply.via_left
    assert len(path) == 9 and not trips(client)


def test_a_tours_trip_has_the_route_of_the_reply(client):
    reply = client.plan("S", "G", "N2", "N3", "S3", visit_all=True, want_route=True, robot="r")
    (trip,) = client.call("list_trips").trips
    assert (nodes_of(trip), trip.goal) == (nodes_of(reply), "S3")
    assert (trip.due_us - trip.asked_us) / SECOND_US == pytest.approx(reply.expected_seconds)


def test_a_tour_keeps_its_next_stop_until_another_order_is_clearly_better(client):
    def first_step(robot, seconds):
        fields = {"robot": robot, "depart_us": NOW_US, **delay("N1", seconds)}
        return client.plan("S", "N3", "S3", visit_all=True, **fields).action

    assert [first_step("r", seconds) for seconds in (0, 5, 20)] == ["N1", "N1", "S1"]
    assert first_step("new", 5) == "S1"


def test_a_robot_on_an_edge_says_when_it_is_due_and_keeps_its_route(client):
    drive(client, "door S")
    to_g(client, "door", **delay("N3", 5))
    reply = to_g(client, "door", after=3, on_edge={"to_node": "S", "progress": 0.9})
    trip = trips(client)["r"]
    assert (nodes_of(trip), trip.began_us) == (f"door {SOUTH}", NOW_US)
    assert trip.route[0].due_us == pytest.approx(NOW_US + 4 * SECOND_US, abs=1000)
    assert reply.expected_seconds == pytest.approx(43)
    assert to_g(client, after=4).action == "S1"
