"""A closure neither waits for a disk, nor lapses with a link, nor stops at a full broker."""

import contextlib
import secrets
import time

import pytest

from faults.switchboard import Fault, Operation
from harness import CallError, Enactl, FakeDate, wait_until
from harness.site import Site, apart, converge, is_in_step
from replication_support import line_map
from support import run, sqlite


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


@pytest.mark.parametrize(
    "call, fields",
    [
        ("forget_episodes", {"context": {"all": ["old"]}}),
        ("load_map", {"map": line_map("X", "Y")}),
        ("imprint", {"episodes": [run(" ".join(["n" * 250, "m" * 250] * 9000))]}),
    ],
)
def test_a_closure_does_not_wait_for_its_own_connection(start_daemon, board, call, fields):
    daemon = start_daemon(env=board.env)
    client, busy = daemon.client, daemon.connect()
    client.imprint(run("A B D"), run("A C E D"), run("X Y", tags=["old"]))
    renewed = client.inhibit("R", ttl_seconds=2)
    with hanging(board):
        sent = [
            (name, busy.send(name, **request))
            for name, request in [
                (call, fields),
                ("list_inhibitions", {}),
                ("renew", {"inhibition_id": renewed, "ttl_seconds": 60}),
                ("inhibit_node", {"node": "B"}),
                ("list_inhibitions", {}),
            ]
        ]
        wait_until(lambda: "B" in closed(daemon), "it holds")
        assert client.route("A", "D") == ["A", "C", "E", "D"]
        wait_until(lambda: client.status().stalled_seconds >= 2, "its first time is up")
    _, before, _, _, after = [busy.result(*each) for each in sent]
    assert [closure.node for closure in before.inhibitions] == ["R"]
    assert [closure.node for closure in after.inhibitions] == ["R", "B"]


def test_closures_come_and_go_while_the_disk_hangs(site, board):
    a, b = site.add(), site.add(env=board.env)
    renewed = b.client.inhibit("renewed", ttl_seconds=600)
    converge(a, b)
    closer = b.connect()
    with hanging(board):
        occupy_writer(b, board)
        for number in range(3):
            a.client.inhibit(f"in {number}")
            closer.send("inhibit_node", node=f"out {number}")
            wait_until(lambda: f"in {number}" in closed(b), "it has come")
            wait_until(lambda: f"out {number}" in closed(a), "it has gone out")
        ids = {closure.node: closure.id for closure in a.client.inhibitions()}
        a.client.release(ids["in 0"])
        closer.send("release", inhibition_id=ids["out 0"])
        closer.send("renew", inhibition_id=renewed, ttl_seconds=0)
        wait_until(lambda: not a.client.inhibitions()[0].expires_us, "the renewal has gone out")
    wait_until(lambda: "out 0" not in closed(b), "the disk is back")
    converge(a, b, site.add())
    assert set(closed(a)) == {"renewed", "in 1", "in 2", "out 1", "out 2"}


def test_a_renewal_behind_a_release_is_taken_back_everywhere(site, board):
    a, b = site.add(), site.add(env=board.env)
    closure = b.client.inhibit("B", ttl_seconds=600)
    converge(a, b)
    closer = b.connect()
    with hanging(board):
        release = closer.send("release", inhibition_id=closure)
        renewal = closer.send("renew", inhibition_id=closure, ttl_seconds=0)
        wait_until(lambda: a.client.inhibitions()[0].renewed, "the renewal has gone out")
    closer.result("release", release)
    with pytest.raises(CallError, match="NOT_FOUND"):
        closer.result("renew", renewal)
    assert not converge(a, b, site.add())["closures"]


def test_a_renewed_closure_stays_while_its_gateway_is_cut_off(site):
    a, b = site.add(), site.add()
    ids = {node: a.client.inhibit(node, ttl_seconds=60) for node in ("kept", "dropped")}
    for closure in ids.values():
        a.client.call("renew", inhibition_id=closure, ttl_seconds=2)
    wait_until(lambda: sum(each.renewed for each in b.client.inhibitions()) == 2, "they have come")
    a.uplink.cut()
    a.client.call("renew", inhibition_id=ids["kept"], ttl_seconds=60)
    wait_until(lambda: closed(b) == dict.fromkeys(ids, True), "they are unconfirmed")
    new = site.add()
    wait_until(lambda: closed(new) == dict.fromkeys(ids, True), "a new gateway has them so too")
    a.uplink.mend()
    converge(a, b, new)
    assert closed(b) == {"kept": False}


def test_a_closure_that_two_gateways_renewed_expires(site):
    a, b = site.add(), site.add()
    closure = a.client.inhibit("B")
    converge(a, b)
    with apart(a, b):
        for gateway in a, b:
            gateway.client.call("renew", inhibition_id=closure, ttl_seconds=1.5)
    wait_until(lambda: not closed(a) and not closed(b), "it has expired")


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
    a.client.inhibit("B", ttl_seconds=2)
    a.client.inhibit("C", ttl_seconds=600)
    wait_until(lambda: "C" in closed(b), "both have come")
    a.kill()
    wait_until(lambda: "B" not in closed(b), "it has expired")
    date = FakeDate(tmp_path)
    date.set_offset(86400)
    for new in site.add(), site.add(env=date.env):
        wait_until(lambda: closed(new), "it has caught up")
        assert closed(new) == {"C": False}


def test_a_renewed_closure_whose_maker_is_gone_waits_for_a_release(site, tmp_path):
    a, b = site.add(), site.add()
    closure = a.client.inhibit("B", ttl_seconds=2)
    a.client.call("renew", inhibition_id=closure, ttl_seconds=2)
    a.client.inhibit("C")
    wait_until(lambda: "C" in closed(b), "both have come")
    a.kill()
    wait_until(lambda: closed(b)["B"], "it is unconfirmed")
    date = FakeDate(tmp_path)
    date.set_offset(2 * 86400)
    much_later = site.add(env=date.env)
    wait_until(lambda: is_in_step(much_later), "it has caught up")
    assert closed(much_later) == {"C": False}
    b.client.release(closure)
    converge(b, much_later, site.add())
    assert closed(b) == {"C": False}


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


@pytest.mark.parametrize("is_renewed", [False, True])
def test_a_reboot_into_a_later_date_opens_nothing_for_the_others(site, tmp_path, is_renewed):
    date = FakeDate(tmp_path)
    maker, other = site.add(env=date.env), site.add()
    spill = maker.client.inhibit("spill", ttl_seconds=3600)
    if is_renewed:
        maker.client.call("renew", inhibition_id=spill, ttl_seconds=3600)
    converge(maker, other)
    maker.stop()
    sqlite(maker.db, "UPDATE inhibitions SET boot = 'an earlier one', deadline_us = 1")
    date.set_offset(7200)
    later = maker.start().client.inhibit("later news")
    wait_until(lambda: later in [each.id for each in other.client.inhibitions()], "news comes")
    assert [each.node for each in other.client.inhibitions()] == ["spill", "later news"]
    assert (spill in [each.id for each in maker.client.inhibitions()]) == is_renewed
