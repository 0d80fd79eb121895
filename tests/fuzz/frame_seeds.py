"""Valid conversations, which between them make every call."""

from harness import frame, pb

# frames.c takes these modulo 3. A 0 would shorten the varint.
EPISODE, INHIBITION, DECISION = range(3, 6)


def latest(kind, before=0):
    """What frames.c replaces with an ID from an earlier reply."""
    placeholder = sum(0x6E << 7 * index for index in range(8))
    return placeholder | (16 * kind + before) << 56


def pose(x, y):
    return {"x": x, "y": y}


def plan(**fields):
    return [
        {"plan_step": {"want_route": True, **fields}},
        {"explain": {"decision_id": latest(DECISION), "page_size": 1}},
    ]


def plan_a_to_g(**fields):
    return plan(**{"node": "A", "goals": ["G"], **fields})


def imprint(*episodes):
    return {"imprint": {"episodes": episodes}}


RUNS = imprint(
    {"key": "1", "nodes": "ABCG", "seconds": [1, 2, 3], "tags": ["day"], "rating": 2},
    {"nodes": "AADG", "actions": ["door", "door", "go"], "tags": ["night"]},
    {"nodes": "GBE", "actions": ["", "", "go"], "ends_unknown": True},
    {"nodes": "ABG", "seconds": [5, 0], "untimed_steps": [1], "start_time_us": 10**15},
)
SITE_MAP = {
    "nodes": [{"name": name, "position": pose(x, x % 2)} for x, name in enumerate("ABCDEG")],
    "edges": [
        *({"from_node": one, "to_node": other} for one, other in ["AB", "BC", "CG", "GA"]),
        {"from_node": "A", "to_node": "D", "name": "door", "length": 2, "speed_limit": 1},
        {"from_node": "D", "to_node": "G", "seconds": 9, "permits": [{"vehicle_type": "1"}]},
    ],
    "stations": [{"name": "dock", "nodes": "CG"}],
}
ARENA = {
    "bounds": {"max_x": 10, "max_y": 10},
    "walls": [{"x0": 5, "x1": 5, "y1": 6}],
    "waypoint_count": 12,
    "place_cell_count": 12,
    "field_scale": 2,
}
REGION = {"min_x": 2, "min_y": 2, "max_x": 3, "max_y": 3}
ACROSS = {"pose": pose(1, 1), "goal_pose": pose(9, 1)}

CONVERSATIONS = {
    "rules": [RUNS, *(request for rule in range(7) for request in plan_a_to_g(rule=rule))],
    "contexts": [
        RUNS,
        *plan_a_to_g(context={"prefer": ["day"], "max_age_seconds": 60}),
        {"annotate_episodes": {"episode_ids": [latest(EPISODE)], "add_tags": ["day"], "rating": 1}},
        *plan_a_to_g(context={"any": ["day"], "min_rating": 1}),
        *plan(node="A", goal_episodes={"ids": [latest(EPISODE, 2)]}),
        *plan_a_to_g(goals="CG", visit_all=True),
    ],
    "closures": [
        RUNS,
        {"watch_inhibitions": {}},
        {"inhibit_node": {"node": "A", "action": "door", "scope": {"robots": ["1"]}}},
        {"inhibit_node": {"node": "B", "ttl_seconds": 600, "reason": "spill"}},
        *plan_a_to_g(avoid=["E"], avoid_actions=[{"node": "B", "name": "C"}]),
        {"renew": {"inhibition_id": latest(INHIBITION), "ttl_seconds": 900}},
        {"release": {"inhibition_id": latest(INHIBITION)}},
        {"list_inhibitions": {}},
        {"set_node_attributes": {"set": [{"node": "C", "name": "risk", "value": 2}]}},
        {"list_node_attributes": {}},
        *plan_a_to_g(ceilings=[{"attribute": "risk", "max": 1}], available_actions=["B"]),
    ],
    "dispatch": [
        RUNS,
        *plan_a_to_g(extra_seconds=[{"node": "B", "seconds": 9}], max_alternatives=3),
        *plan_a_to_g(on_edge={"to_node": "B", "progress": 0.5, "may_turn_back": True}),
        {"load_map": {"map": SITE_MAP}},
        *plan_a_to_g(via=["dock", "B"], extra_seconds=[{"node": "A", "action": "door"}]),
        *plan(node="dock", goals="ABD", visit_all=True),
    ],
    "forgetting": [
        {"authenticate": {"token": "1"}},
        RUNS,
        {"get_episode": {"episode_id": latest(EPISODE)}},
        *plan_a_to_g(),
        {"forget_episodes": {"context": {"all": ["day"]}}},
        {"explain": {"decision_id": latest(DECISION)}},
        {"get_cognitive_map": {}},
        {"preview_inhibition": {"inhibition": {"node": "B"}}},
        {"get_report": {"baseline": {"max_age_seconds": 60}}},
        imprint(*[{"nodes": "ABG", "seconds": [1, 1]}] * 40),
        {"list_episodes": {"node": "B", "page_size": 2}},
        {"forget_episodes": {"everything": True}},
        RUNS,
        *plan_a_to_g(),
        {"get_status": {}},
    ],
    "map": [
        RUNS,
        {"load_map": {"map": SITE_MAP}},
        *plan_a_to_g(goals=["dock"], vehicle={"type": "1"}),
        {"rename_node": {"node": "E", "new_name": "new"}},
        {"rename_node": {"node": "B", "new_name": "C", "merge": True}},
        *plan_a_to_g(goals=["D", "dock"], visit_all=True),
        {"estimate_route": {"nodes": ["A", "C", "C", "dock"], "actions": ["C", "", ""]}},
        {"estimate_matrix": {"starts": ["A", "dock", "?"], "goals": ["G", "dock"], "avoid": "D"}},
        {"list_edges": {}},
        {"list_decisions": {"node": "A", "page_size": 2}},
        {"list_tags": {}},
        {"list_trips": {"at_us": 1, "robot": "r1"}},
        {"get_metrics": {}},
        {"set_time_zone": {"name": "Europe/Berlin"}},
        {"get_map": {}},
        {"load_map": {"map": SITE_MAP, "dry_run": True}},
    ],
    "backup": [RUNS, {"backup": {}}, RUNS, {"check": {}}],
    "codes": [
        imprint({"codes": [{"bits": [1, 2]}, {"bits": [2, 3]}, {"bits": [4, 5]}]}),
        *plan(node_code={"bits": [1, 2]}, goal_codes=[{"bits": [4]}]),
        *plan(node_code={"bits": [1]}, goal_codes=[{"bits": [4, 5]}], rule=pb.RULE_OUTCOME),
    ],
    "arena": [
        {"define_arena": {"arena": ARENA}},
        imprint({"poses": [pose(1, 1), pose(4, 8), pose(6, 8), pose(9, 1)], "seconds": [1, 2, 3]}),
        *plan(**ACROSS, avoid_regions=[REGION]),
        {"inhibit_node": {"region": REGION}},
        *plan(**ACROSS, rule=pb.RULE_OUTCOME),
        {"get_arena": {}},
    ],
}


def frame_seeds():
    return [
        b"".join(frame(pb.Request(**request)) for request in requests)
        for requests in CONVERSATIONS.values()
    ]
