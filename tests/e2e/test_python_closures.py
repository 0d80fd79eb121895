"""The Python client's closures and subscriptions."""

import threading

import pytest
from python_support import no_outside_settings  # noqa: F401
from python_support import Relay, connect, delay, lose

from harness import PATIENCE_SECONDS, wait_until
from harness.python_client import enad


def closed_nodes(daemon):
    return [each.node for each in daemon.client.inhibitions()]


def test_a_closure_lasts_for_its_block_even_if_that_raises(daemon):
    edge = enad.pb.InhibitNodeRequest(to_node="B")
    with pytest.raises(ZeroDivisionError):
        with connect(daemon, robot="r7").inhibit("A", reason="spill", options=edge) as closure:
            closure.renew(600)
            (seen,) = daemon.client.inhibitions()
            1 / 0
    assert (seen.id, seen.to_node, seen.reason) == (closure.id, "B", "spill")
    assert seen.owner.startswith("r7 #") and seen.expires_us == closure.reply.expires_us > 0
    closure.release()
    assert closed_nodes(daemon) == [] and not closure.lapsed


def test_a_closure_that_expired_says_so(daemon, caplog):
    with connect(daemon).inhibit("A", ttl_seconds=0.01) as closure:
        wait_until(lambda: not closed_nodes(daemon), "it expires")
        with pytest.raises(enad.Refused):
            closure.renew(5)
    assert closure.lapsed and "had ended" in caplog.text


def test_lost_replies_leave_nothing_behind_and_spare_other_closures(daemon):
    other = connect(daemon, robot="r7").inhibit("A")
    with Relay(daemon, inhibit_node=[lose]) as relay:
        with connect(relay, robot="r7").inhibit("A") as closure:
            assert [each.id for each in daemon.client.inhibitions()] == [other.id, closure.id]
        with connect(relay, robot="r7").inhibit("A") as closure:
            relay.faults["release"] = [lose]
    assert [each.id for each in daemon.client.inhibitions()] == [other.id]
    assert not closure.lapsed


@pytest.mark.parametrize("faults, timeout", [([lose, lose], None), ([delay], 0.5)])
def test_a_closure_without_any_reply_can_be_released_later(daemon, faults, timeout):
    with Relay(daemon, inhibit_node=list(faults)) as relay:
        with pytest.raises(enad.ClosureInDoubt) as caught:
            connect(relay).inhibit("A", timeout=timeout)
        wait_until(lambda: len(closed_nodes(daemon)) == len(faults), "it is in force")
        assert daemon.client.inhibitions()[0].owner in str(caught.value)
        caught.value.closure.release()
    assert closed_nodes(daemon) == []


def test_a_failed_release_is_reported_and_can_be_made_up_for(daemon, caplog):
    client = connect(daemon, timeout=0.2)
    first, second = (client.inhibit(node, timeout=PATIENCE_SECONDS) for node in "AB")
    daemon.stop()
    with pytest.raises(enad.ClosureInDoubt), first:
        pass
    with pytest.raises(ZeroDivisionError), second:
        1 / 0
    assert second.owner in caplog.text
    with pytest.raises(enad.Unreachable):
        client.inhibit("C")
    daemon.start(same_port=True)
    assert closed_nodes(daemon) == ["A", "B"]
    for closure in first, second:
        closure.release(timeout=PATIENCE_SECONDS)
    assert closed_nodes(daemon) == []


def test_a_subscription_outlives_an_outage(secured):
    with connect(secured).subscribe() as closures:
        assert list(next(closures).inhibitions) == []
        assert closures.wait(0) is None
        secured.client.inhibit("A")
        assert len(next(closures).inhibitions) == 1
        secured.kill()
        wait_until(lambda: not closures.connected, "the loss is noticed")
        assert closures.wait(0) is None and len(closures.latest.inhibitions) == 1
        secured.start(same_port=True)
        secured.client.inhibit("B")
        assert any(len(update.inhibitions) == 2 for update in closures)
        assert closures.connected


def test_closing_ends_the_iteration_and_the_connection(daemon):
    closures = connect(daemon).subscribe()
    next(closures)
    threading.Timer(0.05, closures.close).start()
    assert list(closures) == []
    wait_until(lambda: daemon.client.status().connections == 1, "it hangs up")


def test_a_revoked_token_is_raised_and_its_file_can_be_replaced(start_daemon, credentials):
    credentials.add("r1", "robot")
    daemon = start_daemon(credentials=credentials)
    with connect(daemon, "r1").subscribe() as closures:
        next(closures)
        credentials.revoke("r1")
        with pytest.raises(enad.Unauthenticated):
            next(closures)
        credentials.token_file("r1").unlink()
        credentials.add("r1", "robot")
        wait_until(lambda: closures.connected, "it is let in again")
        assert list(next(closures).inhibitions) == []
