"""Runs enad beside its peers, and prints the table of docs/internals/results.md."""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

from harness import Credentials, Daemon

from . import calls, clients, contention, planning, replication, storing, trips, workloads
from .peers import Redis
from .report import Report
from .workloads import Workload

FLEET_SHAPE, FLEET_EPISODES = (100, 100), 1_000_000
WORKLOAD_PARTS = "plans clients paper storing fleet disturbances trips tls calls".split()
PARTS = [*WORKLOAD_PARTS, "replication"]


class Bench:
    def __init__(self, directory, redis, seed, scale):
        self.redis, self.report, self.scale = redis, Report(), scale
        self.rng = np.random.default_rng(seed)
        self._directory = Path(directory)
        self._next_run = 20 * FLEET_EPISODES

    def size(self, count):
        return max(int(count * self.scale), 20)

    def seconds(self, seconds):
        return max(seconds * self.scale, 0.1)

    def shape(self, shape):
        return tuple(max(int(side * self.scale**0.5), 6) for side in shape)

    def path(self, name):
        return self._directory / name

    def fresh_database(self, name):
        for leftover in self._directory.glob(f"{name}.db*"):
            leftover.unlink()
        return self.path(f"{name}.db")

    def take_run_numbers(self, count):
        self._next_run += count
        return self._next_run - count

    def settle(self):
        """Lets the disk finish with the benchmark's own files."""
        if self.scale == 1:
            os.sync()


def list_workloads(bench, data):
    fleet = bench.shape(FLEET_SHAPE), bench.size(FLEET_EPISODES), bench.rng
    yield "site", lambda: workloads.even((10, 20), bench.size(100_000), bench.rng)
    yield "fleet, even", lambda: workloads.even(*fleet)
    yield "fleet, docks", lambda: workloads.docked(*fleet)
    if data:
        yield "taxi", lambda: workloads.taxi(data)
        yield "warehouse", lambda: workloads.warehouse(data, bench.rng)


def measure_workload(bench, workload, nodes, parts):
    goals = planning.choose_goals(workload, nodes, bench.rng)
    is_main = workload.timed and workload.name in ("site", "fleet, even")
    with Daemon(bench.fresh_database("site")) as daemon:
        subject = daemon, workload, nodes, goals
        seconds = storing.imprint(bench, daemon, workload)
        if "storing" in parts:
            storing.measure_bulk(bench, workload, seconds)
        planning.warm_up(daemon, nodes, goals, bench.rng)
        bench.settle()
        if "plans" in parts:
            planning.measure_round_trips(bench, daemon, bench.redis, workload, nodes, goals)
        if "clients" in parts and is_main:
            clients.measure_grpc(bench, *subject)
            clients.measure_python_client(bench, *subject)
        if "paper" in parts and workload.timed:
            planning.measure_published_rule(bench, *subject)
        if "plans" in parts:
            planning.measure_new_goals(bench, *subject)
            planning.measure_matrix(bench, *subject[:3])
        if "storing" in parts:
            storing.measure_memory(bench, daemon, workload)
            storing.measure_restart(bench, daemon, workload, nodes)
        if "fleet" in parts and workload.is_fleet:
            contention.measure_fleet(bench, *subject)
        if "disturbances" in parts and workload.is_fleet and is_main:
            contention.measure_disturbances(bench, *subject)
        if "trips" in parts and workload.is_fleet and is_main:
            trips.measure_trips(bench, *subject)
    if "tls" in parts and is_main:
        measure_tls(bench, workload, nodes, goals)
    if "calls" in parts and is_main:
        calls.measure_calls(bench, workload)


def measure_tls(bench, workload, nodes, goals):
    credentials = Credentials(bench.path(f"credentials of {workload}"))
    with Daemon(bench.fresh_database("site")) as daemon:
        storing.imprint(bench, daemon, workload)
    with Daemon(daemon.db, credentials=credentials) as daemon, Redis(credentials) as redis:
        planning.warm_up(daemon, nodes, goals, bench.rng)
        bench.settle()
        planning.measure_round_trips(bench, daemon, redis, workload, nodes, goals)


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="adds the taxi and warehouse workloads")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--workload", default="", help="only those whose name contains this")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1, help="shrinks everything, for a trial")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    parts = set(arguments.parts)
    with tempfile.TemporaryDirectory() as directory, Redis() as redis:
        bench = Bench(directory, redis, arguments.seed, arguments.scale)
        for name, generate in list_workloads(bench, arguments.data):
            variants = [Workload(name, [], timed) for timed in (True, False)]
            variants = variants if variants[0].is_fleet else variants[:1]
            variants = [each for each in variants if arguments.workload in str(each)]
            if variants and parts & set(WORKLOAD_PARTS):
                blocks = generate()
                nodes = Workload(name, blocks).connected_nodes()
                for variant in variants:
                    measure_workload(bench, Workload(name, blocks, variant.timed), nodes, parts)
        if "replication" in parts:
            replication.measure_replication(bench, FLEET_SHAPE, FLEET_EPISODES)
    print(bench.report)


main()
