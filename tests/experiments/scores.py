"""How good a policy or a set of paths is on the true world."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

NO_ACTION = -1
HORIZON = 1000


class Trips(NamedTuple):
    """One entry per task."""

    # The expected length of the trips that arrive within the horizon, or NaN if none does.
    steps: np.ndarray
    arrival: np.ndarray
    # Without a horizon, every trip arrives.
    certain: np.ndarray


class Score(NamedTuple):
    steps: float
    # Over the optimum of the same tasks, so that dropping hard ones earns nothing.
    excess: float
    arrival: float
    certain: float

    def __str__(self):
        return f"{self.steps:.{3 if self.steps < 8 else 2}f} ({self.excess:+.2%})"


def score(trips, optimum):
    arrived = trips.arrival > 0
    steps = trips.steps[arrived].mean()
    excess = steps / optimum.steps[arrived].mean() - 1
    return Score(steps, excess, trips.arrival.mean(), trips.certain.mean())


def mean_score(scores):
    return Score(*np.mean(scores, axis=0))


def trips_of_paths(paths, tasks):
    arrived = np.array([path[-1] == goal for path, (_, goal) in zip(paths, tasks)])
    steps = np.where(arrived, [len(path) - 1 for path in paths], np.nan)
    return Trips(steps, arrived.astype(float), arrived)


def transitions(world, policy):
    """The Markov chain over the states `node * size + goal`, which stops at the goal."""
    nodes, goals = np.nonzero((policy != NO_ACTION) & ~np.eye(world.size, dtype=bool))
    ends = world.successors[nodes, policy[nodes, goals]].astype(int) * world.size + goals[:, None]
    starts = np.broadcast_to((nodes * world.size + goals)[:, None], ends.shape)
    chances = world.chances[nodes, policy[nodes, goals]]
    return scipy.sparse.csr_matrix(
        (chances.ravel(), (starts.ravel(), ends.ravel())), shape=(policy.size,) * 2
    )


def can_reach(chain, states):
    while (wider := states | (chain @ states > 0)).sum() > states.sum():
        states = wider
    return states


def trips_of_policy(world, policy, tasks):
    """The notebooks sample 100 trips a task. This is the limit of that, computed exactly."""
    chain = transitions(world, policy)
    at_goal = np.eye(world.size).ravel()
    arriving, arrival, steps = at_goal, np.zeros(policy.size), np.zeros(policy.size)
    for step in range(1, HORIZON + 1):
        arriving = chain @ arriving
        arrival += arriving
        steps += step * arriving
    certain = ~can_reach(chain, ~can_reach(chain, at_goal > 0))
    states = [node * world.size + goal for node, goal in tasks]
    with np.errstate(invalid="ignore"):
        return Trips(steps[states] / arrival[states], arrival[states], certain[states])
