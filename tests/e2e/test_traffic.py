"""Robots that give their names see each other in the queues."""

import random
from collections import Counter

import pytest
from pytest import approx

from advice_support import HOUR_US, MONDAY_US
from fleet_support import site_map
from harness import pb
from support import assert_same_replies, run
from trips_support import NOW_US, SECOND_US, ask, ride, send, trips, waves

ALONE = approx(40, abs=0.1)


def behind(robots):
    return approx(40 + 20 * robots, abs=0.5)


@pytest.fixture
def client(client):
    client.imprint(*waves())
    return client


def test_a_wave_shares_the_lifts_and_each_robot_is_told_its_wait(client):
    replies = [ask(client, f"r{number}") for number in range(8)]
    assert Counter(reply.action for reply in replies) == {"lift-1": 4, "lift-2": 4}
    assert [reply.expected_seconds for reply in replies] == [behind(n // 2) for n in range(8)]
    assert replies[-1].median_seconds == approx(100, rel=0.1)
    assert replies[-1].p90_seconds >= replies[-1].median_seconds


def test_robots_that_ask_at_the_same_moment_see_each_other(daemon, client):
    connections = [daemon.connect() for _ in range(16)]
    for wave in range(20):
        ask_ = {"node": "dock", "goals": ["ward"], "depart_us": NOW_US + wave * HOUR_US}
        ask_["want_route"] = wave % 2
        sent = [each.send("plan_step", robot=f"r{n}", **ask_) for n, each in enumerate(connections)]
        replies = [each.result("plan_step", id_) for each, id_ in zip(connections, sent)]
        seconds = sorted(reply.expected_seconds for reply in replies)
        assert seconds == [behind(n // 2) for n in range(16)]


def test_explain_names_the_queue_that_decided_as_it_stood(daemon, client, enactl):
    send(client, 3)
    send(client, 1, lift=2)
    client.imprint(*(ride(1, MONDAY_US + (9 + n) * HOUR_US) for n in range(3)))
    reply = ask(client, "late")
    assert (reply.action, reply.decided_by) == ("lift-2", pb.DECIDED_BY_TRAFFIC)
    seen = [(queue.node, queue.robots_ahead, queue.on_route) for queue in reply.queues]
    assert seen == [("lift-1", 3, False), ("lift-2", 1, True)]
    daemon.restart()
    decision = daemon.client.explain(reply.decision_id).decision
    assert decision.response.queues == reply.queues
    assert "3 robots ahead at 'lift-1', adding 60 s on the way to 'top-1'" in decision.reason
    text = type(enactl)(daemon)("explain", reply.decision_id).stdout
    assert "Decided by traffic." in text and "Avoided: 3 robots ahead at lift-1" in text


def test_the_usual_queue_counts_only_where_no_trips_are_known(client):
    assert ask(client, "").expected_seconds == approx(80, rel=0.15)
    assert ask(client, "r1", dry_run=True).expected_seconds == ALONE
    ask(client, "r1")
    assert ask(client, "").expected_seconds == ALONE
    assert ask(client, "", after=7 * 86400).expected_seconds == approx(80, rel=0.15)


def test_dry_runs_and_nameless_requests_see_the_trips_and_change_none(client):
    send(client, 2)
    before = trips(client)
    for robot, fields in ("", {}), ("new", {"dry_run": True}):
        for _ in range(2):
            assert ask(client, robot, avoid=["lift-2"], **fields).expected_seconds == behind(2)
    ask(client, "to-1-0", "ward", dry_run=True)
    client.call("imprint", episodes=[ride(1, NOW_US, robot="to-1-0")], dry_run=True)
    assert trips(client) == before


@pytest.mark.parametrize("after, ahead", [(0, 3), (25, 2), (45, 1), (65, 0), (-60, 0)])
def test_a_robot_counts_those_that_will_be_there_when_it_comes(client, after, ahead):
    send(client, 3)
    assert ask(client, "r", after=after, avoid=["lift-2"]).expected_seconds == behind(ahead)


def test_a_robot_that_polls_in_the_queue_keeps_its_place(client):
    for number in range(4):
        ask(client, f"r{number}", "lift-1")
    for second in range(1, 39):
        replies = [ask(client, f"r{n}", "lift-1", after=second) for n in range(second // 20, 4)]
        if second == 20:
            ask(client, "r0", "top-1", after=second)
        if second != 20:
            ahead = [sum(queue.robots_ahead for queue in reply.queues) for reply in replies]
            assert ahead == list(range(len(replies))), second


def test_a_wrong_clock_neither_wipes_nor_joins_the_queue(client):
    send(client, 2)
    for robot, years in ("ahead", 70), ("behind", -50):
        reply = ask(client, robot, after=years * 365 * 86400, avoid=["lift-2"])
        assert not reply.queues
    assert set(trips(client)) == {"to-1-0", "to-1-1"}
    assert ask(client, "r", avoid=["lift-2"]).expected_seconds == behind(2)


def test_published_rules_neither_see_trips_nor_make_them(client):
    before = ask(client, "r", rule=pb.RULE_OUTCOME)
    assert not trips(client)
    send(client, 5, lift=int(before.action[-1]))
    assert_same_replies([ask(client, "r", rule=pb.RULE_OUTCOME)], [before])


def test_an_edge_that_robots_share_without_slowing_is_unaffected(start_daemon, seed):
    """A jam makes many overlap, which is not their doing."""
    rng = random.Random(seed)
    client = start_daemon().client
    times = sorted(rng.uniform(0, 600) for _ in range(60))
    client.imprint(
        *(
            run(
                "A B",
                seconds=[rng.lognormvariate(0, 0.2) * (80 if 200 < time < 400 else 20)],
                start_time_us=MONDAY_US + int(time * SECOND_US),
            )
            for time in times
        )
    )
    nameless = ask(client, "", "A", "B")
    assert_same_replies([ask(client, f"r{n}", "A", "B") for n in range(5)], [nameless] * 5)


def test_the_order_of_arrival_and_a_restart_change_nothing(start_daemon, seed):
    rng = random.Random(seed)
    episodes = waves()
    for number, episode in enumerate(episodes, 1):
        episode.id = number
        episode.seconds[1] *= rng.uniform(0.9, 1.1)
    at_once, piecemeal = start_daemon(), start_daemon()
    at_once.client.imprint(*episodes)
    at_once.restart()
    for episode in rng.sample(episodes, len(episodes)):
        piecemeal.client.imprint(episode)
        ask(piecemeal.client, "r", dry_run=True)
    requests = [(f"r{rng.randrange(9)}", n * rng.random()) for n in range(20)]
    replies = [
        [ask(daemon.client, robot, after=after) for robot, after in requests]
        for daemon in (at_once, piecemeal)
    ]
    assert any(reply.queues for reply in replies[0])
    assert_same_replies(*replies)


def test_queues_outlast_a_renaming_and_a_new_map(client):
    send(client, 3)
    client.call("rename_node", node="lift-1", new_name="east")
    assert ask(client, "", avoid=["lift-2"]).queues[0].node == "east"
    edges = {"dock east": 10, "east top-1": 20, "top-1 ward": 10}
    client.call("load_map", map=site_map(edges, "seconds"), match_by_name=True)
    assert ask(client, "").expected_seconds == behind(3)


def test_forgetting_the_overlaps_forgets_the_queues(client):
    send(client, 3)
    client.imprint(ride(1, MONDAY_US + 10 * HOUR_US))
    client.call("forget_episodes", context={"before_us": MONDAY_US + 9 * HOUR_US})
    assert ask(client, "r").expected_seconds == ALONE


def test_extra_seconds_come_on_top_and_put_off_the_arrival_at_the_queue(client):
    send(client, 3)
    walk = [{"node": "lift-1", "seconds": 25}]
    reply = ask(client, "r", avoid=["lift-2"], extra_seconds=walk)
    assert reply.expected_seconds - 25 == behind(2)


def test_a_later_leg_meets_the_queue_of_its_own_time(client):
    client.imprint(run("store dock", seconds=[25], start_time_us=MONDAY_US))
    send(client, 3)
    reply = ask(client, "r", "store", via=["dock"], avoid=["lift-2"])
    assert reply.expected_seconds - 25 == behind(2)
    assert [(queue.node, queue.on_route) for queue in reply.queues] == [("lift-1", True)]
    on_edge = {"to_node": "dock", "progress": 0}
    reply = ask(client, "r", "store", on_edge=on_edge, avoid=["lift-2"])
    assert reply.expected_seconds - 25 == behind(2)
