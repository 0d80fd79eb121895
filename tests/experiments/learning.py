"""Whether the published rule learns faster from its own trips than from more random walks.

The paper expects that it does, and does not measure it.
"""

import numpy as np
import scipy.stats

from harness import pb

from . import worlds
from .baselines import dijkstra
from .graphs import RUNS, drive
from .report import BASELINE_COLOUR, DEFAULT_COLOUR, PUBLISHED_COLOUR, percent
from .robot import Robot
from .scores import Score, mean_score, score

WALK_STEPS = 8
TRIPS_AT_ONCE = 8
# Steps travelled after one random walk from each node.
STEP_BUDGETS = (0, 256, 512, 1024, 2048, 4096, 8192)


def random_walks(robot, tasks, rng):
    return robot.world.walk_from_any(TRIPS_AT_ONCE, WALK_STEPS, rng).nodes.tolist()


def own_trips(robot, tasks, rng):
    """Trips that fail are remembered too."""
    return robot.notebook_paths(rng.choice(tasks, TRIPS_AT_ONCE).tolist(), pb.RULE_OUTCOME)


def guided_trips(robot, tasks, rng):
    """Where the default knows no route, the robot takes a random walk."""
    paths = []
    for start, goal in rng.choice(tasks, TRIPS_AT_ONCE):
        route = robot.client.route(robot.names[start], robot.names[goal])
        walk = robot.world.walk([start], WALK_STEPS, rng).nodes[0].tolist()
        paths.append(list(map(int, route)) if route else walk)
    return paths


SOURCES = {"random walks": random_walks, "own trips": own_trips, "default's trips": guided_trips}


def measure_source(world, first_walks, source, step_budgets, rng):
    """The score at each budget. Steps are what a robot pays for, so they are kept equal."""
    tasks = world.tasks()
    optimum = dijkstra(world, tasks)
    scores, travelled = [], 0
    with Robot.with_new_daemon(world) as robot:
        robot.imprint(first_walks)
        for budget in step_budgets:
            while travelled < budget:
                episodes = []
                for path in source(robot, tasks, rng):
                    if len(path := path[: budget - travelled + 1]) > 1:
                        episodes.append(robot.describe_episode(path))
                        travelled += len(path) - 1
                robot.client.imprint(*episodes)
            scores.append(score(drive(robot, tasks, pb.RULE_OUTCOME), optimum))
    return scores


def measure_learning(step_budgets, rng):
    """The scores by source. All start from the same walks."""
    world = worlds.fig_2_graph()
    first_walks = world.walk_from_each(world.size, WALK_STEPS, rng)
    return [measure_source(world, first_walks, s, step_budgets, rng) for s in SOURCES.values()]


def report_learning(report, rng):
    # By source, budget, run and field.
    scores = np.moveaxis([measure_learning(STEP_BUDGETS, rng) for _ in range(RUNS)], 0, 2)
    excess = scores[..., Score._fields.index("excess")]
    margins = scipy.stats.t.ppf(0.975, RUNS - 1) * scipy.stats.sem(excess, axis=2)
    report.table(
        ("Further steps", *SOURCES),
        [
            [f"{budget:,}"]
            + [
                f"{mean.excess:+.1%} ±{100 * margin:.1f}, {percent(mean.arrival)}"
                for mean, margin in zip(map(mean_score, scores[:, i]), margins[:, i])
            ]
            for i, budget in enumerate(STEP_BUDGETS)
        ],
    )
    colours = (BASELINE_COLOUR, PUBLISHED_COLOUR, DEFAULT_COLOUR)
    with report.plot("learning", 1) as axes:
        for name, runs, error, colour in zip(SOURCES, 100 * excess, 100 * margins, colours):
            axes.errorbar(STEP_BUDGETS, runs.mean(axis=1), error, color=colour, label=name)
        axes.set_xscale("symlog", linthresh=STEP_BUDGETS[1], linscale=0.3)
        axes.set_xticks(STEP_BUDGETS, STEP_BUDGETS)
        axes.set(title="Learning while acting", xlabel="further steps travelled", ylim=(0, None))
        axes.set_ylabel("% steps over Dijkstra")
        axes.legend()
