"""What some episodes say about each action: its sample of passages, and where its tries ended."""

import functools
import itertools
from collections import defaultdict
from typing import NamedTuple

from .learning import Passage, Summary, hour_of_week, sample_of
from .situation import outcome_counts, tries_by_action

MIN_PREFERRED_TRIES = 3


def passage_of(tries, memory):
    times = [each.milliseconds for each in tries]
    seconds = 0 if None in times else sum(times) / 1000
    action, end = tries[-1][:2]
    ending = "moved on" if memory.moves_on(action, end) else "gave up" if end else "lost"
    time_us = tries[0].time_us
    return Passage(time_us, seconds, len(tries), hour_of_week(time_us, memory.time_zone), ending)


summarize = functools.lru_cache(10_000)(Summary)


class Layer:
    """The active episodes, or the preferred ones."""

    def __init__(self, episodes, memory):
        self.memory = memory
        self.tries = defaultdict(list, tries_by_action(episodes))
        self.passages = defaultdict(list)
        for episode in sorted(episodes, key=lambda each: each.recency):
            for action, tries in itertools.groupby(episode.tries, lambda each: each.action):
                passage = passage_of(list(tries), memory)
                self.passages[action].append((episode.start_time_us, passage))

    def summary(self, action):
        sample = tuple(sample_of(self.passages[action]))
        return summarize(sample, action in self.memory.layout.edges)


class Estimate(NamedTuple):
    summary: Summary
    is_preferred: bool
    # Of the active episodes.
    tries: int
    # Shares of all tries.
    onward: dict
    lost: float


def estimate(action, active, preferred, is_open_edge):
    memory = active.memory
    tries, their_tries = active.tries[action], preferred.tries[action]
    counts, summary, is_preferred = outcome_counts(tries), active.summary(action), False
    if their_tries and len(their_tries) >= min(MIN_PREFERRED_TRIES, len(tries)):
        theirs = outcome_counts(their_tries)
        counts = {end: theirs[end] + count / len(tries) for end, count in counts.items()}
        if preferred.summary(action).has_times or not summary.has_times:
            summary, is_preferred = preferred.summary(action), True
    if is_open_edge:
        counts = {memory.layout.ends[action]: 1, **counts}
    total = sum(counts.values())
    onward = {end: n / total for end, n in counts.items() if memory.moves_on(action, end)}
    return Estimate(summary, is_preferred, len(tries), onward, counts.get(None, 0) / total)


def estimate_actions(situation):
    """Actions that are closed or off the map count too, in the typical step for one."""
    memory = situation.memory
    active, preferred = Layer(situation.active, memory), Layer(situation.preferred, memory)
    open_edges = memory.layout.edges if situation.trusts_map else {}
    return {
        action: estimate(action, active, preferred, action in open_edges)
        for action in {*active.tries, *open_edges}
    }
