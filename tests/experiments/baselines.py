"""Dijkstra, value iteration and the successor representation, with their counts of MACs."""

import networkx
import numpy as np

from .scores import HORIZON, trips_of_paths

SR_LEARNING_RATE = 0.1
SR_DISCOUNT = 0.95
CONVERGED_SWEEPS = HORIZON


def dijkstra(world, tasks):
    paths = dict(networkx.all_pairs_dijkstra_path(world.digraph()))
    return trips_of_paths([paths[start][goal] for start, goal in tasks], tasks)


def value_iteration(world, sweep_counts, rng):
    """Yields the policy and the MACs after each count of sweeps. It is given the true model."""
    cost = np.zeros((world.size, world.size))
    for sweep in range(1, max(sweep_counts) + 1):
        action_costs = 1 + np.einsum("nak,nakg->nag", world.chances, cost[world.successors])
        cost = action_costs.min(axis=1)
        np.fill_diagonal(cost, 0)
        if sweep in sweep_counts:
            tie_breaks = 1e-9 * rng.random(action_costs.shape)
            yield (action_costs + tie_breaks).argmin(axis=1), (
                sweep * world.successors.size * world.size
            )


class SuccessorRepresentation:
    """Learns by temporal differences, from the same walks as the daemon."""

    def __init__(self, world):
        self.macs = 0
        self._occupancy = np.zeros((world.size, world.size))
        self._counts = np.zeros((*world.successors.shape[:2], world.size))

    def learn(self, walks):
        starts, ends = walks.nodes[:, :-1].ravel(), walks.nodes[:, 1:].ravel()
        np.add.at(self._counts, (starts, walks.actions.ravel(), ends), 1)
        rows = list(self._occupancy)
        for start, end in zip(starts.tolist(), ends.tolist()):
            row = rows[start]
            row += SR_LEARNING_RATE * (SR_DISCOUNT * rows[end] - row)
            row[start] += SR_LEARNING_RATE
        self.macs += 2 * len(rows) * len(starts)

    def policy(self):
        counts = self._counts + (self._counts.sum(axis=2, keepdims=True) == 0)
        time_elsewhere = self._occupancy.sum(axis=1, keepdims=True) - self._occupancy
        return (counts / counts.sum(axis=2, keepdims=True) @ time_elsewhere).argmin(axis=1)


def ena_macs(walks):
    """One weight for each distinct node of an episode, and one for its first action."""
    changes = np.count_nonzero(np.diff(np.sort(walks.nodes, axis=1), axis=1))
    return changes + 2 * len(walks.nodes)
