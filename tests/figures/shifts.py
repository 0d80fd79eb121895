"""How much a context helps in the simulated warehouse, and how soon routes follow a change."""

import itertools
import math
from collections import Counter
from typing import NamedTuple

from .robot import drive
from .warehouse import SHIFTS, Warehouse

JOBS_PER_SHIFT = 100
MIN_GAP_REMOVED = 0.5
MAX_TRAVERSALS = 50

HABIT_RUNS = 300
SLOWED_EDGES = 3
# A change counts if the old route becomes this much slower than the best,
MIN_LOSS = 1.10
# and the routes have adapted once they stay this near the best for some jobs in a row.
MAX_EXCESS = 1.05
STEADY_JOBS = 10
MAX_JOBS = 200


class Size(NamedTuple):
    width: int
    depth: int
    jobs: int
    trips: int


FULL_SIZE = Size(20, 12, 6000, 300)
SMALL_SIZE = Size(10, 6, 900, 40)


def shift_of_job(number):
    return SHIFTS[number // JOBS_PER_SHIFT % len(SHIFTS)]


def mean_time_router(warehouse, episodes):
    """A context-blind learner: the seconds spent on each edge, per passage."""
    spent, passages = Counter(), Counter()
    for episode in episodes:
        nodes = episode["nodes"]
        for node, end, target, seconds in zip(
            nodes, nodes[1:], episode["actions"], episode["seconds"]
        ):
            spent[node, target] += seconds
            passages[node, target] += end == target

    def seconds_of_edge(edge):
        return spent[edge] / passages[edge] if passages[edge] else warehouse.free_seconds[edge]

    return lambda trip: warehouse.best_route(trip, seconds_of_edge)


def measure_excess(client, size, seed):
    """By planner: the true time of its routes over the optimum, as a share."""
    warehouse = Warehouse(size.width, size.depth, seed)
    episodes = [warehouse.logged_job(shift_of_job(number)) for number in range(size.jobs)]
    client.imprint(*episodes)
    router = mean_time_router(warehouse, episodes)
    least, totals = 0, Counter()
    for shift in SHIFTS:
        trips = [warehouse.random_trip() for _ in range(size.trips)]
        least += sum(warehouse.least_seconds(trip, shift) for trip in trips)
        routes = {"mean times": map(router, trips), "no context": drive(client, trips)}
        routes |= {
            part: drive(client, trips, context={part: [shift]}) for part in ("all", "prefer")
        }
        for planner, advised in routes.items():
            totals[planner] += sum(
                warehouse.true_seconds(r, shift) if r else math.inf for r in advised
            )
    return {planner: total / least - 1 for planner, total in totals.items()}


def gap_removed(excess, part):
    """Against the better of the two context-blind learners."""
    return 1 - excess[part] / min(excess["mean times"], excess["no context"])


def measure_adaptation(client, size, seed, slowdown):
    """The most traversals of a slowed edge before robots that follow the advice have adapted."""
    warehouse, shift = Warehouse(size.width, size.depth, seed), SHIFTS[0]
    client.imprint(*(warehouse.logged_job(shift) for _ in range(size.jobs)))
    usual = warehouse.conditions[shift]
    while True:
        trip = warehouse.random_trip()
        route = client.route(*trip, depart_us=warehouse.now_us)
        slowed = list(itertools.pairwise(route))[1 : 1 + SLOWED_EDGES]
        changed = usual | {edge: (usual[edge][0] * slowdown, usual[edge][1]) for edge in slowed}
        warehouse.conditions[shift] = changed
        least = warehouse.least_seconds(trip, shift)
        if slowed and warehouse.true_seconds(route, shift) >= MIN_LOSS * least:
            break
    warehouse.conditions[shift] = usual
    client.imprint(*(warehouse.run(route, shift) for _ in range(HABIT_RUNS)))
    warehouse.conditions[shift] = changed

    traversals, steady, needed = Counter(), 0, 0
    for _ in range(MAX_JOBS):
        route = client.route(*trip, depart_us=warehouse.now_us)
        client.imprint(warehouse.run(route, shift))
        traversals.update(itertools.pairwise(route))
        steady += 1
        if warehouse.true_seconds(route, shift) > MAX_EXCESS * least:
            steady, needed = 0, max(traversals[edge] for edge in slowed)
        if steady == STEADY_JOBS:
            return needed
    return math.inf
