"""Shortest paths in graphs: Fig 2 and supplement B."""

from typing import NamedTuple

import numpy as np

from harness import pb

from . import worlds
from .baselines import dijkstra
from .report import BASELINE_COLOUR, DEFAULT_COLOUR, PUBLISHED_COLOUR, VARIANT_COLOUR, percent
from .robot import Robot
from .scores import mean_score, score, trips_of_paths, trips_of_policy

RUNS = 10
FIG_2_RULES = {"outcome": pb.RULE_OUTCOME, "graded": pb.RULE_GRADED}
FIG_2E_WALK_STEPS = 16
DIRECTED_RULES = {"first action": pb.RULE_FIRST_ACTION, "pair count": pb.RULE_PAIR_COUNT}
# The paper names no generator. This density gives about its Dijkstra mean of 3.734.
DIRECTED_EDGE_CHANCE = 0.08

# What the authors print. Their curves charge a failed trip the graph's diameter.
PAPER_STEPS = {"outcome": 3.0655, "graded": 3.0615}
PAPER_DIRECTED_EXCESS = 0.0451
PAPER_BY_EPISODES = {
    "outcome": {32: 3.991, 64: 3.456, 160: 3.167, 320: 3.099, 640: 3.077, 3200: 3.061},
    "graded": {32: 3.697, 64: 3.282, 160: 3.110, 320: 3.071, 640: 3.057, 3200: 3.046},
}
PAPER_BY_LENGTH = {
    "outcome": {2: 3.538, 3: 3.114, 4: 3.043, 6: 3.049, 8: 3.060, 10: 3.066},
    "graded": {2: 3.538, 3: 3.113, 4: 3.035, 6: 3.034, 8: 3.045, 10: 3.052},
}


class Comparison(NamedTuple):
    optimum: float
    # By rule, after all the walks.
    published: dict
    # After the first tenth of them.
    default: object


def drive(robot, tasks, rule=pb.RULE_GUIDED):
    if rule == pb.RULE_GUIDED:
        return trips_of_policy(robot.world, robot.policy(tasks), tasks)
    return trips_of_paths(robot.notebook_paths(tasks, rule), tasks)


def compare_rules(robot, walks, rules):
    tasks = robot.world.tasks()
    optimum = dijkstra(robot.world, tasks)
    tenth = len(walks.nodes) // 10
    robot.imprint(walks.part(0, tenth))
    default = score(drive(robot, tasks), optimum)
    robot.imprint(walks.part(tenth, None))
    published = {name: score(drive(robot, tasks, rule), optimum) for name, rule in rules.items()}
    return Comparison(optimum.steps.mean(), published, default)


def measure_graph(world, episodes, steps, rules, rng):
    with Robot.with_new_daemon(world) as robot:
        return compare_rules(robot, world.walk_from_each(episodes, steps, rng), rules)


def directed_graph(rng):
    return worlds.random_graph(32, DIRECTED_EDGE_CHANCE, rng, directed=True)


def report_comparisons(report, task, runs, paper):
    default = mean_score([run.default for run in runs])
    optimum = f"{np.mean([run.optimum for run in runs]):.3f}"
    for name in runs[0].published:
        published = mean_score([run.published[name] for run in runs])
        report.row(f"{task}, {name}", paper.get(name, "no figure"), published, default, optimum)
        report.target_half_the_excess(f"{task}, {name}", published, default)


def papers_excess(runs, rule_name):
    """The paper sets the trips that arrive against the optimum of all tasks, which flatters."""
    return [run.published[rule_name].steps / run.optimum - 1 for run in runs]


def report_small_graph(report, rng):
    world = worlds.fig_2_graph()
    runs = [measure_graph(world, 32_000, 10, FIG_2_RULES, rng) for _ in range(RUNS)]
    report_comparisons(report, "Fig 2A", runs, PAPER_STEPS)
    for name, paper in PAPER_STEPS.items():
        steps = [run.published[name].steps for run in runs]
        report.target_within_noise(f"Fig 2A, {name}", paper, steps)


def report_large_graph(report, rng):
    run = measure_graph(worlds.fig_2e_graph(rng), 100_000, FIG_2E_WALK_STEPS, FIG_2_RULES, rng)
    report_comparisons(report, "Fig 2E", [run], {})


def report_directed(report, rng):
    runs = [measure_graph(directed_graph(rng), 32_000, 6, DIRECTED_RULES, rng) for _ in range(RUNS)]
    report_comparisons(report, "Directed", runs, {"first action": "3.903 (+4.51%)"})
    excess = papers_excess(runs, "first action")
    report.target_within_noise(
        "Directed, first action", PAPER_DIRECTED_EXCESS, excess, ".2%", paper_runs=10
    )


def measure_curve(episode_counts, steps, rng):
    """(Mean steps, arrival) on the Fig 2A graph, by count of episodes and by rule."""
    world = worlds.fig_2_graph()
    tasks = world.tasks()
    diameter = dijkstra(world, tasks).steps.max()
    walks = world.walk_from_each(episode_counts[-1], steps, rng)
    points = []
    with Robot.with_new_daemon(world) as robot:
        for begin, end in zip([0, *episode_counts], episode_counts):
            robot.imprint(walks.part(begin, end))
            trips = [drive(robot, tasks, rule) for rule in (*FIG_2_RULES.values(), pb.RULE_GUIDED)]
            points.append(
                [(np.nan_to_num(t.steps, nan=diameter).mean(), t.arrival.mean()) for t in trips]
            )
    return np.array(points)


def draw_curves(axes, paper, points, optimum):
    colours = {"outcome": PUBLISHED_COLOUR, "graded": VARIANT_COLOUR, "default": DEFAULT_COLOUR}
    places = list(paper["outcome"])
    for (name, colour), steps in zip(colours.items(), points[:, :, 0].T):
        axes.plot(places, steps, color=colour, label=name)
        if name in paper:
            axes.plot(places, paper[name].values(), "o", color=colour, label=f"{name}, paper")
    axes.axhline(optimum, color=BASELINE_COLOUR, linestyle=":", label="Dijkstra")
    axes.set_ylabel("mean steps")


def report_curves(report, rng):
    counts, lengths = list(PAPER_BY_EPISODES["outcome"]), list(PAPER_BY_LENGTH["outcome"])

    def mean_curve(episode_counts, steps):
        return np.mean([measure_curve(episode_counts, steps, rng) for _ in range(RUNS)], axis=0)

    by_count = mean_curve(counts, 8)
    by_length = np.concatenate([mean_curve([3200], steps) for steps in lengths])
    report.table(
        ("Episodes", "Outcome, paper", "Graded, paper", "Outcome", "Graded", "Default"),
        [
            [count, *(f"{paper[count]:.3f}" for paper in PAPER_BY_EPISODES.values())]
            + [f"{steps:.3f}, {percent(arrival)}" for steps, arrival in point]
            for count, point in zip(counts, by_count)
        ],
    )
    world = worlds.fig_2_graph()
    optimum = dijkstra(world, world.tasks()).steps.mean()
    with report.plot("graph", 2) as (left, right):
        draw_curves(left, PAPER_BY_EPISODES, by_count, optimum)
        left.set(title="Fig 2C: walks of 8 steps", xlabel="episodes", xscale="log")
        draw_curves(right, PAPER_BY_LENGTH, by_length, optimum)
        right.set(title="Fig 2D: 3,200 episodes", xlabel="steps per walk")
        right.legend()
