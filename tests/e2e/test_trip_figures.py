"""Small versions of the figures of trips under way."""

import pytest

from figures import trips
from figures.trips import FIRST_SEED, KNOWING, NAMED, NAMELESS, mean_seconds


@pytest.mark.parametrize("lifts", trips.LIFT_CASES[:2], ids=["at once", "within two minutes"])
def test_waves_at_two_lifts_take_about_as_long_as_with_a_router_that_knows_the_queues(lifts):
    runs = trips.measure_lifts(lifts, waves=8, seed=FIRST_SEED)
    limit = (1 + trips.MAX_LIFT_EXCESS) * mean_seconds(runs[KNOWING])
    assert mean_seconds(runs[NAMED]) < limit < mean_seconds(runs[NAMELESS])


def test_six_jobs_in_a_crowded_warehouse_are_already_quicker():
    runs = trips.measure_warehouse("warehouse", trips.CROWDINGS[-1], jobs=6, seed=FIRST_SEED)
    assert mean_seconds(runs[NAMED]) < mean_seconds(runs[NAMELESS])
    assert max(run.laps for run in runs[NAMED]) <= trips.MAX_LAPS


def test_between_equal_corridors_only_nameless_robots_turn_back():
    runs = trips.measure_flipping(noise=0.2, jobs=5, seed=FIRST_SEED)
    assert trips.count_turns(runs[NAMED]) == 0 < trips.count_turns(runs[NAMELESS])


@pytest.mark.parametrize("timed", [True, False], ids=["timed", "untimed"])
def test_no_robot_circles_more_than_twice(client, timed):
    assert 0 < max(trips.measure_circling(client, FIRST_SEED, 30, timed=timed)) <= trips.MAX_LAPS
