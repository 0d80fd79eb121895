"""History, closures and attributes follow a place through new maps and renamings."""

import pytest

from harness import Enactl, pb
from harness.site import Site, apart, converge
from support import INVALID, refused, run

CONFLICT = pb.ERROR_CODE_CONFLICT
# From the west to the east, the way through the north is the shorter.
SPOTS = {"west": (0, 0), "north": (20, 10), "south": (20, -30), "east": (40, 0)}
WAYS = [("west", "north"), ("west", "south"), ("north", "east"), ("south", "east")]


def diamond(numbers=None, spots=SPOTS, ways=WAYS, **names):
    """Each place has its own name unless given another. Edges count from `numbers`, if any."""

    def name(place):
        return names.get(place, place)

    site_map = pb.SiteMap()
    for place, spot in spots.items():
        position = spot and dict(zip("xy", spot))
        site_map.nodes.add(name=name(place), position=position)
    for number, (a, b) in enumerate(ways, numbers or 0):
        site_map.edges.add(from_node=name(a), to_node=name(b), name=f"e{number}" * bool(numbers))
    return site_map


def load(client, site_map, **fields):
    return client.call("load_map", map=site_map, **fields)


def via(client, **fields):
    route = client.route("west", "east", no_trial=True, **fields)
    return route and route[1]


def tries(client):
    edges = client.call("list_edges").edges
    return {(edge.from_node, edge.action, edge.to_node): edge.tries for edge in edges if edge.tries}


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


@pytest.mark.parametrize("spots", [SPOTS, dict.fromkeys(SPOTS)])
def test_tries_stay_with_their_edge_when_the_numbers_shift(daemon, spots):
    for numbers in 2, 1:
        load(daemon.client, diamond(numbers, spots))
        for way, first in ("north", numbers), ("south", numbers + 1):
            trip = run(f"west {way} east", actions=[f"e{first}", f"e{first + 2}"], seconds=[9, 9])
            daemon.client.imprint(*[trip] * (3 if way == "north" else 1))
    for _ in range(2):
        assert tries(daemon.client) == {
            ("west", "e1", "north"): 6,
            ("west", "e2", "south"): 2,
            ("north", "e3", "east"): 6,
            ("south", "e4", "east"): 2,
        }
        assert daemon.client.plan("west", "east").arrival_chance == pytest.approx(1)
        daemon.restart(kill=True)


@pytest.mark.parametrize("numbers", [None, 1])
def test_all_that_is_known_follows_two_nodes_that_swap_ids(client, numbers):
    load(client, diamond(numbers, north="1", south="2"))
    before = run("west 1 east", key="k")
    (episode,) = client.imprint(before)
    decision = client.plan("west", "east").decision_id
    client.call("set_node_attributes", set=[{"node": "1", "name": "risk", "value": 5}])
    spill = client.inhibit("1")
    explained = client.explain(decision)

    reply = load(client, diamond(numbers, north="2", south="1"))
    assert reply.renumbered_nodes.nodes == ["1", "2"]
    assert via(client) == "1"
    assert [closure.node for closure in client.inhibitions()] == ["2"]
    assert [each.node for each in client.call("list_node_attributes").attributes] == ["2"]
    client.release(spill)
    assert via(client) == "2"
    assert via(client, ceilings=[{"attribute": "risk", "max": 1}]) == "1"
    assert client.explain(decision) == explained
    assert client.episode(episode).nodes == before.nodes and client.imprint(before) == [episode]
    client.imprint(run("west 1 east"), run("west 1 east"))
    assert {end: n for (start, _, end), n in tries(client).items() if start == "west"} == {
        "2": 1,
        "1": 2,
    }
    assert not client.call("check").damage


def test_places_outlast_the_freeing_of_names(daemon):
    load(daemon.client, diamond(1, north="1", south="2"))
    daemon.client.imprint(run("west 1 east"))
    daemon.client.inhibit("2")
    load(daemon.client, diamond(1, north="2", south="1"))
    daemon.client.call("forget_episodes", episode_ids=daemon.client.imprint(run("X Y")))
    for _ in range(2):
        daemon.restart()
        daemon.client.imprint(run("P Q"))
        assert via(daemon.client) == "2" and tries(daemon.client)["west", "e1", "2"] == 1
    assert not daemon.client.call("check").damage


def test_a_cleared_map_is_still_the_one_that_the_next_is_matched_with(client):
    load(client, diamond(north="1", south="2"))
    client.inhibit("1")
    load(client, pb.SiteMap())
    load(client, diamond(north="2", south="1"))
    assert via(client) == "1"


@pytest.mark.parametrize("closure", [{"action": "e2"}, {"action": "1"}, {"to_node": "1"}])
def test_a_closure_of_an_edge_stays_with_it(client, closure):
    load(client, diamond(2, north="1", south="2"))
    client.inhibit("west", **closure)
    load(client, diamond(1, north="2", south="1"))
    assert via(client) == "1"
    load(client, diamond(7, north="1", south="2"))
    assert via(client) == "2"


def test_parallel_edges_all_close_if_their_numbers_leave_a_doubt(client):
    ways = [("west", "north"), *WAYS]
    load(client, diamond(1, ways=ways))
    client.inhibit("west", action="e2")
    load(client, diamond(1, ways=ways))
    assert client.plan("west", "east").action == "e1"
    load(client, diamond(2, ways=ways))
    assert via(client) == "south"


@pytest.mark.parametrize("settle, way", [("--same=1=2", "1"), ("--new=2", "2")])
def test_a_load_in_doubt_is_refused_and_can_be_settled(client, enactl, tmp_path, settle, way):
    load(client, diamond(north="1", south="2"))
    client.inhibit("1")
    path = tmp_path / "edges.csv"
    spots = SPOTS | {"north": (20, 15)}
    names = {"north": "2", "south": "1"}
    rows = [(names.get(a, a), names.get(b, b), *spots[a], *spots[b]) for a, b in WAYS]
    lines = ["from,to,from_x,from_y,to_x,to_y", *(",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines))
    assert "--same OLD=NEW" in enactl("map", "load", path, expect=1).stderr
    assert via(client) == "2"
    enactl("map", "load", path, settle)
    assert via(client) == way


def test_nodes_that_move_or_a_map_with_another_origin_keep_their_places(client):
    load(client, diamond())
    client.inhibit("north")
    load(client, diamond(spots=SPOTS | {"north": (20, 15)}))
    load(client, diamond())
    load(client, diamond(spots={place: (x, y - 40) for place, (x, y) in SPOTS.items()}))
    assert via(client) == "south"
    with refused(INVALID):
        load(client, diamond(), same_places=[{"node": "attic", "new_name": "north"}])


@pytest.mark.parametrize("closure", [None, {"node": "lobby"}, {"node": "west", "action": "lobby"}])
def test_what_was_set_under_a_new_name_outlasts_its_undoing(client, closure):
    client.imprint(run("west hall east"))
    client.call("rename_node", node="hall", new_name="lobby")
    if closure:
        client.inhibit(**closure)
    client.call("set_node_attributes", set=[{"node": "lobby", "name": "risk", "value": 5}])
    client.call("rename_node", node="hall")
    assert via(client) == (None if closure else "hall")
    assert via(client, ceilings=[{"attribute": "risk", "max": 1}]) is None


def test_a_station_closes_its_nodes(client):
    site_map = diamond()
    site_map.stations.add(name="charger", nodes=["north"])
    load(client, site_map)
    assert not client.call("inhibit_node", node="charger").HasField("unknown_node")
    assert via(client) == "south"
    load(client, diamond(north="south", south="north"))
    assert via(client) == "north"


@pytest.mark.parametrize("box", [(19, 9, 21, 11), (9, 4, 11, 6)], ids=["node", "edge"])
def test_a_region_closes_what_the_map_has_in_it(client, box):
    region = dict(zip(["min_x", "min_y", "max_x", "max_y"], box))
    load(client, diamond())
    assert via(client, avoid_regions=[region]) == "south"
    closure = client.inhibit("", region=region)
    assert via(client) == "south"
    reply = client.plan("west", "north")
    assert reply.status == pb.STATUS_NO_ROUTE and str(closure) in str(reply)


@pytest.mark.parametrize("before", [None, SPOTS, dict.fromkeys(SPOTS)])
def test_a_map_that_reuses_an_old_name_has_a_new_place(client, before):
    if before:
        load(client, diamond(spots=before, north="hall"))
    client.imprint(run("west hall east"))
    client.call("rename_node", node="hall", new_name="lobby")
    spots = (before or SPOTS) | {"far": None, "store": None}
    ways = [*WAYS, ("far", "store")]
    load(client, diamond(spots=spots, ways=ways, north="lobby", far="hall"))
    assert client.route("west", "store") is None
    assert client.route("hall", "store") == ["hall", "store"]
    assert tries(client) == {("west", "lobby", "lobby"): 1, ("lobby", "east", "east"): 1}


def test_a_map_that_gives_a_renamed_nodes_name_to_another_is_refused(client):
    load(client, diamond())
    client.call("rename_node", node="north", new_name="lobby")
    with refused(CONFLICT):
        load(client, diamond(south="lobby"))


def test_nodes_that_gateways_renamed_alike_while_apart_stay_two(site):
    a, b = site.add(), site.add()
    a.client.imprint(run("A X B"), run("C Y D"))
    converge(a, b)
    with apart(a, b):
        for gateway, node, trip in (a, "X", "A dock B"), (b, "Y", "C dock D"):
            gateway.client.call("rename_node", node=node, new_name="dock")
            gateway.client.imprint(run(trip))
    converge(a, b)
    for client in a.client, b.client:
        assert client.route("A", "D") is None and client.route("C", "B") is None
        assert client.route("A", "B") == ["A", "X", "B"]
        assert client.route("C", "D") == ["C", "dock", "D"]
        assert set(tries(client).values()) == {2}


def test_a_closure_under_a_map_that_lost_to_another_holds(site):
    a, b = site.add(), site.add()
    load(a.client, diamond(north="1", south="2"))
    converge(a, b)
    with apart(a, b):
        load(a.client, diamond(north="2", south="1"))
        a.client.inhibit("2")
        load(b.client, diamond(1, north="1", south="2"))
    converge(a, b)
    assert via(a.client) == via(b.client) == "2"


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_an_export_carries_renamings_over(client, enactl, start_daemon, tmp_path, suffix):
    client.imprint(run("west hall", actions=["hall"]))
    client.call("rename_node", node="hall", new_name="lobby")
    client.imprint(run("lobby east"))
    path = tmp_path / f"all.{suffix}"
    enactl("export", path)
    other = start_daemon()
    Enactl(other)("import", path)
    assert via(other.client) == "lobby" and tries(other.client) == tries(client)
    enactl("import", path)
    assert client.status().episodes == 2
    assert "lobby" not in enactl("export", "--as-imprinted").stdout.splitlines()[0]
    Enactl(other)("import", path)
    other.restart()
    other.client.imprint(run("north hall"))
    assert other.client.route("north", "east") == ["north", "lobby", "east"]
    other.client.inhibit("hall")
    assert other.client.route("west", "east") is None


def test_a_later_export_renames_what_an_earlier_one_brought(client, enactl, start_daemon):
    other = start_daemon()
    client.imprint(run("west hall"), run("door south"))
    Enactl(other)("import", "-", stdin=enactl("export").stdout)
    client.call("rename_node", node="hall", new_name="lobby")
    client.call("rename_node", node="door", new_name="gate")
    client.imprint(run("lobby east"))
    other.client.imprint(run("gate north"))
    notes = Enactl(other)("import", "-", stdin=enactl("export").stdout).stderr
    assert via(other.client) == "lobby" and other.client.status().episodes == 4
    assert "'door' is not renamed" in notes and other.client.route("door", "north") is None
