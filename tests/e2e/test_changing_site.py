"""Small versions of the simulated figures for contexts and a changing site."""

import pytest

from figures import corridors, shifts


def test_a_context_removes_half_of_the_gap_to_the_optimum(client):
    excess = shifts.measure_excess(client, shifts.SMALL_SIZE, seed=0)
    assert shifts.gap_removed(excess, "all") >= shifts.MIN_GAP_REMOVED
    assert shifts.gap_removed(excess, "prefer") >= shifts.MIN_GAP_REMOVED


def test_routes_leave_an_aisle_that_has_become_slow(client):
    traversals = shifts.measure_adaptation(client, shifts.SMALL_SIZE, seed=0, slowdown=2)
    assert 0 < traversals <= shifts.MAX_TRAVERSALS


def test_routes_find_a_corridor_that_has_become_fast(client):
    assert 0 < corridors.measure_speedup(client, seed=0, noise=0.1) <= shifts.MAX_TRAVERSALS


@pytest.mark.parametrize("failure", corridors.FAILURES)
def test_one_failure_does_not_ban_an_edge_for_ever(client, failure):
    assert 0 < corridors.measure_recovery(client, 0, failure, successes=5) < corridors.MAX_JOBS


@pytest.mark.parametrize("share", [None, 0.5], ids=["following the advice", "traffic on both"])
def test_near_equal_routes_seldom_flip(client, share):
    jobs = 300
    flips, _ = corridors.measure_flips(client, 0, jobs, difference=0, share=share)
    assert flips <= corridors.MAX_FLIPS_PER_JOB * jobs
