"""What trips under way do for a fleet: at two lifts, in a crowded warehouse, and in circles."""

import argparse
import itertools
import random
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

from harness import Client, temporary_daemon

from .closed_loop_routers import microseconds
from .closed_loop_sites import LAYOUTS
from .fleet import Enad, Ends, Fleet, Process, Router, Run, Way
from .trials import on_new_daemons, verdict

# The constants of trips were chosen on seeds below 100.
FIRST_SEED = 1000
SEEDS = 3
MAX_LIFT_EXCESS = 0.1
MIN_WAREHOUSE_GAIN = 0.15
# Two runs of the same router differ by about this much.
CHANCE = 0.005
MAX_LAPS = 2

WAVES = 40
WAVE_ROBOTS = 15
WAVE_INTERVAL_SECONDS = 900
WALK_SECONDS = 10.0
WAREHOUSE_ROBOTS = 50
STOPS = 12
JOBS = 72
CROWDINGS = 0.0, 0.5, 1.0, 2.0
CORRIDOR = 1.0, 1.0, 30.0, 30.0, 1.0, 1.0
FLIPPING_NOISES = 0.1, 0.2, 0.3
HOPELESS_LAPS = 20

NAMELESS, NAMED, KNOWING = "without trips", "with trips", "knows the queues"
# By router.
Runs = dict[str, list[Run]]


def mean_seconds(runs: list[Run]) -> float:
    return statistics.fmean(sum(run.seconds) for run in runs)


def with_and_without_trips(ways: dict[Ends, Way], simulate: Callable[[Router], list[Run]]) -> Runs:
    runs = {}
    for router in NAMELESS, NAMED:
        with temporary_daemon() as daemon:
            runs[router] = simulate(Enad(daemon.client, ways, named=router == NAMED))
    return runs


class Lifts(NamedTuple):
    """Waves of robots, which set off from one dock within `spread` seconds."""

    lift_seconds: tuple[float, float]
    spread: float

    def ways(self) -> dict[Ends, Way]:
        ways = {}
        for number, seconds in enumerate(self.lift_seconds, 1):
            ways["dock", f"lift-{number}"] = Way(WALK_SECONDS)
            ways[f"lift-{number}", f"top-{number}"] = Way(seconds, is_lift=True)
            ways[f"top-{number}", "ward"] = Way(WALK_SECONDS)
        return ways


LIFT_CASES = Lifts((20, 20), 0), Lifts((20, 20), 120), Lifts((20, 20), 240), Lifts((20, 35), 120)


class KnowsQueues:
    """Sends each robot to the lift that will have carried it first. It knows when each will be
    free, who is walking to it, and the true mean times."""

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


def measure_lifts(lifts: Lifts, waves: int, seed: int) -> Runs:
    ride = partial(ride_lifts, lifts, waves, seed)
    return {**with_and_without_trips(lifts.ways(), ride), KNOWING: ride(None)}


def warehouse_ways(layout: str, crowding: float, seed: int) -> dict[Ends, Way]:
    rng = random.Random(seed)
    ways = {}
    for passage in LAYOUTS[layout]().passages:
        start, end = ("-".join(map(str, place)) for place in passage)
        ways[start, end] = ways[end, start] = Way(rng.uniform(8, 12), crowding)
    return ways


def work_shift(
    ways: dict[Ends, Way], stops: list[str], jobs: int, seed: int, router: Router
) -> list[Run]:
    """Each robot drives from stop to stop without a break. Returns the runs of the middle of the
    shift: after a third of its jobs, and before the last sixth, when some robots have finished."""
    fleet = Fleet(ways, seed)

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


def measure_warehouse(layout: str, crowding: float, jobs: int, seed: int) -> Runs:
    ways = warehouse_ways(layout, crowding, seed)
    stops = random.Random(seed).sample(sorted({start for start, _ in ways}), STOPS)
    return with_and_without_trips(ways, partial(work_shift, ways, stops, jobs, seed))


def measure_flipping(noise: float, jobs: int, seed: int) -> Runs:
    """Between two equal corridors. Their first metres are short, so turning back costs little."""
    ways = {}
    for side in "north", "south":
        nodes = ["west", *(f"{side}-{number}" for number in range(len(CORRIDOR) - 1)), "east"]
        for (start, end), seconds in zip(itertools.pairwise(nodes), CORRIDOR):
            ways[start, end] = ways[end, start] = Way(seconds, noise=noise)
    return with_and_without_trips(ways, partial(work_shift, ways, ["west", "east"], jobs, seed))


def count_turns(runs: list[Run]) -> int:
    return sum(run.laps > 0 for run in runs)


def measure_circling(
    client: Client, seed: int, trips: int, *, timed: bool = True, robot: str = "r"
) -> list[int]:
    """Each trip's laps. One step of its first route has begun to end where the robot was before."""
    rng = random.Random(seed)
    ways = warehouse_ways("halls", 0, seed)
    places = sorted({start for start, _ in ways})
    client.imprint(
        *(
            {"nodes": ends, "seconds": [way.seconds] * timed, "start_time_us": microseconds(0)}
            for ends, way in ways.items()
        )
    )
    laps: list[int] = []
    while len(laps) < trips:
        start, goal = rng.sample(places, 2)
        now = 3600.0 * (len(laps) + 1)
        route = client.route(start, goal, depart_us=microseconds(now))
        if len(route) < 3:
            continue
        broken = rng.randrange(1, len(route) - 1)
        ends_in = {(route[broken], route[broken + 1]): route[rng.randrange(broken)]}
        run = Run(robot, goal, now, [start])
        while run.nodes[-1] != goal and run.laps < HOPELESS_LAPS:
            depart_us = microseconds(now + 10 * len(run.actions))
            target = client.plan(run.nodes[-1], goal, robot=robot, depart_us=depart_us).next_node
            run.actions.append(target)
            run.nodes.append(ends_in.get((run.nodes[-1], target), target))
        laps.append(run.laps)
    return laps


def print_row(case: str, results: list[Runs]) -> dict[str, float]:
    means = {
        router: statistics.fmean(mean_seconds(runs[router]) for runs in results)
        for router in results[0]
    }
    print(f"  {case}: " + ", ".join(f"{each:.1f} s {router}" for router, each in means.items()))
    return means


def report_lifts(pool: Executor, seeds: range) -> bool:
    print(f"Two lifts, in waves of {WAVE_ROBOTS} robots (simulated)")
    excesses = []
    for lifts in LIFT_CASES:
        case = "rides of {} s and {} s, setting off within {} s".format(*lifts[0], lifts.spread)
        means = print_row(case, list(pool.map(partial(measure_lifts, lifts, WAVES), seeds)))
        excesses.append(means[NAMED] / means[KNOWING] - 1)
    target = f"within {MAX_LIFT_EXCESS:.0%} of knowing the queues ({max(excesses):+.1%} at worst)"
    return verdict(target, max(excesses) <= MAX_LIFT_EXCESS)


def forecast_error(runs: list[Run]) -> float:
    return statistics.fmean(run.forecast for run in runs) / mean_seconds(runs) - 1


def report_warehouses(pool: Executor, seeds: range) -> bool:
    print(f"{WAREHOUSE_ROBOTS} robots, where each one on an edge adds to its time (simulated)")
    gains: dict[float, list[float]] = {crowding: [] for crowding in CROWDINGS}
    laps = 0
    for crowding, layout in itertools.product(CROWDINGS, ("halls", "warehouse")):
        results = list(pool.map(partial(measure_warehouse, layout, crowding, JOBS), seeds))
        means = print_row(f"{layout}, adding {crowding:.0%}", results)
        gains[crowding].append(1 - means[NAMED] / means[NAMELESS])
        named = [run for runs in results for run in runs[NAMED]]
        laps = max(laps, *(run.laps for run in named))
        print(
            f"    {gains[crowding][-1]:.1%} quicker; forecasts {forecast_error(named):+.1%};"
            f" {count_turns(named)} of {len(named)} turn back",
            flush=True,
        )
    targets = {
        f"{MIN_WAREHOUSE_GAIN:.0%} quicker where each adds {CROWDINGS[-1]:.0%}": (
            min(gains[CROWDINGS[-1]]) >= MIN_WAREHOUSE_GAIN
        ),
        "no slower anywhere": min(map(min, gains.values())) >= -CHANCE,
        f"no robot circles more than {MAX_LAPS} times": laps <= MAX_LAPS,
    }
    return all([verdict(target, is_met) for target, is_met in targets.items()])


def report_circling(seeds: range) -> bool:
    print("A step has begun to end where the robot was before (simulated)")
    laps = {}
    for router, robot in (NAMELESS, ""), (NAMED, "r"):
        laps[router] = [
            each
            for timed in (True, False)
            for site in on_new_daemons(measure_circling, seeds, trips=50, timed=timed, robot=robot)
            for each in site
        ]
        print(f"  {router}: trips by their laps: {dict(sorted(Counter(laps[router]).items()))}")
    return verdict(f"no robot circles more than {MAX_LAPS} times", max(laps[NAMED]) <= MAX_LAPS)


def report_flipping(pool: Executor, seeds: range) -> bool:
    print("Two equal corridors, while the fleet's runs keep moving the prices (simulated)")
    turns = 0
    for noise in FLIPPING_NOISES:
        results = list(pool.map(partial(measure_flipping, noise, JOBS), seeds))
        for router in NAMELESS, NAMED:
            runs = [run for each in results for run in each[router]]
            turns += count_turns(runs) if router == NAMED else 0
            print(f"  times vary by {noise:.0%}, {router}: {count_turns(runs)} of {len(runs)} turn")
    return verdict("no robot turns back", turns == 0)


def report_trips(first_seed: int = FIRST_SEED) -> bool:
    seeds = range(first_seed, first_seed + SEEDS)
    with ProcessPoolExecutor() as pool:
        verdicts = [report(pool, seeds) for report in (report_lifts, report_flipping)]
        verdicts += [report_circling(seeds), report_warehouses(pool, seeds)]
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first of the seeds")
    return 0 if report_trips(parser.parse_args().seed) else 1


if __name__ == "__main__":
    sys.exit(main())
