"""Framing and flow control on TCP."""

import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor

from harness import frame, pb, wait_until
from support import refused, run


def imprint_frame(request_id, nodes):
    return frame(pb.Request(id=request_id, imprint={"episodes": [run(nodes)]}))


def test_pipelined_requests_take_effect_and_are_answered_in_order(client):
    frames = []
    for step in range(100):
        plan = pb.Request(id=2**64 - 1, plan_step={"node": "n0", "goals": [f"n{step + 1}"]})
        frames += [frame(plan), imprint_frame(step, f"n{step} n{step + 1}"), frame(plan)]
    client.send_bytes(b"".join(frames))
    for step in range(100):
        assert client.result("plan_step", 2**64 - 1).status == pb.STATUS_NO_ROUTE
        assert client.result("imprint", step).added == 1
        assert client.result("plan_step", 2**64 - 1).status == pb.STATUS_MOVE


def test_an_error_keeps_its_place_in_a_pipeline(client):
    good = client.send("imprint", episodes=[run("A B")])
    bad = client.send("imprint", episodes=[run("")])
    inhibit = client.send("inhibit_node", node="B")
    plan = client.send("plan_step", node="A", goals=["B"])
    assert client.result("imprint", good).added == 1
    with refused(pb.ERROR_CODE_INVALID_ARGUMENT):
        client.result("imprint", bad)
    assert client.result("inhibit_node", inhibit).inhibition_id
    assert client.result("plan_step", plan).no_route.cause == pb.CAUSE_CUT_OFF


def test_many_clients_see_each_others_acknowledged_writes(daemon):
    def work(number, writer, reader):
        for step in range(10):
            goal = f"goal {number}.{step}"
            episode_ids = writer.imprint({"nodes": ["hub", goal]})
            assert reader.plan("hub", goal).episode_ids == episode_ids

    writers, readers = ([daemon.connect() for _ in range(50)] for _ in range(2))
    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(work, range(50), writers, readers))
    status = daemon.client.status()
    assert (status.episodes, status.connections) == (500, 101)


def test_a_request_dripped_byte_by_byte_holds_nobody_up(daemon, client):
    slow = daemon.connect()
    for byte in imprint_frame(5, "A B"):
        assert client.status().episodes == 0
        slow.send_bytes(bytes([byte]))
    assert slow.result("imprint", 5).added == 1


def test_a_frame_of_many_reads(client):
    episode = pb.Episode(nodes=[f"{number % 50:060}" for number in range(100_000)])
    (episode_id,) = client.imprint(episode)
    assert client.episode(episode_id).nodes == episode.nodes


def test_a_client_that_does_not_read_is_paused_and_loses_nothing(daemon, client):
    # The replies come to 100 MB, far more than the sockets and the daemon should hold.
    (episode_id,) = client.imprint({"nodes": ["a" * 250, "b" * 250] * 500})
    deaf = daemon.connect()
    request_ids = [deaf.send("get_episode", episode_id=episode_id) for _ in range(400)]
    last = deaf.send("inhibit_node", node="last")

    for _ in range(200):
        client.imprint(run("A B"))
    assert client.inhibitions() == []

    for request_id in request_ids:
        assert deaf.result("get_episode", request_id).episode.id == episode_id
    assert deaf.result("inhibit_node", last).inhibition_id == client.inhibitions()[0].id


def test_the_daemon_stops_although_a_client_never_reads(daemon, client):
    (episode_id,) = client.imprint({"nodes": ["a" * 250] * 1000})
    deaf = daemon.connect()
    for _ in range(200):
        deaf.send("get_episode", episode_id=episode_id)
    deaf.socket.recv(1, socket.MSG_PEEK)
    daemon.restart()
    assert daemon.client.status().episodes == 1


def test_half_close_still_gets_every_reply(client):
    client.send_bytes(b"".join(imprint_frame(number, "A B") for number in range(200)))
    client.socket.shutdown(socket.SHUT_WR)
    for number in range(200):
        assert client.result("imprint", number).added == 1
    assert client.receive() is None


def test_a_frame_cut_short_changes_nothing(daemon, client):
    for length in [2, 4, -1]:
        cut = daemon.connect()
        cut.send_bytes(imprint_frame(1, "A B")[:length])
        cut.socket.shutdown(socket.SHUT_WR)
        assert all(response.HasField("error") for response in iter(cut.receive, None))
    client.inhibit("a write that waits for those before it")
    assert client.status().episodes == 0


def test_clients_that_vanish_with_requests_in_flight_are_forgotten(daemon, client):
    client.imprint(run("A B"))
    for number in range(40):
        with contextlib.closing(daemon.connect()) as vanishing:
            vanishing.reset_on_close()
            decision_id = vanishing.plan("A", "B").decision_id
            if number % 2:
                vanishing.send("explain", decision_id=decision_id)
            vanishing.send_bytes(imprint_frame(1, "A B") * 5)
    wait_until(lambda: client.status().connections == 1, "the connections are closed")
    client.inhibit("a write that waits for those before it")
    assert client.plan("A", "B").episode_count == client.status().episodes
