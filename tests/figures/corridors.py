"""Two simulated corridors between the same ends: recovery from a failure, and a speed-up."""

import math
import random

from .warehouse import JOB_INTERVAL_US, START_US, noisy

EDGES = 4
EDGE_SECONDS = 10
SIDES = ["left", "right"]
MAX_JOBS = 200
MAX_SETTLING_JOBS = 1000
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
        self.now_us = START_US

    def imprint(self, *episodes):
        for episode in episodes:
            episode["start_time_us"] = self.now_us
            self.now_us += JOB_INTERVAL_US
        self.client.imprint(*episodes)

    def travel(self, *sides):
        episodes = []
        for side in sides:
            mean = EDGE_SECONDS * self.paces[side]
            seconds = [noisy(mean, self.rng, self.noise) for _ in range(EDGES)]
            between = [side] + [f"{side} {number}" for number in range(2, EDGES)]
            episodes.append({"nodes": ["start", *between, "goal"], "seconds": seconds})
        self.imprint(*episodes)

    def advice(self, **fields):
        return self.client.plan("start", "goal", depart_us=self.now_us, **fields).next_node

    def jobs_until_advised(self, side, job, limit=MAX_JOBS, **fields):
        for count in range(limit):
            if self.advice(**fields) == side:
                return count
            job()
        return math.inf


def measure_recovery(client, seed, failure, successes):
    """Jobs until the faster corridor, which failed once, is advised again, and without a trial."""
    site = Corridors(client, seed, noise=0.1)
    site.paces[site.other] = 1.5
    site.travel(*SIDES * successes)
    site.imprint({"actions": [site.one], **FAILURES[failure]})

    def job():
        site.travel(site.advice())

    tried = site.jobs_until_advised(site.one, job)
    return tried, tried + site.jobs_until_advised(site.one, job, MAX_SETTLING_JOBS, no_trial=True)


def measure_speedup(client, seed, noise):
    """Traversals until advised, of a corridor that was a fifth slower and is a fifth faster."""
    site = Corridors(client, seed, noise)
    site.paces[site.one] = 1.2
    site.travel(*SIDES * 500)
    site.paces[site.one] = 0.8
    return site.jobs_until_advised(site.one, lambda: site.travel(*SIDES), no_trial=True)
