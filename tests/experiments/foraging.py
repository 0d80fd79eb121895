"""Fig 5: a tour of four targets on a grid."""

import itertools
from typing import NamedTuple

import numpy as np

from harness import pb

from . import worlds
from .report import DEFAULT_COLOUR, PUBLISHED_COLOUR, VARIANT_COLOUR
from .robot import Robot

MOVES = [(-1, 0), (0, -1), (0, 1), (1, 0)]
PLANNERS = {
    "union": {"rule": pb.RULE_OUTCOME},
    "sum": {"rule": pb.RULE_OUTCOME, "sum_goals": True},
    "default": {},
}
EPISODES_AT_ONCE = 10_000


class Task(NamedTuple):
    side: int
    start: tuple
    targets: list
    episodes: int
    walk_steps: int


PAPER_TASK = Task(50, (24, 24), [(39, 16), (32, 39), (15, 9), (9, 32)], 100_000, 500)


class Tour(NamedTuple):
    cells: list
    # The steps from each target, or the start, to the next.
    legs: list
    # The share of the targets that it visited.
    arrival: float

    def __str__(self):
        return f"{sum(self.legs)} ({', '.join(map(str, self.legs))})"


def judge_tour(task, cells):
    """A jump that the grid does not allow ends the tour."""
    steps = zip(cells[1:], map(tuple, np.diff(cells, axis=0)))
    cells = [task.start] + [cell for cell, _ in itertools.takewhile(lambda s: s[1] in MOVES, steps)]
    visits = sorted(cells.index(target) for target in task.targets if target in cells)
    return Tour(cells, np.diff([0, *visits]).tolist(), len(visits) / len(task.targets))


def shortest_tour(task):
    orders = itertools.permutations(task.targets)
    return min(np.abs(np.diff([task.start, *order], axis=0)).sum() for order in orders)


def measure_foraging(task, rng):
    """The tours by planner."""
    world = worlds.grid(task.side, MOVES)
    tours = {}
    with Robot.with_new_daemon(world) as robot:
        for first in range(0, task.episodes, EPISODES_AT_ONCE):
            count = min(EPISODES_AT_ONCE, task.episodes - first)
            robot.imprint(world.walk_from_any(count, task.walk_steps, rng))
        names = robot.names.reshape(task.side, task.side)
        cell_of = {name: cell for cell, name in np.ndenumerate(names)}
        places = [names[cell] for cell in (task.start, *task.targets)]
        for planner, fields in PLANNERS.items():
            reply = robot.client.plan(*places, visit_all=True, want_route=True, **fields)
            cells = [task.start] + [cell_of[step.next_node] for step in reply.route]
            tours[planner] = judge_tour(task, cells)
    return tours


def report_foraging(report, rng):
    task = PAPER_TASK
    tours = measure_foraging(task, rng)
    for name in "union", "sum":
        report.row(
            f"Fig 5, {name}", "two legs shown", tours[name], tours["default"], shortest_tour(task)
        )
    colours = (PUBLISHED_COLOUR, VARIANT_COLOUR, DEFAULT_COLOUR)
    with report.plot("foraging", len(tours)) as panels:
        for axes, (name, tour), colour in zip(panels, tours.items(), colours):
            report.target(tour.arrival == 1, f"Fig 5, {name}: visits every target in {tour} steps")
            axes.plot(*np.transpose(tour.cells)[::-1], color=colour)
            axes.plot(*np.transpose(task.targets)[::-1], "k*", markersize=10)
            axes.plot(*task.start[::-1], "ko")
            axes.set(title=f"Fig 5, {name}: {sum(tour.legs)} steps", aspect=1)
            axes.set(xlim=(0, task.side - 1), ylim=(task.side - 1, 0))
