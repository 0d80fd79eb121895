"""Every other call and command, on a small and on a large memory."""

import numpy as np

from harness import Daemon, pb

from . import storing
from .report import against, duration
from .tools import convert, drive, encode, time_command
from .workloads import FIRST_START_US, ROBOTS, Workload

FEW_SLIPS = 300
REPEATS = 40
TARGET_SECONDS = {"5 ms": 5e-3, "1 s": 1}
SECOND_US = 1_000_000
ARENA_SIDE, TRAJECTORY_POSES = 5.0, 200


def median_seconds(daemon, call, messages):
    return np.median(drive(daemon, [encode(call, message) for message in messages]).latencies)


def after_imprints(daemon, episodes, asks):
    """The median times of the plans, each of which follows an imprint, and of the two together."""
    pairs = [
        (encode("imprint", {"episodes": [each]}), encode("plan_step", ask))
        for each, ask in zip(episodes, asks)
    ]
    latencies = drive(daemon, [request for pair in pairs for request in pair]).latencies
    return np.median(latencies[1::2]), np.median(latencies[::2] + latencies[1::2])


def time_contexts(bench, daemon, runs, count):
    """Each robot prefers its own episodes, keeps its goal, and asks after each imprint."""
    goals = bench.rng.choice(runs[:, -1], count)
    for _ in range(3):
        turns = [
            (robot % count, run)
            for robot, run in enumerate(bench.rng.choice(runs, bench.size(ROBOTS)).tolist())
        ]
        episodes = [
            {
                "nodes": [f"n{node}" for node in run],
                "seconds": [10] * (len(run) - 1),
                "tags": [f"robot{robot}"],
            }
            for robot, run in turns
        ]
        asks = [
            {
                "node": f"n{run[0]}",
                "goals": [f"n{goals[robot]}"],
                "context": {"prefer": [f"robot{robot}"]},
            }
            for robot, run in turns
        ]
        seconds = after_imprints(daemon, episodes, asks)
    return seconds


def time_moving_clock(bench, daemon, runs):
    ask = {"node": f"n{runs[0, 0]}", "goals": [f"n{runs[0, -1]}"]}
    middle_us = FIRST_START_US + len(runs) // 2 * SECOND_US
    moving = [{**ask, "context": {"since_us": middle_us + i * SECOND_US}} for i in range(REPEATS)]
    yield "plan with a moving since_us (5 ms)", median_seconds(daemon, "plan_step", moving)
    hours = [{**ask, "depart_us": middle_us + i * 3600 * SECOND_US} for i in range(REPEATS)]
    yield "plan at the turn of an hour (5 ms)", median_seconds(daemon, "plan_step", hours)


def measure_long_routes(bench, column):
    """One episode runs the whole line, so every step cites it."""
    seconds = []
    for length in bench.size(2000), bench.size(20_000):
        line = [f"n{node}" for node in range(length)]
        with Daemon(bench.fresh_database("line")) as daemon:
            daemon.client.imprint(
                {"nodes": line[: length // 2 + 1]}, {"nodes": line[length // 2 :]}
            )
            ask = {"node": line[0], "goals": line[-1:], "want_route": True}
            seconds.append(median_seconds(daemon, "plan_step", [ask] * 5))
    bench.report.note("A route of 20,000 steps, in those of 2,000", column, against(*seconds[::-1]))


def time_dispatch(bench, daemon, trips, asks):
    """Only the first tours have stops that are new to the daemon. Extra seconds are always new."""
    nodes = sorted({node for trip in trips for node in trip})

    def some(count):
        return bench.rng.choice(nodes, min(count, len(nodes)), replace=False).tolist()

    def timed(fields, count=REPEATS):
        requests = [ask | fields(trip) for ask, trip in zip(asks[:count], trips)]
        return median_seconds(daemon, "plan_step", requests)

    yield "tour of 12 new stops", timed(lambda _: {"goals": some(12), "visit_all": True}, 9)
    for count in 4, 12, 256:
        tour = {"goals": some(count), "visit_all": True}
        yield f"tour of {count} stops, asked again", timed(lambda _: tour, 5)
    via = some(3)
    yield "plan with 3 stops in order", timed(lambda _: {"via": via})
    yield "plan with extra seconds on 20 nodes", timed(
        lambda _: {"extra_seconds": [{"node": node, "seconds": 30} for node in some(20)]}
    )
    yield "route with 3 alternatives", timed(lambda _: {"max_alternatives": 3})
    yield "plan from part-way along an edge", timed(
        lambda trip: {"on_edge": {"to_node": trip[1], "progress": 0.5, "may_turn_back": True}}
    )


def time_plans(bench, daemon, runs):
    """Each asks for the end of a stored run from its start."""
    trips = [[f"n{node}" for node in run] for run in bench.rng.choice(runs, REPEATS)]
    asks = [{"node": trip[0], "goals": trip[-1:]} for trip in trips]
    median_seconds(daemon, "plan_step", asks)
    routes = [{**ask, "want_route": True} for ask in asks]
    yield "whole route", median_seconds(daemon, "plan_step", routes)
    estimates = [{"nodes": trip} for trip in trips]
    yield "estimate a route", median_seconds(daemon, "estimate_route", estimates)
    nearest = [{"starts": [each[0] for each in trips], "goals": trip[-1:]} for trip in trips]
    yield f"nearest of {REPEATS} robots", median_seconds(daemon, "estimate_matrix", nearest)
    yield from time_dispatch(bench, daemon, trips, asks)
    decisions = [{"decision_id": daemon.client.call("plan_step", ask).decision_id} for ask in asks]
    yield "explain", median_seconds(daemon, "explain", decisions)


def time_slips(bench, daemon, runs, label):
    """For each run, one try slips to where the robot was a step before."""
    episodes = []
    for run in runs.tolist():
        step = int(bench.rng.integers(1, len(run) - 1))
        slip = {"nodes": [f"n{run[step]}", f"n{run[step - 1]}"], "actions": [f"n{run[step + 1]}"]}
        episodes.append({**slip, "tags": ["shift1", "slip"]})
    for first in range(0, len(episodes), 10_000):
        daemon.client.imprint(*episodes[first : first + 10_000])
    ends = bench.rng.choice(runs[:, -1], (REPEATS, 2))
    asks = [{"node": f"n{a}", "goals": [f"n{b}"], "context": {"all": ["shift1"]}} for a, b in ends]
    yield f"new goal, {label}", median_seconds(daemon, "plan_step", asks)
    asks = [{**ask, "goals": asks[0]["goals"]} for ask in asks]
    run = {"nodes": [f"n{node}" for node in runs[0]], "tags": ["shift1", "slip"]}
    plan, both = after_imprints(daemon, [run] * REPEATS, asks)
    yield f"plan after an imprint, {label} (5 ms)", plan
    yield f"imprint and plan together, {label}", both


def time_uncertain(bench, daemon, runs):
    yield from time_slips(bench, daemon, runs[:FEW_SLIPS], f"{FEW_SLIPS} slips")
    yield from time_slips(bench, daemon, runs[: len(runs) // 10], "slips everywhere")
    yield "forget the slips by tag", median_seconds(
        daemon, "forget_episodes", [{"context": {"all": ["slip"]}}]
    )


def time_writes(bench, daemon, runs):
    episodes = [{"nodes": [f"n{node}" for node in run]} for run in bench.rng.choice(runs, REPEATS)]
    yield "imprint one", median_seconds(
        daemon, "imprint", [{"episodes": [each]} for each in episodes]
    )
    closures = [{"node": each["nodes"][0], "ttl_seconds": 0.001} for each in episodes]
    yield "inhibit", median_seconds(daemon, "inhibit_node", closures)
    ids = [
        episode.id for episode in daemon.client.call("list_episodes", page_size=REPEATS).episodes
    ]
    yield "get an episode", median_seconds(
        daemon, "get_episode", [{"episode_id": each} for each in ids]
    )
    ratings = [{"episode_ids": [each], "rating": 1} for each in ids]
    yield "rate one", median_seconds(daemon, "annotate_episodes", ratings)
    yield "forget one", median_seconds(
        daemon, "forget_episodes", [{"episode_ids": [each]} for each in ids[:5]]
    )


def time_commands(bench, daemon, workload):
    yield "enactl status", time_command(daemon, "status", repeats=REPEATS)
    yield "enactl backup", time_command(daemon, "backup", bench.fresh_database("backup"))
    yield "enactl check", time_command(daemon, "check")
    yield "enactl cognitive-map", time_command(daemon, "cognitive-map", "--all", "shift0")
    yield "enactl report (1 s)", time_command(daemon, "report", repeats=3)
    closed = f"n{workload.blocks[0][0, 1]}"
    yield "enactl inhibit --dry-run", time_command(
        daemon, "inhibit", "--dry-run", closed, repeats=3
    )
    yield "enactl export", time_command(daemon, "export", bench.path("export.jsonl"))
    rows = "".join(f"n{origin},n{end},10\n" for origin, end in workload.edges().tolist())
    bench.path("map.csv").write_text("from,to,length\n" + rows)
    yield "enactl map load", time_command(daemon, "map", "load", bench.path("map.csv"))
    yield "enactl map export", time_command(daemon, "map", "export", bench.path("times.csv"))
    part = Workload("part", [workload.blocks[0][: workload.episodes // 10]], timed=True)
    log = convert(part.write(bench.path("runs")), bench.path("log.jsonl"), "jsonl")
    yield "enactl replay, a tenth of the runs", time_command(daemon, "replay", log)


def time_arena(bench, count):
    """Straight runs at random, in an arena with one wall that they all keep clear of."""
    side, wall = ARENA_SIDE, {"x0": 2.5, "y0": 0, "x1": 2.5, "y1": 3}
    with Daemon(bench.fresh_database("arena")) as daemon:
        daemon.client.call(
            "define_arena", arena={"bounds": {"max_x": side, "max_y": side}, "walls": [wall]}
        )
        imprints = []
        for corners in bench.rng.uniform(
            [(0.2, 0.2), (2, 3.4), (2.7, 0.2)], [(2.3, 4.8), (3, 4.8), (4.8, 4.8)], (count, 3, 2)
        ):
            corners = corners[:: bench.rng.choice([1, -1])]
            line = np.concatenate(
                [np.linspace(*corners[i : i + 2], TRAJECTORY_POSES // 2) for i in (0, 1)]
            )
            imprints.append({"episodes": [{"poses": [{"x": x, "y": y} for x, y in line.tolist()]}]})
        yield "imprint a trajectory", median_seconds(daemon, "imprint", imprints)
        ends = bench.rng.uniform(
            [(0.5, 1), (3, 1)], [(2, 2.5), (4.5, 2.5)], (REPEATS, 2, 2)
        ).tolist()
        asks = [
            {"pose": dict(zip("xy", a)), "goal_pose": dict(zip("xy", b)), "want_route": True}
            for a, b in ends
        ]
        yield "path between poses", median_seconds(daemon, "plan_step", asks)
        asks = [{**ask, "rule": pb.RULE_OUTCOME} for ask in asks]
        yield "path between poses, published rule", median_seconds(daemon, "plan_step", asks)


def time_calls(bench, daemon, workload):
    runs = workload.blocks[0]
    yield from time_plans(bench, daemon, runs)
    yield from time_moving_clock(bench, daemon, runs)
    yield from time_uncertain(bench, daemon, runs)
    yield from time_writes(bench, daemon, runs)
    yield from time_commands(bench, daemon, workload)
    yield from time_arena(bench, bench.size(workload.episodes // 100))


def measure_calls(bench, workload):
    with Daemon(bench.fresh_database("site")) as daemon:
        storing.imprint(bench, daemon, workload)
        few, many = (
            time_contexts(bench, daemon, workload.blocks[0], count) for count in (4, ROBOTS)
        )
        for what, ours, base in zip(["Plan", "Imprint and plan"], many, few):
            measure = f"{what} among {ROBOTS} preferred tags, in those among 4 (3x)"
            bench.report.note(measure, workload, against(ours, base), ours <= 3 * base)
        daemon.restart()
        for name, seconds in time_calls(bench, daemon, workload):
            target = TARGET_SECONDS.get(name.partition("(")[2].rstrip(")"))
            met = target and seconds < target
            measure = name if name.startswith("enactl") else name[0].upper() + name[1:]
            bench.report.note(measure, workload, duration(seconds), met)
    if workload.is_fleet:
        measure_long_routes(bench, workload)
