"""A small version of the closed-loop figure."""

import itertools

import networkx
import pytest

from figures.closed_loop import measure
from figures.closed_loop_sites import LAYOUTS
from figures.closed_loop_worlds import JOBS_A_DAY, TROUBLES, simulated_world


@pytest.mark.parametrize("name", LAYOUTS)
def test_no_two_shut_doors_cut_a_site_apart(name):
    layout = LAYOUTS[name]()
    for shut in itertools.combinations(layout.doors, 2):
        assert networkx.is_connected(networkx.Graph(set(layout.passages) - set(shut)))


def test_four_days_of_following_the_advice_amid_all_troubles_beat_every_plain_router():
    world = simulated_world("halls", TROUBLES, seed=1000)
    excess = measure(lambda: world._replace(jobs=world.jobs[: 4 * JOBS_A_DAY]))
    assert 0 < excess.pop("enad") < min(excess.values())
