"""Uncertain actions: Fig 4E and S2, and the default rule on few or lopsided episodes."""

from typing import NamedTuple

from . import worlds
from .baselines import CONVERGED_SWEEPS, SuccessorRepresentation, ena_macs, value_iteration
from .report import BASELINE_COLOUR, DEFAULT_COLOUR, PUBLISHED_COLOUR, VARIANT_COLOUR, percent
from .robot import Robot
from .scores import Score, mean_score, score, trips_of_policy

WALK_STEPS = 12
RUNS = 10
EPISODE_COUNTS = (100, 1000, 10_000, 100_000, 1_000_000)
SWEEP_COUNTS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 300, CONVERGED_SWEEPS)
# Episodes, the first action's share of the tries, and the default's largest excess.
SCARCE_CASES = {"1,000 episodes": (1000, None, 0.03), "10,000 tried 80:20": (10_000, 0.8, 0.05)}


class Judge:
    """Scores policies against value iteration on the true model."""

    def __init__(self, world, rng):
        self.world = world
        self.tasks = world.tasks()
        ((policy, _),) = value_iteration(world, [CONVERGED_SWEEPS], rng)
        self._optimal_trips = trips_of_policy(world, policy, self.tasks)
        self.optimum = score(self._optimal_trips, self._optimal_trips)

    def __call__(self, policy):
        return score(trips_of_policy(self.world, policy, self.tasks), self._optimal_trips)


class Point(NamedTuple):
    # Episodes, or sweeps of value iteration.
    count: int
    macs: int
    score: Score


def measure_rules(judge, episodes, first_action_share, rng):
    """The scores of the published rule and of the default, on one memory."""
    with Robot.with_new_daemon(judge.world) as robot:
        robot.imprint(judge.world.walk_from_any(episodes, WALK_STEPS, rng, first_action_share))
        return judge(robot.notebook_policy(judge.tasks, rng)), judge(robot.policy(judge.tasks))


def measure_curves(judge, episode_counts, rng):
    """Points by method. Only the published rule goes on to the last count of episodes."""
    sweeps = zip(SWEEP_COUNTS, value_iteration(judge.world, SWEEP_COUNTS, rng))
    curves = {"first action": [], "SR": [], "default": []}
    curves["VI"] = [Point(count, macs, judge(policy)) for count, (policy, macs) in sweeps]
    walks = judge.world.walk_from_any(episode_counts[-1], WALK_STEPS, rng)
    successor = SuccessorRepresentation(judge.world)
    with Robot.with_new_daemon(judge.world) as robot:
        for begin, end in zip([0, *episode_counts], episode_counts):
            robot.imprint(walks.part(begin, end))
            published = judge(robot.notebook_policy(judge.tasks, rng))
            curves["first action"].append(Point(end, ena_macs(walks.part(0, end)), published))
            if end < episode_counts[-1]:
                successor.learn(walks.part(begin, end))
                curves["SR"].append(Point(end, successor.macs, judge(successor.policy())))
                # The default solves for each goal when asked, so no count of MACs compares.
                curves["default"].append(Point(end, None, judge(robot.policy(judge.tasks))))
    return curves


def draw_curves(panels, curves, optimum):
    by_macs, by_episodes, arrivals = panels
    colours = (PUBLISHED_COLOUR, VARIANT_COLOUR, DEFAULT_COLOUR, BASELINE_COLOUR)
    for (name, points), colour in zip(curves.items(), colours):
        counts, macs, scores = zip(*points)
        style = {"marker": "o", "color": colour, "label": name}
        if name != "default":
            by_macs.plot(macs, [s.steps for s in scores], **style)
        if name != "VI":
            by_episodes.plot(counts, [s.steps for s in scores], **style)
            arrivals.plot(counts, [100 * s.arrival for s in scores], **style)
    for axes, label in (by_macs, "MACs"), (by_episodes, "episodes"):
        axes.axhline(optimum.steps, color=BASELINE_COLOUR, linestyle=":", label="optimum")
        axes.set(xlabel=label, xscale="log", ylabel="mean steps of arrivals", ylim=(0, None))
        axes.legend()
    arrivals.set(xlabel="episodes", xscale="log", ylabel="% arriving within 1,000 steps")


def report_benchmark(report, rng):
    for size, figure in (32, "S2"), (100, "4E"):
        judge = Judge(worlds.pre_mdp(size, rng), rng)
        curves = measure_curves(judge, EPISODE_COUNTS, rng)
        task = f"Fig {figure}, {size}-node pre-MDP"
        published, default = curves["first action"][-1].score, curves["default"][-1].score
        report.row(task, "matches VI", published, default, f"{judge.optimum.steps:.2f}")
        report.target_half_the_excess(task, published, default)
        report.table(
            ("Method", "Episodes or sweeps", "MACs", "Steps", "arrive"),
            [
                (name, f"{count:,}", f"{macs:,}" if macs else "", result, percent(result.arrival))
                for name, points in curves.items()
                for count, macs, result in points
            ],
        )
    with report.plot("pre-mdp", 3) as panels:
        draw_curves(panels, curves, judge.optimum)
        panels[0].set_title(task)


def report_scarce(report, rng):
    judges = [Judge(worlds.pre_mdp(100, rng), rng) for _ in range(RUNS)]
    optimum = mean_score([judge.optimum for judge in judges])
    for name, (episodes, share, max_excess) in SCARCE_CASES.items():
        runs = [measure_rules(judge, episodes, share, rng) for judge in judges]
        published, default = map(mean_score, zip(*runs))
        task = f"Ten pre-MDPs, {name}"
        report.row(task, "not run", published, default, f"{optimum.steps:.2f}")
        report.target(
            default.excess <= max_excess,
            f"{task}: the default ({default.excess:+.2%}) is within {max_excess:.0%} of VI;"
            f" {percent(default.certain)} of tasks are sure to arrive, and"
            f" {percent(default.arrival)} of trips do so in time (VI: {percent(optimum.arrival)})",
        )
