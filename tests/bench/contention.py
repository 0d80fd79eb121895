"""The slowest answers while the memory changes, or while another client is greedy."""

import time
from dataclasses import replace

import numpy as np

from harness import pb

from .planning import MATRIX_SIDE, matrix_request, plan_request, random_trips, warm_up
from .report import duration
from .tools import BATCH, convert, drive, driving, encode, time_command
from .workloads import ROBOTS

PLANS_PER_ROBOT_SECOND = 2
IMPRINTS_PER_SECOND = 100


def more_runs(bench, workload, count, batch):
    """A file of imprints of further runs like the workload's."""
    runs = bench.rng.choice(workload.blocks[0], count)
    further = replace(workload, blocks=[runs], first_number=bench.take_run_numbers(count))
    return convert(further.write(bench.path("runs")), bench.path("frames"), "frames", batch)


def robots(bench, daemon, nodes, goals, seconds):
    """Each robot keeps its goal and its shift, and asks from ever new places."""
    rate = ROBOTS * PLANS_PER_ROBOT_SECOND
    jobs = random_trips(nodes, goals, 2 * ROBOTS, bench.rng)[:ROBOTS]
    for count in (1, int(PLANS_PER_ROBOT_SECOND * seconds * 2) + 2):
        trips = [
            (bench.rng.choice(nodes), goal, shift) for _ in range(count) for _, goal, shift in jobs
        ]
        requests = [plan_request(*trip) for trip in trips]
        if count == 1:
            drive(daemon, requests)
    return driving(daemon, requests, connections=ROBOTS, rate=rate, seconds=seconds, keep=True)


def close_nodes(bench, daemon, nodes, seconds):
    """Closes a node each second and reopens the last. Returns when each was surely shut."""
    closures, previous = [], None
    for _ in range(int(seconds)):
        node = f"n{bench.rng.choice(nodes)}"
        inhibition = daemon.client.inhibit(node)
        closures.append([node, time.monotonic(), np.inf])
        neighbours = daemon.client.call("list_episodes", node=node, page_size=1).episodes[0].nodes
        at = list(neighbours).index(node)
        probe = daemon.client.plan(
            neighbours[at - 1 if at else 1], node, context={"all": ["shift0"]}
        )
        assert probe.status == pb.STATUS_NO_ROUTE, "a stale closure"
        if previous:
            closures[-2][2] = time.monotonic()
            daemon.client.release(previous)
        previous = inhibition
        time.sleep(1)
    closures[-1][2] = time.monotonic()
    daemon.client.release(previous)
    return closures


def measure_fleet(bench, daemon, workload, nodes, goals):
    seconds = max(bench.seconds(20), 1)
    imprints = more_runs(bench, workload, int(2 * IMPRINTS_PER_SECOND * seconds), 1)
    everywhere = np.concatenate([np.repeat(goals[:4], len(nodes) // 4), nodes])
    asking = robots(bench, daemon, nodes, everywhere, seconds)
    bench.settle()
    with asking as outcome, driving(
        daemon, imprints, connections=8, rate=IMPRINTS_PER_SECOND, seconds=seconds
    ):
        closures = close_nodes(bench, daemon, nodes, seconds)
    timings = outcome[0]
    stale = sum(
        reply.plan_step.next_node == node and shut < start and end < opened
        for start, end, reply in zip(*timings)
        for node, shut, opened in closures
    )
    worst = np.quantile(timings.latencies, 0.99)
    assert not stale, "a plan led into a closure"
    bench.report.note(f"{ROBOTS} robots, p99 (5 ms)", workload, duration(worst), worst < 5e-3)


def disturbances(bench, daemon, workload, nodes):
    """Yields a name, a function that causes the disturbance, and about how long that may take."""
    contexts = [
        encode(
            "plan_step",
            {"node": f"n{start}", "goals": [f"n{goal}"], "context": {"none": [f"robot{i}"]}},
        )
        for i, (start, goal, _) in enumerate(random_trips(nodes, nodes, ROBOTS, bench.rng))
    ]
    seconds = bench.seconds(4)
    yield "a new context in every request", lambda: drive(
        daemon, contexts, seconds=seconds
    ), seconds
    varied = [plan_request(*trip) for trip in random_trips(nodes, nodes, 50_000, bench.rng)]
    yield "a new goal in every request", lambda: drive(
        daemon, varied, depth=64, seconds=seconds
    ), seconds
    matrices = [matrix_request(*bench.rng.choice(nodes, (2, MATRIX_SIDE))) for _ in range(200)]
    yield "matrices on four connections", lambda: drive(
        daemon, matrices, connections=4, seconds=seconds
    ), seconds
    sphere = [encode("get_cognitive_map", {"context": {"all": ["shift0", "load0"]}})]
    yield "a cognitive map", lambda: drive(daemon, sphere), seconds
    reports = [encode("get_report", {})] * 100
    yield "reports", lambda: drive(daemon, reports, seconds=seconds), seconds
    backup = bench.fresh_database("backup")
    yield "a backup", lambda: time_command(daemon, "backup", backup), seconds
    frames = more_runs(bench, workload, workload.episodes // 2, BATCH)
    yield "a bulk import", lambda: drive(daemon, frames, depth=4), seconds


def measure_disturbances(bench, daemon, workload, nodes, goals):
    for name, disturb, seconds in disturbances(bench, daemon, workload, nodes):
        warm_up(daemon, nodes, goals, bench.rng)
        asking = robots(bench, daemon, nodes, goals, seconds)
        bench.settle()
        with asking as outcome:
            disturb()
            end = time.monotonic()
        during = outcome[0].latencies[outcome[0].starts <= max(end, outcome[0].starts[0])]
        worst = np.quantile(during, 0.99)
        bench.report.note(f"Their p99 during {name}", workload, duration(worst))
