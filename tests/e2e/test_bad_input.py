"""Bad input gets an error and changes nothing."""

import math
import random

import pytest

from harness import frame, pb
from sample_requests import imprinting, inhibiting, loading, loading_edge, planning
from support import INVALID, MARK, TOO_MUCH, assert_each_refused, names, refused, run

MAX_FRAME_BYTES = 16 << 20


def with_required_name(name):
    return [
        imprinting(nodes=["A", name]),
        imprinting(tags=[name]),
        planning(node=name),
        planning(goals=["B", name]),
        planning(avoid=[name]),
        planning(available_actions=[name]),
        planning(avoid_actions=[{"node": name, "name": "B"}]),
        planning(avoid_actions=[{"node": "A", "name": name}]),
        *(planning(context={part: [name]}) for part in ("all", "any", "none", "prefer")),
        pb.Request(inhibit_node={"node": name}),
        pb.Request(list_episodes={"context": {"all": [name]}}),
        planning(ceilings=[{"attribute": name}]),
        planning(goal_episodes={"tags": [name]}),
        *(
            pb.Request(annotate_episodes={"episode_ids": [1], part: [name]})
            for part in ("add_tags", "remove_tags")
        ),
        *(
            pb.Request(set_node_attributes={part: [{"node": "A", "name": "risk", field: name}]})
            for part in ("set", "remove")
            for field in ("node", "name")
        ),
        *(
            pb.Request(**{call: {"context": {"any": ["day", name]}}})
            for call in ("get_cognitive_map", "list_edges", "forget_episodes")
        ),
        pb.Request(get_cognitive_map={"avoid": [name]}),
        pb.Request(get_cognitive_map={"ceilings": [{"attribute": name}]}),
        pb.Request(rename_node={"node": name, "new_name": "Z"}),
        *(inhibiting(scope={part: [name]}) for part in ("vehicle_types", "robots", "tags")),
        loading(nodes=[{"name": "A"}, {"name": name}]),
        loading(edges=[{"from_node": name, "to_node": "B"}]),
        loading(edges=[{"from_node": "A", "to_node": name}]),
        loading(stations=[{"name": name, "nodes": ["A"]}]),
        loading(stations=[{"name": "dock", "nodes": [name]}]),
        loading_edge(permits=[{"load_sets": [name]}]),
    ]


def with_any_name(name):
    return with_required_name(name) + [
        imprinting(key=name),
        imprinting(actions=[name]),
        planning(robot=name),
        pb.Request(list_episodes={"node": name}),
        pb.Request(list_episodes={"keys": [name]}),
        *(planning(vehicle={part: name}) for part in ("type", "load_set")),
        *(inhibiting(**{part: name}) for part in ("to_node", "action", "owner")),
        pb.Request(rename_node={"node": "A", "new_name": name}),
        loading(nodes=[{"name": "A", "floor": name}]),
        loading(nodes=[{"name": "A", "permits": [{"vehicle_type": name}]}]),
        loading_edge(name=name),
    ]


def test_empty_names(guarded):
    assert_each_refused(guarded, with_required_name(""), INVALID)


def test_names_are_limited_in_bytes_not_characters(guarded):
    long_reason = pb.Request(inhibit_node={"node": "A", "reason": "x" * 1025})
    requests = with_any_name("x" * 256) + with_any_name("é" * 128) + [long_reason]
    assert_each_refused(guarded, requests, TOO_MUCH)


def test_nul_and_bad_utf8(guarded):
    requests = with_any_name(MARK) + [pb.Request(inhibit_node={"node": "A", "reason": MARK})]
    nuls = [b"A\0zz", b"\0zzz", b"zzz\0"]
    malformed = [b"ab\xff\xfe", b"abc\xc3", b"ab\xc0\x80", b"a\xed\xa0\x80", b"\xf4\x90\x80\x80"]
    for bad_bytes in nuls + malformed:
        assert_each_refused(guarded, requests, INVALID, bad_bytes)


def test_bad_numbers(guarded):
    numbers = [math.nan, math.inf, -math.inf, -0.001, 1e300]
    requests = [
        *(imprinting(seconds=[number]) for number in numbers + [1_000_000.5]),
        *(pb.Request(inhibit_node={"node": "A", "ttl_seconds": number}) for number in numbers),
        imprinting(start_time_us=2**63 - 1),
        imprinting(start_time_us=-(2**63)),
        imprinting(id=2**63),
        planning(rule=99),
        planning(rule=-1),
    ]
    assert_each_refused(guarded, requests, INVALID)


def test_mismatched_lengths(guarded):
    requests = [
        pb.Request(imprint={"episodes": []}),
        imprinting(nodes=[]),
        imprinting(actions=["x", "y"]),
        imprinting(nodes=["A", "B", "C"], actions=["x"]),
        imprinting(seconds=[1, 2]),
        imprinting(nodes=["A"], seconds=[1]),
        imprinting(ends_unknown=True),
        imprinting(ends_unknown=True, actions=["x"]),
        imprinting(ends_unknown=True, actions=["x", ""]),
        imprinting(untimed_steps=[0]),
        imprinting(seconds=[1], untimed_steps=[1]),
        imprinting(nodes=["A", "B", "C"], seconds=[1, 1], untimed_steps=[1, 0]),
        planning(goals=[]),
    ]
    assert_each_refused(guarded, requests, INVALID)


def test_lists_beyond_their_limits(guarded):
    requests = [
        imprinting(nodes=["A"] * 100_001),
        imprinting(tags=names(65)),
        pb.Request(imprint={"episodes": [run("A")] * 100_001}),
        planning(goals=names(10_001)),
        planning(avoid=names(10_001)),
        planning(available_actions=names(10_001)),
        planning(avoid_actions=[{"node": "A", "name": "B"}] * 10_001),
        planning(context={"any": names(257)}),
    ]
    assert_each_refused(guarded, requests, TOO_MUCH)


def test_page_tokens_that_the_daemon_did_not_make(guarded):
    decision_id = guarded.plan("A", "B").decision_id
    for token in ["nonsense", "-1", "9" * 40]:
        with refused(INVALID):
            guarded.call("list_episodes", page_token=token)
        with refused(INVALID):
            guarded.explain(decision_id, page_token=token)


def test_unknown_calls(guarded):
    empty_field_1000 = b"\xc2\x3e\x00"
    for call in [b"", empty_field_1000]:
        guarded.send_bytes(frame(pb.Request(id=7).SerializeToString() + call))
        response = guarded.receive()
        assert (response.id, response.error.code) == (7, pb.ERROR_CODE_UNKNOWN_CALL)
    guarded.send_bytes(frame(b""))
    assert guarded.receive().error.code == pb.ERROR_CODE_UNKNOWN_CALL


def test_an_undecodable_frame_does_not_spoil_the_connection(guarded):
    for payload in [b"\xff" * 20, imprinting().SerializeToString()[:-1]]:
        guarded.send_bytes(frame(payload))
        response = guarded.receive()
        assert (response.id, response.error.code) == (0, INVALID)
    assert guarded.route("A", "B") == ["A", "B"]


@pytest.mark.parametrize("start", [(MAX_FRAME_BYTES + 1).to_bytes(4, "big"), b"\xff" * 4])
def test_an_oversized_frame_gets_an_error_and_ends_the_connection(guarded, start):
    guarded.send_bytes(start)
    assert guarded.receive().error.code == TOO_MUCH
    assert guarded.receive() is None


def test_corrupted_requests_are_each_answered(client):
    rng = random.Random(1)
    samples = [each.SerializeToString() for each in with_any_name("B")]
    samples.append(imprinting(seconds=[1.5], actions=["go"], untimed_steps=[0]).SerializeToString())
    for _ in range(1500):
        payload = bytearray(rng.choice(samples))
        for _ in range(rng.randint(1, 3)):
            payload[rng.randrange(len(payload))] = rng.randrange(256)
        client.send_bytes(frame(bytes(payload)))
        assert client.receive().WhichOneof("result"), payload
