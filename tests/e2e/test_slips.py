"""On a site of over 1,000 nodes, rare slips are priced from a first search. How near is that?"""

from collections import Counter

import numpy as np
import pytest

from experiments import worlds
from experiments.foraging import FOUR_MOVES

SIDE = 33
TRIES = 60
DEAD_END_STEPS = 1000


class Site:
    """Counts of where each action ended. No try is timed, so each costs one step."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        world = worlds.grid(SIDE, FOUR_MOVES)
        self.size = world.size
        self.ends = {}
        for node in range(self.size):
            near = [int(each) for each in world.neighbours(node) if each != node]
            for aim in near:
                ends = self.ends[node, aim] = Counter({aim: TRIES})
                often = self.rng.random() < 0.01
                ends.update(self.rng.choice(near, 30 if often else self.rng.poisson(1)).tolist())
                if self.rng.random() < 0.01:
                    ends[
                        int(self.rng.choice([far for far in range(self.size) if far != node]))
                    ] += 1

    def add_node(self, action):
        """One slip of that action is the only way there, and there is none back."""
        self.ends[action][self.size] = 1
        self.size += 1
        return self.size - 1

    def episodes(self):
        """Going to and fro marks the walks as random, and keeps the episodes few."""
        for (node, aim), ends in self.ends.items():
            if node < aim:
                yield {"nodes": [str(node), str(aim)] * TRIES + [str(node)]}
            for end in (ends - Counter({aim: TRIES})).elements():
                yield {"nodes": [str(node), str(end)], "actions": [str(aim)]}

    def solve(self, goal):
        """Value iteration on the formula of planning.md. Gives each action's cost."""
        rows = [
            (row, end, count / ends.total())
            for row, ends in enumerate(self.ends.values())
            for end, count in ends.items()
        ]
        row, end, chance = map(np.array, zip(*rows))
        origins = np.array([node for node, _ in self.ends])
        is_dead = (end >= SIDE**2) & (end != goal)
        charge = 1 + DEAD_END_STEPS * np.bincount(row, chance * is_dead)
        onward = np.bincount(row, chance * ~is_dead)
        to_go = np.zeros(self.size)
        while True:
            costs = (charge + np.bincount(row, chance * ~is_dead * to_go[end])) / onward
            least = np.full(self.size, np.inf)
            np.minimum.at(least, origins, costs)
            least[SIDE**2 :] = least[goal] = 0
            if np.allclose(least, to_go, rtol=1e-9, atol=0):
                return dict(zip(self.ends, costs)), to_go
            to_go = least


def test_routes_and_times_are_those_of_an_exact_solution(client, pytestconfig):
    site = Site(pytestconfig.getoption("first_seed"))
    actions = list(site.ends)
    behind_a_slip, *_ = (site.add_node(actions[i]) for i in site.rng.choice(len(actions), 20))
    client.imprint(*site.episodes())
    for goal in int(site.rng.integers(SIDE**2)), behind_a_slip:
        costs, to_go = site.solve(goal)
        starts = [node for node in site.rng.choice(SIDE**2, 200).tolist() if node != goal]
        asks = [{"node": str(node), "goals": [str(goal)], "no_trial": True} for node in starts]
        for node, reply in zip(starts, client.pipeline("plan_step", asks)):
            assert costs[node, int(reply.action)] == pytest.approx(to_go[node], rel=1e-3)
            if reply.arrival_chance == 1:
                assert reply.expected_steps == pytest.approx(to_go[node], rel=5e-3)
