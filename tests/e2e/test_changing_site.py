"""Small versions of the simulated figures for contexts and a changing site."""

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
