"""The routers of the closed-loop test: enad, and those that a user might write instead."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from harness import Client

from .closed_loop_worlds import World

# A Monday's midnight in UTC, which is the site's time zone by default.
FIRST_MONDAY = 1_704_067_200
# A plain router takes no sample for more than this many times its estimate.
SAMPLE_CAP = 5


class Step(NamedTuple):
    edge: int
    start_time: float
    logged_seconds: float
    failed: bool


class Router(Protocol):
    def route(self, start: int, goal: int, time: float, avoid: list[int]) -> list[int]:
        """The edges to drive."""

    def learn(self, run: list[Step]) -> None:
        """Is told of each run when it has ended."""


class ShortestPaths:
    def __init__(self, world: World) -> None:
        self.edge_between = {edge[:2]: index for index, edge in enumerate(world.edges)}
        starts, ends = zip(*self.edge_between)
        self.graph = csr_matrix((np.arange(len(starts)) + 1.0, (starts, ends)))
        self.edge_order = self.graph.data.astype(int) - 1

    def route(self, seconds: np.ndarray, start: int, goal: int, avoid: list[int]) -> list[int]:
        seconds = seconds.copy()
        seconds[avoid] = np.inf
        self.graph.data = seconds[self.edge_order]
        previous = dijkstra(self.graph, indices=start, return_predecessors=True)[1].tolist()
        edges = []
        while goal != start:
            edges.append(self.edge_between[previous[goal], goal])
            goal = previous[goal]
        return edges[::-1]


class MovingAverage:
    """Dijkstra on an average for each edge, which starts at the map's time."""

    def __init__(
        self, world: World, share: float, fade_seconds: float = np.inf, periods_a_day: int = 1
    ) -> None:
        self.paths = ShortestPaths(world)
        self.map_seconds = world.map_seconds
        self.share = share
        self.fade_seconds = fade_seconds
        self.averages = np.tile(world.map_seconds, (periods_a_day, 1))
        self.last_times = np.zeros(len(world.edges))

    def period(self, time: float) -> int:
        return int(time % 86400 * len(self.averages) / 86400)

    def estimate(self, time: float, edges: int | slice) -> np.ndarray:
        kept = np.exp(-abs(time - self.last_times[edges]) / self.fade_seconds)
        return kept * self.averages[self.period(time), edges] + (1 - kept) * self.map_seconds[edges]

    def route(self, start: int, goal: int, time: float, avoid: list[int]) -> list[int]:
        return self.paths.route(self.estimate(time, slice(None)), start, goal, avoid)

    def learn(self, run: list[Step]) -> None:
        for edge, time, seconds, failed in run:
            old = self.estimate(time, edge)
            # After a failed try the edge is still to be driven.
            sample = min(seconds + failed * old, SAMPLE_CAP * old)
            self.averages[self.period(time), edge] = old + self.share * (sample - old)
            self.last_times[edge] = time


PLAIN_ROUTERS: dict[str, Callable[[World], Router]] = {
    "map": lambda world: MovingAverage(world, share=0),
    "last time": lambda world: MovingAverage(world, share=1),
    "slow average": lambda world: MovingAverage(world, share=0.05),
    "quick average": lambda world: MovingAverage(world, share=0.3, fade_seconds=2 * 86400),
    "hourly average": lambda world: MovingAverage(world, share=0.3, periods_a_day=24),
}


def microseconds(time: float) -> int:
    return round((FIRST_MONDAY + time) * 1e6)


class Enad:
    """A daemon that has the map, and no tags or settings."""

    def __init__(self, world: World, client: Client) -> None:
        self.client = client
        self.ends = [(str(edge.start), str(edge.end)) for edge in world.edges]
        self.edge_between = {ends: index for index, ends in enumerate(self.ends)}
        nodes = [{"name": name} for name in sorted({start for start, _ in self.ends})]
        edges = [
            {"from_node": start, "to_node": end, "length": length, "seconds": seconds}
            for (start, end), (_, _, length, seconds) in zip(self.ends, world.edges)
        ]
        client.call("load_map", map={"nodes": nodes, "edges": edges})

    def route(self, start: int, goal: int, time: float, avoid: list[int]) -> list[int]:
        reply = self.client.plan(
            str(start),
            str(goal),
            want_route=True,
            depart_us=microseconds(time),
            avoid_actions=[dict(zip(("node", "name"), self.ends[edge])) for edge in avoid],
        )
        assert reply.route, reply
        return [self.edge_between[step.node, step.next_node] for step in reply.route]

    def learn(self, run: list[Step]) -> None:
        reached = [self.ends[step.edge][0 if step.failed else 1] for step in run]
        episode = {
            "nodes": [self.ends[run[0].edge][0], *reached],
            "actions": [self.ends[step.edge][1] for step in run],
            "seconds": [step.logged_seconds for step in run],
            "start_time_us": microseconds(run[0].start_time),
        }
        self.client.imprint(episode)
