"""Plans that arrive together on one connection."""

import contextlib
import random
import select
import signal
import socket

from harness import frame, pb, wait_until
from support import refused

RING = [f"n{place}" for place in range(60)]
LINE = [f"{place:0250}" for place in range(1300)]
SIDE = 60


def imprint_ring(client):
    client.imprint({"nodes": RING * 2}, {"nodes": RING[::-1] * 2})


def plan_frame(request_id, node, goal, **fields):
    return frame(pb.Request(id=request_id, plan_step={"node": node, "goals": [goal], **fields}))


def trip_frames(count, **fields):
    return b"".join(
        plan_frame(number, RING[number % 59 + 1], RING[0], robot=str(number), **fields)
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


def ask_without_reading(deaf, other):
    """The replies come to 100 MB. It returns once the daemon has had time to send what it can."""
    other.imprint({"nodes": LINE})
    plans = [plan_frame(n, LINE[0], LINE[-1], want_route=True, robot=str(n)) for n in range(100)]
    deaf.send_bytes(b"".join(plans))
    wait_until(lambda: decision_count(other), "the first route is sent")
    for _ in range(200):
        other.imprint({"nodes": ["A", "B"]})


def decision_count(client):
    return len(client.call("list_decisions", page_size=1000).decisions)


def test_a_client_that_does_not_read_its_routes_is_paused_and_loses_nothing(daemon, client):
    deaf = daemon.connect()
    ask_without_reading(deaf, client)
    last = deaf.send("inhibit_node", node=LINE[1])
    assert client.inhibitions() == []
    assert decision_count(client) < 30

    for number in range(100):
        assert len(deaf.result("plan_step", number).route) == len(LINE) - 1
    assert deaf.result("inhibit_node", last).inhibition_id


def test_revoking_a_token_ends_the_plans_that_wait_for_their_reader(secured, credentials):
    credentials.add("r1", "robot")
    deaf, witness = secured.connect("r1"), secured.connect("r1")
    ask_without_reading(deaf, secured.client)
    credentials.revoke("r1")
    assert witness.receive().error.code == pb.ERROR_CODE_UNAUTHENTICATED
    # A plan may have been under way.
    made = decision_count(secured.client) + 1
    with contextlib.suppress(OSError):
        while deaf.socket.recv(1 << 20):
            pass
    assert decision_count(secured.client) <= made


def imprint_for_slow_tour(client):
    """Returns the fields of a request that takes tens of milliseconds."""
    rows = [[f"g{x},{y}" for x in range(SIDE)] for y in range(SIDE)]
    lines = rows + [list(column) for column in zip(*rows)]
    client.imprint(*({"nodes": line + line[-2::-1]} for line in lines))
    return {"node": rows[0][0], "goals": sum(rows, [])[1::15], "visit_all": True}


def test_a_cheap_plan_does_not_wait_for_a_slow_one_behind_it(client):
    imprint_ring(client)
    tour = imprint_for_slow_tour(client)
    client.plan(RING[1], RING[0])
    client.send_bytes(trip_frames(1) + frame(pb.Request(id=1, plan_step=tour)))
    replies = [client.result("plan_step", number) for number in range(2)]
    cheap, slow = (client.explain(reply.decision_id).decision.time_us for reply in replies)
    assert slow - cheap > 1000


def test_a_cheap_plan_before_a_slow_one_never_leads_into_an_acknowledged_closure(daemon, client):
    tour = imprint_for_slow_tour(client)
    doors = [f"door{number:04}" for number in range(1000)]
    client.imprint(*({"nodes": ["in", door, "out"]} for door in doors))
    operator, closed = daemon.connect(), []
    client.plan("in", "out")
    client.send_bytes(plan_frame(1, "in", "out") + frame(pb.Request(id=2, plan_step=tour)))
    while not select.select([client.socket], [], [], 0.005)[0]:
        closed.append(doors[len(closed)])
        operator.inhibit(closed[-1])
    # The last may have crossed the reply.
    assert client.result("plan_step", 1).next_node not in closed[:-1]


def test_cheap_plans_do_not_wait_for_other_clients_slow_ones(daemon, client):
    imprint_ring(client)
    tour = imprint_for_slow_tour(client)
    # With a departure, the answers stay ready when the minute turns.
    client.plan(RING[1], RING[0], depart_us=1)
    others = [daemon.connect() for _ in range(4)]
    for other in others:
        other.status()
    daemon.process.send_signal(signal.SIGSTOP)
    for number, other in enumerate(others):
        other.send_bytes(frame(pb.Request(plan_step={**tour, "avoid": [f"g{2 * number},5"]})))
    client.send_bytes(trip_frames(8, depart_us=1))
    daemon.process.send_signal(signal.SIGCONT)
    cheap = [client.result("plan_step", number).decision_id for number in range(8)]
    assert max(cheap) < min(other.result("plan_step", 0).decision_id for other in others)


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
