"""Votes where some nodes are in most episodes and others in few. The two are counted differently,
and the property tests' sites are too small to have the second kind."""

import random

import pytest

from harness import pb

HUBS = ["hub0", "hub1", "hub2"]
PLACES = [f"p{number}" for number in range(150)]


class Log:
    def __init__(self, client, seed):
        self.client, self.rng = client, random.Random(seed)
        self.episodes, self.closed, self.clock = {}, {}, 0

    def any_node(self):
        return self.rng.choice(HUBS if self.rng.random() < 0.4 else PLACES)

    def imprint(self, count):
        episodes = []
        for _ in range(count):
            self.clock += 1
            nodes = list(dict.fromkeys(self.any_node() for _ in range(5)))
            tags = [self.rng.choice(["day", "night"]), f"batch{self.clock % 7}"]
            episodes.append({"nodes": nodes, "tags": tags, "start_time_us": self.clock})
        self.episodes.update(zip(self.client.imprint(*episodes), episodes))

    def forget(self, tag):
        self.client.call("forget_episodes", context={"all": [tag]})
        self.episodes = {
            key: each for key, each in self.episodes.items() if tag not in each["tags"]
        }

    def toggle(self, node):
        if node in self.closed:
            self.client.release(self.closed.pop(node))
        else:
            self.closed[node] = self.client.inhibit(node)

    def newest_first(self, condition):
        active = (key for key, each in self.episodes.items() if "day" in each["tags"])
        return [key for key in active if condition(self.episodes[key]["nodes"])][::-1]

    def plan(self, start, goal, rule):
        return self.client.plan(start, goal, context={"all": ["day"]}, rule=rule, dry_run=True)

    def visitors(self, start, end, goal):
        return self.newest_first(lambda nodes: end in nodes and goal in nodes)

    def voters(self, start, end, goal):
        def votes(nodes):
            at = nodes.index(start) + 1 if start in nodes else len(nodes)
            way = nodes[at : nodes.index(goal) + 1] if goal in nodes else []
            return way[:1] == [end] and not self.closed.keys() & way

        return self.newest_first(votes)


def check(log, trips, rule, find_terms):
    """Returns how many plans cited episodes for the goal."""
    cited = 0
    for start, goal in trips:
        reply = log.plan(start, goal, rule)
        weighed = [each for each in reply.candidates if not each.HasField("veto")]
        for candidate in log.rng.sample(weighed, min(len(weighed), 4)):
            assert candidate.vote == len(find_terms(start, candidate.action, goal))
        if reply.status == pb.STATUS_MOVE and not reply.subgoal:
            terms = find_terms(start, reply.action, goal)
            assert (reply.episode_count, reply.episode_ids) == (len(terms), terms[:16])
            cited += 1
    return cited


@pytest.fixture
def log(client, seed):
    log = Log(client, seed)
    log.imprint(1200)
    return log


def trips_in(log):
    nodes = HUBS[:2] + log.rng.sample(PLACES, 2)
    return [(start, goal) for start in nodes for goal in nodes if start != goal]


def test_the_published_vote_counts_the_shared_episodes(log):
    trips = trips_in(log)
    for change in [
        lambda: log.imprint(1),
        lambda: log.imprint(70),
        lambda: log.forget("batch3"),
    ] * 2:
        change()
        assert check(log, trips, pb.RULE_OUTCOME, log.visitors) > len(trips) / 2


def test_the_guided_vote_follows_closures(log):
    trips = trips_in(log)
    for node in [HUBS[2], *log.rng.sample(PLACES, 2), HUBS[1]] * 2:
        log.imprint(log.rng.choice([1, 30]))
        log.toggle(node)
        assert check(log, trips, pb.RULE_GUIDED, log.voters)
