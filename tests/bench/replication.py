"""Gateways that share one memory: closures, planning, catching up, and what the broker costs."""

import contextlib
import os
import time
from pathlib import Path

import numpy as np

from harness import Daemon
from harness.broker import Broker
from harness.site import Site, is_in_step

from . import storing, workloads
from .contention import IMPRINTS_PER_SECOND, more_runs, robots
from .planning import choose_goals, warm_up
from .report import duration, ratio
from .tools import BATCH, LONGEST_SECONDS, drive, driving
from .workloads import Workload

CLOSURES = 1000
ROUNDS, ROUND_SECONDS = 6, 5
WEAK_MEGABITS, WEAK_EPISODES = 2, 10_000
CROWD, CROWD_SECONDS = 100, 20


def wait_for(gateway, episodes):
    deadline = time.monotonic() + LONGEST_SECONDS
    while not (gateway.client.status().episodes == episodes and is_in_step(gateway)):
        assert time.monotonic() < deadline, gateway.log
        time.sleep(0.02)


def join(bench, broker, name):
    return Daemon(bench.fresh_database(name), "--nats", broker.url, "--site", "bench")


def usage(server):
    """Processor seconds and resident bytes."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    ticks = int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK"), int(fields[21]) * os.sysconf("SC_PAGE_SIZE")


def stored_bytes(broker):
    with broker.connect() as nats:
        return nats.api("INFO")["storage"]


def time_closures(maker, others, count, pause=0.005):
    """From sending the request until a watcher at the last of the others has heard of it."""
    watchers = [
        (client, client.send("watch_inhibitions")) for client in map(Daemon.connect, others)
    ]

    def wait_until_closed(wanted):
        for client, watch in watchers:
            while len(client.result("watch_inhibitions", watch).inhibitions) != wanted:
                continue

    wait_until_closed(0)
    times = []
    for _ in range(count):
        time.sleep(pause)
        start = time.perf_counter()
        inhibition = maker.client.inhibit("somewhere")
        wait_until_closed(1)
        times.append(time.perf_counter() - start)
        maker.client.release(inhibition)
        wait_until_closed(0)
    for client, _ in watchers:
        client.close()
    return times


def report_closures(bench, situation, times, is_target=True):
    worst = np.quantile(times, 0.99)
    cells = {"Situation": situation, "Median": duration(np.median(times)), "p99": duration(worst)}
    title = "A closure reaches the other gateways: p99 under 50 ms"
    bench.report.add(title, cells, worst < 0.05 if is_target else None)


@contextlib.contextmanager
def imprinting(bench, workload, seconds, *gateways):
    """Each gets the same runs."""
    runs = more_runs(bench, workload, int(2 * IMPRINTS_PER_SECOND * seconds) + 20, 1)
    settings = dict(connections=8, rate=IMPRINTS_PER_SECOND, seconds=seconds)
    with contextlib.ExitStack() as running:
        for gateway in gateways:
            running.enter_context(driving(gateway, runs, **settings))
        yield


def measure_planning(bench, workload, lone, shared, other):
    """The two are asked in turn, and learn all the time, so the machine is equally busy: the lone
    one from its robots, the shared one through the broker."""
    nodes = workload.connected_nodes()
    goals = choose_goals(workload, nodes, bench.rng)
    seconds = max(bench.seconds(ROUND_SECONDS), 0.5)
    latencies = {lone: [], shared: []}
    for gateway in latencies:
        warm_up(gateway, nodes, goals, bench.rng)
    for _ in range(ROUNDS if bench.scale == 1 else 1):
        seed = bench.rng.integers(2**32)
        for gateway in bench.rng.permutation(list(latencies)):
            bench.rng = np.random.default_rng(seed)
            asking = robots(bench, gateway, nodes, goals, seconds)
            with imprinting(bench, workload, seconds, lone, other), asking as outcome:
                pass
            latencies[gateway].extend(outcome[0].latencies)
    for name, share in ("Median", 0.5), ("p99", 0.99):
        alone, together = (np.quantile(each, share) for each in latencies.values())
        cells = {"Latency": name, "Lone": duration(alone), "One of three": duration(together)}
        title = "Plan-step beside other gateways: within 10% of a lone one"
        bench.report.add(
            title, {**cells, "Ratio": ratio(together / alone)}, together <= 1.1 * alone
        )


def measure_trio(bench, workload):
    with contextlib.ExitStack() as running:
        lone = running.enter_context(Daemon(bench.fresh_database("lone")))
        local = storing.imprint(bench, lone, workload)
        lone_bytes = lone.client.status().database_bytes
        broker = running.enter_context(Broker(bench.path("trio")))
        first = running.enter_context(join(bench, broker, "first"))
        joined = storing.imprint(bench, first, workload)
        wait_for(first, workload.episodes)

        bench.settle()
        start = time.perf_counter()
        second = running.enter_context(join(bench, broker, "second"))
        wait_for(second, workload.episodes)
        seconds = time.perf_counter() - start
        cells = {
            "Episodes": f"{workload.episodes:,}",
            "Bulk imprint, lone": duration(local),
            "Bulk imprint, shared": duration(joined),
            "Catching up": duration(seconds),
            "Ratio": ratio(seconds / local),
        }
        title = "A new gateway catches up: within 3x of a lone one's bulk imprint"
        bench.report.add(title, cells, seconds <= 3 * local)
        sizes = {
            "Lone database": lone_bytes,
            "Shared database": second.client.status().database_bytes,
            "Broker's store": stored_bytes(broker),
        }
        cells = {name: f"{size / workload.episodes:,.0f}" for name, size in sizes.items()}
        bench.report.add("Bytes an episode", {"Workload": str(workload), **cells})

        third = running.enter_context(join(bench, broker, "third"))
        times = []
        while third.client.status().episodes < workload.episodes or not times:
            times += time_closures(first, [second], 5)
        report_closures(bench, "while a third gateway catches up", times)
        wait_for(third, workload.episodes)
        bench.settle()
        measure_planning(bench, workload, lone, second, first)
        report_closures(
            bench, "three gateways", time_closures(first, [second, third], bench.size(CLOSURES))
        )
        with imprinting(bench, workload, bench.seconds(20), second):
            times = time_closures(first, [second, third], bench.size(CLOSURES))
        report_closures(bench, f"three gateways, {IMPRINTS_PER_SECOND} imprints/s", times)


def measure_crowd(bench, workload):
    """All on one machine, so only the broker's costs mean much."""
    count, seconds = CROWD if bench.scale == 1 else 3, bench.seconds(CROWD_SECONDS)
    with contextlib.ExitStack() as running:
        broker = running.enter_context(Broker(bench.path("crowd")))
        gateways = [running.enter_context(join(bench, broker, f"crowd{n}")) for n in range(count)]

        def traffic():
            for gateway in gateways:
                wait_for(gateway, gateways[0].client.status().episodes)
            links = [gateway.client.status().replication for gateway in gateways]
            counts = [(each.bytes_sent, each.bytes_received) for each in links]
            return np.array([time.monotonic(), usage(broker)[0], *np.sum(counts, axis=0)])

        def measure(situation, act):
            before = traffic()
            act()
            elapsed, processor, sent, received = traffic() - before
            cells = {
                "Situation": situation,
                "Time": duration(elapsed),
                "Processor": duration(processor),
                "Resident": f"{usage(broker)[1] / 1e6:.0f} MB",
                "Records in": f"{sent / 1e6:.2f} MB",
                "Records out": f"{received / 1e6:.1f} MB",
                "Store": f"{stored_bytes(broker) / 1e6:.2f} MB",
            }
            bench.report.add(f"The broker of {count} gateways", cells)

        def imprint():
            with imprinting(bench, workload, seconds, gateways[0]):
                pass

        def empty_stream():
            with broker.connect() as nats:
                nats.api("STREAM.PURGE.enad_bench_default_memory")
            while not all(each.client.status().replication.stream_losses for each in gateways):
                time.sleep(0.1)

        measure("idle", lambda: time.sleep(seconds))
        measure(f"{IMPRINTS_PER_SECOND} imprints/s, one at a time", imprint)
        measure("refilling those", empty_stream)
        times = time_closures(gateways[0], gateways[1:], bench.size(100))
        report_closures(bench, f"{count} gateways on one machine", times, is_target=False)


def measure_weak_uplink(bench, workload):
    with Site(bench.path("weak")) as site:
        hub, leaf = site.add_hub_and_leaf(bytes_per_second=WEAK_MEGABITS * 1e6 / 8)
        far = site.add(broker=hub)
        bridge, near = site.add("--nats-domains", "hall,hub", broker=leaf), site.add(broker=leaf)
        for gateway in far, bridge, near:
            wait_for(gateway, 0)
        situation = f"through a leaf node at {WEAK_MEGABITS} Mbit/s"
        report_closures(bench, situation, time_closures(far, [near], bench.size(200)), False)
        count = bench.size(WEAK_EPISODES)
        drive(far, more_runs(bench, workload, count, BATCH))
        times = []
        while near.client.status().episodes < count or not times:
            times += time_closures(far, [near], 1, pause=0.1)
        report_closures(bench, f"{situation}, which episodes fill", times, False)


def measure_replication(bench, shape, episodes):
    runs = workloads.docked(bench.shape(shape), bench.size(episodes), bench.rng)
    workload = Workload("fleet, docks", runs, timed=True)
    measure_trio(bench, workload)
    measure_weak_uplink(bench, workload)
    measure_crowd(bench, workload)
