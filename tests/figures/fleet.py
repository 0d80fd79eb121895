"""Simulated robots that drive at the same time, and slow each other down."""

import heapq
import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from harness import Client, pb

from .closed_loop_routers import microseconds
from .warehouse import NOISE, noisy

Ends = tuple[str, str]


class Way(NamedTuple):
    """An edge. A lift carries one robot at a time, in the order in which they came."""

    seconds: float
    # The share of its time that each robot which is already on it adds.
    crowding: float = 0.0
    is_lift: bool = False
    noise: float = NOISE


@dataclass
class Run:
    robot: str
    goal: str
    start_time: float
    nodes: list[str]
    actions: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    # What the router expected at the start.
    forecast: float = 0.0

    @property
    def laps(self) -> int:
        return max(Counter(self.nodes).values()) - 1


class Router(Protocol):
    def next_node(self, run: Run, time: float) -> str:
        """The robot is at the run's last node."""

    def learn(self, run: Run) -> None:
        """The robot has arrived."""


class Enad:
    """A daemon that has the map. Only robots that give their names have trips under way."""

    def __init__(self, client: Client, ways: dict[Ends, Way], *, named: bool) -> None:
        self.client, self.named = client, named
        nodes = [{"name": name} for name in sorted({name for ends in ways for name in ends})]
        edges = [
            {"from_node": start, "to_node": end, "seconds": way.seconds}
            for (start, end), way in ways.items()
        ]
        client.call("load_map", map={"nodes": nodes, "edges": edges})

    def next_node(self, run: Run, time: float) -> str:
        robot = run.robot if self.named else ""
        reply = self.client.plan(run.nodes[-1], run.goal, robot=robot, depart_us=microseconds(time))
        assert reply.status == pb.STATUS_MOVE, reply
        run.forecast = run.forecast or reply.expected_seconds
        return str(reply.next_node)

    def learn(self, run: Run) -> None:
        steps = {"nodes": run.nodes, "actions": run.actions, "seconds": run.seconds}
        self.client.imprint(
            {**steps, "robot": run.robot, "start_time_us": microseconds(run.start_time)}
        )


# It yields the time at which it goes on.
Process = Generator[float, None, None]


class Fleet:
    """Each robot asks at every node, and imprints its run when it has arrived."""

    def __init__(self, ways: dict[Ends, Way], seed: int) -> None:
        self.ways = ways
        self.rng = random.Random(seed)
        self.now = 0.0
        self.runs: list[Run] = []
        # Per edge, when the robots that have entered it leave.
        self.leaving: dict[Ends, list[float]] = defaultdict(list)

    def cross(self, ends: Ends) -> float:
        way = self.ways[ends]
        ahead = self.leaving[ends] = [time for time in self.leaving[ends] if time > self.now]
        seconds = noisy(way.seconds, self.rng, way.noise) * (1 + way.crowding * len(ahead))
        seconds += max(ahead, default=self.now) - self.now if way.is_lift else 0
        ahead.append(self.now + seconds)
        return seconds

    def drive(self, router: Router, robot: str, start: str, goal: str) -> Process:
        run = Run(robot, goal, self.now, [start])
        while run.nodes[-1] != goal:
            target = router.next_node(run, self.now)
            run.seconds.append(self.cross((run.nodes[-1], target)))
            run.actions.append(target)
            run.nodes.append(target)
            yield self.now + run.seconds[-1]
        router.learn(run)
        self.runs.append(run)

    def simulate(self, starts: Iterable[tuple[float, Callable[[], Process]]]) -> None:
        """Runs the processes to their ends, each from its time."""
        order = itertools.count()
        waiting = [(time, next(order), begin()) for time, begin in starts]
        heapq.heapify(waiting)
        while waiting:
            self.now, _, process = heapq.heappop(waiting)
            if (time := next(process, None)) is not None:
                heapq.heappush(waiting, (time, next(order), process))
