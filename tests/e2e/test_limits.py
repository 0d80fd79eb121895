"""Limits on connections, buffers and memory. Those on single fields are in test_bad_input.py."""

import contextlib
import resource

import pytest

from harness import CallError, frame, pb, wait_until
from harness.client import HEADER
from harness.programs import descriptor_count
from support import TOO_MUCH, names, refused, run

MIB = 1 << 20
# Freed memory that ASan holds back would count as resident.
NO_QUARANTINE = {"ASAN_OPTIONS": "quarantine_size_mb=0"}


@pytest.fixture
def small_daemon(start_daemon):
    """A request may take 4 MiB, and all buffers together 16 MiB."""
    daemon = start_daemon("--max-memory-mb", 128, env=NO_QUARANTINE)
    daemon.client.imprint(run("A B C"))
    return daemon


def assert_serves(client):
    (episode_id,) = client.imprint(run("S T"))
    assert episode_id in client.plan("S", "T").episode_ids


def start_frame(daemon, declared_bytes, sent_bytes):
    connection = daemon.connect()
    with contextlib.suppress(ConnectionError):
        connection.send_bytes(HEADER.pack(declared_bytes) + bytes(sent_bytes))
    return connection


@pytest.fixture
def ask_and_never_read():
    """Name it last, so that its connections close before the daemon would wait for them."""
    with contextlib.ExitStack() as connections:

        def ask(daemon, episode_id, times):
            request = pb.Request(id=1, get_episode={"episode_id": episode_id})
            connections.enter_context(daemon.connect()).send_bytes(frame(request) * times)

        yield ask


def test_two_thousand_connections_at_once(daemon, client):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    client.imprint(run("A B"))
    before = descriptor_count(daemon.process)
    robots = [daemon.connect() for _ in range(2000)]
    for number, robot in enumerate(robots):
        robot.send("imprint", episodes=[run(f"B {number % 125}")])
        robot.send("plan_step", node="B", goals=[str(number % 125)], max_episode_ids=16)
    for robot in robots:
        (episode_id,) = robot.result("imprint", 1).episode_ids
        assert episode_id in robot.result("plan_step", 2).episode_ids
    assert client.status().connections == 2001
    for robot in robots:
        robot.close()
    wait_until(lambda: descriptor_count(daemon.process) == before, "the sockets are closed")


def test_a_newcomer_is_refused_while_all_places_are_in_use(start_daemon):
    daemon = start_daemon("--max-connections", 3)
    robots = [daemon.connect() for _ in range(3)]
    for robot in robots:
        assert_serves(robot)
    newcomer = daemon.connect()
    with refused(TOO_MUCH) as refusal:
        newcomer.result("get_status", 0)
    assert "connections" in refusal.value.message
    assert newcomer.receive() is None
    robots.pop().close()
    wait_until(lambda: robots[0].status().connections == 2, "a place is free")
    for robot in [*robots, daemon.connect()]:
        assert_serves(robot)


def test_connections_without_a_valid_request_give_way_oldest_first(start_daemon):
    daemon = start_daemon("--max-connections", 4)
    assert_serves(daemon.client)
    silent, babbling, unfinished = daemon.connect(), daemon.connect(), start_frame(daemon, 100, 50)
    babbling.send_bytes(frame(b"\xff" * 9))
    assert babbling.receive().HasField("error")
    for idler in silent, babbling, unfinished:
        assert_serves(daemon.connect())
        assert all(reply.HasField("error") for reply in iter(idler.receive, None))
    assert daemon.client.status().connections == 4


def test_slow_silent_and_deaf_clients_leave_the_others_served(daemon, client, ask_and_never_read):
    (episode_id,) = client.imprint({"nodes": ["a" * 250] * 1000})
    request = frame(pb.Request(id=1, plan_step={"node": "S", "goals": ["T"]}))
    silent, slow = ([daemon.connect() for _ in range(100)] for _ in range(2))
    for _ in range(10):
        ask_and_never_read(daemon, episode_id, 1000)
    for byte in request:
        assert_serves(client)
        for connection in slow:
            connection.send_bytes(bytes([byte]))
    assert all(connection.result("plan_step", 1).action == "T" for connection in slow)
    assert all(connection.plan("S", "T").action == "T" for connection in silent)


def test_unsent_replies_of_all_clients_together_are_bounded(small_daemon, ask_and_never_read):
    client = small_daemon.client
    (episode_id,) = client.imprint({"nodes": ["a" * 250] * 12_000})
    for _ in range(16):
        ask_and_never_read(small_daemon, episode_id, 100)
    # Each of them comes to hold a reply of 3 MB.
    wait_until(lambda: client.status().connections <= 1 + 16 * MIB // 3e6, "hoarders are closed")
    assert_serves(client)


def test_unfinished_frames_of_all_clients_together_are_bounded(small_daemon):
    modest = small_daemon.connect()
    request = frame(pb.Request(id=1, plan_step={"node": "A", "goals": ["C"]}))
    modest.send_bytes(request[:-1])
    for _ in range(16):
        start_frame(small_daemon, 3 * MIB, 3 * MIB - 1)
    wait_until(lambda: small_daemon.client.status().connections <= 2 + 5, "hoarders are closed")
    modest.send_bytes(request[-1:])
    assert modest.result("plan_step", 1).action == "B"


def test_a_frame_too_large_for_the_memory_is_refused_by_its_header(small_daemon):
    with refused(TOO_MUCH) as refusal:
        start_frame(small_daemon, 4 * MIB + 1, 0).result("imprint", 0)
    assert str(4 * MIB) in refusal.value.message
    assert small_daemon.client.status().episodes == 1


@pytest.mark.parametrize(
    "limit, episode",
    [
        (100_000, lambda count: {"nodes": ["A"] * count}),
        (255, lambda count: {"nodes": ["x" * count]}),
        (64, lambda count: {"nodes": ["A"], "tags": names(count)}),
    ],
    ids=["episode length", "name", "tags"],
)
def test_a_limit_is_exact_and_is_named_in_the_refusal(client, limit, episode):
    with refused(TOO_MUCH) as refusal:
        client.imprint(run("X Y"), episode(limit + 1))
    assert f"the limit is {limit}" in refusal.value.message
    assert client.status().episodes == 0
    assert client.imprint(episode(limit))


def test_a_batch_beyond_a_million_nodes_leaves_no_trace(guarded):
    nodes = names(1_000_000)
    episodes = [{"nodes": nodes[first::10]} for first in range(10)]
    with refused(TOO_MUCH) as refusal:
        guarded.imprint(*episodes)
    assert "1000000 distinct nodes" in refusal.value.message
    assert guarded.plan("0", "10").no_route.cause == pb.CAUSE_UNKNOWN_NODE


def test_over_the_memory_limit_only_what_adds_to_memory_is_refused(small_daemon):
    client = small_daemon.client
    with pytest.raises(CallError) as refusal:
        for stored in range(1, 200):
            client.imprint({"nodes": [f"{stored}/{node:0240}" for node in range(10_000)]})
    assert refusal.value.code == TOO_MUCH and "memory" in refusal.value.message
    assert client.status().episodes == stored
    assert client.route("A", "C") == ["A", "B", "C"]
    inhibition_id = client.inhibit("B")
    assert client.route("A", "C") is None
    client.release(inhibition_id)
    assert client.call("forget_episodes", everything=True).forgotten == stored
