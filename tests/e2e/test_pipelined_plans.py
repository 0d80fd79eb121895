"""Plans that arrive together, and so share a worker."""

import contextlib
import random
import socket

from harness import frame, pb, wait_until
from support import refused

RING = [f"n{place}" for place in range(60)]


def imprint_ring(client):
    client.imprint({"nodes": RING * 2}, {"nodes": RING[::-1] * 2})


def plan_frame(request_id, node, goal, **fields):
    return frame(pb.Request(id=request_id, plan_step={"node": node, "goals": [goal], **fields}))


def trip_frames(count):
    return b"".join(
        plan_frame(number, RING[number % 59 + 1], RING[0], robot=str(number))
        for number in range(count)
    )


def test_each_plan_sees_the_writes_before_it_and_none_after(client, seed):
    rng = random.Random(seed)
    imprint_ring(client)
    frames, expected, closed = [], [], set()
    for number in range(1500):
        start, goal = rng.sample(range(len(RING)), 2)
        if rng.random() < 0.005:
            closed.add(goal)
            frames.append(frame(pb.Request(id=number, inhibit_node={"node": RING[goal]})))
            expected.append("inhibit_node")
        elif rng.random() < 0.05:
            frames.append(plan_frame(number, "", RING[goal]))
            expected.append("error")
        else:
            ahead = (goal - start) % len(RING)
            ways = range(start + 1, start + ahead + 1), range(start + ahead - len(RING), start)
            lengths = [len(way) for way in ways if not closed & {at % len(RING) for at in way}]
            frames.append(plan_frame(number, RING[start], RING[goal]))
            expected.append((start, min(lengths, default=0)))
    client.send_bytes(b"".join(frames))
    decisions = {}
    for number, outcome in enumerate(expected):
        if outcome == "error":
            with refused(pb.ERROR_CODE_INVALID_ARGUMENT):
                client.result("plan_step", number)
        elif outcome == "inhibit_node":
            assert client.result("inhibit_node", number).inhibition_id
        else:
            reply = client.result("plan_step", number)
            assert reply.expected_steps == outcome[1]
            assert reply.decision_id not in decisions
            decisions[reply.decision_id] = RING[outcome[0]]
    for decision_id in rng.sample(sorted(decisions), 30):
        assert client.explain(decision_id).decision.request.node == decisions[decision_id]


def test_a_client_that_does_not_read_its_routes_is_paused_and_loses_nothing(daemon, client):
    # The replies come to 100 MB.
    line = [f"{place:0250}" for place in range(1300)]
    client.imprint({"nodes": line})
    deaf = daemon.connect()
    plans = [plan_frame(n, line[0], line[-1], want_route=True, robot=str(n)) for n in range(100)]
    deaf.send_bytes(b"".join(plans))
    last = deaf.send("inhibit_node", node=line[1])

    for _ in range(200):
        client.imprint({"nodes": ["A", "B"]})
    assert client.inhibitions() == []
    assert len(client.call("list_decisions").decisions) < 30

    for number in range(100):
        assert len(deaf.result("plan_step", number).route) == len(line) - 1
    assert deaf.result("inhibit_node", last).inhibition_id


def test_half_close_still_gets_every_plan(client):
    imprint_ring(client)
    client.send_bytes(trip_frames(500))
    client.socket.shutdown(socket.SHUT_WR)
    for number in range(500):
        assert client.result("plan_step", number).status == pb.STATUS_MOVE
    assert client.receive() is None


def test_clients_that_vanish_with_plans_in_flight_are_forgotten(daemon, client):
    imprint_ring(client)
    for count in range(5, 400, 10):
        with contextlib.closing(daemon.connect()) as vanishing:
            vanishing.reset_on_close()
            vanishing.send_bytes(trip_frames(count))
            assert vanishing.result("plan_step", 0).status == pb.STATUS_MOVE
    wait_until(lambda: client.status().connections == 1, "the connections are closed")
