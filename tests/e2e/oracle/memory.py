"""What the daemon has been told."""

from dataclasses import dataclass, field
from typing import NamedTuple, Optional


class Action(NamedTuple):
    node: str
    name: str


class Try(NamedTuple):
    action: Action
    # None for an unknown end point.
    end: Optional[str]
    milliseconds: Optional[int]


class Episode:
    def __init__(self, message):
        self.id = message.id
        self.start_time_us = message.start_time_us
        self.tags = set(message.tags)
        self.tries = list(_tries(message))
        # The visits. A pause is not one.
        self.nodes = [message.nodes[0]] + [each.end for each in self.tries if each.end]
        self.actions = {attempt.action for attempt in self.tries}

    @property
    def recency(self):
        return self.start_time_us, self.id


def _tries(message):
    ends = list(message.nodes[1:]) + [None] * message.ends_unknown
    for position, (node, end) in enumerate(zip(message.nodes, ends)):
        name = message.actions[position] if message.actions else ""
        is_pause = not name and end == node
        is_timed = message.seconds and position not in message.untimed_steps
        if not is_pause:
            milliseconds = round(message.seconds[position] * 1000) if is_timed else None
            yield Try(Action(node, name or end), end, milliseconds)


@dataclass
class Memory:
    episodes: list = field(default_factory=list)
    # Node by inhibition ID.
    inhibitions: dict = field(default_factory=dict)

    def snapshot(self):
        return Memory(list(self.episodes), dict(self.inhibitions))
