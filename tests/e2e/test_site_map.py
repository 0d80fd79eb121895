"""Loading site maps, listing edges and renaming nodes, beyond what the oracle checks."""

import pytest

from harness import pb
from support import INVALID, NOT_FOUND, contents, names, refused, run


def site_map(edges, **fields):
    """From edges such as "A B, B C door". All are 10 m long."""
    edges = [dict(zip(("from_node", "to_node", "name"), each.split())) for each in edges.split(",")]
    nodes = sorted({edge[end] for edge in edges for end in ("from_node", "to_node")})
    edges = [{"length": 10, **edge} for edge in edges]
    return pb.SiteMap(nodes=[{"name": node} for node in nodes], edges=edges, **fields)


def load(client, new_map, **fields):
    return client.call("load_map", map=new_map, **fields)


def listed_edges(client, **fields):
    return [edge for page in client.pages("list_edges", **fields) for edge in page.edges]


def rename(client, node, new_name, **fields):
    client.call("rename_node", node=node, new_name=new_name, **fields)


def test_a_map_gives_routes_on_day_one_until_it_is_removed(daemon):
    original = site_map("A B, B C lift", format="csv", source=b"\0\xff any bytes")
    load(daemon.client, original)
    daemon.restart(kill=True)
    assert daemon.client.call("get_map").map == original
    assert (daemon.client.status().map_nodes, daemon.client.status().map_edges) == (3, 2)
    reply = daemon.client.plan("A", "C", want_route=True)
    assert (reply.map_only, reply.episode_ids, reply.expected_seconds) == (True, [], 20)
    assert [step.action for step in reply.route] == ["B", "lift"]
    assert daemon.client.route("C", "A") is None

    assert load(daemon.client, pb.SiteMap()).removed_edges.count == 2
    daemon.restart(kill=True)
    assert daemon.client.plan("A", "C").no_route.cause == pb.CAUSE_UNKNOWN_NODE
    with refused(NOT_FOUND):
        daemon.client.call("get_map")


def test_a_dry_run_shows_the_difference_that_loading_then_makes(client):
    def edges(changes):
        assert changes.count == len(changes.edges)
        return [f"{edge.from_node} {edge.to_node}" for edge in changes.edges]

    old, new = site_map("A B, B C, C D, C A e1"), site_map("A B, B C, C E, C A e2")
    new.nodes[1].floor = "upstairs"
    new.edges[1].locked = True
    client.imprint(run("A B C D"), run("C A", actions=["e1"]), run("B A"))
    load(client, old)
    before = contents(client)
    difference = load(client, new, dry_run=True)
    assert (contents(client), client.call("get_map").map) == (before, old)

    nodes = difference.added_nodes, difference.removed_nodes, difference.changed_nodes
    assert [(each.count, each.nodes) for each in nodes] == [(1, ["E"]), (1, ["D"]), (1, ["B"])]
    assert sorted(edges(difference.added_edges)) == ["C A", "C E"]
    assert sorted(edges(difference.removed_edges)) == ["C A", "C D"]
    assert edges(difference.changed_edges) == ["B C"]
    assert edges(difference.off_map_actions) == ["B A", "C D"]
    assert difference.edges_with_history == 3
    assert load(client, new) == difference
    assert client.route("A", "C") is None

    new.edges.reverse()
    again = load(client, new)
    assert again.added_edges.count == again.removed_edges.count == again.changed_edges.count == 0


def test_a_large_map_is_summarised_and_its_edges_come_in_pages(client):
    nodes = names(10_500)
    difference = load(client, site_map(",".join(f"hub {node}" for node in nodes)))
    assert (difference.added_nodes.count, difference.added_edges.count) == (10_501, 10_500)
    assert difference.added_nodes.nodes == sorted(nodes)[:1000]
    assert len(difference.added_edges.edges) == 1000
    listed = sorted((edge.map_index, edge.to_node) for edge in listed_edges(client))
    assert listed == list(enumerate(nodes))


def test_edges_are_listed_with_what_the_context_learnt(client):
    def estimates(**context):
        return {
            (e.from_node, e.action, e.to_node): (e.tries, e.chance, round(e.seconds, 6), e.measured)
            for e in listed_edges(client, context=context)
        }

    client.imprint(run("A B", seconds=[20], tags=["day"]), run("B A", seconds=[7]))
    client.imprint(*[run("A A B", actions=["B", "B"], seconds=[15, 15], tags=["night"])] * 2)
    assert estimates(all=["night"]) == {("A", "B", "B"): (4, 0.5, 30, True)}
    assert estimates(none=["night"]) == {
        ("A", "B", "B"): (1, 1, 20, True),
        ("B", "A", "A"): (1, 1, 7, True),
    }
    assert client.call("list_edges", context={"any": ["dya"]}).unknown_tags == ["dya"]

    load(client, site_map("A B e1, B C"))
    on_the_map = estimates()
    assert on_the_map.keys() == {("A", "e1", "B"), ("B", "C", "C")}
    # The passage of one try sets the usual time, and those of two add 10 s each.
    assert on_the_map["A", "e1", "B"] == (5, pytest.approx(0.6), pytest.approx(80 / 3), True)
    assert on_the_map["B", "C", "C"] == (0, 1, 20, False)
    assert [edge.failures for edge in listed_edges(client)] == [2, 0]


@pytest.mark.parametrize("rule", pb.Rule.values(), ids=pb.Rule.Name)
def test_no_history_sends_a_tall_robot_down_a_low_edge(client, rule):
    farm = site_map("A G, A B, B G")
    farm.edges[0].permits.add(vehicle_type="short")
    load(client, farm)
    client.imprint(*[run("A G", tags=["tall"])] * 100, run("A B G"))
    for vehicle, next_node in ("short", "G"), ("tall", "B"), ("", "B"):
        assert client.plan("A", "G", vehicle={"type": vehicle}, rule=rule).next_node == next_node


@pytest.mark.parametrize("limited", ["edges", "nodes"])
def test_a_refusal_says_what_to_state_unless_the_limit_is_real(client, limited):
    farm = site_map("A B, B G, G locked, X Y")
    permits = getattr(farm, limited)[1].permits
    permits.add(vehicle_type="short", load=pb.LOAD_LOADED, load_sets=["crate", "box", "tray"])
    farm.edges[2].locked = True
    farm.edges[3].permits.add(vehicle_type="tall")
    load(client, farm)
    sets = "state a load set: box, crate or tray"
    for vehicle, hint in [
        (None, "state a vehicle: short or tall"),
        ({"type": "shrot"}, "the map knows no vehicle 'shrot'; state a vehicle: short or tall"),
        ({"type": "tall"}, ""),
        ({"type": "short"}, "state a load: empty or loaded"),
        ({"type": "short", "load": pb.LOAD_EMPTY}, ""),
        ({"type": "short", "load": pb.LOAD_LOADED}, sets),
        ({"type": "short", "load_set": "bxo"}, f"the map knows no load set 'bxo'; {sets}"),
    ]:
        refusal = client.plan("A", "G", vehicle=vehicle).no_route
        assert (refusal.cause, refusal.vehicle_hint) == (pb.CAUSE_CUT_OFF, hint)
        assert refusal.message.endswith(hint)
    assert client.plan("G", "locked").no_route.vehicle_hint == ""


def test_a_node_comes_before_a_station_of_its_name(client):
    load(client, site_map("A B, B C", stations=[{"name": "C", "nodes": ["B"]}]))
    assert client.route("A", "C") == ["A", "B", "C"]


def test_a_tour_visits_a_station_once(client):
    load(client, site_map("A B, B C, C D, D A", stations=[{"name": "dock", "nodes": ["B", "D"]}]))
    assert client.route("A", "dock", "C", visit_all=True) == ["A", "B", "C"]


def test_a_closure_of_an_edge_that_does_not_exist_is_flagged(client):
    client.imprint(run("A B"))
    assert not client.call("inhibit_node", node="A", to_node="B").unknown_edge
    assert client.call("inhibit_node", node="B", to_node="A").unknown_edge
    assert client.call("inhibit_node", node="A", action="door").unknown_edge
    assert client.call("inhibit_node", node="A", to_node="Z").unknown_node.name == "Z"


def test_both_names_work_after_a_renaming_and_it_can_be_undone(daemon):
    episode_ids = daemon.client.imprint(run("A old C"))
    rename(daemon.client, "old", "new")
    episode_ids += daemon.client.imprint(run("A new C"))
    rename(daemon.client, "new", "newer")
    daemon.restart(kill=True)
    client = daemon.client
    for name in "old", "new", "newer":
        reply = client.plan("A", name)
        assert (reply.action, reply.next_node, reply.episode_count) == ("newer", "newer", 2)
        assert [episode.id for episode in client.episodes(node=name)] == episode_ids
    assert [episode.nodes[1] for episode in client.episodes()] == ["old", "new"]
    assert [point.node for point in client.call("get_cognitive_map").points] == ["A", "C", "newer"]
    rename(client, "old", "")
    assert client.plan("A", "old").episode_ids == episode_ids[:1]


def test_a_merge_must_be_asked_for_and_cannot_form_a_ring(client):
    client.imprint(run("A B"), run("C D"))
    with refused(INVALID, pb.ERROR_CODE_CONFLICT):
        rename(client, "B", "C")
    rename(client, "B", "C", merge=True)
    rename(client, "C", "B", merge=True)
    assert client.route("A", "D") in (["A", "B", "D"], ["A", "C", "D"])


@pytest.mark.parametrize("with_map", [False, True], ids=["no map", "map"])
def test_merging_neighbours_leaves_no_step_between_them(client, with_map):
    client.imprint(run("A B1 B2 C"), run("A B2 D"))
    if with_map:
        load(client, site_map("A B1, B1 B2, B2 C, A B2, B2 D"))
    rename(client, "B1", "B2", merge=True)
    reply = client.plan("A", "C", "D", want_route=True)
    assert [step.next_node for step in reply.route] == ["B2", "C"]
    assert (reply.episode_count, reply.expected_steps) == (2, pytest.approx(2))
    assert [e.from_node for e in listed_edges(client) if e.from_node == e.to_node] == []


def test_an_attribute_set_under_either_name_replaces_the_other(client):
    def route_at(node, risk):
        client.call("set_node_attributes", set=[{"node": node, "name": "risk", "value": risk}])
        return client.route("A", "old", ceilings=[{"attribute": "risk", "max": 0.5}])

    client.imprint(run("A old"))
    assert route_at("old", 1) is None
    rename(client, "old", "new")
    assert route_at("new", 0) == ["A", "new"]
    assert route_at("old", 1) is None


def test_renaming_leaves_actions_that_only_share_the_name(client):
    client.imprint(run("A P", actions=["1"]), run("A Q", actions=["2"]), run("1 2"))
    rename(client, "1", "2", merge=True)
    assert (client.plan("A", "P").action, client.plan("A", "Q").action) == ("1", "2")


def test_a_merge_keeps_edges_of_one_name_to_different_places(client):
    load(client, site_map("B1 X forward, B2 Y forward"))
    rename(client, "B1", "B2", merge=True)
    assert [client.route("B2", goal) for goal in "XY"] == [["B2", "X"], ["B2", "Y"]]


def test_a_closed_action_stays_closed_when_a_map_names_it_otherwise(client):
    client.imprint(run("A B", actions=["door"]))
    client.inhibit("A", action="door")
    load(client, site_map("A B"))
    assert client.plan("A", "B").no_route.cause == pb.CAUSE_CUT_OFF


def test_the_name_of_a_node_stands_for_all_edges_to_it(client):
    load(client, site_map("A B left, A B right"))
    assert client.route("A", "B", avoid_actions=[{"node": "A", "name": "B"}]) is None


def test_a_tour_may_take_any_node_of_a_station(client):
    stations = [{"name": "dock", "nodes": ["D1", "D2"]}]
    load(client, site_map("D1 Z, S T, T D2", stations=stations))
    assert client.route("S", "T", "dock", visit_all=True) == ["S", "T", "D2"]


def test_tiny_lengths_and_times_still_give_routes(client):
    tiny = site_map("A B, B C")
    tiny.edges[0].length = tiny.edges[1].length = tiny.edges[1].seconds = 1e-320
    load(client, tiny)
    client.imprint(run("X Y", seconds=[5]))
    assert client.route("A", "C") == ["A", "B", "C"]


def test_learning_starts_afresh_after_forgetting_everything(client):
    client.imprint(*[run("A B")] * 1000)
    client.call("forget_episodes", everything=True)
    assert listed_edges(client) == []
    ids = client.imprint(run("A B"))
    assert client.plan("A", "B").episode_ids == ids


@pytest.mark.parametrize("with_map", [False, True], ids=["no map", "map"])
def test_after_a_failed_try_the_forecast_no_longer_keeps_to_the_available_actions(client, with_map):
    client.imprint(run("A G"), run("A A B G", actions=["B", "B", "G"]))
    if with_map:
        load(client, site_map("A G, A B, B G"))
    assert client.plan("A", "G", available_actions=["B"]).expected_steps == pytest.approx(2)
