"""Prints the figures for contexts and a changing site. All are simulated."""

import itertools
import statistics

from . import corridors, shifts
from .trials import on_new_daemons, verdict

WAREHOUSE_SEEDS = range(5)
SEEDS = range(10)
FLIP_JOBS = 500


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
        counts = on_new_daemons(
            corridors.measure_recovery, SEEDS, failure=failure, successes=successes
        )
        most = max(most, *counts)
        print(f"  {failure} after {successes} good runs: {summary(counts)}")
    return verdict("it is advised again", most < corridors.MAX_JOBS)


def mean_flips(share, difference):
    settings = {"jobs": FLIP_JOBS, "difference": difference, "share": share}
    ours, plain = zip(*on_new_daemons(corridors.measure_flips, SEEDS, **settings))
    traffic = f"{share:.0%} take the slower" if share else "robots follow the advice"
    print(f"  {traffic}, {difference:.0%} apart: {summary(ours)} (mean times: {summary(plain)})")
    return statistics.fmean(ours)


def report_flips():
    print(f"Near-equal corridors (simulated): flips in {FLIP_JOBS} jobs")
    means = [mean_flips(*case) for case in itertools.product((None, 0.5, 0.55, 0.7), (0, 0.02))]
    print("  at the rule's thresholds, with no target:")
    for case in (2 / 3, 0), (0.5, 0.05), (None, 0.05):
        mean_flips(*case)
    allowed = corridors.MAX_FLIPS_PER_JOB * FLIP_JOBS
    return verdict(f"a mean of at most {allowed:.0f} in every case", max(means) <= allowed)


REPORTS = [report_contexts, report_adaptation, report_recovery, report_flips]
