"""The routes that the paper and the design call for, with default settings."""

import itertools
import random

import numpy
import pytest

from figures.random_graph import MAX_EXCESS_STEPS, measure_random_graph
from support import names, run


def test_the_papers_100_node_task(client):
    result = measure_random_graph(client, seed=0)
    assert result.arrival == 1 and 0 <= result.excess <= MAX_EXCESS_STEPS


def test_one_untimed_shortcut_does_not_overturn_a_habit(client):
    habit = run("S a b c d e G")
    client.imprint(*[habit] * 200, run("S x y z G"))
    assert client.route("S", "G") == habit.nodes


@pytest.mark.parametrize("spread", [0, 0.2], ids=["steady", "noisy"])
def test_twenty_runs_a_quarter_faster_beat_a_thousand(client, spread):
    def runs(nodes, count, seconds):
        paces = [1 - spread, 1 + spread] * (count // 2)
        return [run(nodes, seconds=[seconds * pace] * 4) for pace in paces]

    episodes = runs("S a b c G", 1000, 10) + runs("S x y z G", 20, 7.5)
    for minute, episode in enumerate(episodes):
        episode.start_time_us = now_us = 10**15 + minute * 60_000_000
    client.imprint(*episodes)
    assert client.route("S", "G", depart_us=now_us) == ["S", "x", "y", "z", "G"]
    assert client.plan("S", "G", depart_us=now_us).expected_seconds == pytest.approx(30)


def test_a_door_of_four_tries_loses_to_a_sure_way_round(client):
    client.imprint(*[run("S S S S G", actions=["door"] * 4, seconds=[10] * 4)] * 50)
    by_the_door = client.plan("S", "G")
    assert (by_the_door.action, by_the_door.next_node) == ("door", "G")
    assert by_the_door.expected_seconds == pytest.approx(40)

    client.imprint(run("S round G", seconds=[12, 12]))
    way_round = client.plan("S", "G")
    assert way_round.action == "round"
    assert way_round.expected_seconds == pytest.approx(24)


def test_a_rare_loss_does_not_erase_a_route(client):
    client.imprint(*[run("S G")] * 99, run("S", actions=["G"], ends_unknown=True))
    reply = client.plan("S", "G")
    assert (reply.action, reply.arrival_chance) == ("G", pytest.approx(0.99))


@pytest.mark.parametrize("imitate", [False, True], ids=["plain", "goal episodes"])
def test_a_vetoed_habit_does_not_upset_the_prices_of_the_other_actions(client, imitate):
    models = client.imprint(*[run("S A G", actions=["A", "door"])] * 9, run("A B G"))
    client.imprint(run("A pit", actions=["door"]), run("G S"), run("pit A"))
    fields = {"goal_episodes": {"ids": models}} if imitate else {}
    assert client.route("S", "G", avoid=["pit"], **fields) == ["S", "A", "B", "G"]


def test_a_large_site_where_every_action_may_slip_gets_the_best_routes_and_true_forecasts(client):
    """A torus, so that no try stays put and is forgiven. Its loops are too large to eliminate."""
    side, tries, rng = 18, 8, random.Random(0)
    cells = list(itertools.product(range(side), repeat=2))
    chances = numpy.zeros((len(cells), 4, len(cells)))
    episodes = []
    for origin, (x, y) in enumerate(cells):
        around = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        ends = [cells.index((x % side, y % side)) for x, y in around]
        for action, aim in enumerate(ends):
            slips = rng.choices([end for end in ends if end != aim], k=2)
            for end in [aim] * (tries - 2) + slips:
                chances[origin, action, end] += 1 / tries
                episodes.append(
                    {
                        "nodes": [str(origin), str(end)],
                        "actions": [f"go{action}"],
                        "key": str(len(episodes)),
                    }
                )
    client.imprint(*episodes)
    chances[0] = 0
    fewest = numpy.zeros(len(cells))
    for _ in range(500):
        fewest[1:] = 1 + (chances @ fewest).min(axis=1)[1:]

    replies = [client.plan(str(start), "0") for start in range(1, len(cells))]
    followed = numpy.array(
        [chances[i, int(each.action[2:]), 1:] for i, each in enumerate(replies, 1)]
    )
    steps = numpy.linalg.solve(numpy.eye(len(replies)) - followed, numpy.ones(len(replies)))
    assert [reply.expected_steps for reply in replies] == pytest.approx(steps, rel=1e-9)
    assert steps == pytest.approx(fewest[1:], rel=1e-9)


def test_a_risky_door_is_shunned_from_far_along_a_corridor(client):
    """A search that counts on the door opening would send more of the corridor there."""
    line = names(5000)
    door = [run("0 G", actions=["door"])] + [run("0 pit", actions=["door"])] * 3
    client.imprint({"nodes": [*line, "G"]}, {"nodes": line[::-1]}, *door)
    # The door costs 3,005. A step costs 0.995 where its episode votes, and 2.09 the other way.
    assert [client.plan(start, "G").next_node for start in ("625", "650")] == ["624", "651"]
