"""Delays that one request states. The oracle checks their arithmetic on random sites."""

import pytest
from advice_support import learn_a_jam, open_a_trial

from harness import pb
from support import INVALID, refused, run


@pytest.fixture
def forked(client):
    """S to G takes 20 s by A, and 30 s by B."""
    client.imprint(*[run("S A M G", seconds=[5, 5, 10]), run("S B G", seconds=[15, 15])] * 20)
    return client


@pytest.mark.parametrize(
    "place", [{"node": "M"}, {"node": "A", "to_node": "M"}, {"node": "A", "action": "M"}]
)
def test_they_add_to_the_time_until_another_way_is_quicker(forked, place):
    for seconds, way, total in (4, "A", 24), (11, "B", 30), (0, "A", 20):
        reply = forked.plan("S", "G", extra_seconds=[place | {"seconds": seconds}])
        assert (reply.next_node, reply.expected_seconds) == (way, pytest.approx(total))


def test_entries_add_up_and_count_at_the_goal_but_not_at_the_start(forked):
    extras = [{"node": node, "seconds": 2} for node in "SMMG"]
    reply = forked.plan("S", "G", extra_seconds=extras, want_route=True)
    assert [step.seconds for step in reply.route] == pytest.approx([5, 9, 12])
    plain = forked.plan("S", "G")
    for name in "median_seconds", "p90_seconds":
        assert getattr(reply, name) == pytest.approx(getattr(plain, name) + 6)


def test_explain_says_when_they_decided(daemon, forked):
    slight, great = (
        forked.plan("S", "G", extra_seconds=[{"node": "M", "seconds": s}]) for s in (4, 40)
    )
    daemon.restart()
    assert slight.decided_by == pb.DECIDED_BY_TIMES
    decision = daemon.client.explain(great.decision_id).decision
    assert decision.response.decided_by == pb.DECIDED_BY_EXTRA_SECONDS
    assert (
        decision.reason == "'B' beat 'A', which is delayed: the request adds 40 s from 'A' to 'M'"
    )
    assert decision.request.extra_seconds[0].seconds == 40


def test_a_trial_does_not_waive_them(client):
    depart_us = open_a_trial(client)
    assert client.plan("A", "B", depart_us=depart_us).trial
    reply = client.plan("A", "B", depart_us=depart_us, extra_seconds=[{"node": "D", "seconds": 15}])
    assert (reply.next_node, reply.trial) == ("L", False)


def test_a_jam_is_not_blamed_for_a_way_that_they_rule_out_anyway(client):
    _, depart_us = learn_a_jam(client)
    reply = client.plan("A", "B", depart_us=depart_us, extra_seconds=[{"node": "D", "seconds": 15}])
    assert "is slow now" not in client.explain(reply.decision_id).decision.reason


def test_unknown_places_are_named(forked):
    extras = [{"node": "N", "seconds": 1}, {"node": "S", "to_node": "G", "seconds": 1}]
    reply = forked.plan("S", "G", extra_seconds=extras)
    assert [each.name for each in reply.unknown_nodes] == ["N"]
    assert list(reply.unknown_actions) == [pb.Action(node="S", name="G")]


@pytest.mark.parametrize("seconds", [-1, 1e7, float("nan")])
def test_impossible_seconds_are_refused(forked, seconds):
    with refused(INVALID):
        forked.plan("S", "G", extra_seconds=[{"node": "M", "seconds": seconds}])


def test_a_published_rule_refuses_them(start_daemon):
    with refused(INVALID):
        start_daemon("--default-rule", "outcome").client.plan(
            "S", "G", extra_seconds=[{"node": "M"}]
        )
