"""Closing nodes and opening them again."""

import time

import pytest

from harness import pb, wait_until
from support import refused, run

DIRECT = ["A", "B", "G"]
DETOUR = ["A", "C", "D", "G"]


@pytest.fixture(autouse=True)
def two_routes(client):
    client.imprint({"nodes": DIRECT}, {"nodes": DETOUR})


def test_two_inhibitions_of_one_node_are_separate(daemon):
    spill = daemon.client.inhibit("B", reason="spill")
    works = daemon.client.inhibit("B", reason="works", ttl_seconds=3600)
    listed = daemon.client.inhibitions()
    assert [(each.id, each.reason) for each in listed] == [(spill, "spill"), (works, "works")]
    assert listed[0].expires_us == 0
    assert (listed[1].expires_us - listed[1].created_us) / 1e6 == pytest.approx(3600, abs=1)

    assert daemon.client.release(spill) == pb.ReleaseResponse(
        node="B", remaining=1, released=listed[0]
    )
    daemon.restart(kill=True)
    assert daemon.client.inhibitions() == listed[1:]
    assert daemon.client.route("A", "G") == DETOUR

    assert daemon.client.release(works).remaining == 0
    assert daemon.client.route("A", "G") == DIRECT
    with refused(pb.ERROR_CODE_NOT_FOUND):
        daemon.client.release(works)


def test_an_inhibition_holds_until_it_expires(client):
    reply = client.call("inhibit_node", node="B", ttl_seconds=0.3)
    wait_until(lambda: client.route("A", "G") == DIRECT, "the inhibition expires")
    assert time.time() * 10**6 >= reply.expires_us
    assert client.inhibitions() == []
    with refused(pb.ERROR_CODE_NOT_FOUND):
        client.release(reply.inhibition_id)


def test_an_inhibition_expires_while_the_daemon_is_down(daemon):
    expires_us = daemon.client.call("inhibit_node", node="B", ttl_seconds=0.3).expires_us
    decision = daemon.client.plan("A", "G")
    explanation = daemon.client.explain(decision.decision_id)
    daemon.stop()
    wait_until(lambda: time.time() * 10**6 > expires_us, "the inhibition has expired")
    daemon.start()
    assert daemon.client.route("A", "G") == DIRECT
    assert daemon.client.explain(decision.decision_id) == explanation


def test_a_tiny_ttl_does_not_mean_for_ever(client):
    assert client.call("inhibit_node", node="B", ttl_seconds=1e-9).expires_us
    wait_until(lambda: not client.inhibitions(), "the inhibition expires")


def test_a_node_can_be_inhibited_before_it_is_known(client):
    client.imprint(run("dock-1"))
    reply = client.call("inhibit_node", node="dock-2")
    assert reply.unknown_node.near_names[0] == "dock-1"
    (episode_id,) = client.imprint(run("G dock-2 H"))
    (veto,) = client.plan("A", "H").no_route.vetoes
    assert (veto.closed_node, veto.episode_id) == ("dock-2", episode_id)
    assert veto.inhibition_ids == [reply.inhibition_id]


def test_a_robot_on_an_inhibited_node_is_led_out(client):
    client.imprint(run("B B G", actions=["G", "G"]))
    client.inhibit("B")
    assert client.route("B", "G") == ["B", "G"]


def test_a_slip_seen_outside_the_context_vetoes_the_action(client):
    client.imprint(run("A stairs", actions=["B"], tags=["wet"]))
    client.inhibit("stairs")
    for rule in pb.Rule.values():
        assert client.plan("A", "G", context={"none": ["wet"]}, rule=rule).action == "C"


def test_a_release_counts_what_remains_under_the_nodes_other_name(client):
    client.imprint(run("A old"))
    client.inhibit("old")
    client.call("rename_node", node="old", new_name="new")
    assert client.release(client.inhibit("new")).remaining == 1
