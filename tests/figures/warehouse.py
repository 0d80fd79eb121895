"""A simulated warehouse whose congestion and doors depend on the shift."""

import itertools
import math
import random

import networkx

SHIFTS = ["early", "late", "night"]
# Times are log-normal, with this standard deviation of their logarithm.
NOISE = 0.2
JAMS_PER_SHIFT = 3
JAM_RADIUS = 1
JAM_FACTOR = 3
DOOR_SPACING = 3
SHUT_DOOR_CHANCE = 0.2
# The logs come from a router that knows the lengths alone, each blurred by up to this factor.
ROUTER_BLUR = 2
START_US = 1_700_000_000 * 10**6
JOB_INTERVAL_US = 60 * 10**6


def noisy(seconds, rng, noise=NOISE):
    return seconds * rng.lognormvariate(-(noise**2) / 2, noise)


class Warehouse:
    """A grid of aisles in two halls. In each shift half of the doors between them seldom open."""

    def __init__(self, width, depth, seed):
        self.rng = rng = random.Random(seed)
        self.now_us = START_US
        grid = networkx.grid_2d_graph(width, depth)
        gaps = [((width // 2 - 1, y), (width // 2, y)) for y in range(depth)]
        doors = gaps[::DOOR_SPACING]
        grid.remove_edges_from(set(gaps) - set(doors))
        name = {place: "{}-{}".format(*place) for place in grid}
        self.graph = networkx.relabel_nodes(grid, name).to_directed()
        self.free_seconds = {}
        # By shift and edge: the mean time of a try, and its chance of success.
        self.conditions = {shift: {} for shift in SHIFTS}
        jams = {shift: rng.sample(list(grid), JAMS_PER_SHIFT) for shift in SHIFTS}
        shut = {shift: rng.sample(doors, len(doors) // 2) for shift in SHIFTS}
        for ends in grid.edges:
            seconds = rng.uniform(8, 12)
            for shift, (origin, end) in itertools.product(SHIFTS, itertools.permutations(ends)):
                edge = name[origin], name[end]
                is_jammed = any(math.dist(end, jam) <= JAM_RADIUS for jam in jams[shift])
                self.free_seconds[edge] = seconds
                self.conditions[shift][edge] = (
                    seconds * (JAM_FACTOR if is_jammed else 1),
                    SHUT_DOOR_CHANCE if ends in shut[shift] else 1,
                )

    def random_trip(self):
        return tuple(self.rng.sample(list(self.graph), 2))

    def best_route(self, trip, seconds_of_edge):
        return networkx.dijkstra_path(self.graph, *trip, lambda *edge: seconds_of_edge(edge[:2]))

    def true_seconds(self, route, shift):
        """Expected, with the retries."""
        conditions = map(self.conditions[shift].get, itertools.pairwise(route))
        return sum(seconds / chance for seconds, chance in conditions)

    def least_seconds(self, trip, shift):
        route = self.best_route(trip, lambda edge: self.true_seconds(edge, shift))
        return self.true_seconds(route, shift)

    def run(self, route, shift):
        """The episode of one robot that follows the route."""
        nodes, actions, times = [route[0]], [], []
        for edge in itertools.pairwise(route):
            seconds, chance = self.conditions[shift][edge]
            while nodes[-1] != edge[1]:
                nodes.append(edge[self.rng.random() < chance])
                actions.append(edge[1])
                times.append(noisy(seconds, self.rng))
        steps = {"nodes": nodes, "actions": actions, "seconds": times}
        self.now_us += JOB_INTERVAL_US
        return {**steps, "tags": [shift], "start_time_us": self.now_us - JOB_INTERVAL_US}

    def logged_job(self, shift):
        def blurred(edge):
            return self.free_seconds[edge] * self.rng.uniform(1, ROUTER_BLUR)

        return self.run(self.best_route(self.random_trip(), blurred), shift)
