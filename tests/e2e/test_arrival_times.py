"""The median and the 90th percentile, against simulated trips whose true times are known."""

import math
import random
import statistics

import pytest
from advice_support import HOUR_US, MONDAY_US, learn_a_jam, trip

from harness import pb
from support import assert_same_times, names, run, times_of

LINE = names(13)
LATER_US = MONDAY_US + 5000 * HOUR_US


def estimate(client, nodes, depart_us=LATER_US, **fields):
    nodes = nodes.split() if isinstance(nodes, str) else nodes
    return client.call("estimate_route", nodes=nodes, depart_us=depart_us, **fields)


def imprint_hourly(client, episodes):
    for hour, episode in enumerate(episodes):
        episode.start_time_us = MONDAY_US + hour * HOUR_US
    client.imprint(*episodes)


def test_starting_turning_and_stopping_take_their_time(client):
    """From B to C takes 10 s, and 4 s more to start, 6 s to stop and 3 s to turn off to X."""
    through, turning = run("A B C D", seconds=[5, 10, 5]), run("A B C X", seconds=[5, 13, 5])
    starting, stopping = run("B C D", seconds=[14, 5]), run("A B C", seconds=[5, 16])
    ways = [through, through, through, turning, starting, stopping]
    client.imprint(*ways * 10)
    truth = {"A B C D": 20, "A B C X": 23, "B C D": 19, "A B C": 21, "B C": 20, "A B B C": 25}
    assert {way: estimate(client, way).median_seconds for way in truth} == pytest.approx(
        truth, abs=0.1
    )
    rolling = client.plan("A", "D", on_edge={"to_node": "B", "progress": 0.8})
    assert rolling.median_seconds == pytest.approx(16, abs=0.1)
    asked = [client.plan(node, "D", robot="r").median_seconds for node in "AB"]
    assert asked == pytest.approx([20, 15], abs=0.1)
    stops = client.plan("A", "C", via=["B"], depart_us=LATER_US)
    assert_same_times(stops, estimate(client, "A B B C"))


@pytest.mark.parametrize("own, shared", [(0.2, 0), (0.05, 0.2), (0.5, 0.1)])
def test_the_quantiles_hold_whether_or_not_the_steps_of_a_trip_are_alike(client, own, shared):
    rng = random.Random(1)

    def drive():
        first = rng.randrange(len(LINE) - 1)
        nodes = LINE[first : rng.randrange(first + 1, len(LINE)) + 1]
        pace = rng.lognormvariate(0, shared)
        seconds = [10 * pace * rng.lognormvariate(0, own) for _ in nodes[1:]]
        return pb.Episode(nodes=nodes, seconds=seconds)

    imprint_hourly(client, [drive() for _ in range(600)])
    later = [drive() for _ in range(2000)]
    replies = client.pipeline(
        "estimate_route",
        (
            {"nodes": each.nodes, "depart_us": LATER_US + i // 20 * HOUR_US}
            for i, each in enumerate(later)
        ),
    )
    for is_long in False, True:
        pairs = [
            (sum(e.seconds), r) for e, r in zip(later, replies) if (len(e.nodes) > 5) == is_long
        ]
        assert 0.38 < statistics.fmean(taken <= r.median_seconds for taken, r in pairs) < 0.62
        assert 0.84 < statistics.fmean(taken <= r.p90_seconds for taken, r in pairs) < 0.96


def test_a_steady_way_has_a_narrow_spread_beside_one_that_varies(client):
    rng = random.Random(2)
    ways = [("A B", 10), ("C D", None)] * 200
    imprint_hourly(client, [run(way, seconds=[s or rng.uniform(5, 15)]) for way, s in ways])
    assert estimate(client, "A B").p90_seconds < 10.5
    assert estimate(client, "C D").p90_seconds == pytest.approx(14, abs=1)


def test_a_jam_counts_while_it_lasts(client):
    _, depart_us = learn_a_jam(client)
    during, after = estimate(client, "A D B", depart_us), estimate(client, "A D B")
    assert during.median_seconds == pytest.approx(during.expected_seconds, rel=0.1)
    assert during.median_seconds > 110
    assert after.median_seconds == pytest.approx(20, rel=0.01)


def test_one_slow_run_is_doubted_where_such_runs_have_not_meant_a_jam(client):
    seconds = [60 if number % 7 == 6 else 20 for number in range(70)]
    client.imprint(*(trip("D", each, number / 10) for number, each in enumerate(seconds)))
    once = estimate(client, "A D B", MONDAY_US + 7 * HOUR_US)
    assert (once.median_seconds < 22, once.expected_seconds > 40) == (True, True)
    client.imprint(trip("D", 60, 7), trip("D", 60, 7.1))
    assert estimate(client, "A D B", MONDAY_US + int(7.2 * HOUR_US)).median_seconds > 45


def test_a_rush_hour_counts_at_its_hour(client):
    hours = [hour for hour in range(24 * 12) if hour // 24 % 7 < 5]
    client.imprint(*(trip("D", 60 if hour % 24 == 8 else 20, hour) for hour in hours))
    monday_us = MONDAY_US + 14 * 24 * HOUR_US
    rush, noon = (estimate(client, "A D B", monday_us + hour * HOUR_US) for hour in (8, 12))
    assert (rush.median_seconds, noon.median_seconds) == pytest.approx((60, 20), rel=0.1)


@pytest.mark.parametrize("failing, median, p90", [(0.03, 10, 10), (0.4, 10, 20), (0.8, 25, 60)])
def test_retries_count_as_often_as_they_happen(client, failing, median, p90):
    """Each failed try takes 5 s."""

    def passage(share):
        fails = int(math.log(share) / math.log(failing))
        nodes = ["A"] * (fails + 1) + ["B"]
        return pb.Episode(nodes=nodes, actions=["B"] * (fails + 1), seconds=[5] * fails + [10])

    shares = random.Random(3).sample(range(60), 60)
    imprint_hourly(client, [passage((each + 0.5) / 60) for each in shares])
    reply = estimate(client, "A B")
    assert (reply.median_seconds, reply.p90_seconds) == pytest.approx((median, p90), rel=0.15)


def test_a_plan_counts_an_action_that_often_ends_elsewhere(client):
    straight = run("A G", actions=["go"], seconds=[10])
    astray = run("A X G", actions=["go", "G"], seconds=[10, 50])
    client.imprint(*[straight, straight, astray] * 20)
    plan, kept = client.plan("A", "G"), estimate(client, "A G")
    assert plan.median_seconds == kept.median_seconds == pytest.approx(10)
    assert (kept.p90_seconds < 11, plan.p90_seconds > 55) == (True, True)
    assert kept.arrival_chance == pytest.approx(2 / 3)


def test_stops_alternatives_and_extra_seconds_carry_their_own_times(client):
    rng = random.Random(4)
    ways = ["S A M G", "S B G", "G T", "S A M"] * 40
    noisy = [run(w, seconds=[rng.uniform(8, 12) for _ in w.split()[1:]]) for w in ways]
    imprint_hourly(client, noisy)

    def plan(*goals, **fields):
        return client.plan("S", *goals, depart_us=LATER_US, **fields)

    (other,) = plan("G", max_alternatives=1).alternatives
    assert_same_times(other, estimate(client, "S A M G"))
    tour = plan("T", "M", visit_all=True)
    assert_same_times(tour.stops[0], estimate(client, "S A M"))
    assert_same_times(tour, tour.stops[1], estimate(client, "S A M M G T"))
    delayed, plain = plan("G", extra_seconds=[{"node": "B", "seconds": 3}]), plan("G")
    assert times_of(delayed) == pytest.approx([each + 3 for each in times_of(plain)])
    half_way = plan("G", on_edge={"to_node": "B", "progress": 0.5})
    assert half_way.median_seconds == pytest.approx(plain.median_seconds - 5, abs=0.5)
    assert half_way.median_seconds < half_way.p90_seconds < plain.p90_seconds - 4
