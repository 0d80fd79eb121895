"""The maze of Fig 6. This shares nothing with the daemon's geometry, so it can check it."""

import numpy as np
import scipy.sparse.csgraph

SIDE = 5
CLEARANCE = 0.1
# By wall, end and coordinate.
WALLS = np.array(
    [
        (1, 4, 4, 4),
        (4, 3, 4, 4),
        (2, 3, 2, 4),
        (0, 3, 2, 3),
        (1, 1, 1, 2),
        (1, 2, 4, 2),
        (4, 0, 4, 2),
        (3, 2, 3, 3),
        (2, 0, 2, 1),
        (2, 1, 3, 1),
    ],
    float,
).reshape(-1, 2, 2)
BORDERS = SIDE * np.array([(0, 0, 1, 0), (0, 0, 0, 1), (1, 0, 1, 1), (0, 1, 1, 1)]).reshape(4, 2, 2)
# Each lies along an axis and runs from its low corner to its high one.
LOW, HIGH = np.concatenate([WALLS, BORDERS]).transpose(1, 0, 2)
# Lets a line graze a grown box, whatever the rounding.
GRAZE = 1e-6

STRIDE = 0.1
TURN_DEVIATION = 0.3
TRIES_PER_STEP = 10


def touches(starts, ends, margin):
    """For each segment, whether it meets a wall or border that is grown by `margin` into a box.

    They are apart exactly if an axis or the segment's normal separates them.
    """
    offset = ((starts + ends) / 2)[..., None, :] - (LOW + HIGH) / 2
    reach = ((ends - starts) / 2)[..., None, :]
    extent = (HIGH - LOW) / 2 + margin
    on_axes = (np.abs(offset) <= extent + np.abs(reach)).all(axis=-1)
    on_normal = np.abs(np.cross(offset, reach)) <= (extent * np.abs(reach[..., ::-1])).sum(axis=-1)
    return (on_axes & on_normal).any(axis=-1)


def is_clear(starts, ends):
    return ~touches(starts, ends, CLEARANCE - GRAZE)


def crosses_a_wall(path):
    return touches(path[:-1], path[1:], 0).any()


def keeps_clear(path):
    return is_clear(path[:-1], path[1:]).all()


def length(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


def clear_points(count, rng):
    points = np.empty((0, 2))
    while len(points) < count:
        drawn = rng.uniform(0, SIDE, (count, 2))
        points = np.concatenate([points, drawn[is_clear(drawn, drawn)]])
    return points[:count]


def shortest_clear_path(start, goal):
    """Exact: such a path bends only at corners of the grown walls."""
    low, high = WALLS[:, 0] - CLEARANCE, WALLS[:, 1] + CLEARANCE
    corners = [np.c_[x[:, 0], y[:, 1]] for x in (low, high) for y in (low, high)]
    points = np.concatenate([[start, goal], *corners])
    starts, ends = points[:, None], points[None]
    lengths = np.linalg.norm(starts - ends, axis=-1) * is_clear(starts, ends)
    _, toward_goal = scipy.sparse.csgraph.dijkstra(lengths, indices=1, return_predecessors=True)
    path = [0]
    while path[-1] != 1:
        path.append(toward_goal[path[-1]])
    return points[path]


def away_from_obstacles(points):
    """The distance from the nearest wall or border, and the heading that faces away from it."""
    x, y = (points[:, [i]] - np.clip(points[:, [i]], LOW[:, i], HIGH[:, i]) for i in range(2))
    nearest = np.arange(len(points)), (x * x + y * y).argmin(axis=1)
    return np.hypot(x[nearest], y[nearest]), np.arctan2(y[nearest], x[nearest])


def explore(starts_per_side, poses, rng):
    """Trajectories by episode, time and coordinate. A walker that finds no way on stays put."""
    ticks = np.linspace(0, SIDE, starts_per_side).clip(CLEARANCE, SIDE - CLEARANCE)
    track = [np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)]
    headings = rng.uniform(-np.pi, np.pi, len(track[0]))
    for _ in range(poses - 1):
        places = track[-1].copy()
        headings += rng.normal(0, TURN_DEVIATION, len(places))
        waiting = np.arange(len(places))
        for _ in range(TRIES_PER_STEP):
            here = places[waiting]
            ends = here + STRIDE * np.c_[np.cos(headings[waiting]), np.sin(headings[waiting])]
            # A stride is no longer than the clearance, so one that crosses a wall ends too near it.
            is_free = away_from_obstacles(ends)[0] > CLEARANCE
            places[waiting[is_free]] = ends[is_free]
            waiting = waiting[~is_free]
            away = away_from_obstacles(here[~is_free])[1]
            headings[waiting] = away + rng.uniform(-np.pi / 2, np.pi / 2, len(waiting))
        track.append(places)
    return np.stack(track, axis=1)
