"""Episodes as lists of tries."""

import functools
from collections import defaultdict
from typing import NamedTuple, Optional


class Action(NamedTuple):
    node: str
    name: str


class Try(NamedTuple):
    action: Action
    # None for an unknown end point.
    end: Optional[str]
    milliseconds: Optional[int] = None
    # The episode's recency and the step's position. Empty for a try that the map only assumes.
    order: tuple = ()
    time_us: int = 0


class Episode:
    """A stored episode, under the present names of its nodes."""

    def __init__(self, message, resolve):
        self.id = message.id
        self.start_time_us = message.start_time_us
        self.recency = self.start_time_us, self.id
        self.tags = set(message.tags)
        self.rating = message.rating if message.HasField("rating") else None
        self.tries = list(self._tries(message, resolve))
        # The visits. A pause is not one.
        self.nodes = [resolve(message.nodes[0])] + [each.end for each in self.tries if each.end]

    @functools.cached_property
    def actions(self):
        return {attempt.action for attempt in self.tries}

    def _tries(self, message, resolve):
        nodes = [resolve(node) for node in message.nodes]
        time_us = self.start_time_us
        for position, (node, end) in enumerate(
            zip(nodes, nodes[1:] + [None] * message.ends_unknown)
        ):
            name = resolve(message.actions[position]) if message.actions else ""
            is_pause = not name and end == node
            is_timed = message.seconds and position not in message.untimed_steps
            if not is_pause:
                milliseconds = round(message.seconds[position] * 1000) if is_timed else None
                order = self.recency, position
                yield Try(Action(node, name or end), end, milliseconds, order, time_us)
                time_us += 1000 * (milliseconds or 0)


def ends_by_action(episodes):
    ends = defaultdict(set)
    for episode in episodes:
        for attempt in episode.tries:
            ends[attempt.action].add(attempt.end)
    return dict(ends)
