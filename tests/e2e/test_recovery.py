"""No single incident, bad log line or thin record decides a route for good."""

import pytest

from fleet_support import (
    DAY_US,
    HOUR_US,
    MINUTE_US,
    TWO_WAYS,
    Fleet,
    by_d,
    by_l,
    lost_at_d,
    site_map,
    turned_back_at_d,
)
from harness import pb
from support import run

with_and_without_a_map = pytest.mark.parametrize("has_map", [False, True], ids=["no map", "map"])


@pytest.fixture(params=[6 * MINUTE_US, 0], ids=["dated", "undated"])
def fleet(request, client):
    return Fleet(client, request.param)


def settle(fleet, has_map):
    if has_map:
        fleet.client.call("load_map", map=site_map(TWO_WAYS))
    fleet.report(*[by_l()] * 10, *[by_d()] * 200)
    assert fleet.plan().action == "D"


@with_and_without_a_map
def test_one_run_that_is_stuck_for_an_hour_is_over_within_ten_trips(fleet, has_map):
    settle(fleet, has_map)
    fleet.report(by_d(3600))
    assert fleet.settles_on_d(trips=10)
    assert fleet.plan().expected_seconds == pytest.approx(20, rel=0.05)


@with_and_without_a_map
@pytest.mark.parametrize(
    "failures", [[turned_back_at_d()] * 15, [lost_at_d()] * 2], ids=["fails", "loses robots"]
)
def test_a_way_that_has_failed_is_left_and_taken_again_once_it_works(fleet, has_map, failures):
    settle(fleet, has_map)
    fleet.report(*failures)
    assert fleet.plan().action == "L"
    # A day's trips. Where no time passes, it takes a trial.
    assert fleet.settles_on_d(trips=240)


@with_and_without_a_map
def test_a_way_that_was_slow_for_a_week_is_found_again_within_a_week(client, has_map):
    fleet = Fleet(client, gap_us=30 * MINUTE_US)
    trips_a_week = 7 * DAY_US // fleet.gap_us
    settle(fleet, has_map)
    ways = [fleet.trip(by_d(70)).action for _ in range(trips_a_week)]
    assert ways.count("D") < 0.1 * trips_a_week
    assert fleet.settles_on_d(trips=trips_a_week)


def test_a_jam_is_left_within_a_few_trips_and_is_over_the_next_day(client):
    fleet = Fleet(client, gap_us=2 * MINUTE_US)
    settle(fleet, has_map=False)
    assert [fleet.trip(by_d(70)).action for _ in range(6)][3:] == ["L"] * 3
    assert fleet.plan(depart_us=fleet.now_us + 24 * HOUR_US).action == "D"


def test_a_hundred_quick_retries_are_one_bad_passage(fleet):
    retries = run("A " * 101 + "B", actions=["B"] * 101, seconds=[1.5] * 101)
    fleet.report(*[run("A B", seconds=[10])] * 3, retries)
    (step,) = fleet.plan(want_route=True).route
    assert step.chance == pytest.approx(3 / 4)
    assert step.seconds == fleet.plan().expected_seconds == pytest.approx((3 * 10 + 151.5) / 4)


def test_an_untravelled_edge_of_70_m_is_tried_beside_a_known_way_of_100(fleet):
    fleet.client.call("load_map", map=site_map({"A L": 50, "L B": 50, "A B": 70}))
    fleet.report(*[run("A L B", seconds=[100, 100])] * 50)
    reply = fleet.plan()
    assert (reply.action, reply.map_only, reply.trial) == ("B", True, False)
    assert reply.expected_seconds == pytest.approx(140)


@pytest.mark.parametrize(
    "failure",
    [
        run("A A D B", actions=["B", "D", "B"], seconds=[5, 10, 10]),
        run("A A D B", actions=["B", "D", "B"]),
        run("A", actions=["B"], ends_unknown=True),
    ],
    ids=["stays", "stays, untimed", "lost"],
)
def test_one_jump_of_no_time_is_dropped_for_good_after_at_most_three_failures(fleet, failure):
    fleet.report(*[by_d()] * 1000, run("A B", seconds=[0]))
    failures = 0
    for _ in range(220):
        is_sent_to_jump = fleet.plan().action == "B"
        failures += is_sent_to_jump
        fleet.report(failure if is_sent_to_jump else by_d())
    assert failures <= 3
    assert fleet.plan(depart_us=fleet.now_us + 400 * DAY_US).action == "D"


def test_a_step_of_no_time_sets_no_pace(fleet):
    fleet.client.call("load_map", map=site_map({"A D": 10, "D B": 110}))
    fleet.report(run("A D", seconds=[0]))
    reply = fleet.plan(want_route=True)
    assert reply.expected_seconds == pytest.approx(120)
    assert [step.measured for step in reply.route] == [False, False]


def test_a_map_with_seconds_and_no_lengths_gives_its_times(client, enactl):
    client.call("load_map", map=site_map({"A D": 8, "D B": 13, "A B": 30}, "seconds"))
    reply = client.plan("A", "B", want_route=True)
    assert [step.seconds for step in reply.route] == pytest.approx([8, 13])
    assert reply.expected_seconds == pytest.approx(21)
    assert [edge.seconds for edge in client.call("list_edges").edges] == pytest.approx([8, 13, 30])
    exported = enactl("map", "export", "--format", "csv", "--estimates").stdout
    assert ",13" in exported


@with_and_without_a_map
@pytest.mark.parametrize("rule", [pb.RULE_GUIDED, pb.RULE_OUTCOME], ids=["guided", "published"])
@pytest.mark.parametrize(
    "strays, later, is_open", [(1, 5000, True), (1, 100, True), (1, 99, False), (2, 5000, False)]
)
def test_a_lone_old_stray_into_a_closed_node_is_outgrown(
    client, has_map, rule, strays, later, is_open
):
    fleet = Fleet(client)
    if has_map:
        client.call("load_map", map=site_map({"A D": 10, "D B": 10, "far A": 900}))
    fleet.report(*[run("A far", actions=["D"], seconds=[10])] * strays)
    fleet.now_us += 400 * DAY_US
    fleet.report(*[by_d()] * later)
    client.inhibit("far")
    reply = fleet.plan(rule=rule)
    assert (reply.action, reply.no_route.cause) == (("D", 0) if is_open else ("", pb.CAUSE_CUT_OFF))
