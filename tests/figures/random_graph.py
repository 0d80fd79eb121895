"""The paper's Fig 2E-H task, with only a few random walks from each node."""

import numpy as np

from experiments import graphs, worlds
from experiments.baselines import dijkstra
from experiments.robot import Robot
from experiments.scores import score

WALKS_PER_NODE = 3
MAX_EXCESS_STEPS = 0.005


def measure_random_graph(client, seed):
    rng = np.random.default_rng(seed)
    world = worlds.fig_2e_graph(rng)
    robot = Robot(client, world)
    robot.imprint(world.walk_from_each(WALKS_PER_NODE * world.size, graphs.FIG_2E_WALK_STEPS, rng))
    tasks = world.tasks()
    return score(graphs.drive(robot, tasks), dijkstra(world, tasks))
