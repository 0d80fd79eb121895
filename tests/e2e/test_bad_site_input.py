"""Bad input to the calls for ratings, risk, codes, the arena, maps, closures and forgetting."""

import math

import pytest

from harness import pb
from sample_requests import imprinting, inhibiting, loading, loading_edge, planning
from support import INVALID, NOT_FOUND, TOO_MUCH, assert_each_refused, names, refused

NOT_FINITE = [math.nan, math.inf, -math.inf]
NO_AMOUNTS = NOT_FINITE + [-1]
BOUNDS = {"max_x": 5, "max_y": 5}
POSE = {"x": 1, "y": 1}
CODE = {"bits": [1, 2]}


def defining(**fields):
    return pb.Request(define_arena={"arena": {"bounds": BOUNDS, **fields}})


def steering(**fields):
    return pb.Request(plan_step={"pose": POSE, "goal_pose": POSE, **fields})


def test_bad_ratings_attributes_and_contexts(guarded):
    stored = {"episode_ids": [guarded.episodes()[0].id]}
    contexts = [{"min_rating": math.nan}, *({"max_age_seconds": each} for each in NO_AMOUNTS)]
    requests = [
        pb.Request(annotate_episodes={"add_tags": ["x"]}),
        pb.Request(annotate_episodes={"add_tags": ["x"], "remove_tags": ["x"], **stored}),
        planning(ceilings=[{"attribute": "risk", "max": math.nan}]),
        pb.Request(get_cognitive_map={"ceilings": [{"attribute": "risk", "max": math.nan}]}),
        planning(goal_episodes={"tags": ["day"]}, context={"prefer": ["day"]}),
        planning(vehicle={"load": 9}),
        planning(vehicle={"load": pb.LOAD_EMPTY, "load_set": "pallet"}),
    ]
    for number in NOT_FINITE:
        attribute = {"node": "A", "name": "risk", "value": number}
        requests += [
            imprinting(rating=number),
            pb.Request(annotate_episodes={"rating": number, **stored}),
            pb.Request(set_node_attributes={"set": [{"node": "B", "name": "risk"}, attribute]}),
        ]
    for context in contexts:
        calls = "list_episodes", "list_edges", "get_cognitive_map", "forget_episodes"
        requests += [pb.Request(**{call: {"context": context}}) for call in calls]
        requests.append(planning(context=context))
    assert_each_refused(guarded, requests, INVALID)


def test_bad_codes(guarded):
    requests = [imprinting(codes=[CODE]), planning(node_code=CODE), planning(goal_codes=[CODE])]
    for code in {"bits": []}, {"bits": [2, 1]}, {"bits": [1, 1]}:
        requests += [
            imprinting(nodes=[], codes=[CODE, code]),
            planning(node="", node_code=code),
            planning(goals=[], goal_codes=[code]),
        ]
    assert_each_refused(guarded, requests, INVALID)


def test_bad_arenas(guarded):
    lengths = "clearance", "goal_tolerance", "field_scale", "field_threshold"
    requests = [
        pb.Request(define_arena={"arena": {"clearance": 1}}),
        *(defining(**{name: number}) for name in lengths for number in NO_AMOUNTS),
        *(defining(bounds={**BOUNDS, "max_x": number}) for number in NO_AMOUNTS + [0, 1e308]),
        *(defining(walls=[{"x1": number}]) for number in NOT_FINITE),
        *(defining(waypoints=[POSE, {"x": number}]) for number in NOT_FINITE),
        *(defining(place_cells=[POSE, {"y": number}]) for number in NOT_FINITE),
        defining(clearance=3),
    ]
    assert_each_refused(guarded, requests, INVALID)


def test_poses_need_an_arena(guarded):
    with refused(INVALID, NOT_FOUND):
        guarded.imprint({"poses": [POSE, POSE]})
    with refused(INVALID, NOT_FOUND):
        guarded.call("plan_step", steering().plan_step)


def test_bad_poses_and_regions(client):
    client.call("define_arena", arena={"bounds": BOUNDS})
    requests = [
        imprinting(poses=[POSE, POSE]),
        imprinting(nodes=[], poses=[POSE, POSE], actions=["go"]),
        imprinting(nodes=[], poses=[POSE, POSE], seconds=[1, 1]),
        imprinting(nodes=[], poses=[POSE], codes=[CODE]),
        planning(node="", pose=POSE),
        planning(goals=[], goal_pose=POSE),
        steering(node="A"),
        steering(rule=pb.RULE_GRADED),
        inhibiting(region=BOUNDS),
        inhibiting(node="", region=BOUNDS, to_node="B"),
    ]
    for pose in ({"x": number, "y": 1} for number in NOT_FINITE):
        requests += [
            imprinting(nodes=[], poses=[pose]),
            steering(pose=pose),
            steering(goal_pose=pose),
        ]
    for region in ({**BOUNDS, "min_x": number} for number in [math.nan, math.inf, 6]):
        requests += [steering(avoid_regions=[region]), inhibiting(node="", region=region)]
    assert_each_refused(client, requests, INVALID)
    assert (client.status().episodes, client.inhibitions()) == (0, [])


def test_bad_maps(guarded):
    edge = {"from_node": "A", "to_node": "B"}
    station = {"name": "dock", "nodes": ["A"]}
    amounts = "length", "speed_limit", "seconds"
    requests = [
        loading(nodes=[{"name": "A"}, {"name": "A"}]),
        loading(nodes=[], edges=[edge]),
        loading(edges=[edge, edge]),
        loading(edges=[edge, {**edge, "name": "B"}]),
        loading(stations=[station, station]),
        loading(stations=[{"name": "dock"}]),
        loading(stations=[{"name": "dock", "nodes": ["elsewhere"]}]),
        loading_edge(from_node="elsewhere"),
        loading_edge(to_node="elsewhere"),
        loading_edge(permits=[{"load": 9}]),
        *(loading_edge(**{name: number}) for name in amounts for number in NO_AMOUNTS),
        *(loading(nodes=[{"name": "A", "position": {"x": number}}]) for number in NOT_FINITE),
    ]
    assert_each_refused(guarded, requests, INVALID)


def test_bad_closures_renamings_and_forgetting(guarded):
    held = guarded.inhibitions()[0].id
    requests = [
        inhibiting(node="", to_node="B"),
        inhibiting(to_node="B", no_transit=True),
        *(pb.Request(renew={"inhibition_id": held, "ttl_seconds": t}) for t in NO_AMOUNTS + [4e8]),
        pb.Request(forget_episodes={"everything": False}),
        pb.Request(forget_episodes={"context": {"admit_unrated": True}}),
        pb.Request(forget_episodes={"context": {"all": ["day"], "prefer": ["day"]}}),
        pb.Request(forget_episodes={"context": {"none": ["dya"]}}),
    ]
    assert_each_refused(guarded, requests, INVALID)


def test_things_that_are_not_there(guarded):
    half_known = [guarded.episodes()[0].id, 1]
    requests = [
        pb.Request(annotate_episodes={"episode_ids": half_known, "add_tags": ["x"]}),
        pb.Request(get_arena=pb.GetArenaRequest()),
        pb.Request(get_map=pb.GetMapRequest()),
        pb.Request(renew={"inhibition_id": 1}),
        pb.Request(rename_node={"node": "nowhere", "new_name": "Z"}),
    ]
    assert_each_refused(guarded, requests, NOT_FOUND)


def test_lists_beyond_their_limits(guarded):
    stored = {"episode_ids": [guarded.episodes()[0].id]}
    attributes = [pb.NodeAttribute(node="A", name="risk")] * 100_001
    requests = [
        pb.Request(annotate_episodes={"episode_ids": range(1, 100_002), "rating": 1}),
        pb.Request(annotate_episodes={"add_tags": names(64), **stored}),
        pb.Request(forget_episodes={"episode_ids": range(1, 100_002)}),
        *(pb.Request(set_node_attributes={part: attributes}) for part in ("set", "remove")),
        planning(ceilings=[{"attribute": "risk"}] * 17),
        planning(goal_episodes={"ids": range(1, 10_002)}),
        planning(goals=names(257), visit_all=True),
        planning(goals=[], goal_codes=[CODE] * 65),
        imprinting(nodes=[], codes=[{"bits": range(1025)}]),
        steering(avoid_regions=[BOUNDS] * 257),
        defining(walls=[{"x1": 1}] * 1001),
        *(defining(**{name: [POSE] * 20_001}) for name in ("waypoints", "place_cells")),
        *(defining(**{name: 20_001}) for name in ("waypoint_count", "place_cell_count")),
        *(inhibiting(scope={part: names(65)}) for part in ("vehicle_types", "robots", "tags")),
        loading(nodes=[{"name": name} for name in names(200_001)]),
    ]
    assert_each_refused(guarded, requests, TOO_MUCH)


@pytest.mark.parametrize("call", ["list_edges", "list_node_attributes"])
def test_page_tokens_that_the_daemon_did_not_make(guarded, call):
    requests = [pb.Request(**{call: {"page_token": token}}) for token in ("nonsense", "-1")]
    assert_each_refused(guarded, requests, INVALID)
