"""A simulated robot in a discrete world: it reports its walks to a daemon and asks for moves."""

import contextlib

import numpy as np

from harness import pb, temporary_daemon

from .scores import NO_ACTION

VISITS_PER_IMPRINT = 250_000
NOTEBOOK_STEP_LIMIT = 32


class Robot:
    def __init__(self, client, world):
        self.client = client
        self.world = world
        # Padded, so that the daemon's ties by name are the notebooks' "first wins".
        self.names = np.array([f"{node:04}" for node in range(world.size)], object)
        self.labels = np.array(["a", "b"], object)

    @classmethod
    @contextlib.contextmanager
    def with_new_daemon(cls, *arguments):
        with temporary_daemon() as daemon:
            yield cls(daemon.client, *arguments)

    def action_names(self, node):
        return list(self.names[self.world.neighbours(node)] if self.world.is_graph else self.labels)

    def describe_task(self, node, goal):
        return {"node": self.names[node], "goals": [self.names[goal]]}

    def describe_episode(self, nodes, actions=None):
        if self.world.is_graph:
            return {"nodes": self.names[nodes].tolist()}
        return {"nodes": self.names[nodes].tolist(), "actions": self.labels[actions].tolist()}

    def imprint(self, walks):
        """Returns the IDs."""
        batch = VISITS_PER_IMPRINT // walks.nodes.shape[1]
        ids = []
        for first in range(0, len(walks.nodes), batch):
            part = walks.part(first, first + batch)
            ids += self.client.imprint(*map(self.describe_episode, *part))
        return ids

    def ask(self, questions, **fields):
        """The (action, utility) for each (node, goal, available actions)."""
        names = [self.action_names(node) for node in range(self.world.size)]
        requests = (
            {
                **self.describe_task(node, goal),
                "available_actions": [names[node][action] for action in available],
                "max_episode_ids": 1,
                **fields,
            }
            for node, goal, available in questions
        )
        return [
            (names[node].index(reply.action), reply.utility)
            if reply.status == pb.STATUS_MOVE
            else (NO_ACTION, 0)
            for (node, _, _), reply in zip(questions, self.client.pipeline("plan_step", requests))
        ]

    def policy(self, tasks, **fields):
        """The daemon's action by node and goal. The robot adds nothing, and stops on "no route"."""
        answers = self.ask([(*task, ()) for task in tasks], **fields)
        policy = np.full((self.world.size,) * 2, NO_ACTION)
        policy[tuple(np.transpose(tasks))] = [action for action, _ in answers]
        return policy

    def notebook_policy(self, tasks, rng):
        """The first-action rule with ties, those at zero too, settled by a draw per task."""
        rule = pb.RULE_FIRST_ACTION
        policy = np.full((self.world.size,) * 2, NO_ACTION)
        drawn = rng.integers(len(self.labels), size=policy.shape)
        winning_utility = {}
        for task, (action, utility) in zip(tasks, self.ask([(*t, ()) for t in tasks], rule=rule)):
            policy[task] = drawn[task] if action == NO_ACTION else action
            if policy[task] != drawn[task]:
                winning_utility[task] = utility
        rivals = self.ask([(*task, [drawn[task]]) for task in winning_utility], rule=rule)
        for task, (action, utility) in zip(winning_utility, rivals):
            if utility == winning_utility[task]:
                policy[task] = action
        return policy

    def notebook_paths(self, tasks, rule):
        """The nodes of each trip through a graph, which end at the goal unless it failed.

        As in the notebooks the robot sees the true edges. It steps onto an adjacent goal, takes
        no edge twice, and takes the first edge left when nothing has a vote.
        """
        neighbours = [self.world.neighbours(node) for node in range(self.world.size)]
        paths = [[start] for start, _ in tasks]
        under_way = [(path, goal) for path, (_, goal) in zip(paths, tasks)]
        answers = {}
        for _ in range(NOTEBOOK_STEP_LIMIT):
            waiting = []
            for path, goal in under_way:
                if goal in neighbours[path[-1]]:
                    path.append(goal)
                elif available := unused_edges(path, neighbours[path[-1]]):
                    waiting.append((path, (path[-1], goal, available)))
            unasked = list(dict.fromkeys(q for _, q in waiting if q not in answers))
            answers.update(zip(unasked, self.ask(unasked, rule=rule)))
            for path, (node, goal, available) in waiting:
                action, _ = answers[node, goal, available]
                path.append(neighbours[node][available[0] if action == NO_ACTION else action])
            under_way = [(path, goal) for path, (_, goal, _) in waiting]
        return paths


def unused_edges(path, neighbours):
    used = {end for start, end in zip(path, path[1:]) if start == path[-1]}
    return tuple(action for action, end in enumerate(neighbours) if end not in used)
