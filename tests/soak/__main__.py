"""./dev soak: memory and descriptors must stay flat under the mixed load."""

import argparse
import sys
from statistics import median

from harness import temporary_daemon
from harness.programs import descriptor_count

from .load import DAEMON_OPTIONS, mixed_load

PERIODS = 10
SAMPLES_PER_PERIOD = 30
# The caches and the decision log fill during the first periods.
WARM_PERIODS = 3
ALLOWED_MEMORY_GROWTH = 0.05
# Visitors come and go.
ALLOWED_DESCRIPTOR_GROWTH = 2


def sample(daemon):
    status = daemon.client.status()
    descriptors = descriptor_count(daemon.process)
    return status.resident_bytes / 2**20, descriptors, status.database_bytes / 2**20


def observe(daemon, load, seconds):
    """Prints and returns the medians of each period."""
    periods = []
    print("second  resident MiB  descriptors  database MiB  episodes")
    for period in range(1, PERIODS + 1):
        samples = []
        for _ in range(SAMPLES_PER_PERIOD):
            if load.ended.wait(seconds / PERIODS / SAMPLES_PER_PERIOD):
                return periods
            samples.append(sample(daemon))
        periods.append([median(column) for column in zip(*samples)])
        row = seconds * period / PERIODS, *periods[-1], daemon.client.status().episodes
        print("{:6.0f}  {:12.1f}  {:11.0f}  {:12.1f}  {:8}".format(*row), flush=True)
    return periods


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=600)
    seconds = parser.parse_args().seconds
    with temporary_daemon(*DAEMON_OPTIONS) as daemon, mixed_load(daemon) as load:
        periods = observe(daemon, load, seconds)
    print(f"Rounds: {load}")
    memory, descriptors, _ = zip(*periods[WARM_PERIODS:])
    # Three periods at each end, since the map comes and goes.
    memory_growth = median(memory[-3:]) / median(memory[:3]) - 1
    descriptor_growth = descriptors[-1] - descriptors[0]
    print(f"After warming up: memory {memory_growth:+.1%}, descriptors {descriptor_growth:+.0f}")
    if memory_growth > ALLOWED_MEMORY_GROWTH or descriptor_growth > ALLOWED_DESCRIPTOR_GROWTH:
        sys.exit("That is not flat.")


main()
