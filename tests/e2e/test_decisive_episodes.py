"""Forgetting a decision's decisive episodes must change the choice.

`-s` prints the shares, and `--first-seed` and `--seeds` choose other sites.
"""

import itertools
import random
from collections import Counter

import networkx

from fleet_support import DAY_US, HOUR_US, MINUTE_US, MONDAY_US, site_map
from harness import pb

SIDE = 4
RUNS = 400
DECISIONS_A_SITE = 16
NOW_US = MONDAY_US + 10 * DAY_US + 8 * HOUR_US + 30 * MINUTE_US
TROUBLES = ["calm", "jams", "blockages", "rushes", "slips", "untimed"]


class Grid:
    """Robots take roughly the quickest ways. Three passages have the trouble, both ways."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.trouble = TROUBLES[seed // 2 % len(TROUBLES)]
        self.has_map = seed % 2
        self.graph = networkx.relabel_nodes(
            networkx.grid_2d_graph(SIDE, SIDE), lambda node: "{}-{}".format(*node)
        )
        for _, _, passage in self.graph.edges(data=True):
            passage["length"] = self.random.uniform(8, 16)
            passage["seconds"] = passage["length"] * self.random.choice([1, 1, 1, 1.3, 2])
        self.troubled = self.random.sample(list(self.graph.edges), 3)
        self.troubled += [pair[::-1] for pair in self.troubled]

    def site_map(self):
        edges = self.graph.to_directed().edges(data="length")
        return site_map({f"{start} {end}": length for start, end, length in edges})

    def _way(self, start, goal, shut=()):
        def weight(a, b, passage):
            return passage["seconds"] * self.random.uniform(0.5, 1.5) + 1000 * ((a, b) in shut)

        return networkx.dijkstra_path(self.graph, start, goal, weight)

    def _is_troubled(self, pair, time_us):
        is_recent = time_us > NOW_US - HOUR_US
        return pair in self.troubled and {
            "jams": is_recent,
            "blockages": is_recent,
            "rushes": time_us // HOUR_US % 24 == 8,
            "slips": self.random.random() < 0.6,
        }.get(self.trouble)

    def _run(self, time_us, start, goal):
        episode = pb.Episode(nodes=[start], start_time_us=time_us)
        way, shut = self._way(start, goal), []
        while len(way) > 1:
            pair = tuple(way[:2])
            seconds = self.graph.edges[pair]["seconds"] * self.random.uniform(0.9, 1.1)
            is_troubled = self._is_troubled(pair, time_us) and pair not in shut
            if is_troubled and self.trouble == "blockages":
                shut.append(pair)
                way = self._way(way[0], goal, shut)
            elif not (is_troubled and self.trouble == "slips"):
                way = way[1:]
                seconds *= 5 if is_troubled else 1
            episode.nodes.append(way[0])
            episode.actions.append(pair[1])
            episode.seconds.extend([] if self.trouble == "untimed" else [seconds])
        return episode

    def trip(self, near_trouble):
        start, goal = self.random.sample(list(self.graph), 2)
        if near_trouble:
            start, beyond = self.random.choice(self.troubled)
            goal = self.random.choice([beyond, *self.graph[beyond]])
        return (start, goal) if start != goal else self.trip(near_trouble)

    def episodes(self):
        times = [self.random.randrange(MONDAY_US, NOW_US) for _ in range(RUNS)]
        episodes = [self._run(time_us, *self.trip(False)) for time_us in times]
        for day, pair in itertools.product([0, 0, 1, 2, 3], self.troubled):
            time_us = NOW_US - day * DAY_US - self.random.randrange(25 * MINUTE_US)
            episodes.append(self._run(time_us, *pair))
        return episodes


def try_deletions(client, grid, tally):
    if grid.has_map:
        client.call("load_map", map=grid.site_map())
    episodes = grid.episodes()
    stored = dict(zip(client.imprint(*episodes), episodes))
    for number in range(DECISIONS_A_SITE):
        start, goal = grid.trip(near_trouble=number % 2)
        request = {"node": start, "goals": [goal], "depart_us": NOW_US, "no_trial": True}
        reply = client.call("plan_step", request)
        kind = pb.DecidedBy.Name(reply.decided_by)
        tally[kind, "decisions"] += 1
        decisive = client.explain(reply.decision_id).decisive_episode_ids
        dry_run = client.call("plan_step", {**request, "dry_run": True, "want_decisive": True})
        assert dry_run.decisive_episode_ids == decisive
        if decisive:
            client.call("forget_episodes", episode_ids=decisive)
            tally[kind, "name episodes"] += 1
            # Being left without a route is no other choice.
            tally[kind, "flip"] += client.call("plan_step", request).action not in (
                "",
                reply.action,
            )
            episodes = [stored.pop(each) for each in decisive]
            stored.update(zip(client.imprint(*episodes), episodes))


def test_forgetting_the_decisive_episodes_flips_the_choice(start_daemon, pytestconfig):
    first, count = map(pytestconfig.getoption, ("first_seed", "seeds"))
    tally = Counter()
    for seed in range(first, first + count):
        daemon = start_daemon()
        try_deletions(daemon.client, Grid(seed), tally)
        daemon.stop()
    print(*(f"{kind} {what}: {tally[kind, what]}" for kind, what in sorted(tally)), sep="\n")

    def total(counted):
        return sum(count for (_, what), count in tally.items() if what == counted)

    assert total("flip") >= 0.9 * total("name episodes")
    assert total("name episodes") >= total("decisions") / 2
