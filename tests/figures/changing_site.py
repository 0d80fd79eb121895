"""Prints the figures for contexts and a changing site. All are simulated."""

import itertools
import statistics

from . import corridors, shifts
from .trials import on_new_daemons, verdict

WAREHOUSE_SEEDS = range(5)
SEEDS = range(10)


def summary(counts):
    return f"mean {statistics.fmean(counts):.1f}, most {max(counts)}"


def report_contexts():
    print("Warehouse with shifts (simulated): time over the optimum")
    removed = []
    for excess in on_new_daemons(shifts.measure_excess, WAREHOUSE_SEEDS, size=shifts.FULL_SIZE):
        removed += [shifts.gap_removed(excess, part) for part in ("all", "prefer")]
        print(
            "  " + ", ".join(f"{planner} {share:+.2%}" for planner, share in excess.items()),
            "(gap removed: {:.0%} and {:.0%})".format(*removed[-2:]),
        )
    return verdict("a context removes half of the gap", min(removed) >= shifts.MIN_GAP_REMOVED)


def report_adaptation():
    print("A lasting change (simulated): traversals until the routes adapt")
    results = {
        f"warehouse aisle {slowdown} times slower": on_new_daemons(
            shifts.measure_adaptation, SEEDS, size=shifts.FULL_SIZE, slowdown=slowdown
        )
        for slowdown in (1.5, 3)
    } | {
        f"corridor faster, {noise:.0%} noise": on_new_daemons(
            corridors.measure_speedup, SEEDS, noise=noise
        )
        for noise in (0.1, 0.3)
    }
    for case, counts in results.items():
        print(f"  {case}: {summary(counts)}")
    is_met = max(map(max, results.values())) <= shifts.MAX_TRAVERSALS
    return verdict(f"within {shifts.MAX_TRAVERSALS}", is_met)


def report_recovery():
    print("One failure (simulated): jobs until the edge is advised again")
    most = 0
    for failure, successes in itertools.product(corridors.FAILURES, (1, 20)):
        tried, settled = zip(
            *on_new_daemons(corridors.measure_recovery, SEEDS, failure=failure, successes=successes)
        )
        most = max(most, *tried)
        print(
            f"  {failure} after {successes} good runs: {summary(tried)};"
            f" without a trial: {summary(settled)}"
        )
    return verdict("it is advised again", most < corridors.MAX_JOBS)


REPORTS = [report_contexts, report_adaptation, report_recovery]
