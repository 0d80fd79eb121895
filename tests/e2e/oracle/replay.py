"""The plain routers and the judge of docs/reference/logs.md, for runs that are one trip each."""

import math
import statistics
from typing import NamedTuple

import networkx

SHARES = {"last_time": 1, "slow_average": 0.05, "quick_average": 0.3, "hourly_average": 0.3}
PLAIN_ROUTERS = "mean_times", "mean_times_with_failures", *SHARES


class Try(NamedTuple):
    edge: tuple[str, str]
    time: float
    seconds: float
    arrives: bool


def mean_time(tries: list[Try], edge: tuple[str, str]) -> float:
    """The site's pace stands in for an edge without a traversal."""
    traversals = [one for one in tries if one.arrives]
    own = [one for one in traversals if one.edge == edge]
    return statistics.fmean([one.seconds for one in own or traversals] or [0])


def predict(tries: list[Try], edge: tuple[str, str], router: str, time: float) -> float:
    if router == "mean_times":
        return mean_time(tries, edge)
    if router == "mean_times_with_failures":
        own = [one for one in tries if one.edge == edge]
        return sum(one.seconds for one in own) / sum(one.arrives for one in own)
    averages: dict[float, tuple[float, float]] = {}

    def period(when: float) -> float:
        return when // 3600 % 24 if router == "hourly_average" else 0

    def estimate(when: float, prior: float) -> float:
        average, then = averages.get(period(when), (0, when))
        kept = math.exp(-abs(when - then) / (48 * 3600)) if router == "quick_average" else 1
        return kept * average + (1 - kept) * prior if average else prior

    for index, one in enumerate(tries):
        if one.edge == edge:
            old = estimate(one.time, mean_time(tries[: index + 1], edge))
            sample = min(one.seconds + (0 if one.arrives else old), 5 * old)
            averages[period(one.time)] = old + SHARES[router] * (sample - old), one.time
    return estimate(time, mean_time(tries, edge))


def judge(tries: list[Try], edge: tuple[str, str], time: float) -> float:
    seconds, traversals = 0.0, 0
    for one in sorted(tries, key=lambda one: one.time):
        if one.edge == edge and one.time >= time and traversals < 5:
            seconds += one.seconds
            traversals += one.arrives
    return seconds / traversals if traversals else math.nan


def naive_replay(runs: list[list[Try]], router: str, learnt: int) -> tuple[list[float], float]:
    """The times of the routes that can be judged, and the mean error of prediction."""
    by_end = sorted((run[-1].time + run[-1].seconds, run) for run in runs)
    everything = [one for run in runs for one in run]
    judged, errors = [], []
    for run in sorted(runs, key=lambda run: run[0].time)[learnt:]:
        time = run[0].time
        known = [one for end, earlier in by_end if end <= time for one in earlier]
        site = networkx.DiGraph()
        for edge in {one.edge for one in known if one.arrives}:
            site.add_edge(*edge, weight=predict(known, edge, router, time))
        seconds, nodes = networkx.single_source_dijkstra(site, run[0].edge[0], run[-1].edge[1])
        judged.append(sum(judge(everything, edge, time) for edge in zip(nodes, nodes[1:])))
        errors.append(seconds - sum(one.seconds for one in run))
    return [seconds for seconds in judged if not math.isnan(seconds)], statistics.fmean(errors)
