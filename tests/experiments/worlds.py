"""The discrete worlds of the paper, and random walks through them."""

import itertools
from typing import NamedTuple

import networkx
import numpy as np

FIG_2_EDGES = """
    0-7 0-10 1-24 1-27 1-28 2-8 2-12 2-15 2-26 2-29 3-11 3-13 3-18 3-24 3-29 4-7 4-19 5-6 5-12
    6-11 6-12 6-14 6-23 6-28 7-29 8-23 8-30 9-12 9-15 10-21 10-26 11-15 11-17 11-20 11-21 12-17
    13-31 16-30 17-30 19-22 19-24 19-25 22-24 23-30 23-31 24-30 27-30
"""


class Walks(NamedTuple):
    # One row per episode.
    nodes: np.ndarray
    actions: np.ndarray

    def part(self, begin, end):
        return Walks(self.nodes[begin:end], self.actions[begin:end])


class World(NamedTuple):
    # Indexed by node, action and outcome. A node with fewer actions repeats its first one.
    successors: np.ndarray
    chances: np.ndarray
    action_counts: np.ndarray

    @property
    def size(self):
        return len(self.successors)

    @property
    def is_graph(self):
        return self.successors.shape[2] == 1

    def neighbours(self, node):
        return self.successors[node, : self.action_counts[node], 0].tolist()

    def digraph(self):
        return networkx.DiGraph(
            (node, end) for node in range(self.size) for end in self.successors[node].flat
        )

    def tasks(self):
        """The (start, goal) pairs whose goal can be reached from everywhere."""
        graph = self.digraph()
        goals = [goal for goal in graph if len(networkx.ancestors(graph, goal)) == self.size - 1]
        return [(node, int(g)) for g in sorted(goals) for node in range(self.size) if node != g]

    def walk(self, starts, steps, rng, first_action_share=None):
        """Actions are uniform, unless the first of two is given its share of the tries."""
        nodes, actions = [np.asarray(starts, np.int16)], []
        for _ in range(steps):
            here = nodes[-1]
            draw = rng.random(len(here))
            action = draw * self.action_counts[here]
            if first_action_share:
                action = draw >= first_action_share
            action = action.astype(np.int8)
            outcome = 0
            if not self.is_graph:
                outcome = (rng.random(len(here)) >= self.chances[here, action, 0]).astype(np.int8)
            nodes.append(self.successors[here, action, outcome])
            actions.append(action)
        return Walks(np.stack(nodes, axis=1), np.stack(actions, axis=1))

    def walk_from_each(self, episodes, steps, rng):
        return self.walk(np.arange(episodes) % self.size, steps, rng)

    def walk_from_any(self, episodes, steps, rng, first_action_share=None):
        return self.walk(rng.integers(self.size, size=episodes), steps, rng, first_action_share)


def from_neighbours(neighbours):
    counts = np.array([len(ends) for ends in neighbours])
    padded = [ends + ends[:1] * (counts.max() - len(ends)) for ends in neighbours]
    successors = np.array(padded, np.int16)[:, :, None]
    return World(successors, np.ones(successors.shape), counts)


def from_graph(graph):
    return from_neighbours([sorted(graph[node]) for node in range(len(graph))])


def fig_2_graph():
    edges = [tuple(map(int, edge.split("-"))) for edge in FIG_2_EDGES.split()]
    return from_graph(networkx.Graph(edges))


def random_graph(size, edge_chance, rng, directed=False):
    """G(n, p) with its components chained by one random edge each, into a ring if directed."""
    graph = networkx.gnp_random_graph(size, edge_chance, int(rng.integers(2**31)), directed)
    parts = [sorted(part) for part in networkx.strongly_connected_components(graph.to_directed())]
    if directed and len(parts) > 1:
        parts.append(parts[0])
    for left, right in itertools.pairwise(parts):
        graph.add_edge(int(rng.choice(left)), int(rng.choice(right)))
    return from_graph(graph)


def fig_2e_graph(rng):
    return random_graph(100, 0.03, rng)


def pre_mdp(size, rng):
    """Two actions a node, each with two distinct outcomes other than the node."""
    offsets = np.array([rng.choice(size - 1, 2, replace=False) + 1 for _ in range(2 * size)])
    successors = (np.arange(size)[:, None, None] + offsets.reshape(size, 2, 2)) % size
    weights = rng.random(successors.shape)
    chances = weights / weights.sum(axis=2, keepdims=True)
    return World(successors.astype(np.int16), chances, np.full(size, 2))


def grid(side, moves):
    """Node `row * side + column`. A move over the border is reflected."""

    def reflect(coordinate):
        return side - 1 - abs(side - 1 - abs(coordinate))

    return from_neighbours(
        [
            [reflect(row + down) * side + reflect(column + right) for down, right in moves]
            for row, column in itertools.product(range(side), repeat=2)
        ]
    )
