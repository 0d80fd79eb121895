"""Routers that learn only from the trips that they advised, against one that knows the truth."""

import argparse
import heapq
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from harness import temporary_daemon

from .closed_loop_routers import PLAIN_ROUTERS, Enad, Router, ShortestPaths, Step
from .closed_loop_sites import LAYOUTS
from .closed_loop_worlds import SLOT_SECONDS, TROUBLES, Job, World, aarhus_world, simulated_world
from .trials import verdict

FAILED_TRY_SECONDS = 30.0
STALL_SECONDS = 60, 1800
# The cost model's constants were chosen on seeds below 100.
FIRST_SEED = 1000
# The gap between two good routers varies by over half a point from one set of stops to the next.
AARHUS_SETS = 12
MAX_SHARE_OF_PLAIN_EXCESS = 0.7
MAX_LAG = 0.01

ALL_TROUBLES = "all five"
AARHUS = "Aarhus"

# By router.
Excesses = dict[str, float]


def drive(
    world: World, router: Router, job: Job, rng: np.random.Generator
) -> tuple[list[Step], float]:
    """The run as logged, and its true time without noise. The site stays as at the departure."""
    slot = int(job.depart // SLOT_SECONDS)
    run: list[Step] = []
    avoid: list[int] = []
    node, time, true_seconds = job.start, job.depart, 0.0
    while node != job.goal:
        for edge in router.route(node, job.goal, time, avoid):
            failed = bool(world.shut[slot, edge])
            mean = FAILED_TRY_SECONDS if failed else float(world.seconds[slot, edge])
            seconds = mean * rng.lognormal(-world.noise**2 / 2, world.noise)
            stall = rng.uniform(*STALL_SECONDS) if rng.random() < world.stall_share else 0.0
            run.append(Step(edge, time, seconds + stall, failed))
            time += seconds
            true_seconds += mean
            if failed:
                avoid.append(edge)
                break
            node = world.edges[edge].end
    return run, true_seconds


def trip_seconds(world: World, router: Router) -> list[float]:
    rng = np.random.default_rng(0)
    under_way: list[tuple[float, list[Step]]] = []
    times = []
    for job in world.jobs:
        while under_way and under_way[0][0] <= job.depart:
            router.learn(heapq.heappop(under_way)[1])
        run, seconds = drive(world, router, job, rng)
        heapq.heappush(under_way, (job.depart + seconds, run))
        times.append(seconds)
    return times


def best_seconds(world: World, jobs: list[Job]) -> float:
    paths = ShortestPaths(world)
    total = 0.0
    for depart, start, goal in jobs:
        slot = int(depart // SLOT_SECONDS)
        shut = np.flatnonzero(world.shut[slot]).tolist()
        total += world.seconds[slot, paths.route(world.seconds[slot], start, goal, shut)].sum()
    return total


def measure(make_world: Callable[[], World]) -> Excesses:
    """How much longer than the best possible each router's trips take, in the second half."""
    world = make_world()
    times = {name: trip_seconds(world, make(world)) for name, make in PLAIN_ROUTERS.items()}
    with temporary_daemon() as daemon:
        times["enad"] = trip_seconds(world, Enad(world, daemon.client))
    half = len(world.jobs) // 2
    best = best_seconds(world, world.jobs[half:])
    return {name: sum(seconds[half:]) / best - 1 for name, seconds in times.items()}


def cases(data: Path, first_seed: int) -> dict[str, list[Callable[[], World]]]:
    def sites(troubles: tuple[str, ...], seeds_each: int) -> list[Callable[[], World]]:
        seeds = range(first_seed, first_seed + seeds_each)
        return [partial(simulated_world, name, troubles, s) for name in LAYOUTS for s in seeds]

    return {
        "calm": sites((), 1),
        **{trouble: sites((trouble,), 1) for trouble in TROUBLES},
        ALL_TROUBLES: sites(TROUBLES, 2),
        AARHUS: [
            partial(aarhus_world, data / "aarhus", first_seed + i) for i in range(AARHUS_SETS)
        ],
    }


def judge(table: dict[str, Excesses]) -> bool:
    enad = {case: row["enad"] for case, row in table.items()}
    plain = {case: min(row[name] for name in PLAIN_ROUTERS) for case, row in table.items()}
    share = enad[ALL_TROUBLES] / plain[ALL_TROUBLES]
    print(f"  with all five, enad has {share:.2f} of the best plain router's excess")
    targets = {
        f"at most {MAX_SHARE_OF_PLAIN_EXCESS} of it": share <= MAX_SHARE_OF_PLAIN_EXCESS,
        "within a point of the best plain router, when calm and with each trouble alone": all(
            enad[case] <= plain[case] + MAX_LAG for case in ("calm", *TROUBLES)
        ),
        "ahead of the best plain router in Aarhus": enad[AARHUS] < plain[AARHUS],
    }
    verdicts = [verdict(target, is_met) for target, is_met in targets.items()]
    return all(verdicts)


def report_closed_loop(data: Path, first_seed: int = FIRST_SEED) -> bool:
    print("Closed loop: time over the best possible, in weeks 3 and 4 (simulated but for Aarhus)")
    routers = [*PLAIN_ROUTERS, "enad"]
    print(f"  {'':10}{'sites':>5}" + "".join(f"{name:>16}" for name in routers))
    table = {}
    with ProcessPoolExecutor() as pool:
        pending = {
            case: pool.map(measure, worlds) for case, worlds in cases(data, first_seed).items()
        }
        for case, results in pending.items():
            sites = list(results)
            table[case] = {name: statistics.fmean(site[name] for site in sites) for name in routers}
            cells = "".join(f"{excess:16.1%}" for excess in table[case].values())
            print(f"  {case:10}{len(sites):5}{cells}", flush=True)
    return judge(table)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="holds aarhus/")
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first of the seeds")
    arguments = parser.parse_args()
    return 0 if report_closed_loop(arguments.data, arguments.seed) else 1


if __name__ == "__main__":
    sys.exit(main())
