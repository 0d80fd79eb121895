"""Round trips and throughput of plan-step on a loaded daemon."""

import numpy as np

from harness import pb

from .peers import Vote, time_igraph
from .report import duration, ratio
from .tools import Timings, apart, drive, encode
from .workloads import SHIFTS

GOALS = 32
RECURRING_QUESTIONS = 2000
ROUNDS = 10
CLIENTS, DEPTH = 50, 16


def plan_request(node, goal, shift, **fields):
    context = {"all": [f"shift{shift}"]}
    return encode(
        "plan_step", {"node": f"n{node}", "goals": [f"n{goal}"], "context": context, **fields}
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


def question_mixes(bench, nodes, goals):
    """Yields a name and a function that makes so many requests."""

    def from_anywhere(count):
        return [plan_request(*trip) for trip in random_trips(nodes, goals, count, bench.rng)]

    recurring = from_anywhere(RECURRING_QUESTIONS)

    def again(count):
        return [recurring[index] for index in bench.rng.integers(len(recurring), size=count)]

    yield "recurring", again
    yield "any start", from_anywhere


def drive_as_robot(daemon, requests):
    if not daemon.credentials:
        return drive(daemon, requests, keep=True)
    greeting = encode("authenticate", {"token": daemon.credentials.token("admin")})
    return Timings(*(column[1:] for column in drive(daemon, [greeting, *requests], keep=True)))


def measure_round_trips(bench, daemon, redis, workload, nodes, goals):
    """Takes turns with PING, so that both see the same machine."""
    count = bench.size(2000)
    for mix, make_requests in question_mixes(bench, nodes, goals):
        ours, pings = [], []
        with apart(daemon, redis):
            for _ in range(ROUNDS):
                pings.append(drive(redis, [redis.encode("PING")] * count).latencies)
                timings = drive_as_robot(daemon, make_requests(count))
                assert_full_answers(timings)
                ours.append(timings.latencies)
        median, ping = np.median(np.concatenate(ours)), np.median(np.concatenate(pings))
        cells = {
            "Workload": f"{workload}, TLS" if daemon.credentials else str(workload),
            "Questions": mix,
            "Plan-step": duration(median),
            "PING": duration(ping),
            "Ratio": ratio(median / ping),
        }
        bench.report.add("Goal seen before: at most 1.5x PING", cells, median <= 1.5 * ping)
    return median


def measure_published_peers(bench, daemon, workload, nodes, goals, round_trip):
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
    in_process = np.median(vote.time(sample))
    cells = {
        "Workload": str(workload),
        "Redis script": duration(script),
        "NumPy, in process": duration(in_process),
        "enad, same rule": duration(outcome),
        "enad, default": duration(round_trip),
    }
    bench.report.add("The published vote elsewhere", cells)

    settings = {"connections": CLIENTS, "depth": DEPTH, "seconds": bench.seconds(3)}
    theirs = drive(redis, scripts * 100, **settings)
    pings = drive(redis, [redis.encode("PING")] * bench.size(1_000_000), **settings)
    for mix, make_requests in question_mixes(bench, nodes, goals):
        ours = drive(daemon, make_requests(bench.size(200_000)), **settings)
        rates = [len(timings.starts) / timings.seconds for timings in (ours, theirs, pings)]
        cells = {
            "Workload": str(workload),
            "Questions": mix,
            "Plan-steps/s": f"{rates[0]:,.0f}",
            "Redis script/s": f"{rates[1]:,.0f}",
            "Ratio": ratio(rates[0] / rates[1]),
            "PINGs/s": f"{rates[2]:,.0f}",
        }
        title = f"{CLIENTS} pipelining clients: at least 20x the Redis script"
        bench.report.add(title, cells, rates[0] >= 20 * rates[1])
    redis.client.flushall()


def measure_new_goals(bench, daemon, workload, nodes, seen):
    goals = bench.rng.permutation(np.setdiff1d(nodes, seen))[: bench.size(1000)]
    trips = [(bench.rng.choice(nodes[nodes != goal]), goal, goal % SHIFTS) for goal in goals]
    timings = drive(daemon, [plan_request(*trip) for trip in trips], keep=True)
    assert_full_answers(timings)
    ours, theirs = np.median(timings.latencies), np.median(time_igraph(workload, trips))
    cells = {
        "Workload": str(workload),
        "Plan-step": duration(ours),
        "igraph's search": duration(theirs),
        "Faster by": ratio(theirs / ours),
    }
    is_fleet = workload.name.startswith("fleet")
    title = "New goal: at fleet size, at least 2x faster than igraph"
    bench.report.add(title, cells, theirs >= 2 * ours if is_fleet else None)
    return ours
