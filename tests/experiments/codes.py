"""Sparse, overlapping observation codes in place of node names: supplement A."""

import numpy as np

from harness import pb

from . import worlds
from .graphs import RUNS, compare_rules, papers_excess, report_comparisons
from .robot import Robot

BITS = 10_000
ONES = 50
MEAN_COSINE = 0.2
PAPER_EXCESS = 0.0181


def overlapping_codes(count, rng):
    """Moves ones onto other codes' ones until the mean cosine reaches its target."""
    codes = [rng.choice(BITS, ONES, replace=False).tolist() for _ in range(count)]
    users = np.bincount(np.ravel(codes), minlength=BITS)
    missing_overlaps = (MEAN_COSINE * ONES * count * (count - 1) - users @ (users - 1)) / 2
    while missing_overlaps > 0:
        mover, model, old_place, new_place = rng.integers([count, count, ONES, ONES])
        old, new = codes[mover][old_place], codes[model][new_place]
        gain = users[new] - (users[old] - 1)
        if gain > 0 and new not in codes[mover]:
            codes[mover][old_place] = new
            users[old] -= 1
            users[new] += 1
            missing_overlaps -= gain
    return [sorted(code) for code in codes]


class CodedRobot(Robot):
    """Describes places only by their codes. Actions have the names that the daemon made up."""

    def __init__(self, client, world, codes):
        super().__init__(client, world)
        self._codes = [pb.Code(bits=code) for code in codes]

    def describe_task(self, node, goal):
        return {"node_code": self._codes[node], "goal_codes": [self._codes[goal]]}

    def describe_episode(self, nodes, actions=None):
        return {"codes": [self._codes[node] for node in nodes]}

    def imprint(self, walks):
        ids = super().imprint(walks)
        for node, row in zip(*np.unique(walks.nodes[:, 0], return_index=True)):
            self.names[node] = self.client.episode(ids[row]).nodes[0]
        return ids


def measure_codes(world, episodes, rng):
    with CodedRobot.with_new_daemon(world, overlapping_codes(world.size, rng)) as robot:
        walks = world.walk_from_each(episodes, 9, rng)
        return compare_rules(robot, walks, {"outcome": pb.RULE_OUTCOME})


def report_codes(report, rng):
    runs = [measure_codes(worlds.random_graph(32, 0.1, rng), 1000, rng) for _ in range(RUNS)]
    report_comparisons(report, "Sparse codes", runs, {"outcome": "3.114 (+1.81%)"})
    excess = papers_excess(runs, "outcome")
    report.target_within_noise("Sparse codes", PAPER_EXCESS, excess, ".2%")
