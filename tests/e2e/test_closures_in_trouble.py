"""A closure neither waits for a disk, nor lapses with a link, nor stops at a full broker."""

import contextlib
import secrets
import time

import pytest

from faults.switchboard import Fault, Operation
from harness import Enactl, FakeDate, wait_until
from harness.site import Site, converge
from replication_support import line_map
from support import run


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


@contextlib.contextmanager
def hanging(board):
    board.arm(Operation.SYNC, Fault.HANG)
    try:
        yield
    finally:
        board.disarm()


def occupy_writer(daemon, board):
    daemon.connect().send("imprint", episodes=[run("X Y")])
    wait_until(lambda: board.has_fired, "the disk hangs")


def closed(gateway):
    return {closure.node: closure.unconfirmed for closure in gateway.client.inhibitions()}


@pytest.mark.parametrize("is_behind_a_write", [False, True])
def test_a_closure_holds_while_the_disk_hangs(start_daemon, board, is_behind_a_write):
    daemon = start_daemon(env=board.env)
    client, closer, watcher = daemon.client, daemon.connect(), daemon.connect()
    client.imprint(run("A B D"), run("A C E D"))
    assert client.route("A", "D") == ["A", "B", "D"]
    watcher.call("watch_inhibitions")
    with hanging(board):
        if is_behind_a_write:
            occupy_writer(daemon, board)
        request = closer.send("inhibit_node", node="B", ttl_seconds=1)
        (early,) = watcher.receive().watch_inhibitions.inhibitions
        wait_until(lambda: client.status().stalled_seconds >= 1, "the status shows it")
        assert "STALLED" in Enactl(daemon)("status").stdout
        decision = client.plan("A", "D")
        assert decision.next_node == "C"
    assert closer.result("inhibit_node", request).inhibition_id == early.id
    # Its maker could not renew it meanwhile, so its time begins again.
    closer.call("renew", inhibition_id=early.id, ttl_seconds=60)
    assert not client.status().stalled_seconds
    daemon.restart()
    assert list(daemon.client.explain(decision.decision_id).inhibitions) == [early]
    assert closed(daemon) == {"B": False} and not daemon.client.call("check").damage


def test_a_renewal_that_came_in_time_counts_however_long_it_waits(start_daemon, board):
    daemon = start_daemon(env=board.env)
    closure = daemon.client.inhibit("B", ttl_seconds=1.5)
    with hanging(board):
        occupy_writer(daemon, board)
        # A job of another kind ends the writer's group, after which it looks at the time.
        daemon.connect().send("list_episodes")
        time.sleep(0.1)
        request = daemon.client.send("renew", inhibition_id=closure, ttl_seconds=60)
        time.sleep(1.5)
    daemon.client.result("renew", request)
    assert closed(daemon) == {"B": False}


def test_a_closure_from_another_gateway_holds_while_the_disk_hangs(site, board):
    a, b = site.add(), site.add(env=board.env)
    converge(a, b)
    with hanging(board):
        occupy_writer(b, board)
        a.client.inhibit("B")
        wait_until(lambda: closed(b), "it holds")


def test_a_renewed_closure_outlasts_a_lost_link(site):
    a, b = site.add(), site.add()
    ids = {node: a.client.inhibit(node, ttl_seconds=60) for node in ("kept", "dropped", "freed")}
    converge(a, b)
    for closure in ids.values():
        a.client.call("renew", inhibition_id=closure, ttl_seconds=2)
    a.client.inhibit("once", ttl_seconds=2)
    wait_until(lambda: "once" in closed(b), "the renewals have come")
    b.uplink.freeze()
    a.client.call("renew", inhibition_id=ids["kept"], ttl_seconds=60)
    wait_until(lambda: closed(b) == dict.fromkeys(ids, True), "they are unconfirmed")
    b.uplink.cut()
    b.restart(kill=True)
    assert "unconfirmed" in Enactl(b)("inhibitions").stdout
    b.client.release(ids["freed"])
    assert closed(b) == {"kept": True, "dropped": True}
    b.uplink.mend()
    converge(a, b)
    assert closed(b) == {"kept": False}


def test_a_closure_whose_maker_is_gone_expires_for_good(site, tmp_path):
    a, b = site.add(), site.add()
    converge(a, b)
    a.client.call("renew", inhibition_id=a.client.inhibit("B", ttl_seconds=2), ttl_seconds=2)
    a.client.inhibit("C", ttl_seconds=600)
    wait_until(lambda: "C" in closed(b), "both have come")
    a.kill()
    wait_until(lambda: "B" not in closed(b), "it has expired")
    date = FakeDate(tmp_path)
    date.set_offset(86400)
    for new in site.add(), site.add(env=date.env):
        wait_until(lambda: closed(new), "it has caught up")
        assert closed(new) == {"C": False}


def trouble(gateway):
    return gateway.client.status().replication.error


def test_a_full_broker_carries_closures_and_recovers_after_a_forget(site):
    broker = site.add_broker("", "max_file_store: 1MB")
    a, b = site.add(broker=broker), site.add(broker=broker)
    kept = a.client.imprint(run("A B"))
    converge(a, b)
    nodes = [secrets.token_hex(100) for _ in range(20)]
    a.client.imprint(*[run(" ".join(nodes), tags=["bulk"])] * 400)
    for gateway in a, b:
        wait_until(lambda: "store is full" in trouble(gateway), "it shows the trouble")
        assert gateway.client.status().replication.lag_seconds
    for number, (maker, other) in enumerate([(a, b), (b, a)] * 5):
        maker.client.inhibit(f"door {number}")
        wait_until(lambda: f"door {number}" in closed(other), "the closure has come")
    a.client.call("forget_episodes", context={"all": ["bulk"]})
    kept += b.client.imprint(run("B C"))
    known = converge(a, b, site.add(broker=broker))
    assert [episode.id for episode in known["episodes"]] == sorted(kept)


def test_a_gateway_at_its_memory_limit_still_gets_maps_and_attributes(site):
    a, b = site.add(), site.add("--max-memory-mb", "16")
    a.client.imprint(run("A B"))
    a.client.call("load_map", map=line_map("A", "B"))
    a.client.call("set_node_attributes", set=[{"node": "B", "name": "risk", "value": 5}])
    wait_until(lambda: b.client.call("list_node_attributes").attributes, "the attribute has come")
    assert b.client.status().map_nodes == 2 and b.client.status().episodes == 0
    wait_until(lambda: "limit" in trouble(b), "it shows the trouble")
    b.stop()
    assert len(converge(a, site.add(db=b.db))["episodes"]) == 1
