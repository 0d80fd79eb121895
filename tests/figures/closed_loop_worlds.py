"""Four weeks of a site: how long each edge truly takes at each moment, and the jobs to do."""

import csv
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .closed_loop_sites import LAYOUTS, LIFT_SECONDS, SPACING_METRES

# The truth is constant within a slot of five minutes.
SLOT_SECONDS = 300
HOUR = 3600 // SLOT_SECONDS
DAY = 24 * HOUR
DAYS = 28

JOBS_A_DAY = 240
STOPS = 12
AREA_RADIUS = 1.6
TROUBLES = "rush", "jams", "doors", "works", "stalls"


class Edge(NamedTuple):
    start: int
    end: int
    # The map gives either metres or, for a lift, seconds.
    length: float
    stated_seconds: float = 0.0


class Job(NamedTuple):
    # In seconds from the first Monday's midnight.
    depart: float
    start: int
    goal: int


class World(NamedTuple):
    edges: list[Edge]
    # What the map lets a plain router expect of each edge.
    map_seconds: np.ndarray
    # By slot and edge.
    seconds: np.ndarray
    shut: np.ndarray
    jobs: list[Job]
    # The deviation of a step's log time, and the share of steps that are logged far too long.
    noise: float = 0.0
    stall_share: float = 0.0


def draw_jobs(rng: np.random.Generator, edges: list[Edge]) -> list[Job]:
    stops = rng.choice(sorted({edge.start for edge in edges}), STOPS, replace=False)
    times = np.sort(rng.uniform(0, DAYS * DAY * SLOT_SECONDS, DAYS * JOBS_A_DAY))
    return [Job(time, *rng.choice(stops, 2, replace=False).tolist()) for time in times.tolist()]


def random_spell(rng: np.random.Generator, day: int, shortest: int, longest: int) -> slice:
    start = day * DAY + rng.integers(DAY)
    return slice(start, start + rng.integers(shortest, longest + 1))


def slowdowns(trouble: str, rng: np.random.Generator, areas: np.ndarray) -> Iterator[tuple]:
    """The slots, the edges and the factor of each."""
    if trouble == "rush":
        for area, hour in zip(rng.choice(areas, 5), rng.integers(6, 18, 5)):
            for start in (day * DAY + hour * HOUR for day in range(DAYS) if day % 7 < 5):
                yield slice(start, start + 3 * HOUR), area, 3
    elif trouble == "jams":
        for day in np.repeat(range(DAYS), 8):
            yield random_spell(rng, day, HOUR // 2, 2 * HOUR), rng.choice(areas), 4
    elif trouble == "works":
        for day in range(0, DAYS, 3):
            yield random_spell(rng, day, 2 * DAY, 6 * DAY), rng.choice(areas), 3


def shut_doors(rng: np.random.Generator, doors: list[int], shut: np.ndarray) -> None:
    nightly, erratic = rng.choice(doors, 2, replace=False)
    hours = np.arange(len(shut)) % DAY // HOUR
    shut[(hours >= 22) | (hours < 6), nightly] = True
    for day in range(DAYS):
        shut[random_spell(rng, day, HOUR, 6 * HOUR), erratic] = True


def simulated_world(layout_name: str, troubles: Collection[str], seed: int) -> World:
    """A seed gives the same site, jobs and course of a trouble, whichever others there are."""
    passages, doors = LAYOUTS[layout_name]()
    places = sorted({place for passage in passages for place in passage})
    rng = np.random.default_rng([seed, list(LAYOUTS).index(layout_name)])
    edges = []
    for here, there in passages:
        length = SPACING_METRES * rng.uniform(0.8, 1.2)
        survey = (length, 0.0) if here[2] == there[2] else (0.0, LIFT_SECONDS)
        ends = places.index(here), places.index(there)
        edges += [Edge(*ends, *survey), Edge(*reversed(ends), *survey)]
    map_seconds = np.array([edge.length + edge.stated_seconds for edge in edges])
    jobs = draw_jobs(rng, edges)

    count = len(passages)
    always = np.where(rng.random(count) < 0.15, rng.uniform(1.5, 3, count), 1)
    factors = np.tile(always, (DAYS * DAY, 1))
    shut = np.zeros(factors.shape, bool)
    # An area ends at its floor.
    offsets = (np.mean(passages, axis=1) - np.array(places)[:, None]) * (1, 1, 100)
    areas = np.linalg.norm(offsets, axis=2) <= AREA_RADIUS
    for trouble, own_seed in zip(TROUBLES, rng.integers(2**32, size=len(TROUBLES))):
        if trouble not in troubles:
            continue
        own_rng = np.random.default_rng(own_seed)
        for slots, area, factor in slowdowns(trouble, own_rng, areas):
            factors[slots, area] *= factor
        if trouble == "doors":
            shut_doors(own_rng, [passages.index(door) for door in doors], shut)
    seconds = map_seconds * factors.repeat(2, axis=1)
    stall_share = 0.003 if "stalls" in troubles else 0.0
    return World(edges, map_seconds, seconds, shut.repeat(2, axis=1), jobs, 0.2, stall_share)


def aarhus_world(directory: Path, seed: int) -> World:
    """Real times of road links. The seed chooses the stops and the jobs."""
    with open(directory / "links.csv", encoding="utf-8") as file:
        links = list(csv.DictReader(file))
    nodes = sorted({link["from"] for link in links})
    edges = [
        Edge(nodes.index(link["from"]), nodes.index(link["to"]), float(link["length"]))
        for link in links
    ]
    columns = range(1, len(edges) + 1)
    seconds = np.loadtxt(directory / "seconds.csv.gz", delimiter=",", skiprows=1, usecols=columns)
    lengths = np.array([edge.length for edge in edges])
    map_seconds = lengths * seconds.mean(axis=0).sum() / lengths.sum()
    jobs = draw_jobs(np.random.default_rng(seed), edges)
    return World(edges, map_seconds, seconds, np.zeros(seconds.shape, bool), jobs)
