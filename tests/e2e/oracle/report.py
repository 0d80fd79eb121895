"""The site report's figures, counted naively from docs/guide/site.md."""

import collections
import itertools
import math
from datetime import datetime
from typing import NamedTuple


class Passage(NamedTuple):
    episode_id: int
    time_us: int
    # Per try: whether it failed, and its milliseconds or 0.
    tries: list

    @property
    def failures(self):
        return sum(failed for failed, _ in self.tries)

    @property
    def milliseconds(self):
        return sum(ms for _, ms in self.tries)

    def local(self, zone):
        return datetime.fromtimestamp(self.time_us // 10**6, zone)


def passages_by_edge(episodes, present_name):
    """`episodes` maps IDs to episodes whose actions are named after their intended ends."""
    edges = collections.defaultdict(list)
    for episode_id, episode in episodes.items():
        nodes = [present_name(node) for node in episode.nodes] + [None]
        times = [round(1000 * seconds) for seconds in episode.seconds] or itertools.repeat(0)
        steps = zip(nodes, map(present_name, episode.actions), nodes[1:], times)
        time_us = episode.start_time_us
        for edge, group in itertools.groupby(steps, lambda step: step[:2]):
            passage = Passage(episode_id, time_us, [(end != to, ms) for _, to, end, ms in group])
            time_us += 1000 * passage.milliseconds
            if edge[0] != edge[1]:
                edges[edge].append(passage)
    return edges


def success_times(passages):
    return sorted(ms for each in passages for failed, ms in each.tries if ms and not failed)


def percentile(passages, percent):
    times = success_times(passages)
    return times[math.ceil(len(times) * percent / 100) - 1] if times else 0


def lost_ms(passages, typical_ms):
    return sum(each.milliseconds for each in passages) - typical_ms * len(success_times(passages))


def counts(passages, lost):
    tries = [one for each in passages for one in each.tries]
    return {
        "tries": len(tries),
        "failures": sum(failed for failed, _ in tries),
        "timed_tries": sum(ms > 0 for _, ms in tries),
        "total_seconds": sum(ms for _, ms in tries) / 1000,
        "lost_seconds": max(lost, 0) / 1000,
        "passages": len(passages),
        "passages_with_failure": sum(each.failures > 0 for each in passages),
    }


def figures(passages):
    typical_ms = percentile(passages, 50)
    return {
        **counts(passages, lost_ms(passages, typical_ms)),
        "typical_seconds": typical_ms / 1000,
        "slow_seconds": percentile(passages, 90) / 1000,
    }


def total(edges):
    lost = sum(max(lost_ms(each, percentile(each, 50)), 0) for each in edges.values())
    return counts([each for passages in edges.values() for each in passages], lost)


def ranked(edges, score):
    scores = {edge: score(figures(passages)) for edge, passages in edges.items()}
    return sorted((edge for edge in edges if scores[edge]), key=lambda edge: (-scores[edge], edge))


def costliest(edges):
    return ranked(edges, lambda each: each["lost_seconds"])


def failing(edges):
    return ranked(
        edges, lambda each: each["failures"] ** 2 / (each["tries"] - each["failures"] + 1)
    )


def cite(passage):
    return {
        "episode_id": passage.episode_id,
        "time_us": passage.time_us,
        "tries": len(passage.tries),
        "failures": passage.failures,
        "seconds": passage.milliseconds / 1000,
    }


def row(passages, zone, cited):
    def parts(part_of, count):
        groups = [[p for p in passages if part_of(p.local(zone)) == i] for i in range(count)]
        return [counts(group, lost_ms(group, percentile(passages, 50))) for group in groups]

    newest = sorted(passages, key=lambda each: (each.time_us, each.episode_id), reverse=True)
    slowest = sorted(newest, key=lambda each: -each.milliseconds)
    return {
        "figures": figures(passages),
        "hours": parts(lambda time: time.hour, 24),
        "weekdays": parts(datetime.weekday, 7),
        "slowest": [cite(each) for each in slowest if each.milliseconds][:cited],
        "failed": [cite(each) for each in newest if each.failures][:cited],
    }
