"""What closing a place would do to the trips that the fleet has made."""

import collections
import random

import networkx
import pytest

from harness import pb
from support import INVALID, refused, run


def preview(client, node="", **fields):
    request = {key: fields.pop(key) for key in ("context", "vehicle") if key in fields}
    inhibition = {"node": node, **fields}
    return client.call("preview_inhibition", inhibition=inhibition, max_rows=100, **request)


def effects(rows):
    return {(row.from_node, row.to_node): row.trips for row in rows}


def test_it_foretells_what_plans_say_once_the_place_is_closed(client, seed):
    rng = random.Random(seed)
    site = networkx.relabel_nodes(networkx.connected_watts_strogatz_graph(12, 2, 0, seed=seed), str)
    site.add_edges_from([("0", "5"), ("3", "a"), ("a", "b")])
    networkx.set_edge_attributes(site, {edge: rng.randrange(5, 30) for edge in site.edges}, "time")
    paths = [networkx.shortest_path(site, *rng.sample(sorted(site), 2)) for _ in range(150)]
    is_timed = seed % 3 > 0
    for path in paths:
        seconds = [site.edges[edge]["time"] for edge in zip(path, path[1:])]
        client.imprint({"nodes": path, "seconds": seconds if is_timed else [], "start_time_us": 1})
    node, to_node = rng.choice([path for path in paths if len(path) > 2])[1:3]
    closure = rng.choice([{}, {"to_node": to_node}, {"no_transit": True}])

    result = preview(client, node, **closure)
    assert client.inhibitions() == []

    def is_affected(path):
        if "to_node" in closure:
            return (node, to_node) in zip(path, path[1:])
        return node in path[1 : -1 if closure else None]

    demand = collections.Counter((path[0], path[-1]) for path in paths if is_affected(path))
    before = {trip: client.plan(*trip, no_trial=True) for trip in demand}
    client.inhibit(node, **closure)
    after = {trip: client.plan(*trip, no_trial=True) for trip in demand}
    cut_off = {trip for trip in demand if after[trip].status == pb.STATUS_NO_ROUTE}
    measure = "expected_seconds" if is_timed else "expected_steps"
    extra = {
        trip: getattr(after[trip], measure) - getattr(before[trip], measure)
        for trip in demand.keys() - cut_off
    }
    longer = {trip for trip in extra if extra[trip] > 1e-6}
    assert result.affected_trips == result.planned_trips == demand.total()
    assert effects(result.cut_off) == {trip: demand[trip] for trip in cut_off}
    assert effects(result.detours) == {trip: demand[trip] for trip in longer}
    assert result.cut_off_trips == sum(demand[trip] for trip in cut_off)
    assert result.longer_trips == sum(demand[trip] for trip in longer)
    assert (result.extra_seconds if is_timed else result.extra_steps) == pytest.approx(
        sum(demand[trip] * extra[trip] for trip in longer)
    )


@pytest.fixture
def ward(client):
    """Round trips to a ward by the hall, a slower way by the yard, and a store off the hall."""
    there_and_back = run("dock hall ward hall dock", seconds=[10] * 4, tags=["meals"])
    client.imprint(*[there_and_back] * 3, run("dock yard ward", seconds=[30, 30]))
    client.imprint(run("dock hall store", seconds=[10, 10]))
    return client


def test_a_round_trip_is_two_trips(ward, enactl):
    result = preview(ward, "hall")
    assert effects(result.detours) == {("dock", "ward"): 3}
    assert effects(result.cut_off) == {("ward", "dock"): 3, ("dock", "store"): 1}
    text = " ".join(enactl("inhibit", "hall", "--dry-run").stdout.split())
    assert "nothing was closed" in text and "7 trips used hall" in text
    assert "Cut off: 4 (57%). Longer: 3 (43%), by 40.0 s each and 120.0 s in all." in text
    assert "dock ward 3 20.0 s 60.0 s" in text and "dock store 1 20.0 s no route" in text
    assert ward.inhibitions() == []


def test_a_place_that_is_closed_already_does_not_look_unused(ward, enactl):
    ward.inhibit("hall")
    assert preview(ward, "hall").closes_nothing and not preview(ward, "yard").closes_nothing
    assert "hall is closed already" in enactl("inhibit", "hall", "--dry-run").stdout


def test_tags_renamings_and_forgetting_choose_the_trips(ward, enactl):
    assert preview(ward, "hall", scope={"tags": ["meals"]}).affected_trips == 6
    assert (
        enactl.json("inhibit", "hall", "--dry-run", "--none=meals")["cut_off"][0]["to_node"]
        == "store"
    )
    ward.call("rename_node", node="store", new_name="cellar")
    ward.call("forget_episodes", context={"all": ["meals"]})
    assert effects(preview(ward, "hall").cut_off) == {("dock", "cellar"): 1}


def test_a_trip_that_gave_up_was_bound_for_the_end_of_its_last_try(ward):
    ward.imprint(run("yard yard", actions=["ward"]))
    assert effects(preview(ward, "yard", to_node="ward").cut_off) == {("yard", "ward"): 1}


def test_the_maps_limits_hold_for_the_vehicle(ward):
    edges = [
        {"from_node": a, "to_node": b, "permits": [{"vehicle_type": kind} for kind in kinds]}
        for way, kinds in (("hall", ["short", "tall"]), ("yard", ["short"]))
        for a, b in (("dock", way), (way, "ward"))
    ]
    nodes = [{"name": name} for name in ("dock", "hall", "yard", "ward")]
    ward.call("load_map", map={"nodes": nodes, "edges": edges})
    results = [
        preview(ward, "hall", to_node="ward", vehicle={"type": kind})
        for kind in ("short", "tall", "")
    ]
    counts = [(each.longer_trips, each.cut_off_trips, each.unroutable_trips) for each in results]
    assert counts == [(3, 0, 0), (0, 3, 0), (0, 0, 3)]
    assert [each.vehicle_hint for each in results] == ["", "", "state a vehicle: short or tall"]
    assert "no vehicle 'shrot'" in preview(ward, "hall", vehicle={"type": "shrot"}).vehicle_hint


@pytest.mark.parametrize("kind", ["robots", "vehicle_types", "tags"])
def test_closures_in_force_count_for_those_in_their_scope(client, kind):
    ways = [run("a b c", seconds=[10, 10]), run("a x c", seconds=[30, 30])]
    for way in ways:
        way.tags.extend(["one", "two"])
    client.imprint(*ways)
    client.inhibit("x", scope={kind: ["one"]})
    scopes = [{kind: ["one"]}, {kind: ["two"]}, {}]
    results = [preview(client, "b", scope=scope) for scope in scopes]
    assert [(each.cut_off_trips, each.longer_trips) for each in results] == [(1, 0), (0, 1), (0, 1)]
    results = [preview(client, "x", scope=scope) for scope in scopes]
    assert [each.closes_nothing for each in results] == [True, False, False]


def test_a_robot_that_slipped_back_had_not_turned_round(client):
    slipped = run("s a b a b g", actions=list("abgbg"))
    client.imprint(run("s a x g"), slipped)
    result = preview(client, "b")
    assert (result.affected_trips, result.cut_off_trips) == (1, 0)


def test_it_says_when_the_context_may_hide_a_way_round(ward, enactl):
    note = "Others may know a way round"
    assert note in enactl("inhibit", "hall", "--dry-run", "--all=meals").stdout
    assert note not in enactl("inhibit", "hall", "--dry-run").stdout
    assert "tag 'maels'" in enactl("inhibit", "hall", "--dry-run", "--for-tag=maels").stderr


def test_slips_and_bad_requests(ward, enactl):
    assert "did you mean 'hall'" in enactl("inhibit", "hal", "--dry-run").stderr
    assert "no such edge" in enactl("inhibit", "hall", "--to=yard", "--dry-run").stderr
    assert "--dry-run" in enactl("inhibit", "hall", "--max-age=7d", expect=2).stderr
    for request in {}, {"inhibition": {}}, {"inhibition": {"region": {"max_x": 1, "max_y": 1}}}:
        with refused(INVALID):
            ward.call("preview_inhibition", **request)
    assert ward.inhibitions() == []
