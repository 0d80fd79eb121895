"""Robots that give their names, on a site without queues and on one where every edge has them."""

import numpy as np

from .contention import PLANS_PER_ROBOT_SECOND
from .planning import assert_full_answers, plan_request, random_trips
from .report import against, duration
from .tools import BATCH, apart, drive, encode
from .workloads import FIRST_START_US, ROBOTS, SHIFTS, edge_milliseconds

ASKS_A_STEP = 20
WAVES, WAVE_ROBOTS = 2, 3


def follow_routes(bench, daemon, nodes, goals, rounds):
    """For each round, where each robot asks from: it moves along the route of an empty site."""
    jobs = []
    for start, goal, shift in random_trips(nodes, goals, 2 * ROBOTS, bench.rng)[:ROBOTS]:
        route = daemon.client.route(f"n{start}", f"n{goal}", context={"all": [f"shift{shift}"]})
        jobs.append(([int(node[1:]) for node in route[:-1]], goal, shift))
    return [
        (f"robot{robot}", route[min((turn + robot) // ASKS_A_STEP, len(route) - 1)], goal, shift)
        for turn in range(rounds)
        for robot, (route, goal, shift) in enumerate(jobs)
    ]


def add_queues(bench, daemon, workload):
    """On every edge, a few waves in which each robot ahead doubles the time."""
    edges = workload.edges()
    # After every run so far, since only the newest passages count.
    first_us = FIRST_START_US + (bench.take_run_numbers((WAVES + 1) * 3600) + 3600) * 10**6
    episodes = [
        {
            "nodes": [f"n{start}", f"n{end}"],
            "seconds": [(1 + ahead) * milliseconds / 1000],
            "start_time_us": first_us + wave * 3600 * 10**6 + ahead * 1000,
            "tags": [f"shift{shift}" for shift in range(SHIFTS)],
        }
        for (start, end), milliseconds in zip(edges.tolist(), edge_milliseconds(*edges.T).tolist())
        for wave in range(WAVES)
        for ahead in range(WAVE_ROBOTS)
    ]
    for first in range(0, len(episodes), 10 * BATCH):
        daemon.client.imprint(*episodes[first : first + 10 * BATCH])


def measure_named_fleet(bench, daemon, workload, asks, site):
    rate = ROBOTS * PLANS_PER_ROBOT_SECOND
    requests = [plan_request(*ask, robot=robot) for robot, *ask in asks]
    drive(daemon, requests[:ROBOTS])
    bench.settle()
    timings = drive(daemon, requests[ROBOTS:], connections=ROBOTS, rate=rate, keep=True)
    assert_full_answers(timings)
    median, worst = np.quantile(timings.latencies, [0.5, 0.99])
    measure = f"{ROBOTS} named robots {site}, median and p99 (5 ms)"
    bench.report.note(measure, workload, f"{duration(median)}, {duration(worst)}", worst < 5e-3)
    return timings.replies


def measure_trips(bench, daemon, workload, nodes, goals):
    """It leaves the queues in the memory."""
    rounds = 1 + int(PLANS_PER_ROBOT_SECOND * max(bench.seconds(20), 1))
    asks = follow_routes(bench, daemon, nodes, goals, rounds)
    requests = [plan_request(*ask, robot=name) for robot, *ask in asks for name in ("", robot)]
    with apart(daemon):
        latencies = drive(daemon, requests).latencies
    nameless, named = np.median(latencies.reshape(-1, 2), axis=0)
    bench.report.note("A named robot's plan, in nameless ones", workload, against(named, nameless))
    listings = drive(daemon, [encode("list_trips", {})] * 20)
    bench.report.note("List a page of trips", workload, duration(np.median(listings.latencies)))
    measure_named_fleet(bench, daemon, workload, asks, "without queues")
    add_queues(bench, daemon, workload)
    replies = measure_named_fleet(bench, daemon, workload, asks, "with queues on every edge")
    assert any(reply.plan_step.queues for reply in replies), "no plan met a queue"
