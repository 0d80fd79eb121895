"""Seeded sites and the runs on them, in the form that runs.h reads."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from figures.taxi import read_trips

STEPS = 32
# As in runs.h: one run starts each second from the beginning of 2026.
FIRST_START_US = 1_767_225_600_000_000
SHIFTS, LOADS, ROBOTS = 3, 2, 200
DOCKS, LINKS_PER_DOCK, DOCKED_SHARE = 4, 16, 0.8
WAREHOUSE_JOBS, WAREHOUSE_DOCKS = 20_000, 8
HEADINGS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)], dtype=np.int32)


def edge_milliseconds(origins, ends):
    """Each edge has its own usual time, from 5 to 15 s."""
    mixed = (origins.astype(np.uint64) * 1_000_003 + ends.astype(np.uint64)) * 2_654_435_761
    return 5000 + (mixed >> np.uint64(7)) % np.uint64(10_000)


@dataclass
class Workload:
    name: str
    # Arrays of runs, a row each. The runs of one array have one length.
    blocks: list
    timed: bool = False
    first_number: int = 0
    seed: int = 0

    def __str__(self):
        return f"{self.name}, {'timed' if self.timed else 'untimed'}"

    @property
    def is_fleet(self):
        return self.name.startswith("fleet")

    @property
    def episodes(self):
        return sum(len(block) for block in self.blocks)

    @property
    def steps(self):
        return sum(block[:, 1:].size for block in self.blocks)

    def shifts(self):
        return np.random.default_rng([self.seed, 1]).integers(SHIFTS, size=self.episodes)

    def edges(self, shift=None):
        """The distinct (from, to) pairs, of one shift or of all."""
        codes, shifts, done = [], self.shifts(), 0
        for block in self.blocks:
            runs = block if shift is None else block[shifts[done : done + len(block)] == shift]
            done += len(block)
            codes.append(np.unique(runs[:, :-1].astype(np.int64) << 32 | runs[:, 1:]))
        codes = np.unique(np.concatenate(codes))
        return np.column_stack([codes >> 32, codes & 0xFFFFFFFF])

    def connected_nodes(self):
        """The largest set of nodes among which every shift has a route for each pair."""
        nodes = None
        for shift in range(SHIFTS):
            edges = self.edges(shift)
            graph = sparse.coo_matrix((np.ones(len(edges)), edges.T), shape=(edges.max() + 1,) * 2)
            _, parts = csgraph.connected_components(graph, connection="strong")
            part = np.flatnonzero(parts == np.bincount(parts).argmax())
            nodes = part if nodes is None else np.intersect1d(nodes, part)
        return nodes

    def write(self, path):
        rng, shifts, done = np.random.default_rng([self.seed, 2]), self.shifts(), 0
        with open(path, "wb") as file:
            for block in self.blocks:
                count, visits = block.shape
                shift = shifts[done : done + count]
                columns = [
                    self.first_number + done + np.arange(count),
                    np.full(count, visits),
                    np.full(count, self.timed),
                    shift,
                    rng.integers(LOADS, size=count),
                    rng.integers(ROBOTS, size=count),
                    block,
                ]
                if self.timed:
                    usual = edge_milliseconds(block[:, :-1], block[:, 1:]).astype(np.float32)
                    jitter = np.exp(0.15 * rng.standard_normal(usual.shape, dtype=np.float32))
                    columns.append(usual * jitter * (1 + 0.1 * shift[:, None]).astype(np.float32))
                np.column_stack([column.astype(np.uint32) for column in columns]).tofile(file)
                done += count
        return path


def grid_walks(shape, starts, steps, rng):
    """Walks that go straight half the time, turn otherwise, and bounce off the border."""
    position = np.column_stack(np.unravel_index(starts, shape)).astype(np.int32)
    heading = rng.integers(4, size=len(starts))
    walks = np.empty((len(starts), steps + 1), dtype=np.uint32)
    walks[:, 0] = starts
    for step in range(1, steps + 1):
        heading = (heading + np.array([0, 0, 1, 3])[rng.integers(4, size=len(starts))]) % 4
        ahead = position + HEADINGS[heading]
        heading = (heading + 2 * ((ahead < 0) | (ahead >= shape)).any(axis=1)) % 4
        position += HEADINGS[heading]
        walks[:, step] = position[:, 0] * shape[1] + position[:, 1]
    return walks


def even(shape, episodes, rng):
    return [grid_walks(shape, rng.integers(np.prod(shape), size=episodes), STEPS, rng)]


def docked(shape, episodes, rng):
    """Most runs leave or reach one of a few docks, each linked to places all over the site."""
    cells = np.prod(shape) - DOCKS
    links = np.random.default_rng(0).integers(cells, size=(DOCKS, LINKS_PER_DOCK))
    docks = rng.integers(DOCKS, size=episodes)
    at_dock = rng.random(episodes) < DOCKED_SHARE
    starts = links[docks, rng.integers(LINKS_PER_DOCK, size=episodes)]
    walks = grid_walks(
        shape, np.where(at_dock, starts, rng.integers(cells, size=episodes)), STEPS, rng
    )
    walks[at_dock] = np.column_stack([np.prod(shape) + docks, walks[:, :-1]])[at_dock]
    inbound = rng.random(episodes) < 0.5
    walks[inbound] = walks[inbound, ::-1]
    return [walks]


def as_blocks(runs):
    return [np.array([run], dtype=np.uint32) for run in runs]


def taxi(data):
    numbers = {}
    trips = read_trips(data / "taxi")
    return as_blocks([numbers.setdefault(node, len(numbers)) for node in trip] for trip in trips)


def warehouse(data, rng):
    """Jobs between docks and shelves. Each takes a shortest way under the traffic of its time."""
    lines = (data / "maps/warehouse-10-20-10-2-1.map").read_text().splitlines()[4:]
    free = np.array([[cell == "." for cell in line] for line in lines])
    numbers = np.cumsum(free).reshape(free.shape) - 1
    across, down = free[:, :-1] & free[:, 1:], free[:-1] & free[1:]
    pairs = np.concatenate(
        [
            (numbers[:, :-1][across], numbers[:, 1:][across]),
            (numbers[:-1][down], numbers[1:][down]),
        ],
        axis=1,
    )
    docks, jobs = rng.choice(free.sum(), WAREHOUSE_DOCKS, replace=False), []
    while len(jobs) < WAREHOUSE_JOBS:
        traffic = sparse.coo_matrix((rng.uniform(1, 1.2, pairs.shape[1]), pairs), (free.sum(),) * 2)
        _, toward = csgraph.dijkstra(traffic, False, rng.choice(docks), return_predecessors=True)
        for shelf in rng.choice(np.flatnonzero(toward >= 0), 50):
            job = [shelf]
            while toward[job[-1]] >= 0:
                job.append(toward[job[-1]])
            jobs.append(job if rng.random() < 0.5 else job[::-1])
    return as_blocks(jobs)
