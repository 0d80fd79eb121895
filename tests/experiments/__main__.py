"""Runs the paper's experiments, draws the plots, and fails if a figure misses its target."""

import argparse
import sys
import zlib
from pathlib import Path

import numpy as np

from harness import SOURCE_DIR

from . import codes, cognitive_map, contexts, foraging, graphs, learning, maze, pre_mdps, risk
from .report import COLUMNS, Report

EXPERIMENTS = {
    "small-graph": graphs.report_small_graph,
    "large-graph": graphs.report_large_graph,
    "graph-curves": graphs.report_curves,
    "directed": graphs.report_directed,
    "codes": codes.report_codes,
    "contexts": contexts.report_contexts,
    "pre-mdp": pre_mdps.report_benchmark,
    "pre-mdp-scarce": pre_mdps.report_scarce,
    "risk": risk.report_risk,
    "foraging": foraging.report_foraging,
    "maze": maze.report_maze,
    "learning": learning.report_learning,
    "cognitive-map": cognitive_map.report_map,
}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev experiments", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(EXPERIMENTS)} (default: all)"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument(
        "--plots",
        type=Path,
        default=SOURCE_DIR / "docs/internals/plots",
        metavar="DIR",
        help="default: docs/internals/plots",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in EXPERIMENTS]:
        parser.error(f"no experiment is called {unknown[0]}: try {', '.join(EXPERIMENTS)}")
    if arguments.seed < 0:
        parser.error("the seed cannot be negative")
    return arguments


def main():
    arguments = parse_arguments()
    report = Report(arguments.plots)
    for name in arguments.names or EXPERIMENTS:
        print(name, flush=True)
        # A stream of its own gives an experiment the same figures alone as in a full run.
        rng = np.random.default_rng([arguments.seed, zlib.crc32(name.encode())])
        EXPERIMENTS[name](report, rng)
    if report.rows:
        report.table(COLUMNS, report.rows)
    for text in report.missed:
        print(f"MISSED: {text}")
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
