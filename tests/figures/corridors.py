"""Two simulated corridors between the same ends: recovery from a failure, and a speed-up."""

import itertools
import math
import random

from .warehouse import JOB_INTERVAL_US, START_US, noisy

EDGES = 4
EDGE_SECONDS = 10
SIDES = ["left", "right"]
MAX_JOBS = 200
FAILURES = {
    "lost": {"nodes": ["start"], "ends_unknown": True, "seconds": [60]},
    "timed out": {"nodes": ["start", "start"], "seconds": [600]},
}


class Corridors:
    def __init__(self, client, seed, noise):
        self.client = client
        self.rng = random.Random(seed)
        self.noise = noise
        # Ties go to the name, so either side must get to be the first.
        self.one, self.other = self.rng.sample(SIDES, 2)
        self.paces = dict.fromkeys(SIDES, 1)
        self._start_times = itertools.count(START_US, JOB_INTERVAL_US)

    def imprint(self, *episodes):
        self.client.imprint(*({**e, "start_time_us": next(self._start_times)} for e in episodes))

    def travel(self, *sides):
        episodes = []
        for side in sides:
            mean = EDGE_SECONDS * self.paces[side]
            seconds = [noisy(mean, self.rng, self.noise) for _ in range(EDGES)]
            between = [side] + [f"{side} {number}" for number in range(2, EDGES)]
            episodes.append({"nodes": ["start", *between, "goal"], "seconds": seconds})
        self.imprint(*episodes)

    def advice(self):
        return self.client.plan("start", "goal").next_node

    def jobs_until_advised(self, side, job):
        for count in range(MAX_JOBS):
            if self.advice() == side:
                return count
            job()
        return math.inf


def measure_recovery(client, seed, failure, successes):
    """Jobs that follow the advice until the faster corridor, which failed once, is used again."""
    site = Corridors(client, seed, noise=0.1)
    site.paces[site.other] = 1.5
    site.travel(*SIDES * successes)
    site.imprint({"actions": [site.one], **FAILURES[failure]})
    return site.jobs_until_advised(site.one, lambda: site.travel(site.advice()))


def measure_speedup(client, seed, noise):
    """Traversals until advised, of a corridor that was a fifth slower and is a fifth faster."""
    site = Corridors(client, seed, noise)
    site.paces[site.one] = 1.2
    site.travel(*SIDES * 500)
    site.paces[site.one] = 0.8
    return site.jobs_until_advised(site.one, lambda: site.travel(*SIDES))
