"""Subscribing to the inhibitions."""

import socket

from harness import wait_until
from support import run


class Watch:
    def __init__(self, client):
        self.client = client
        self.request_id = client.send("watch_inhibitions")

    def next(self):
        return self.client.result("watch_inhibitions", self.request_id)

    def next_nodes(self):
        return [inhibition.node for inhibition in self.next().inhibitions]


def test_every_kind_of_change_is_sent_to_every_watcher(daemon, client):
    client.inhibit("earlier")
    watches = [Watch(daemon.connect()) for _ in range(3)]

    def assert_all_hear():
        inhibitions, version = client.inhibitions(), client.status().memory_version
        for news in [watch.next() for watch in watches]:
            assert list(news.inhibitions) == inhibitions
            # A closure is told before it has a version, if its commit is slow.
            assert news.memory_version in (version, version - 1)

    assert_all_hear()
    edge = client.inhibit("A", to_node="B", action="door", owner="ops", scope={"robots": ["r1"]})
    assert_all_hear()
    # This changes no inhibition, so nobody hears of it.
    client.imprint(run("A B"))
    client.call("renew", inhibition_id=edge, ttl_seconds=3600)
    assert_all_hear()
    client.release(edge)
    assert_all_hear()


def test_an_expiry_is_sent_without_any_request_and_plans_honour_it(daemon, client):
    client.imprint(run("A B"))
    inhibition_id = client.inhibit("B")
    watch = Watch(daemon.connect())
    assert watch.next_nodes() == ["B"]
    client.call("renew", inhibition_id=inhibition_id, ttl_seconds=0.05)
    wait_until(lambda: watch.next_nodes() == [], "the expiry is sent")
    assert watch.client.route("A", "B") == ["A", "B"]


def test_the_connection_stays_free_for_other_calls(client):
    watch = Watch(client)
    assert watch.next_nodes() == []
    request_ids = [client.send("inhibit_node", node=str(number)) for number in range(20)]
    answered, listed = [], []
    while len(answered) < 20 or len(listed) < 20:
        response = client.receive()
        if response.id == watch.request_id:
            assert len(response.watch_inhibitions.inhibitions) > len(listed)
            listed = response.watch_inhibitions.inhibitions
        else:
            answered.append((response.id, response.inhibit_node.inhibition_id))
    assert answered == list(zip(request_ids, (each.id for each in listed)))


def test_a_slow_reader_skips_to_the_latest_state(daemon, client):
    # The lists come to 100 MB in all, far more than the sockets and the daemon should hold.
    changes = 450
    watch = Watch(daemon.connect())
    assert watch.next_nodes() == []
    for _ in range(changes):
        client.inhibit("B", reason="x" * 1024)
    lengths = [0]
    while lengths[-1] < changes:
        lengths.append(len(watch.next().inhibitions))
    assert lengths == sorted(set(lengths)) and len(lengths) < changes


def test_watchers_that_leave_are_forgotten(daemon, client):
    watches = [Watch(daemon.connect()) for _ in range(10)]
    for watch in watches[:5]:
        watch.client.socket.shutdown(socket.SHUT_RDWR)
        watch.client.close()
    assert [watch.next_nodes() for watch in watches[5:]] == [[]] * 5
    client.inhibit("B")
    assert [watch.next_nodes() for watch in watches[5:]] == [["B"]] * 5
    wait_until(lambda: client.status().connections == 6, "the connections are closed")
