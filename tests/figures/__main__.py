"""Prints the figures, and fails if one misses its target."""

import argparse
import statistics
import sys
from pathlib import Path

from experiments.report import percent
from harness import temporary_daemon

from . import changing_site, sample_maps
from .arrival_times import report_arrival_times
from .closed_loop import report_closed_loop
from .office_robot import measure_office_robot, replay_office_robot
from .random_graph import MAX_EXCESS_STEPS, measure_random_graph
from .taxi import measure_taxi
from .tours import report_tours
from .trials import on_new_daemons, verdict
from .trips import report_trips

DATA = "aarhus", "care-home", "office-robot", "taxi", "maps"
GRAPH_SEEDS = range(10)
TAXI_SEEDS = range(3)
MIN_TAXI_F1 = 0.72


def report_office_robot(data):
    print("Office robot, imported by enactl")
    with temporary_daemon() as daemon:
        result = measure_office_robot(daemon, data / "office-robot")
    print(
        f"  {result.attempts} attempts became {result.steps_stored} steps"
        f" in {result.episodes} episodes\n"
        f"  {result.connected_pairs} connected pairs: {result.arrived} arrive step by step,"
        f" {result.cited_routes} get a whole route with episodes for every step"
    )
    is_met = result.connected_pairs == result.arrived == result.cited_routes
    return verdict("a route for every connected pair", is_met)


def report_office_replay(data: Path) -> bool:
    print("Office robot, replayed: enad's routes against mean edge times, by later traversals")
    report = replay_office_robot(data / "office-robot")
    enad, rival = report["enad"], report["mean_times"]
    both = rival["against_enad"]
    print(
        f"  of {report['trips']} trips, {enad['arrived']} arrive against {rival['arrived']},"
        f" and {enad['judged']} can be judged against {rival['judged']}\n"
        f"  on the {both['trips']} where both can, enad's routes take"
        f" {both['other_seconds'] / both['seconds'] - 1:+.1%}"
    )
    is_met = enad["arrived"] >= rival["arrived"] and both["other_seconds"] <= both["seconds"]
    return verdict("arrives as often as mean edge times, and takes no longer", is_met)


def report_taxi(data):
    print("Taxi trips, 20,000 imprinted and the rest held out at random")
    results = on_new_daemons(measure_taxi, TAXI_SEEDS, directory=data / "taxi")
    for seed, result in zip(TAXI_SEEDS, results):
        print(
            f"  split {seed}: {result.arrived} of {result.held_out} arrive,"
            f" mean edge F1 {result.f1:.4f} (fewest hops: {result.fewest_hops_f1:.4f})"
        )
    is_met = all(result.f1 >= MIN_TAXI_F1 for result in results)
    return verdict(f"F1 of at least {MIN_TAXI_F1} on every split", is_met)


def report_random_graphs():
    print("The paper's 100-node task, 3 walks a node (simulated)")
    results = on_new_daemons(measure_random_graph, GRAPH_SEEDS)
    for seed, result in zip(GRAPH_SEEDS, results):
        print(
            f"  graph {seed}: {percent(result.arrival)} arrive,"
            f" {result.excess:+.3%} steps over Dijkstra"
        )
    excess = statistics.fmean(result.excess for result in results)
    print(f"  mean: {excess:+.3%}")
    is_met = all(result.arrival == 1 for result in results) and excess <= MAX_EXCESS_STEPS
    return verdict(f"all arrive, within {MAX_EXCESS_STEPS:.1%} of Dijkstra", is_met)


def main():
    parser = argparse.ArgumentParser(prog="./dev figures", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help=f"holds {', '.join(DATA)}")
    data = parser.parse_args().data
    for name in DATA:
        if not (data / name).is_dir():
            parser.error(f"{data / name} is missing: docs/internals/results.md names its source")
    verdicts = [report_closed_loop(data), report_office_robot(data), report_office_replay(data)]
    verdicts += [report_arrival_times(data), report_taxi(data), report_random_graphs()]
    verdicts += [report_tours()]
    verdicts += [report() for report in (*changing_site.REPORTS, report_trips)]
    verdicts += [report(data / "maps") for report in sample_maps.REPORTS]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
