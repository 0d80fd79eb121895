"""VDA 5050 state messages, from recordings and through a real Mosquitto."""

import contextlib
import itertools
import json
import random
import signal
import subprocess
from collections import Counter

import pytest

from harness import run_program, wait_until
from import_support import paths, steps
from vda5050_support import T0, Vehicle, feed, following, lines, mosquitto, running


def test_each_order_is_an_episode_timed_from_the_departure(enactl, client):
    agv = Vehicle()
    feed(enactl, [agv.state(), *agv.drive("A 007 C"), agv.state(30), *agv.drive("C A")])
    first, second = client.episodes()
    assert (first.nodes, first.seconds) == (["A", "007", "C"], [10, 10])
    assert first.start_time_us == (T0 + 3) * 1_000_000
    assert (second.nodes, second.seconds) == (["C", "A"], [10])
    assert first.robot == second.robot == agv.serial


def test_work_at_a_node_is_no_travel_but_a_stop_on_an_edge_is(enactl, client):
    agv = Vehicle()
    messages = [agv.accept("A B C D E"), agv.state(), agv.reach(), agv.state(driving=False)]
    messages += [agv.state(60), agv.reach(5)]
    messages += [agv.state(5, driving=False), agv.state(20), agv.reach(5)]
    messages += [agv.state(5, driving=False, paused=True), agv.state(20), agv.reach(5)]
    feed(enactl, messages)
    (episode,) = client.episodes()
    assert episode.seconds[:3] == [10, 5, 30] and episode.untimed_steps == [3]


def test_missed_nodes_come_from_the_order_and_are_untimed(enactl, client):
    messages = Vehicle().drive("A B C D E F")
    del messages[2:4]
    feed(enactl, messages)
    (episode,) = client.episodes()
    assert episode.nodes == list("ABCDEF") and episode.untimed_steps == [0, 1, 2, 3]


def test_missed_nodes_of_the_horizon_leave_a_gap(enactl, client):
    agv = Vehicle()
    messages = [agv.accept("A B C D E", released=2), agv.reach(released=2)]
    agv.reach()
    assert feed(enactl, [*messages, agv.reach(), agv.reach()])["gaps"] == 1
    assert paths(client) == ["A B", "D E"]


def test_a_last_node_left_from_the_old_order_starts_no_step(enactl, client):
    agv = Vehicle()
    messages = [*agv.drive("A B"), agv.accept("X Y Z", lastNodeId="B", lastNodeSequenceId=2)]
    agv.reach()
    feed(enactl, [*messages, agv.reach()])
    assert paths(client) == ["A B", "Y Z"]


@pytest.mark.parametrize(
    "fields", [{"operatingMode": "MANUAL"}, {"operatingMode": "TEACH_IN"}, {"lastNodeId": ""}]
)
def test_no_step_spans_a_time_off_the_order(enactl, client, fields):
    agv = Vehicle()
    feed(
        enactl, [agv.accept("A B C D"), agv.reach(), agv.state(**fields), agv.reach(), agv.reach()]
    )
    assert paths(client) == ["A B", "C D"]


def unreachable(node, kind="NODE_UNREACHABLE"):
    reference = {"referenceKey": "nodeId", "referenceValue": node}
    return {"driving": False, "errors": [{"errorType": kind, "errorReferences": [reference]}]}


@pytest.mark.parametrize("options, action", [([], "C"), (["--edge-actions"], "to C")])
def test_an_unreachable_next_node_is_one_failed_try(enactl, client, options, action):
    agv = Vehicle(version=3)
    messages = [agv.accept("A B C"), agv.state(), agv.reach()]
    messages += [agv.state(7, **unreachable("C")), agv.state(**unreachable("C")), *agv.drive("B D")]
    for recording in (messages, messages, messages[2:], messages[:3] + messages[4:]):
        feed(enactl, recording, *options)
    blocked, detour = client.episodes()
    assert (blocked.nodes, blocked.actions[1], blocked.seconds) == (["A", "B"], action, [10, 7])
    assert blocked.ends_unknown and detour.nodes == ["B", "D"]


@pytest.mark.parametrize(
    "fields",
    [unreachable("D"), unreachable(None), unreachable("C", "LOCALIZATION_ERROR"), {"errors": [7]}],
)
def test_other_errors_blame_no_move(enactl, client, fields):
    agv = Vehicle(version=3)
    feed(enactl, [agv.accept("A B C D"), agv.state(), agv.reach(), agv.state(**fields)])
    assert [(e.nodes, e.ends_unknown) for e in client.episodes()] == [(["A", "B"], False)]


def busy_day(rng):
    """Interleaved messages of three vehicles, and the steps that they took."""
    messages, taken = [], Counter()
    for serial in "xyz":
        agv = Vehicle(serial, rng.choice([2, 3]))
        for order in range(4):
            route = [f"{serial}{order}.{i}" for i in range(rng.randint(2, 7))]
            messages += agv.drive(" ".join(route))
            taken.update(itertools.pairwise(route))
    return sorted(messages, key=lambda message: message["timestamp"]), taken


def test_losses_repeats_and_restarts_neither_invent_nor_double_a_step(enactl, client, seed):
    rng = random.Random(seed)
    messages, taken = busy_day(rng)
    for _ in range(3):
        start = rng.randrange(len(messages))
        part = messages[start : start + 30]
        feed(enactl, [message for message in part for _ in range(rng.choice([0, 1, 1, 2]))])
        assert steps(client) <= taken
    feed(enactl, messages + messages)
    assert steps(client) == taken


def test_a_recording_cut_in_other_places_adds_nothing(enactl):
    messages = Vehicle().drive("A B A B A")
    assert feed(enactl, messages)["added_steps"] == 4
    again = feed(enactl, messages[2:], "--idle", "0")
    assert (again["added"], again["known_steps"]) == (0, 3)


def test_a_vehicle_whose_clock_is_set_back_is_still_followed(enactl, client):
    agv = Vehicle()
    messages = agv.drive("A B")
    agv.time -= 3600
    feed(enactl, messages + agv.drive("B C"))
    assert paths(client) == ["A B", "B C"]


def test_tags_and_edge_names(enactl, client):
    agv = Vehicle()
    messages = [agv.accept("A B C D", loads=[]), agv.reach(loads=[{}]), agv.reach(), agv.reach()]
    options = "--tag-field loads --tag-field manufacturer --tag-time late=19:00-20:00"
    feed(enactl, messages, *options.split(), "--timezone", "Europe/Berlin", "--edge-actions")
    assert [
        (e.actions, set(e.tags) - {"late", "manufacturer=acme"}) for e in client.episodes()
    ] == [
        (["to B"], {"unloaded"}),
        (["to C"], {"loaded"}),
        (["to D"], set()),
    ]
    assert all({"late", "manufacturer=acme"} <= set(e.tags) for e in client.episodes())


def test_pretty_printed_payloads_and_other_topics(enactl, client):
    agv = Vehicle()
    text = "".join(
        f"{agv.topic} {json.dumps(message, indent=2)}\n"
        'uagv/v2/acme/agv1/connection {"headerId": 1}\nother/topic 21.5\n'
        for message in agv.drive("A B C")
    )
    summary = enactl.json("vda5050", stdin=text)
    assert (summary["other_messages"], summary["bad_messages"]) == (8, 0)
    assert paths(client) == ["A B C"]


@pytest.mark.parametrize(
    "line, complaint",
    [
        ('{"headerId": 3, "lastNodeId": "B', "is not one whole JSON object"),
        ("Connection error", "is not a JSON object"),
        (json.dumps(Vehicle().drive("X Y"), indent=2), "is a JSON array"),
        (json.dumps(Vehicle().state(timestamp="soon")), "timestamp 'soon'"),
        (json.dumps(Vehicle().state(lastNodeSequenceId=-2)), "lastNodeSequenceId"),
        (json.dumps(Vehicle().state(lastNodeId="A\0")), "has a \\u escape"),
        (json.dumps(Vehicle().state(nodeStates=[7])), "nodeStates[0]: nodeId"),
        ('{"a": ' + "[" * 100000 + "}", "is nested"),
        ('{"a": "' + "x" * (5 << 20) + '"}', "is longer than"),
    ],
    ids=range(9),
)
def test_a_bad_line_is_named_and_the_stream_goes_on(enactl, client, line, complaint):
    messages = Vehicle().drive("A B C")
    result = enactl("vda5050", stdin=lines(messages[:2]) + line + "\n" + lines(messages[2:]))
    assert f"line 3: {complaint}" in result.stderr.replace("\\\\", "\\")
    assert paths(client) == ["A B C"]


def test_a_stream_without_states_fails(enactl):
    assert "none of the messages" in enactl("vda5050", stdin="a,b\n1,2\n", expect=1).stderr


@pytest.fixture
def follow(daemon, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *options, **streams: stack.enter_context(
            following(daemon, tmp_path, *options, **streams)
        )


@pytest.fixture
def broker(tmp_path):
    with mosquitto(tmp_path) as started:
        yield started


def test_an_unfinished_order_is_stored_once_idle(follow, client):
    follow("--idle", "0.2").send(Vehicle().drive("A B C")[:-1])
    assert wait_until(lambda: paths(client), "the run is stored") == ["A B"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stores_the_open_runs(follow, client, number):
    follower = follow()
    follower.send(Vehicle().drive("A B C")[:-1])
    assert paths(client) == []
    follower.process.send_signal(number)
    assert follower.wait() == 0 and paths(client) == ["A B"]


def test_runs_wait_for_a_daemon_that_is_away(follow, daemon):
    agv, follower = Vehicle(), follow()
    follower.send([agv.state()])
    daemon.stop()
    follower.send(agv.drive("A B"))
    wait_until(lambda: "runs will wait" in follower.log, "enactl misses the daemon")
    follower.send(agv.drive("B C"))
    daemon.start(same_port=True)
    wait_until(lambda: "is back" in follower.log, "enactl finds the daemon")
    assert paths(daemon.client) == ["A B", "B C"]


def test_runs_that_could_not_be_stored_are_handed_over(follow, daemon, enactl):
    agv, follower = Vehicle(), follow("--timeout", "1")
    follower.send([agv.state()])
    daemon.stop()
    messages = agv.drive("A B")
    follower.send(messages)
    follower.process.stdin.close()
    assert follower.wait() == 1 and "1 unsent run" in follower.log
    daemon.start()
    enactl("import", "-", stdin=follower.process.stdout.read())
    feed(enactl, messages)
    assert paths(daemon.client) == ["A B"]


@pytest.mark.parametrize("verbose", [[], ["-v"]])
def test_episodes_stream_in_from_mosquitto(follow, client, broker, verbose):
    port, log = broker
    address = ["-h", "127.0.0.1", "-p", port]
    command = ["mosquitto_sub", *address, *verbose, "-t", "+/+/+/+/state"]
    with running(*command, stdout=subprocess.PIPE) as subscriber:
        follower = follow(stdin=subscriber.stdout)
        wait_until(lambda: "Sending SUBACK" in log.read_text(), "mosquitto_sub has subscribed")
        for agv, route in [(Vehicle("old", 2), "A B C"), (Vehicle("new", 3), "C D")]:
            publish = ["mosquitto_pub", *address, "-t", agv.topic, "-q", "1", "-l"]
            assert run_program(*publish, stdin=lines(agv.drive(route))).returncode == 0
        wait_until(lambda: len(paths(client)) == 2, "both orders are stored")
    assert follower.wait() == 0 and paths(client) == ["A B C", "C D"]
