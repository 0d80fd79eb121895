"""Runs enad beside its peers, and prints the tables of docs/speed.md."""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

from harness import Credentials, Daemon

from . import calls, clients, contention, planning, replication, storing, workloads
from .peers import Redis
from .report import Report, duration
from .workloads import Workload

FLEET_SHAPE, FLEET_EPISODES = (100, 100), 1_000_000
WORKLOAD_PARTS = "round-trips peers new-goals storing fleet disturbances tls".split()
PARTS = [*WORKLOAD_PARTS, "clients", "calls", "scale", "replication"]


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
    is_fleet = workload.name.startswith("fleet")
    goals = planning.choose_goals(workload, nodes, bench.rng)
    with Daemon(bench.fresh_database("site")) as daemon:
        if "storing" in parts and storing.MEMORY_TITLE not in bench.report.tables:
            storing.measure_empty(bench, daemon)
        import_seconds = storing.imprint(bench, daemon, workload)
        if "storing" in parts:
            storing.measure_bulk(bench, workload, import_seconds)
        planning.warm_up(daemon, nodes, goals, bench.rng)
        bench.settle()
        if {"round-trips", "peers"} & parts:
            round_trip = planning.measure_round_trips(
                bench, daemon, bench.redis, workload, nodes, goals
            )
        if "peers" in parts:
            planning.measure_published_peers(bench, daemon, workload, nodes, goals, round_trip)
        if "new-goals" in parts:
            planning.measure_new_goals(bench, daemon, workload, nodes, goals)
        if "storing" in parts:
            storing.measure_memory(bench, daemon, workload)
        if "storing" in parts and is_fleet:
            storing.measure_restart(bench, daemon, workload, nodes, import_seconds)
        if "fleet" in parts and is_fleet:
            contention.measure_fleet(bench, daemon, workload, nodes, goals)
        if "disturbances" in parts and is_fleet and workload.timed:
            contention.measure_disturbances(bench, daemon, workload, nodes, goals)
    if "tls" in parts and workload.name == "fleet, docks" and workload.timed:
        measure_tls(bench, workload, nodes, goals)


def measure_tls(bench, workload, nodes, goals):
    credentials = Credentials(bench.path("credentials"))
    with Daemon(bench.fresh_database("site")) as daemon:
        storing.imprint(bench, daemon, workload)
    with Daemon(daemon.db, credentials=credentials) as daemon, Redis(credentials) as redis:
        planning.warm_up(daemon, nodes, goals, bench.rng)
        bench.settle()
        planning.measure_round_trips(bench, daemon, redis, workload, nodes, goals)


def measure_scale(bench, name, shape, millions):
    with Daemon(bench.fresh_database("site")) as daemon:
        seconds, count = 0, bench.size(FLEET_EPISODES)
        for part in range(millions):
            runs = workloads.even(bench.shape(shape), count, bench.rng)
            workload = Workload(name, runs, timed=True, first_number=part * count, seed=part)
            seconds += storing.imprint(bench, daemon, workload)
        nodes = workload.connected_nodes()
        restart, again = (storing.time_restart(daemon, nodes) for _ in range(2))
        goals = bench.rng.choice(nodes, planning.GOALS)
        planning.warm_up(daemon, nodes, goals, bench.rng)
        cells = {"Size": name, "Bulk imprint": duration(seconds), "Restart": duration(restart)}
        # A large file may have left the page cache before the first.
        cells["Restart again"] = duration(again)
        for heading, targets in ("Goal seen before", goals), ("New goal", nodes):
            trips = planning.random_trips(nodes, targets, bench.size(500), bench.rng)
            timings = planning.drive(daemon, [planning.plan_request(*trip) for trip in trips])
            cells[heading] = duration(np.median(timings.latencies))
        cells["Resident"] = f"{daemon.client.status().resident_bytes / 1e6:,.0f} MB"
        bench.report.add("Ten times the fleet", cells)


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
            variants = [Workload(name, [], timed) for timed in (False, True)]
            variants = [each for each in variants if arguments.workload in str(each)]
            if variants and parts & set(WORKLOAD_PARTS):
                blocks = generate()
                nodes = Workload(name, blocks).connected_nodes()
                for variant in variants:
                    measure_workload(bench, Workload(name, blocks, variant.timed), nodes, parts)
        if "clients" in parts:
            clients.measure_clients(bench, FLEET_SHAPE, FLEET_EPISODES)
        if "calls" in parts:
            calls.measure_calls(bench)
        if "scale" in parts:
            measure_scale(bench, "fleet", FLEET_SHAPE, 1)
            measure_scale(bench, "10x the episodes", FLEET_SHAPE, 10)
            measure_scale(bench, "10x the nodes", (316, 316), 1)
        if "replication" in parts:
            replication.measure_replication(bench, FLEET_SHAPE, FLEET_EPISODES)
    print(bench.report)


main()
