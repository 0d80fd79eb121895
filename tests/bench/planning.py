"""Round trips of plan-step on a loaded daemon."""

import numpy as np

from harness import pb

from .peers import Vote, time_igraph
from .report import against, duration, ratio
from .tools import Timings, apart, drive, encode
from .workloads import SHIFTS

GOALS = 32
ROUNDS = 20
MATRIX_SIDE, MATRIX_ROUNDS = 100, 7


def plan_request(node, goal, shift, **fields):
    context = {"all": [f"shift{shift}"]}
    return encode(
        "plan_step", {"node": f"n{node}", "goals": [f"n{goal}"], "context": context, **fields}
    )


def matrix_request(starts, goals):
    starts, goals = ([f"n{node}" for node in nodes] for nodes in (starts, goals))
    return encode(
        "estimate_matrix", {"starts": starts, "goals": goals, "context": {"all": ["shift0"]}}
    )


def random_trips(nodes, goals, count, rng):
    trips = np.column_stack(
        [rng.choice(nodes, count), rng.choice(goals, count), rng.integers(SHIFTS, size=count)]
    )
    return trips[trips[:, 0] != trips[:, 1]].tolist()


def assert_full_answers(timings):
    for reply in timings.replies:
        assert reply.plan_step.status == pb.STATUS_MOVE and reply.plan_step.episode_ids, reply


def choose_goals(workload, nodes, rng):
    """A quarter are where most runs end, so docks are among them."""
    ends = np.concatenate([block[:, -1] for block in workload.blocks])
    popular = [node for node in np.argsort(-np.bincount(ends))[:100] if node in nodes]
    return np.concatenate(
        [popular[: GOALS // 4], rng.choice(nodes, GOALS - GOALS // 4, replace=False)]
    )


def warm_up(daemon, nodes, goals, rng):
    """Asks once for each goal in each context."""
    trips = [
        (rng.choice(nodes[nodes != goal]), goal, shift) for goal in goals for shift in range(SHIFTS)
    ]
    drive_as_robot(daemon, [plan_request(*trip) for trip in trips])


def drive_as_robot(daemon, requests):
    if not daemon.credentials:
        return drive(daemon, requests, keep=True)
    greeting = encode("authenticate", {"token": daemon.credentials.token("admin")})
    return Timings(*(column[1:] for column in drive(daemon, [greeting, *requests], keep=True)))


def measure_round_trips(bench, daemon, redis, workload, nodes, goals):
    """Takes turns with PING, so that both see the same machine."""
    count = bench.size(2000)
    ours, pings = [], []
    with apart(daemon, redis):
        for _ in range(ROUNDS):
            pings.append(drive(redis, [redis.encode("PING")] * count).latencies)
            trips = random_trips(nodes, goals, count, bench.rng)
            timings = drive_as_robot(daemon, [plan_request(*trip) for trip in trips])
            assert_full_answers(timings)
            ours.append(timings.latencies)
    median, ping = np.median(np.concatenate(ours)), np.median(np.concatenate(pings))
    if daemon.credentials:
        bench.report.note("The same over TLS, in PINGs over TLS", workload, against(median, ping))
    else:
        met = median <= 2 * ping if workload.is_fleet else None
        bench.report.note("Known goal, in PINGs (2x)", workload, against(median, ping), met)


def measure_published_rule(bench, daemon, workload, nodes, goals):
    redis, vote = bench.redis, Vote(workload)
    redis.load(vote)
    sample = random_trips(nodes, goals, bench.size(2000), bench.rng)
    for trip in sample[:20]:
        assert redis.client.execute_command(*redis.vote_command(*trip))[1] == vote.choose(*trip)[1]
    scripts = [redis.encode(*redis.vote_command(*trip)) for trip in sample]
    outcome_requests = [plan_request(*trip, rule=pb.RULE_OUTCOME) for trip in sample]
    with apart(daemon, redis):
        script = np.median(drive(redis, scripts).latencies)
        outcome = np.median(drive(daemon, outcome_requests).latencies)
    bench.report.note("The paper's rule, in Redis scripts", workload, against(outcome, script))
    redis.client.flushall()


def measure_new_goals(bench, daemon, workload, nodes, seen):
    goals = bench.rng.permutation(np.setdiff1d(nodes, seen))[: bench.size(1000)]
    trips = [(bench.rng.choice(nodes[nodes != goal]), goal, goal % SHIFTS) for goal in goals]
    timings = drive(daemon, [plan_request(*trip) for trip in trips], keep=True)
    assert_full_answers(timings)
    ours, theirs = np.median(timings.latencies), np.median(time_igraph(workload, trips))
    text = f"{duration(ours)}, {ratio(theirs / ours)}"
    met = theirs >= 2 * ours if workload.is_fleet else None
    bench.report.note("New goal, times faster than igraph (2x)", workload, text, met)


def measure_matrix(bench, daemon, workload, nodes):
    """Takes turns with igraph, on new starts and goals each time."""
    ours, theirs = [], []
    for _ in range(MATRIX_ROUNDS):
        ends = [bench.rng.permutation(nodes)[:MATRIX_SIDE] for _ in range(2)]
        timings = drive(daemon, [matrix_request(*ends)], keep=True)
        cells = timings.replies[0].estimate_matrix.cells
        assert cells and all(cell.status != pb.STATUS_NO_ROUTE for cell in cells)
        ours.append(timings.latencies[0])
        theirs.append(time_igraph(workload, np.column_stack(ends), as_matrix=True)[0])
    ours, theirs = np.median(ours), np.median(theirs)
    text = f"{duration(ours)}, {ratio(theirs / ours)}"
    met = theirs >= 2 * ours if workload.is_fleet else None
    bench.report.note("Matrix of 100 x 100, times faster than igraph (2x)", workload, text, met)
