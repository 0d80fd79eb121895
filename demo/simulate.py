#!/usr/bin/env python3
"""Prints a simulated log for map.csv: two weeks of robots that shuttle along any of its ways.

The hall is crowded on weekday mornings, and in the second week the gate of the yard sticks. The
log says neither.
"""

import csv
import itertools
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

FIRST_MONDAY = datetime(2026, 3, 2)
DAYS = 14
WORKING_HOURS = range(6, 20)
RUSH_HOURS = range(8, 10)
RUSH_FACTOR = 3
JOBS_AN_HOUR = 6
WAYS = ["hall"], ["hall"], ["aisle-1", "aisle-2"], ["yard", "ramp"]
GATE = {"yard", "ramp"}

rng = random.Random(1)
with Path(__file__).with_name("map.csv").open() as file:
    LENGTHS = {frozenset([row["from"], row["to"]]): row["length"] for row in csv.DictReader(file)}


def draw_seconds(edge: set[str], time: datetime) -> float:
    is_crowded = "hall" in edge and time.weekday() < 5 and time.hour in RUSH_HOURS
    usual = float(LENGTHS[frozenset(edge)]) * (RUSH_FACTOR if is_crowded else 1)
    return round(usual * rng.uniform(0.85, 1.15), 1)


def drive(nodes: list[str], time: datetime) -> Iterator[list[object]]:
    failure_chance = 0.4 if time >= FIRST_MONDAY + timedelta(weeks=1) else 0.02
    for start, end in itertools.pairwise(nodes):
        has_failed = True
        while has_failed:
            has_failed = {start, end} == GATE and rng.random() < failure_chance
            seconds = draw_seconds({start, end}, time)
            status = "failed" if has_failed else "ok"
            yield [time.isoformat(" ", "milliseconds"), start, end, status, seconds]
            time += timedelta(seconds=seconds)


def main() -> None:
    log = csv.writer(sys.stdout, lineterminator="\n")
    log.writerow(["robot", "time", "from", "to", "status", "seconds"])
    for day, hour, job in itertools.product(range(DAYS), WORKING_HOURS, range(JOBS_AN_HOUR)):
        start = FIRST_MONDAY + timedelta(days=day, hours=hour + job / JOBS_AN_HOUR)
        nodes = ["dock", *rng.choice(WAYS), "packing"]
        for row in drive(nodes if job < JOBS_AN_HOUR / 2 else nodes[::-1], start):
            log.writerow([f"cart-{job % 3 + 1}", *row])


if __name__ == "__main__":
    main()
