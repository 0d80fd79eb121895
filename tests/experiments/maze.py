"""Fig 6: paths between poses in a continuous maze."""

from typing import NamedTuple

import numpy as np

from harness import pb, temporary_daemon

from . import maze_geometry as geometry
from .report import BASELINE_COLOUR, DEFAULT_COLOUR, PUBLISHED_COLOUR, percent

FLOOR_PLAN = {
    "bounds": {"max_x": geometry.SIDE, "max_y": geometry.SIDE},
    "walls": [dict(zip(("x0", "y0", "x1", "y1"), wall.flat)) for wall in geometry.WALLS],
}
PAPER_TASKS = np.array([[(1.5, 0.5), (3.5, 4.5)], [(4.5, 1.5), (1.5, 1.5)]])
GOAL_TOLERANCE = 0.03
EPISODES_PER_IMPRINT = 250
MAX_MOVES = 100
MIN_ARRIVAL = 0.99
MAX_EXCESS = 0.15


class Size(NamedTuple):
    starts_per_side: int
    poses: int
    tasks: int


PAPER_SIZE = Size(100, 400, 500)


class Result(NamedTuple):
    arrival: float
    # Counts of paths, the failed ones included.
    crossing: int
    too_near: int
    # Means over the arrivals. Each path is compared with its own shortest.
    length: float
    excess: float

    def __str__(self):
        return f"{self.length:.2f} m ({self.excess:+.1%})"


def poses(points):
    return [{"x": x, "y": y} for x, y in points.tolist()]


def teach_maze(client, size, rng):
    """The arena has the paper's settings, which are not all the daemon's defaults."""
    arena = pb.Arena(
        **FLOOR_PLAN,
        clearance=geometry.CLEARANCE,
        goal_tolerance=GOAL_TOLERANCE,
        waypoints=poses(geometry.clear_points(500, rng)),
        place_cells=poses(rng.uniform(0, geometry.SIDE, (1000, 2))),
        field_scale=0.15,
        field_threshold=0.1,
    )
    client.call("define_arena", arena=arena)
    tracks = geometry.explore(size.starts_per_side, size.poses, rng)
    for first in range(0, len(tracks), EPISODES_PER_IMPRINT):
        client.imprint(*({"poses": poses(t)} for t in tracks[first : first + EPISODES_PER_IMPRINT]))


def ask(client, tasks, **fields):
    requests = (dict(zip(("pose", "goal_pose"), poses(task)), **fields) for task in tasks)
    return client.pipeline("plan_step", requests)


def whole_paths(client, tasks, rule):
    """Each begins at the robot, so that a gap before the daemon's first point is checked too."""
    replies = ask(client, tasks, rule=rule, want_route=True, max_episode_ids=1)
    return [
        np.array([start, *((pose.x, pose.y) for pose in reply.path)])
        for (start, _), reply in zip(tasks, replies)
    ]


def driven_paths(client, tasks):
    """A robot drives straight to `next_pose` and asks again."""
    paths = [[start] for start, _ in tasks]
    under_way = list(zip(paths, tasks[:, 1]))
    for _ in range(MAX_MOVES):
        replies = ask(client, [np.array([path[-1], goal]) for path, goal in under_way])
        moving = [pair for pair in zip(under_way, replies) if pair[1].status == pb.STATUS_MOVE]
        for (path, _), reply in moving:
            path.append((reply.next_pose.x, reply.next_pose.y))
        under_way = [trip for trip, _ in moving]
    return list(map(np.array, paths))


def judge_paths(paths, tasks, shortest):
    misses = np.linalg.norm([path[-1] for path in paths] - tasks[:, 1], axis=1)
    arrived = misses <= GOAL_TOLERANCE
    # Stopping within the tolerance must not count as a shorter way.
    lengths = ([geometry.length(path) for path in paths] + misses)[arrived]
    return Result(
        arrival=arrived.mean(),
        crossing=sum(map(geometry.crosses_a_wall, paths)),
        too_near=len(paths) - sum(map(geometry.keeps_clear, paths)),
        length=lengths.mean(),
        excess=(lengths / shortest[arrived]).mean() - 1,
    )


def measure_maze(size, rng):
    """The results by planner, the mean shortest length, and the paths for the paper's tasks."""
    tasks = geometry.clear_points(2 * size.tasks, rng).reshape(-1, 2, 2)
    shortest = np.array([geometry.length(geometry.shortest_clear_path(*task)) for task in tasks])
    with temporary_daemon() as daemon:
        client = daemon.client
        teach_maze(client, size, rng)
        paths = {
            "published": whole_paths(client, tasks, pb.RULE_OUTCOME),
            "default": whole_paths(client, tasks, pb.RULE_GUIDED),
            "default, move by move": driven_paths(client, tasks),
        }
        examples = [whole_paths(client, PAPER_TASKS, r) for r in (pb.RULE_OUTCOME, pb.RULE_GUIDED)]
    results = {name: judge_paths(paths[name], tasks, shortest) for name in paths}
    return results, shortest.mean(), examples


def draw_task(axes, task, published, default):
    for wall in *geometry.WALLS, *geometry.BORDERS:
        axes.plot(*wall.T, "k")
    axes.plot(*geometry.shortest_clear_path(*task).T, ":", color=BASELINE_COLOUR, label="shortest")
    axes.plot(*published.T, color=PUBLISHED_COLOUR, label="published")
    axes.plot(*default.T, color=DEFAULT_COLOUR, label="default")
    axes.plot(*task[0], "ko")
    axes.plot(*task[1], "k*", markersize=10)
    axes.set_aspect(1)
    axes.set_axis_off()


def report_maze(report, rng):
    results, shortest, examples = measure_maze(PAPER_SIZE, rng)
    published = results.pop("published")
    report.row("Fig 6", "two paths shown", published, results["default"], f"{shortest:.2f} m")
    report.target(published.crossing == 0, f"Fig 6, published: {published.crossing} cross a wall")
    for name, result in results.items():
        report.target(
            result.arrival >= MIN_ARRIVAL
            and result.crossing == result.too_near == 0
            and result.excess <= MAX_EXCESS,
            f"Fig 6, {name}: {percent(result.arrival)} arrive (at least {MIN_ARRIVAL:.0%}),"
            f" {result.crossing} cross a wall, {result.too_near} come too near one,"
            f" {result.excess:+.1%} over the shortest clear path (at most {MAX_EXCESS:.0%})",
        )
    with report.plot("maze", len(PAPER_TASKS)) as panels:
        for axes, letter, *paths in zip(panels, "CD", PAPER_TASKS, *examples):
            draw_task(axes, *paths)
            axes.set_title(f"Fig 6{letter}")
        panels[-1].legend(loc="upper center", bbox_to_anchor=(0.5, 0.95), ncols=3, fontsize=7)
