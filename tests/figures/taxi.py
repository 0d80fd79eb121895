"""How closely the routes match those of Shanghai taxi drivers that the daemon never saw."""

import csv
import itertools
import random
import statistics
from typing import NamedTuple

import networkx

from .robot import drive

IMPRINTED_TRIPS = 20_000
BATCH_TRIPS = 2000


class Result(NamedTuple):
    held_out: int
    arrived: int
    f1: float
    fewest_hops_f1: float


def read_trips(directory):
    with open(directory / "edge.txt", encoding="utf-8") as file:
        edges = {row["n_id"]: (row["u"], row["v"]) for row in csv.DictReader(file)}
    with open(directory / "path.csv", encoding="utf-8") as file:
        paths = [row["path"].split("_") for row in csv.DictReader(file)]
    return [[edges[path[0]][0]] + [edges[edge][1] for edge in path] for path in paths]


def edge_f1(planned, driven):
    ours, theirs = set(itertools.pairwise(planned or [])), set(itertools.pairwise(driven))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def measure_taxi(client, directory, seed):
    """Every held-out trip counts: one that gets no route scores 0."""
    trips = read_trips(directory)
    random.Random(seed).shuffle(trips)
    imprinted, held_out = trips[:IMPRINTED_TRIPS], trips[IMPRINTED_TRIPS:]
    for first in range(0, len(imprinted), BATCH_TRIPS):
        client.imprint(*({"nodes": trip} for trip in imprinted[first : first + BATCH_TRIPS]))

    ends = [(trip[0], trip[-1]) for trip in held_out]
    planned = drive(client, ends)
    roads = networkx.DiGraph(edge for trip in imprinted for edge in itertools.pairwise(trip))
    shortest = dict(networkx.all_pairs_shortest_path(roads))
    fewest_hops = [shortest.get(start, {}).get(goal) for start, goal in ends]
    return Result(
        held_out=len(held_out),
        arrived=sum(map(bool, planned)),
        f1=statistics.fmean(map(edge_f1, planned, held_out)),
        fewest_hops_f1=statistics.fmean(map(edge_f1, fewest_hops, held_out)),
    )
