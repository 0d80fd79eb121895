"""The paper's Fig 2E-H task: a simulated 100-node graph, explored by random walks."""

import itertools
import random
from typing import NamedTuple

import networkx

from .robot import drive

NODES = 100
EDGE_CHANCE = 0.03
WALKS_PER_NODE = 3
WALK_STEPS = 16
MAX_EXCESS_STEPS = 0.005


class Result(NamedTuple):
    pairs: int
    arrived: int
    # Over the shortest paths of the true graph, as a share.
    excess_steps: float


def connected_graph(rng):
    """G(n, p) with its components chained by one random edge each, as in the paper's notebooks."""
    graph = networkx.gnp_random_graph(NODES, EDGE_CHANCE, seed=rng)
    components = [sorted(component) for component in networkx.connected_components(graph)]
    for left, right in itertools.pairwise(components):
        graph.add_edge(rng.choice(left), rng.choice(right))
    return networkx.relabel_nodes(graph, str)


def random_walk(graph, start, rng):
    nodes = [start]
    for _ in range(WALK_STEPS):
        nodes.append(rng.choice(list(graph[nodes[-1]])))
    return nodes


def measure_random_graph(client, seed):
    rng = random.Random(seed)
    graph = connected_graph(rng)
    client.imprint(*({"nodes": random_walk(graph, n, rng)} for n in list(graph) * WALKS_PER_NODE))
    trips = list(itertools.permutations(graph, 2))
    paths = list(filter(None, drive(client, trips)))
    distance = dict(networkx.all_pairs_dijkstra_path_length(graph))
    steps = sum(len(path) - 1 for path in paths)
    fewest_steps = sum(distance[path[0]][path[-1]] for path in paths)
    return Result(len(trips), len(paths), steps / fewest_steps - 1)
