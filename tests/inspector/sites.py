"""Simulated sites to look at."""

import itertools
import math
import random

import networkx

START_US = 1_772_400_000 * 10**6
BATCH = 1000


def load_map(client, graph, positions):
    nodes = [{"name": name, "position": {"x": x, "y": y}} for name, (x, y) in positions.items()]
    edges = [{"from_node": origin, "to_node": end} for origin, end in graph.edges]
    client.call("load_map", map={"nodes": nodes, "edges": edges})


def warehouse(client, jobs=3000):
    """Eight aisles between docks and packing. By day people slow the middle cross-aisle, and
    since last week the door to returns sticks."""
    rng = random.Random(1)
    aisles, bays, crossings = "ABCDEFGH", range(1, 8), (1, 4, 7)
    at = {f"{aisle}{bay}": (5 * x, 4 * bay) for x, aisle in enumerate(aisles) for bay in bays}
    ways = networkx.Graph()
    for aisle in aisles:
        networkx.add_path(ways, [f"{aisle}{bay}" for bay in bays])
    for bay in crossings:
        networkx.add_path(ways, [f"{aisle}{bay}" for aisle in aisles])
    stations = {"dock-1": "A4", "dock-2": "A7", "charger": "A1", "packing": "H4", "returns": "H7"}
    for name, node in stations.items():
        at[name] = (at[node][0] + (-6 if node[0] == "A" else 6), at[node][1])
        ways.add_edge(name, node)
    ways = ways.to_directed()
    load_map(client, ways, at)

    def seconds(edge, shift):
        is_crowded = shift == "day" and all(node[1:] == "4" and node < "H" for node in edge)
        return math.dist(*map(at.get, edge)) * (3.5 if is_crowded else 1) * rng.uniform(0.9, 1.1)

    def job(number):
        shift = rng.choice(["day", "day", "night"])
        ends = rng.sample([*rng.sample(list(stations), 2), rng.choice(list(at))], 2)
        nodes = networkx.dijkstra_path(
            ways, *ends, lambda *edge: seconds(edge[:2], shift) * rng.uniform(1, 2.5)
        )
        times = [seconds(edge, shift) for edge in itertools.pairwise(nodes)]
        tags = [shift, rng.choice(["empty", "loaded"])]
        hour = rng.uniform(6, 22) if shift == "day" else rng.uniform(-2, 6)
        start_us = START_US + int((number % 30 * 24 + hour) * 3600e6)
        actions = nodes[1:]
        while actions[-1] == "returns" and rng.random() < (0.5 if number % 30 >= 23 else 0.05):
            nodes.insert(-1, "H7")
            actions.append("returns")
            times.append(times[-1])
        steps = {"nodes": nodes, "actions": actions, "seconds": times}
        return {**steps, "tags": tags, "start_time_us": start_us}

    client.imprint(*map(job, range(jobs)))


def grid(client, side, with_map=False):
    """Every row and column is driven both ways, and there are as many random jobs as nodes."""
    rng = random.Random(1)
    name = "{}-{}".format

    def episode(places):
        times = [rng.uniform(4, 6) * (2 + math.sin(x / 9) * math.cos(y / 7)) for x, y in places[1:]]
        tags = [rng.choice(["day", "night"])]
        return {"nodes": [name(*place) for place in places], "seconds": times, "tags": tags}

    def job():
        (x, y), (goal_x, goal_y) = [(rng.randrange(side), rng.randrange(side)) for _ in range(2)]
        places = [(x, y)]
        while (x, y) != (goal_x, goal_y):
            if rng.uniform(0, abs(goal_x - x) + abs(goal_y - y)) < abs(goal_x - x):
                x += 1 if goal_x > x else -1
            else:
                y += 1 if goal_y > y else -1
            places.append((x, y))
        return places

    rows = [[(x, y) for x in range(side)] for y in range(side)]
    sweeps = [*rows, *map(list, zip(*rows))]
    runs = [*sweeps, *(run[::-1] for run in sweeps), *(job() for _ in range(side * side))]
    for first in range(0, len(runs), BATCH):
        client.imprint(*map(episode, runs[first : first + BATCH]))
    if with_map:
        graph = networkx.grid_2d_graph(side, side).to_directed()
        positions = {name(*place): place for place in graph}
        load_map(client, networkx.relabel_nodes(graph, lambda place: name(*place)), positions)
