"""Fig 5: a tour of four targets on a grid."""

import itertools
from typing import NamedTuple

import numpy as np

from harness import pb

from . import worlds
from .report import DEFAULT_COLOUR, PUBLISHED_COLOUR, VARIANT_COLOUR
from .robot import Robot

FOUR_MOVES = [(-1, 0), (0, -1), (0, 1), (1, 0)]
EIGHT_MOVES = sorted(FOUR_MOVES + list(itertools.product((-1, 1), repeat=2)))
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
    moves: list = FOUR_MOVES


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
    legal_steps = itertools.takewhile(lambda step: step[1] in task.moves, steps)
    cells = [task.start] + [cell for cell, _ in legal_steps]
    visits = sorted(cells.index(target) for target in task.targets if target in cells)
    return Tour(cells, np.diff([0, *visits]).tolist(), len(visits) / len(task.targets))


def shortest_tour(task):
    offsets = [np.diff([task.start, *o], axis=0) for o in itertools.permutations(task.targets)]
    norm = 1 if task.moves == FOUR_MOVES else np.inf
    return int(np.linalg.norm(offsets, norm, axis=2).sum(axis=1).min())


def measure_foraging(task, rng):
    """The tours by planner."""
    world = worlds.grid(task.side, task.moves)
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


def report_tours(report, task, paper, rng):
    tours = measure_foraging(task, rng)
    for name, tour in tours.items():
        title = f"Fig 5, {len(task.moves)} moves, {name}"
        report.target(tour.arrival == 1, f"{title}: visits every target, in {tour} steps")
        if name != "default":
            figure = paper.get(name, "no figure")
            report.row(title, figure, tour, tours["default"], shortest_tour(task))
    return tours


def report_foraging(report, rng):
    task = PAPER_TASK
    tours = report_tours(report, task, {}, rng)
    # The paper's text has four moves, and its notebook eight.
    report_tours(report, task._replace(moves=EIGHT_MOVES), {"union": "first legs 15, 23"}, rng)
    colours = (PUBLISHED_COLOUR, VARIANT_COLOUR, DEFAULT_COLOUR)
    with report.plot("foraging", len(tours)) as panels:
        for axes, (name, tour), colour in zip(panels, tours.items(), colours):
            axes.plot(*np.transpose(tour.cells)[::-1], color=colour)
            axes.plot(*np.transpose(task.targets)[::-1], "k*", markersize=10)
            axes.plot(*task.start[::-1], "ko")
            axes.set(title=f"Fig 5, {name}: {sum(tour.legs)} steps", aspect=1)
            axes.set(xlim=(0, task.side - 1), ylim=(task.side - 1, 0))
