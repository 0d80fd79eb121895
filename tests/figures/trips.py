"""What trips under way do for a fleet: at two lifts, in a crowded warehouse, and in circles."""

import argparse
import itertools
import random
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from harness import temporary_daemon

from .closed_loop_sites import LAYOUTS
from .fleet import Enad, Ends, Fleet, Process, Router, Run, Way
from .trials import verdict

# The constants of trips were chosen on seeds below 100.
FIRST_SEED = 1000
MAX_LIFT_EXCESS = 0.1
MIN_WAREHOUSE_GAIN = 0.15
# Two runs of the same router differ by about this much.
CHANCE = 0.005
MAX_LAPS = 2

WAVE_ROBOTS = 15
WAVE_INTERVAL_SECONDS = 900
WALK_SECONDS = 10.0
WAREHOUSE_ROBOTS = 50
STOPS = 12


def mean_seconds(runs: list[Run]) -> float:
    return statistics.fmean(sum(run.seconds) for run in runs)


def with_enad(
    ways: dict[Ends, Way], simulate: Callable[[Router], list[Run]], *, named: bool
) -> list[Run]:
    with temporary_daemon() as daemon:
        return simulate(Enad(daemon.client, ways, named=named))


class Lifts(NamedTuple):
    """Waves of robots, which set off from one dock within `spread` seconds."""

    lift_seconds: tuple[float, ...]
    spread: float

    def ways(self) -> dict[Ends, Way]:
        ways = {}
        for number, seconds in enumerate(self.lift_seconds, 1):
            ways["dock", f"lift-{number}"] = Way(WALK_SECONDS)
            ways[f"lift-{number}", f"top-{number}"] = Way(seconds, is_lift=True)
            ways[f"top-{number}", "ward"] = Way(WALK_SECONDS)
        return ways


class KnowsQueues:
    """Sends each robot to the lift that will have carried it first. It knows when each will be free,
    who is walking to it, and the true mean times."""

    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        self.lifts = [ends for ends, way in fleet.ways.items() if way.is_lift]

    def end_of_ride(self, lift: Ends, time: float) -> float:
        seconds = self.fleet.ways[lift].seconds
        free = max([time, *self.fleet.leaving[lift]])
        for arrival in sorted(self.fleet.leaving["dock", lift[0]]):
            free = max(free, arrival) + seconds if arrival > time else free
        return max(free, time + WALK_SECONDS) + seconds

    def next_node(self, run: Run, time: float) -> str:
        if run.nodes[-1] == "dock":
            return min(self.lifts, key=lambda lift: self.end_of_ride(lift, time))[0]
        return next(end for start, end in self.fleet.ways if start == run.nodes[-1])

    def learn(self, run: Run) -> None:
        pass


def ride_lifts(lifts: Lifts, waves: int, seed: int, router: Router | None) -> list[Run]:
    """The runs of the second half. Without a router, it takes the one that knows the queues."""
    fleet = Fleet(lifts.ways(), seed)
    rng = random.Random(seed)
    fleet.simulate(
        (
            wave * WAVE_INTERVAL_SECONDS + rng.uniform(0, lifts.spread),
            partial(fleet.drive, router or KnowsQueues(fleet), f"r{robot}", "dock", "ward"),
        )
        for wave, robot in itertools.product(range(waves), range(WAVE_ROBOTS))
    )
    return fleet.runs[len(fleet.runs) // 2 :]


def measure_lifts(lifts: Lifts, waves: int, seed: int) -> dict[str, list[Run]]:
    ride = partial(ride_lifts, lifts, waves, seed)
    return {
        "without trips": with_enad(lifts.ways(), ride, named=False),
        "with trips": with_enad(lifts.ways(), ride, named=True),
        "knows the queues": ride(None),
    }


def warehouse_ways(layout: str, crowding: float, seed: int) -> dict[Ends, Way]:
    rng = random.Random(seed)
    ways = {}
    for passage in LAYOUTS[layout]().passages:
        start, end = ("-".join(map(str, place)) for place in passage)
        ways[start, end] = ways[end, start] = Way(rng.uniform(8, 12), crowding)
    return ways


def work_in_warehouse(ways: dict[Ends, Way], jobs: int, seed: int, router: Router) -> list[Run]:
    """Each robot drives from stop to stop without a break. Returns the runs of the middle of the
    shift: after a third of its jobs, and before the last sixth, when some robots have finished."""
    fleet = Fleet(ways, seed)
    stops = random.Random(seed).sample(sorted({start for start, _ in ways}), STOPS)

    def work(robot: int) -> Process:
        rng = random.Random(seed * WAREHOUSE_ROBOTS + robot)
        here = rng.choice(stops)
        for _ in range(jobs):
            goal = rng.choice([stop for stop in stops if stop != here])
            yield from fleet.drive(router, f"r{robot}", here, goal)
            here = goal

    fleet.simulate((float(robot), partial(work, robot)) for robot in range(WAREHOUSE_ROBOTS))
    by_robot = itertools.groupby(sorted(fleet.runs, key=lambda run: run.robot), lambda r: r.robot)
    return [run for _, runs in by_robot for run in list(runs)[jobs // 3 : jobs - jobs // 6]]


def measure_warehouse(layout: str, crowding: float, jobs: int, seed: int) -> dict[str, list[Run]]:
    ways = warehouse_ways(layout, crowding, seed)
    work = partial(work_in_warehouse, ways, jobs, seed)
    return {
        "without trips": with_enad(ways, work, named=False),
        "with trips": with_enad(ways, work, named=True),
    }
