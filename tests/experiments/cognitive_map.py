"""Fig 2B: the daemon's cognitive map, checked against a dense singular value decomposition."""

import numpy as np
import scipy.spatial.distance

from . import worlds
from .baselines import dijkstra
from .report import BASELINE_COLOUR, PUBLISHED_COLOUR
from .robot import Robot

MAX_ERROR = 1e-4


def spherical_pca(walks, size):
    vectors = np.zeros((size, len(walks.nodes)))
    vectors[walks.nodes, np.arange(len(walks.nodes))[:, None]] = 1
    directions, extents, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = directions[:, :3] * extents[:3]
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def measure_map(world, episodes, rng):
    """The daemon's points, and their largest difference from ours, whatever the axes' signs."""
    walks = world.walk_from_each(episodes, 8, rng)
    with Robot.with_new_daemon(world) as robot:
        robot.imprint(walks)
        points = np.array([(p.x, p.y, p.z) for p in robot.client.call("get_cognitive_map").points])
    expected = spherical_pca(walks, world.size)
    return points, np.abs(points - expected * np.sign((points * expected).sum(axis=0))).max()


def report_map(report, rng):
    world = worlds.fig_2_graph()
    points, error = measure_map(world, 32_000, rng)
    tasks = world.tasks()
    steps = dijkstra(world, tasks).steps
    angles = np.degrees(
        np.arccos([1 - scipy.spatial.distance.cosine(*points[list(task)]) for task in tasks])
    )
    report.target(
        error <= MAX_ERROR,
        f"Fig 2B: the map is within {MAX_ERROR} of a dense SVD ({error:.0e}); its angles"
        f" correlate with graph distance at {np.corrcoef(steps, angles)[0, 1]:.2f}",
    )
    with report.plot("cognitive-map", 2) as (sphere, scatter):
        for edge in world.digraph().edges:
            sphere.plot(*points[list(edge), :2].T, color=BASELINE_COLOUR, linewidth=0.5)
        sphere.scatter(*points[:, :2].T, c=points[:, 2], cmap="coolwarm", edgecolors="k", zorder=3)
        sphere.set(title="Fig 2B: the map (colour is z)", xlabel="x", ylabel="y", aspect=1)
        scatter.plot(steps, angles, "_", color=PUBLISHED_COLOUR, alpha=0.3, markersize=14)
        scatter.set(xlabel="steps in the graph", ylabel="degrees on the sphere")
