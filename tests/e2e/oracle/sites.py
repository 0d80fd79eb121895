"""Random sites, runs on them and requests about them. The seed decides everything."""

import random

from harness import pb

from .learning import HOUR_US
from .prices import MINUTE_US

TAGS = ["day", "night", "loaded", "wet"]
UNKNOWN_NAME = "never-seen"
# Byte order differs from the order of first use, of length and of any locale.
NODE_NAMES = ["A", "b", "C", "a", "B1", "B10", "B2", "é", "Z", "门", "dock 1", "_", "0", "ab", "x"]
STEP_SECONDS = [0, 0.001, 1, 2, 2, 3, 5, 10, 12, 60]
# Between a site's eight dates: seconds, minutes, hours or days.
DATE_GAPS_US = [10**6, 7 * MINUTE_US, 3 * HOUR_US, 24 * HOUR_US]


class RandomSite:
    def __init__(self, seed):
        self.random = random.Random(seed)
        # Every six seeds in a row cover each kind of timing with and without uncertain actions.
        self.timed_share = [0, 1, 0.5][seed % 3]
        self.uncertain_share = [0, 0.4][seed % 2]
        self.jitter = self.random.choice([0, 0.1, 0.6])
        # Few, so that "newest" must often fall back on the ID.
        self.gap_us = self.random.choice(DATE_GAPS_US)
        self.dates_us = [-1, *range(10**15, 10**15 + 8 * self.gap_us, self.gap_us)]
        self.nodes = self.random.sample(NODE_NAMES, self.random.randint(4, len(NODE_NAMES)))
        if self.chance(0.2):
            self.nodes += [f"n{number}" for number in range(20)]
        self.exits = {node: self._exits(node) for node in self.nodes}
        # Repeated runs make the votes uneven.
        self.habits = [self.walk() for _ in range(3)]

    def chance(self, probability):
        return self.random.random() < probability

    def new_episode(self, **fields):
        return pb.Episode(
            id=self.random.randrange(1, 2**63),
            start_time_us=self.random.choice(self.dates_us),
            tags=[tag for tag in TAGS if self.chance(0.45)],
            **fields,
        )

    def departure(self):
        """Mostly while the newest episodes are news."""
        date_us = self.dates_us[-1] if self.chance(0.7) else self.random.choice(self.dates_us)
        return date_us + round(self.random.choice([0.1, 2, 2, 50]) * HOUR_US * self.random.random())

    def episode(self, steps=None):
        steps = steps or (self.random.choice(self.habits) if self.chance(0.35) else self.walk())
        nodes, names, seconds = steps
        episode = self.new_episode(
            nodes=filter(None, nodes),
            ends_unknown=nodes[-1] is None,
            actions=names if any(names) else [],
        )
        if self.chance(self.timed_share):
            for index, usual in enumerate(seconds):
                usual *= self.random.choice([0.3, 3, 20]) if self.chance(self.jitter / 3) else 1
                episode.seconds.append(round(usual * (1 + self.jitter * self.random.random()), 3))
                if self.timed_share < 1 and (usual == 2 or self.chance(0.2)):
                    episode.untimed_steps.append(index)
        return episode

    def request(self, rule):
        node = self.name(self.nodes)
        goals = [other for other in self.nodes if other != node or self.chance(0.15)]
        request = pb.PlanStepRequest(
            node=node,
            goals=[self.name(goals) for _ in range(self.random.choice([1, 1, 1, 2, 3]))],
            context={
                "all": self.some(TAGS, 0.2, 2),
                "any": self.some(TAGS, 0.15, 3),
                "none": self.some(TAGS, 0.15, 1),
                "prefer": self.some(TAGS, 0.3, 2),
            },
            avoid=self.some(self.nodes, 0.2, 2),
            available_actions=self.some([*self.exits.get(node, []), self.nodes[0]], 0.15, 3),
            rule=rule,
            depart_us=self.departure(),
            no_trial=self.chance(0.1),
            want_route=self.chance(0.5),
            max_episode_ids=self.random.choice([0, 0, 1, 1000]),
        )
        for origin in self.some(self.nodes, 0.2, 3):
            request.avoid_actions.add(node=origin, name=self.name(list(self.exits.get(origin, []))))
        return request

    def name(self, names):
        return self.random.choice(names) if names and self.chance(0.98) else UNKNOWN_NAME

    def some(self, names, probability, most):
        count = self.random.randint(1, most) if self.chance(probability) else 0
        return [self.name(names) for _ in range(count)]

    def _exits(self, node):
        """By action name: the equally likely end points (None is unknown) and the usual time."""
        others = [other for other in self.nodes if other != node]
        exits = {}
        for target in self.random.choices(others, k=self.random.choice([0, 1, 2, 2, 3, 3, 4, 5])):
            name = target if self.chance(0.75) else self.random.choice(["door", "lift", "ramp"])
            ends = [target] * self.random.randint(1, 5)
            if self.chance(self.uncertain_share):
                ends += self.random.choices([node, node, None, *self.random.sample(others, 2)], k=2)
            exits[name] = ends, self.random.choice(STEP_SECONDS)
        return exits

    def walk(self, most_steps=None):
        nodes, names, seconds = [self.random.choice(self.nodes)], [], []
        for _ in range(most_steps or self.random.choice([0, 1, 1, 2, 2, 3, 4, 6, 12])):
            here = nodes[-1]
            if not self.exits.get(here):
                break
            name, (ends, usual) = self.random.choice(list(self.exits[here].items()))
            end = self.random.choice(ends)
            if most_steps and not self.exits.get(end):
                continue
            if self.chance(0.08):
                name, end = "", here
            nodes.append(end)
            names.append("" if name == end and self.chance(0.8) else name)
            seconds.append(usual)
        return nodes, names, seconds
