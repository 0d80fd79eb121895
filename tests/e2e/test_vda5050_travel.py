"""Only travel is travel time, and only places are places: what VDA 5050 vehicles teach."""

import random

import pytest

from import_support import paths
from vda5050_support import Vehicle, feed, following, lines

UNTIMED = None


def action(kind, status="RUNNING", name="1"):
    return {"actionId": name, "actionStatus": status, **({"actionType": kind} if kind else {})}


def doing(kind, status="RUNNING", where="actionStates"):
    return {where: [action(kind, status)]}


def done(kind, where="actionStates"):
    return doing(kind, "FINISHED", where)


def at(x, floor="hall", **fields):
    return {"agvPosition": {"x": x, "y": 0, "mapId": floor, **fields}}


def charging(is_on, where="batteryState"):
    return {where: {"charging": is_on}}


STANDS = {"driving": False}
DRIVES = {"driving": True}
HELD = {"driving": False, "released": 2}
IDLE = {"driving": False, "nodeStates": [], "edgeStates": []}
LOST = "this message is lost"
LIGHTS = doing("warningLights")
FAULT = {"errors": [{"errorType": "motor", "errorLevel": "FATAL"}]}


def times(client):
    return {
        (episode.nodes[i], episode.nodes[i + 1]): (
            UNTIMED if not episode.seconds or i in episode.untimed_steps else episode.seconds[i]
        )
        for episode in client.episodes()
        for i in range(len(episode.nodes) - 1)
    }


class Compliant(Vehicle):
    """It lists its actions, as the standard demands, even when there are none."""

    def state(self, after=1, released=None, **fields):
        return super().state(after, released, **{"actionStates": [], **fields})


# From the message that reports B to the one that reports C: what each message says, and between
# them the seconds that pass. The edge takes 10 s of driving.
FROM_B_TO_C = {
    # Work at the node
    "brakes and picks": (
        [doing("pick"), 2.5, STANDS | doing("pick"), 60, STANDS | done("pick"), 1, {}, 10, {}],
        10,
    ),
    "picks once it stands": (
        [doing("pick", "WAITING"), 3, STANDS | doing("pick", "INITIALIZING"), 5]
        + [STANDS | doing("pick"), 55, done("pick"), 10, {}],
        10,
    ),
    "brakes and charges": (
        [doing("startCharging"), 3, STANDS | done("startCharging") | charging(True), 1800]
        + [STANDS | charging(False), 1, {}, 10, {}],
        10,
    ),
    "charges, version 3": ([{}, 3, STANDS | charging(True, "powerSupply"), 1800, {}, 10, {}], 10),
    "a maker's own action": ([{}, 3, STANDS | doing("scan"), 45, done("scan"), 10, {}], 10),
    "an action of no type": ([{}, 3, STANDS | doing(None), 45, done(None), 10, {}], 10),
    "waits for a button": ([STANDS | doing("waitForTrigger"), 200, {}, 10, {}], 10),
    "retries a pick": (
        [STANDS | doing("pick"), 20, STANDS | doing("pick", "RETRIABLE"), 300]
        + [STANDS | doing("pick", "PAUSED"), 9, doing("pick", "FAILED"), 10, {}],
        10,
    ),
    "is loaded by hand": (
        [{"loads": []}, 3, STANDS | {"loads": []}, 90, {"loads": [{}]}, 10, {}],
        10,
    ),
    "drives into the rack and out": (
        [at(9.5) | doing("pick"), 8, at(10) | STANDS | doing("pick"), 20]
        + [at(10) | doing("pick"), 8, at(10) | done("pick"), 10, at(20)],
        10,
    ),
    "docks without a stop": (
        [at(9.5) | doing("finePositioning"), 15, at(10) | done("finePositioning"), 10, at(20)],
        10,
    ),
    "brakes slowly": ([at(9), 8, at(10) | STANDS | doing("drop"), 60, at(10), 10, at(20)], 10),
    "is paused at work": (
        [
            {},
            3,
            STANDS | doing("scan") | {"paused": True},
            500,
            STANDS | doing("scan"),
            9,
            {},
            10,
            {},
        ],
        10,
    ),
    # Work on the edge
    "works on the way": (
        [at(10), 3, at(13) | STANDS | doing("scan"), 60, at(13) | done("scan"), 7, at(20)],
        10,
    ),
    "an instant action": (
        [
            at(10),
            6,
            at(16) | STANDS | doing("scan", where="instantActionStates"),
            60,
            at(16),
            4,
            at(20),
        ],
        10,
    ),
    "a zone's action": (
        [
            at(10),
            6,
            at(16) | STANDS | doing("scan", where="zoneActionStates"),
            60,
            at(16),
            4,
            at(20),
        ],
        10,
    ),
    "works who knows where": ([{}, 6, STANDS | doing("scan"), 60, {}, 4, {}], UNTIMED),
    "picks in passing": ([at(10) | doing("pick"), 6, at(16) | done("pick"), 4, at(20)], 10),
    "aligns along the edge": ([doing("finePositioning"), 10, done("finePositioning")], 10),
    "a charging lane": ([charging(True), 5, charging(False), 5, {}], 10),
    # Nothing to do
    "no horizon": ([IDLE | DRIVES, 2.5, IDLE, 300, STANDS, 1, {}, 10, {}], 10),
    "no horizon, and no word of stopping": ([IDLE | DRIVES, 300, {}, 10, {}], 10),
    "an update just in time": ([IDLE | DRIVES, 1, {}, 9, {}], 10),
    "idle, then only a horizon": ([IDLE, 300, HELD, 100, {}, 10, {}], 10),
    # Real delay
    "held for traffic": ([HELD, 40, STANDS, 1, {}, 10, {}], 51),
    "brakes and is held": ([HELD | DRIVES, 3, HELD, 40, {}, 7, {}], 50),
    "picks and is held": ([HELD | doing("pick"), 60, HELD | done("pick"), 40, {}, 10, {}], 50),
    "waits for a zone": ([{}, 1, STANDS | {"zoneRequests": [{}]}, 40, {}, 9, {}], 50),
    "someone in the way": (
        [
            {},
            4,
            STANDS | {"safetyState": {"eStop": "AUTOACK", "fieldViolation": True}},
            20,
            {},
            6,
            {},
        ],
        30,
    ),
    "held with its lights on": ([LIGHTS, 3, STANDS | LIGHTS, 20, LIGHTS, 7, done("lights")], 30),
    "held while it downloads": ([HELD | doing("downloadMap"), 20, HELD, 20, {}, 10, {}], 50),
    "a warning": (
        [{}, 4, STANDS | {"errors": [{"errorLevel": "WARNING"}]}, 20, {}, 6, {}],
        30,
    ),
    "waits for a door": ([STANDS | doing("openDoor"), 15, {}, 10, {}], 25),
    "waits for a lift": ([STANDS | doing("waitForLift"), 45, {}, 10, {}], 55),
    "lifts its forks": ([STANDS | doing("lift"), 45, {}, 10, {}], 10),
    "rides a lift": ([STANDS, 40, STANDS | at(0, "upstairs")], 40),
    "rides until a trigger": (
        [STANDS | doing("waitForTrigger"), 20]
        + [STANDS | doing("waitForTrigger") | at(0, positionInitialized=False), 20]
        + [STANDS | doing("initPosition"), 5, at(0, "upstairs") | {"lastNodeId": "B2"}, 10]
        + [at(10, "upstairs")],
        55,
    ),
    # Under someone's hand, or out of order
    "speed by hand": ([{"operatingMode": "SEMIAUTOMATIC"}, 4, {}, 30, {}], UNTIMED),
    "paused": ([{}, 4, STANDS | {"paused": True}, 600, {}, 6, {}], UNTIMED),
    "paused at the node": ([STANDS | {"paused": True}, 600, {}, 10, {}], 10),
    "emergency stop": (
        [{}, 4, STANDS | {"safetyState": {"eStop": "MANUAL"}}, 600, {}, 6, {}],
        UNTIMED,
    ),
    "emergency stop, version 3": (
        [{}, 4, STANDS | {"safetyState": {"activeEmergencyStop": "REMOTE"}}, 600, {}, 6, {}],
        UNTIMED,
    ),
    "broken down": ([{}, 4, STANDS | FAULT, 600, {}, 6, {}], UNTIMED),
    "lost": ([{}, 4, STANDS | at(0, positionInitialized=False), 600, {}, 6, {}], UNTIMED),
    "pushed": ([STANDS | at(10), 1, STANDS | at(17), 1, at(17), 3, at(20)], UNTIMED),
    "cancelled, and resumed by an update": ([{}, 3, IDLE, 60, {}, 7, {}], UNTIMED),
    # Lost messages
    "a pick goes unseen": (
        [doing("pick", "WAITING"), 3, LOST, 60, LOST, 5, done("pick"), 5, {}],
        UNTIMED,
    ),
    "an action ends unseen": ([doing("scan"), 3, LOST, 60, LOST, 5, {}, 5, {}], UNTIMED),
    "its departure goes unseen": ([STANDS | doing("pick"), 60, LOST, 5, {}, 5, {}], UNTIMED),
    "nothing happened meanwhile": ([{}, 3, LOST, 3, {}, 4, {}], 10),
}


def play(agv, script):
    """Drives from A through B to C, with the script as the second edge."""
    first, *middle, last = script[::2]
    waits = script[1::2]
    messages = [agv.accept(f"{agv.serial}/A {agv.serial}/B {agv.serial}/C"), agv.state()]
    messages.append(agv.reach(**first))
    for seconds, fields in zip(waits, middle):
        message = agv.state(seconds, **({} if fields is LOST else fields))
        messages += [] if fields is LOST else [message]
    return [*messages, agv.reach(waits[-1], **last)]


def test_what_counts_toward_an_edge(enactl, client):
    messages, expected = [], {}
    for name, (script, seconds) in FROM_B_TO_C.items():
        serial = name.replace(" ", "_")
        messages += play(Compliant(serial), script)
        expected[f"{serial}/A", f"{serial}/B"] = 10
        expected[f"{serial}/B", f"{serial}/C"] = seconds
    feed(enactl, messages)
    assert times(client) == expected


def test_a_site_names_its_own_holds(enactl, client):
    script = [STANDS | doing("waitForTrigger"), 200, {}, 10, {}]
    feed(enactl, play(Compliant("v"), script), "--hold-action", "waitForTrigger")
    assert times(client)["v/B", "v/C"] == 210


def test_the_wait_in_front_of_a_lift_is_part_of_the_ride(enactl, client):
    agv, waits = Compliant(), STANDS | doing("waitForTrigger")
    messages = [agv.accept("hall lobby cabin above door"), agv.state(), agv.reach(**waits)]
    messages += [agv.state(50), agv.reach(5, **waits), agv.reach(20, **at(0, "upstairs"))]
    feed(enactl, [*messages, agv.reach(**at(10, "upstairs"))])
    assert list(times(client).values()) == [10, 5, 70, 10]


def test_waiting_for_the_first_release_is_no_travel(enactl, client):
    agv = Compliant()
    feed(enactl, [agv.accept("A B", released=1), agv.state(100), agv.reach()])
    assert times(client) == {("A", "B"): 10}


def cancelled_on_the_way_to_c(agv):
    stopped = IDLE | done("cancelOrder")
    return [agv.accept("A B C"), agv.state(), agv.reach(), agv.state(54, **stopped)]


@pytest.mark.parametrize("lists_first_node", [False, True])
@pytest.mark.parametrize("start, first_step", [("B", {("B", "C"): UNTIMED}), ("tmp7", {})])
def test_the_rest_of_an_edge_is_not_the_edge(enactl, client, start, first_step, lists_first_node):
    agv = Compliant()
    messages = cancelled_on_the_way_to_c(agv)
    accepted = agv.accept(f"{start} C D")
    if lists_first_node:
        nodes = [{"nodeId": start, "sequenceId": 0, "released": True}, *accepted["nodeStates"]]
        messages.append(
            accepted | {"lastNodeId": "B", "lastNodeSequenceId": 2, "nodeStates": nodes}
        )
        accepted = agv.state(driving=False)
    feed(enactl, [*messages, accepted, agv.state(), agv.reach(6), agv.reach(), *agv.drive("D E")])
    assert times(client) == {("A", "B"): 10, **first_step, ("C", "D"): 10, ("D", "E"): 10}


def test_a_fuller_recording_fills_in_what_a_doubtful_start_left_out(enactl, client):
    agv = Compliant()
    messages = agv.drive("A B") + agv.drive("X Y Z W")
    feed(enactl, [messages[0], messages[3], messages[-1]])
    feed(enactl, messages)
    assert paths(client) == ["A B", "X Y Z W"]


def test_an_order_cancelled_at_a_node_spoils_nothing(enactl, client):
    agv = Compliant()
    messages = [agv.accept("A B C"), agv.state(), agv.reach(**HELD), agv.state(30, **IDLE)]
    feed(enactl, messages + agv.drive("B D"))
    assert times(client) == {("A", "B"): 10, ("B", "D"): 10}


def test_a_new_name_for_where_the_vehicle_stands_is_no_place(enactl, client):
    agv = Compliant()
    messages = [agv.accept("A B", **at(0)), agv.state(**at(0)), agv.reach(**at(10))]
    messages += [agv.accept("start9 C D", **at(10)), agv.state(**at(10))]
    feed(enactl, [*messages, agv.reach(**at(20)), agv.reach(**at(30))])
    assert paths(client) == ["A B", "C D"]


def test_the_map_tells_a_first_node_from_a_temporary_one(enactl, client):
    enactl("map", "load", "-", stdin="from,to\nA,B\nB,C\nX,C\nC,D\n")
    agv, other = Compliant(), Compliant("other")
    feed(enactl, cancelled_on_the_way_to_c(agv) + agv.drive("X C") + other.drive("tmp C D"))
    assert times(client) == {("A", "B"): 10, ("X", "C"): UNTIMED, ("C", "D"): 10}


@pytest.mark.parametrize("mode", ["INTERVENED", "MANUAL"])
def test_an_edge_that_someone_steered_is_no_step(enactl, client, mode):
    agv = Compliant()
    messages = [agv.accept("A B C D"), agv.state(), agv.reach(), agv.state(operatingMode=mode)]
    feed(enactl, [*messages, agv.state(30), agv.reach(2), agv.reach()])
    assert times(client) == {("A", "B"): 10, ("C", "D"): 10}


def with_positions(messages, metres):
    for message in messages:
        for node in message["nodeStates"]:
            node["nodePosition"] = {"x": metres[node["nodeId"]], "y": 0, "mapId": "hall"}
    return messages


@pytest.mark.parametrize("has_positions", [False, True])
@pytest.mark.parametrize("stitch", ["B", "B-again"])
def test_a_stitching_node_is_no_place(enactl, client, stitch, has_positions):
    agv, updated = Compliant(), {"orderUpdateId": 1}
    messages = [agv.accept("A B"), agv.state(), agv.reach()]
    agv.route += [stitch, "C"]
    messages += [agv.state(30, **STANDS, **updated)]
    messages += [agv.reach(0.1, **STANDS, **updated, **doing("pick"))]
    messages += [agv.state(60, **updated), agv.reach(**updated)]
    if has_positions:
        with_positions(messages, {"B": 10, stitch: 10, "C": 20})
    feed(enactl, messages, "--edge-actions")
    assert times(client) == {("A", "B"): 10, ("B", "C"): 10}
    assert [episode.actions for episode in client.episodes()] == [["to B"], ["to C"]]


def test_a_stitching_node_that_is_never_reported_is_no_place(enactl, client):
    agv, updated = Compliant(), {"orderUpdateId": 1}
    messages = [agv.accept("A B B-again C", **updated), agv.state(**updated)]
    agv.index += 1
    messages += [agv.reach(**updated), agv.reach(**updated)]
    feed(enactl, with_positions(messages, {"B": 10, "B-again": 10, "C": 20}))
    assert paths(client) == ["A B C"]


def test_two_nodes_of_the_map_on_one_spot_stay_two(enactl, client):
    enactl("map", "load", "-", stdin="from,to\nA,B\nB,turned\nturned,C\n")
    messages = [each | {"orderUpdateId": 1} for each in Compliant().drive("A B turned C")]
    feed(enactl, with_positions(messages, {"B": 10, "turned": 10, "C": 20}))
    assert paths(client) == ["A B turned C"]


def shift(rng):
    """A vehicle's messages over many nodes, and each edge's driving and holds, kept apart."""
    agv, x, expected = Compliant(), 0, {}
    messages = [agv.accept(" ".join(f"n{i}" for i in range(30)), **at(x)), agv.state(**at(x))]
    held = 0
    for edge in zip(agv.route, agv.route[1:]):
        driven = rng.randint(8, 40)
        if rng.random() < 0.3:
            halfway, wait = at(x + 5), rng.randint(1, 50)
            messages += [agv.state(4, **halfway, **STANDS), agv.state(wait, **halfway)]
            driven, held = driven - 4, held + wait + 4
        x += 10
        expected[edge], held = driven + held, 0
        work = rng.choice([{}, {}, doing("pick"), doing("scan"), doing(None), charging(True)])
        messages.append(agv.reach(driven, **at(x - 0.5), **work))
        if work:
            messages.append(agv.state(rng.randint(1, 9), **at(x), **STANDS, **work))
            messages += [agv.state(30, **at(x), **STANDS, **work) for _ in range(rng.randint(0, 9))]
            held = rng.choice([0, rng.randint(3, 90)])
            messages.append(agv.state(5, released=agv.index + 1, **at(x), **STANDS))
            messages.append(agv.state(held, **at(x)))
    return messages, expected


def test_a_shift_teaches_true_times_and_lost_messages_no_false_ones(enactl, client, seed):
    rng = random.Random(seed)
    messages, expected = shift(rng)
    feed(enactl, messages)
    assert times(client) == expected
    client.call("forget_episodes", everything=True)
    feed(enactl, [message for message in messages if rng.random() > 0.1])
    learnt = {edge: seconds for edge, seconds in times(client).items() if seconds is not UNTIMED}
    # A message that comes within 2 s of the one before counts as prompt, even after a loss.
    assert learnt == pytest.approx({edge: expected[edge] for edge in learnt}, abs=2) and learnt


def renumbered(message):
    for part in message["nodeStates"]:
        part["sequenceId"] = 10 + 10 * part["sequenceId"]
    return message | {"lastNodeSequenceId": 10 + 10 * message["lastNodeSequenceId"]}


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (renumbered, "lastNodeSequenceId 10 to 30, but the standard numbers"),
        (lambda message: message | {"lastNodeSequenceId": 0}, "lastNodeSequenceId 0 to 0"),
        (lambda message: message | {"lastNodeId": "N", "nodeStates": []}, "the ID 'N'"),
        (lambda message: message | {"lastNodeId": ""}, "lastNodeId empty"),
        (lambda message: message | {"orderId": ""}, "no orderId"),
        (lambda message: message | {"orderId": str(message["headerId"])}, "no second node"),
        (lambda message: message | {"operatingMode": "SERVICE"}, "the mode SERVICE"),
        (lambda m: m | {"headerId": 0, "timestamp": "2024-01-01T00:00:00Z"}, "does not advance"),
    ],
    ids=range(8),
)
def test_a_stream_without_steps_says_why(enactl, client, spoil, cause):
    messages = [Vehicle("parked").state(), *map(spoil, Vehicle().drive("A B C"))]
    complaint = enactl("vda5050", stdin=lines(messages)).stderr
    assert "'agv1'" in complaint and cause in complaint and paths(client) == []


def test_a_stream_with_steps_has_no_complaint(enactl):
    assert enactl("vda5050", stdin=lines(Vehicle().drive("A B"))).stderr == ""


def test_a_live_stream_says_why_before_its_end(daemon, tmp_path):
    with following(daemon, tmp_path) as follower:
        follower.send(map(renumbered, Vehicle().drive(" ".join("ABCDEFGHIJKLMNOP"))))
        assert follower.log.count("lastNodeSequenceId 10 to 30") == 1
