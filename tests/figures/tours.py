"""Tours of a simulated warehouse, beside the optimum and beside nearest first."""

import itertools
import random
import statistics
from typing import Any

import networkx
import numpy as np
from scipy import optimize, sparse

from harness import Client, pb, temporary_daemon

from .trials import verdict

SIDE = 31
# By the number of stops, how many tours.
TOURS = {6: 100, 12: 100, 20: 30}
# The optimum of these takes too long to find.
LARGE_TOURS = {64: 10, 256: 3}
MAX_EXACT_STOPS = 12

Seconds = dict[str, dict[str, int]]


def load_warehouse(client: Client, chance: random.Random, side: int) -> Seconds:
    """A grid in which every other aisle is one-way. Returns the seconds between all its nodes."""
    graph = networkx.DiGraph()
    for ends in networkx.grid_2d_graph(side, side).edges:
        seconds, is_one_way = chance.randint(5, 20), ends[0][0] % 2 and ends[0][0] == ends[1][0]
        for one, other in [ends, ends[::-1]][: 1 if is_one_way else 2]:
            graph.add_edge(str(one), str(other), weight=seconds)
    edges = [{"from_node": a, "to_node": b, "seconds": s} for a, b, s in graph.edges(data="weight")]
    client.call("load_map", map={"nodes": [{"name": name} for name in graph], "edges": edges})
    return dict(networkx.all_pairs_dijkstra_path_length(graph))


def nearest_first(seconds: Seconds, here: str, stops: list[str]) -> int:
    total, left = 0, list(stops)
    while left:
        left.remove(nearest := min(left, key=seconds[here].__getitem__))
        total, here = total + seconds[here][nearest], nearest
    return total


def optimum(seconds: Seconds, start: str, stops: list[str]) -> float:
    """An integer program for a round trip whose return is free. Subtours are cut as they appear."""
    links = list(itertools.permutations([start, *stops], 2))
    costs = [0 if end == start else seconds[origin][end] for origin, end in links]

    def rows(*tests: Any) -> sparse.csr_matrix:
        return sparse.csr_matrix([[test(link) for link in links] for test in tests], dtype=float)

    degrees = [lambda link, n=n, i=i: link[i] == n for n in (start, *stops) for i in (0, 1)]
    constraints = [optimize.LinearConstraint(rows(*degrees), 1, 1)]
    while True:
        result = optimize.milp(
            costs, integrality=1, bounds=(0, 1), constraints=constraints, options={"mip_rel_gap": 0}
        )
        taken = networkx.Graph(itertools.compress(links, np.round(result.x)))
        loops = list(networkx.connected_components(taken))
        if len(loops) == 1:
            return round(result.fun)
        inside = rows(*(loop.issuperset for loop in loops))
        constraints.append(optimize.LinearConstraint(inside, 0, [len(loop) - 1 for loop in loops]))


def drive(client: Client, seconds: Seconds, here: str, stops: list[str]) -> int:
    """The robot asks again at every node."""
    total = 0
    while (reply := client.plan(here, *stops, visit_all=True)).status == pb.STATUS_MOVE:
        total += seconds[here][reply.next_node]
        here, stops = reply.next_node, reply.goals_left
    assert reply.status == pb.STATUS_AT_GOAL
    return total


def report_tours() -> bool:
    print("Tours of a warehouse (simulated): mean and worst time over the optimum")
    chance, is_met = random.Random(7), True
    with temporary_daemon() as daemon:
        seconds = load_warehouse(daemon.client, chance, SIDE)
        for count, tours in TOURS.items():
            ours, greedy = [], []
            for _ in range(tours):
                start, *stops = chance.sample(sorted(seconds), count + 1)
                best = optimum(seconds, start, stops)
                ours.append(drive(daemon.client, seconds, start, stops) / best - 1)
                greedy.append(nearest_first(seconds, start, stops) / best - 1)
            print(
                f"  {tours} of {count} stops: {statistics.fmean(ours):.1%} and {max(ours):.1%}"
                f" (nearest first: {statistics.fmean(greedy):.1%} and {max(greedy):.1%})"
            )
            is_met &= sum(ours) < sum(greedy) and (count > MAX_EXACT_STOPS or max(ours) == 0)
        for count, tours in LARGE_TOURS.items():
            tasks = [chance.sample(sorted(seconds), count + 1) for _ in range(tours)]
            share = statistics.fmean(
                drive(daemon.client, seconds, start, stops) / nearest_first(seconds, start, stops)
                for start, *stops in tasks
            )
            print(f"  {tours} of {count} stops: {1 - share:.1%} quicker than nearest first")
            is_met &= share < 1
    return verdict(
        f"the optimum up to {MAX_EXACT_STOPS} stops, and better than nearest first", is_met
    )
