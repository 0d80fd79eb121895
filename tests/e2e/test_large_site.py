"""A site too large for the oracle. What a daemon has been asked before must not change an answer.

`--first-seed` draws other sites.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from experiments import worlds
from experiments.foraging import FOUR_MOVES
from harness import pb
from support import assert_same_replies

SIDE = 50
ROBOTS = 4
# Whether steps are timed, and the chance that one ends beside its aim.
KINDS = {
    "untimed": (False, 0),
    "timed": (True, 0),
    "few slips": (False, 0.002),
    "many slips": (True, 0.05),
}


class Site:
    def __init__(self, seed, timed, slip_chance):
        self.rng = np.random.default_rng(seed)
        self.world = worlds.grid(SIDE, FOUR_MOVES)
        self.slip_chance = slip_chance
        self.now_us = time.time_ns() // 1000
        self.usual_seconds = self.rng.uniform(8, 12, (self.world.size, 4)) if timed else None

    def any_nodes(self, count):
        return self.rng.integers(self.world.size, size=count).astype(str).tolist()

    def episodes(self, count, steps):
        walks = self.world.walk_from_any(count, steps, self.rng)
        slips = self.rng.random(walks.actions.shape) < self.slip_chance
        aims = self.world.successors[walks.nodes[:, :-1], (walks.actions + slips) % 4, 0]
        columns = {
            "nodes": walks.nodes.astype(str),
            "actions": aims.astype(str),
            "tags": self.rng.choice(["day", "night"], (count, 1)),
        }
        if self.usual_seconds is not None:
            usual = self.usual_seconds[walks.nodes[:, :-1], walks.actions]
            columns["seconds"] = usual * self.rng.uniform(0.8, 1.2, usual.shape)
        rows = zip(*(column.tolist() for column in columns.values()))
        return [dict(zip(columns, row)) for row in rows]

    def requests(self, goal, **fields):
        near = [str(node) for node in self.world.neighbours(int(goal))]
        fields["depart_us"] = self.now_us
        return [
            {"node": start, "goals": [goal], "want_route": number % 10 == 0, **fields}
            for number, start in enumerate(near + self.any_nodes(60))
        ]


def ask_all_at_once(daemon, requests):
    robots = [daemon.connect() for _ in range(ROBOTS)]
    replies = list(requests)

    def ask(number):
        replies[number::ROBOTS] = robots[number].pipeline("plan_step", requests[number::ROBOTS])

    with ThreadPoolExecutor(ROBOTS) as pool:
        list(pool.map(ask, range(ROBOTS)))
    return replies


def assert_routes_are_the_single_steps(client, requests, replies, closed):
    for request, reply in zip(requests, replies):
        if reply.route:
            steps = [{**request, "node": step.node, "want_route": False} for step in reply.route]
            for step, single in zip(reply.route, client.pipeline("plan_step", steps)):
                for name in "action", "next_node", "subgoal", "episode_ids":
                    assert getattr(step, name) == getattr(single, name)
                assert step.next_node not in closed
            assert reply.route[-1].next_node in request["goals"]


def assert_costs_are_the_least(client, requests):
    """Bellman's equation: beyond a sure step, the cost is that of the cheapest action there."""

    def usable(request, node):
        reply = client.call("plan_step", {**request, "node": node, "dry_run": True})
        return [each for each in reply.candidates if each.cost]

    for request in requests:
        for step in usable(request, request["node"]):
            if len(step.outcomes) == 1:
                onward = [each.cost for each in usable(request, step.outcomes[0].node)]
                assert step.cost - step.price == pytest.approx(min(onward, default=0), rel=1e-3)


@pytest.mark.parametrize("timed, slip_chance", KINDS.values(), ids=KINDS)
def test_a_busy_daemon_answers_as_one_just_started(daemon, pytestconfig, timed, slip_chance):
    site = Site(pytestconfig.getoption("first_seed"), timed, slip_chance)
    dock, shelf, lift = site.any_nodes(3)
    requests = site.requests(dock)
    requests += site.requests(shelf, context={"prefer": ["day"]})
    requests += site.requests(lift, context={"all": ["night"]}, avoid=site.any_nodes(20))
    client = daemon.client
    client.imprint(*site.episodes(20_000, steps=6), *site.episodes(100, steps=300))
    reopened = client.inhibit(*site.any_nodes(1))
    ask_all_at_once(daemon, requests)

    closed = site.any_nodes(40)
    client.pipeline("inhibit_node", ({"node": node} for node in closed))
    client.release(reopened)
    client.imprint(*site.episodes(500, steps=6))
    replies = ask_all_at_once(daemon, requests)
    assert sum(bool(reply.subgoal) for reply in replies) > len(replies) / 5
    assert any(reply.status == pb.STATUS_MOVE and not reply.subgoal for reply in replies)

    daemon.restart()
    assert_same_replies(replies, daemon.client.pipeline("plan_step", requests[::-1])[::-1])
    assert_routes_are_the_single_steps(daemon.client, requests, replies, closed)
    assert_costs_are_the_least(daemon.client, requests[::4])
