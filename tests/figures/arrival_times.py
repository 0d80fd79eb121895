"""Two real robots' trips, each timed by estimate_route before enad learns it."""

import csv
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from harness import pb, temporary_daemon

from .trials import verdict

# A robot that sets off later than this after its last move has stood still.
MAX_GAP_SECONDS = 5
# The care home's log has no dates, so its moves follow each other from this Monday.
UNDATED_START = datetime(2017, 1, 2, tzinfo=timezone.utc).timestamp()
SCORED_FROM = 0.3
# The model's form and constants were chosen on the trips before this share of each log.
UNSEEN_FROM = 0.5


class Move(NamedTuple):
    origin: str
    target: str
    start: float
    seconds: float
    follows_on: bool


class Timed(NamedTuple):
    # How much of the log lies before the trip.
    position: float
    seconds: float
    mean_edge_times: float
    median: float
    p90: float


class Errors(NamedTuple):
    median: float
    mean: float


def office_moves(data: Path) -> Iterator[Move]:
    with open(data / "office-robot/tsc_y3_nav_stats.csv", encoding="utf-8") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["date_started"])
    end = 0.0
    for row in rows:
        start = datetime.fromisoformat(row["date_started"] + "+00:00").timestamp()
        seconds = float(row["operation_time"])
        succeeded = row["status"] == "success" and row["origin"] != row["target"]
        if succeeded:
            yield Move(row["origin"], row["target"], start, seconds, start - end <= MAX_GAP_SECONDS)
        end = start + seconds if succeeded else 0


def care_home_moves(data: Path) -> Iterator[Move]:
    start, number = UNDATED_START, 0
    with open(data / "care-home/aaf_y3.csv", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            seconds = float(row["operation_time"])
            yield Move(row["origin"], row["target"], start, seconds, int(row["row"]) == number + 1)
            start, number = start + seconds, int(row["row"])


def nodes_of(trip: list[Move]) -> list[str]:
    return [trip[0].origin, *(move.target for move in trip)]


def cut_into_trips(moves: Iterable[Move]) -> list[list[Move]]:
    """A trip ends at a gap, or where the next move would return to one of its nodes."""
    trips: list[list[Move]] = []
    for move in moves:
        nodes = nodes_of(trips[-1]) if trips else [""]
        if not move.follows_on or move.origin != nodes[-1] or move.target in nodes:
            trips.append([])
        trips[-1].append(move)
    return trips


def time_trips(client, trips: list[list[Move]]) -> Iterator[Timed]:
    """Leaves out those with a move that had not been made before."""
    history = defaultdict(list)
    for index, trip in enumerate(trips):
        nodes, start_us = nodes_of(trip), round(trip[0].start * 1e6)
        seconds = [move.seconds for move in trip]
        earlier = [history[move.origin, move.target] for move in trip]
        if all(earlier):
            reply = client.call("estimate_route", nodes=nodes, depart_us=start_us)
            rival = sum(map(statistics.fmean, earlier))
            position = index / len(trips)
            yield Timed(position, sum(seconds), rival, reply.median_seconds, reply.p90_seconds)
        client.imprint(pb.Episode(nodes=nodes, seconds=seconds, start_time_us=start_us))
        for times, each in zip(earlier, seconds):
            times.append(each)


def errors_of(trips: list[Timed], predictor: str) -> Errors:
    errors = [abs(getattr(trip, predictor) - trip.seconds) for trip in trips]
    return Errors(statistics.median(errors), statistics.fmean(errors))


def score(label: str, trips: list[Timed]) -> bool:
    enad, rival = errors_of(trips, "median"), errors_of(trips, "mean_edge_times")
    within_median = statistics.fmean(trip.seconds <= trip.median for trip in trips)
    within_p90 = statistics.fmean(trip.seconds <= trip.p90 for trip in trips)
    print(
        f"  {label}, {len(trips)} trips: median error {enad.median:.2f} s against"
        f" {rival.median:.2f} s, mean error {enad.mean:.2f} s against {rival.mean:.2f} s;"
        f" {within_median:.1%} within the median, {within_p90:.1%} within the 90th percentile"
    )
    return (
        enad.median <= rival.median / 2
        and enad.mean <= 0.8 * rival.mean
        and 0.87 <= within_p90 <= 0.93
    )


def report_arrival_times(data: Path) -> bool:
    print("Arrival times trip by trip, against summed mean edge times")
    is_met = True
    for name, read_moves in ("office robot", office_moves), ("care home", care_home_moves):
        with temporary_daemon() as daemon:
            trips = list(time_trips(daemon.client, cut_into_trips(read_moves(data))))
        is_met &= score(f"{name}, last 70%", [t for t in trips if t.position >= SCORED_FROM])
        score(f"{name}, second half", [t for t in trips if t.position >= UNSEEN_FROM])
    return verdict(
        "on the last 70%, half the median error, a fifth less mean error, and 87% to 93% within",
        is_met,
    )
