"""A closure never silently ends up on another place, or on nothing."""

import itertools
import secrets

import pytest

from faults.switchboard import Fault, Operation
from harness import CallError, wait_until
from harness.site import Site, apart, converge
from support import refused, run
from test_places import CONFLICT, SPOTS, WAYS, diamond, load, tries, via

SPLIT = {"spots": SPOTS | {"mid": (10, 5)}, "ways": [("west", "mid"), ("mid", "north"), *WAYS[1:]]}


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def changed(site_map, step=(0, 0), floor="", **stations):
    for node in site_map.nodes:
        node.position.x += step[0]
        node.position.y += step[1]
        node.floor = floor
    for name, nodes in stations.items():
        site_map.stations.add(name=name, nodes=nodes.split())
    return site_map


def closed(client):
    return [closure.node for closure in client.inhibitions()]


def region(*box):
    return dict(zip(["min_x", "min_y", "max_x", "max_y"], box))


def aisle(names, first=0):
    spots = {name: (x, 0) for x, name in enumerate(names, first)}
    return diamond(spots=spots, ways=list(itertools.pairwise(names)))


@pytest.mark.parametrize("names", ["1 3 2 4", "11 12 13 14"])
@pytest.mark.parametrize("step, floor", [((1, 0), ""), ((0, 0), "L1"), ((-70, 40), "L1")])
def test_a_renumbering_is_seen_through_another_origin_or_floor(client, names, step, floor):
    load(client, diamond(**dict(zip(SPOTS, "1234"))))
    client.inhibit("2")
    client.imprint(run("1 2"))
    west, north, south, east = names.split()
    spots, ways = SPOTS | {"annex": (-30, 0)}, [*WAYS, ("annex", "west")]
    names = dict(zip(SPOTS, names.split()))
    load(client, changed(diamond(spots=spots, ways=ways, **names), step, floor))
    assert closed(client) == [north] and client.route(west, east) == [west, south, east]
    assert tries(client) == {(west, north, north): 1}


def test_a_node_that_is_absent_while_the_origin_moves_is_found_again(client):
    load(client, diamond())
    client.inhibit("north")
    rest = {place: spot for place, spot in SPOTS.items() if place != "north"}
    load(client, changed(diamond(spots=rest, ways=WAYS[1::2]), (100, 0)))
    load(client, changed(diamond(north="7"), (100, 0)))
    assert closed(client) == ["7"] and via(client) == "south"


@pytest.mark.parametrize("same, now", [(("a", "q"), "s"), (("b", "q"), "r")])
def test_a_regular_floor_that_fits_in_two_ways_is_refused(client, same, now):
    load(client, aisle("abcdef"))
    client.inhibit("c")
    with refused(CONFLICT):
        load(client, aisle("qrstuv", 1))
    load(client, aisle("qrstuv", 1), same_places=[dict(zip(["node", "new_name"], same))])
    assert closed(client) == [now]


def test_numbers_that_shift_along_an_aisle_are_no_new_origin(client):
    load(client, aisle("12345"))
    client.inhibit("3")
    load(client, aisle("123456", -1))
    assert closed(client) == ["4"]


@pytest.mark.parametrize("closure", [{"node": "1"}, {"node": "west", "to_node": "1"}])
@pytest.mark.parametrize("old, way", [("1", "south"), ("", "7")])
@pytest.mark.parametrize("spots", [SPOTS | {"north": (20, 10.6)}, dict.fromkeys(SPOTS)])
def test_a_closed_node_that_seems_replaced_must_be_settled(client, closure, old, way, spots):
    load(client, diamond(spots=spots | {"north": spots["north"] and (20, 10)}, north="1"))
    client.inhibit(**closure)
    with pytest.raises(CallError, match="old '1', which may be '7'.*--same OLD=NEW"):
        load(client, diamond(spots=spots, north="7"))
    load(client, diamond(spots=spots, north="7"), same_places=[{"node": old, "new_name": "7"}])
    client.inhibit("south")
    assert via(client) == (None if way == "south" else "7")


@pytest.mark.parametrize(
    "spots",
    [
        SPOTS | {"north": (20, 11), "south": (20, -31)},
        {place: (-y, x) for place, (x, y) in SPOTS.items()},
    ],
    ids=["moved", "turned"],
)
def test_nodes_that_swap_ids_and_move_are_in_doubt(client, spots):
    load(client, diamond(north="1", south="2"))
    client.inhibit("1")
    with refused(CONFLICT):
        load(client, diamond(spots=spots, north="2", south="1"))
    assert via(client) == "2"


def test_a_closed_node_may_be_deleted_but_not_cut_short(client):
    load(client, diamond())
    client.inhibit("north")
    rest = {place: spot for place, spot in SPOTS.items() if place != "north"}
    with pytest.raises(CallError, match="new edge from 'west' to 'east'"):
        load(client, diamond(spots=rest, ways=[*WAYS[1::2], ("west", "east")]))
    load(client, diamond(spots=rest, ways=WAYS[1::2]))
    assert via(client) == "south"


@pytest.mark.parametrize("box", [(19, 9, 21, 11), (9, 4, 11, 6), (119, 9, 121, 11)])
def test_a_map_may_not_move_under_a_closed_region(client, box):
    load(client, diamond())
    closure = client.inhibit("", region=region(*box))
    load(client, diamond(north="7"))
    moved = changed(diamond(), (100, 0))
    with pytest.raises(CallError, match=f"is a region.*--despite {closure}"):
        load(client, moved)
    client.inhibit("", region=region(119, 9, 121, 11))
    load(client, moved, despite_inhibition_ids=[each.id for each in client.inhibitions()])
    assert via(client) == "south"


@pytest.mark.parametrize("closure", [{"to_node": "north"}, {"action": "e1"}, {"action": "north"}])
def test_a_waypoint_does_not_reopen_a_closed_edge(client, enactl, tmp_path, closure):
    load(client, diamond(1))
    closure = client.inhibit("west", **closure)
    spots = SPLIT["spots"]
    rows = [",".join(map(str, (a, b, *spots[a], *spots[b]))) for a, b in SPLIT["ways"]]
    path = tmp_path / "edges.csv"
    path.write_text("\n".join(["from,to,from_x,from_y,to_x,to_y", *rows]))
    assert f"--despite {closure}" in enactl("map", "load", path, "--by-name", expect=1).stderr
    client.inhibit("west", to_node="mid")
    enactl("map", "load", path, f"--despite={closure}")
    assert via(client) == "south"


def test_a_closed_edge_may_be_deleted_but_not_joined_with_the_next(client):
    load(client, diamond(**SPLIT))
    client.inhibit("mid", to_node="north")
    with refused(CONFLICT):
        load(client, diamond())
    load(client, diamond(spots=SPLIT["spots"], ways=[("west", "mid"), *WAYS[1:]]))
    assert via(client) == "south"


@pytest.mark.parametrize("closure", [{"node": "1"}, {"node": "west", "action": "1"}])
@pytest.mark.parametrize("is_loader, way", [(False, "1"), (True, "2")])
def test_a_closure_behind_a_load_means_what_its_sender_knew(
    start_daemon, board, closure, is_loader, way
):
    daemon = start_daemon(env=board.env)
    load(daemon.client, diamond(north="1", south="2"))
    loader = daemon.connect()
    closer = loader if is_loader else daemon.connect()
    board.arm(Operation.SYNC, Fault.HANG)
    try:
        loading = loader.send("load_map", map=diamond(north="2", south="1"))
        wait_until(lambda: board.has_fired, "the disk hangs")
        closing = closer.send("inhibit_node", **closure)
        wait_until(lambda: closed(daemon.client), "the closure holds")
    finally:
        board.disarm()
    loader.result("load_map", loading)
    closer.result("inhibit_node", closing)
    assert via(daemon.client) == way


@pytest.mark.parametrize("step", [(0, 0), (100, 0)])
@pytest.mark.parametrize(
    "closure", [{"node": "11"}, {"node": "west", "to_node": "11"}, {"node": "west", "action": "11"}]
)
def test_fresh_ids_of_a_map_that_lost_keep_their_places(site, closure, step):
    a, b = site.add(), site.add()
    load(a.client, diamond(north="1", south="2"))
    converge(a, b)
    with apart(a, b):
        load(a.client, changed(diamond(north="11", south="12"), step))
        a.client.inhibit(**closure)
        a.client.imprint(run("west 11"))
        load(b.client, diamond(1, north="1", south="2"))
    for _ in range(2):
        converge(a, b)
        for client in a.client, b.client:
            assert via(client) == "2" and tries(client) == {("west", "e1", "1"): 1}
        load(b.client, changed(diamond(1, north="1", south="2"), (0, 7)))


def test_a_closure_under_a_fresh_id_holds_where_the_map_has_not_arrived(site):
    broker = site.add_broker("", "max_file_store: 1MB")
    a, b = site.add(broker=broker), site.add(broker=broker)
    load(a.client, diamond(north="1", south="2"))
    converge(a, b)
    a.client.imprint(*[run(" ".join(secrets.token_hex(100) for _ in range(20)))] * 400)
    wait_until(lambda: "full" in b.client.status().replication.error, "the broker is full")
    load(a.client, diamond(north="11", south="12"))
    a.client.inhibit("11")
    wait_until(lambda: closed(b.client), "the closure arrives")
    assert via(a.client) == "12" and via(b.client) == "2"


@pytest.mark.parametrize("ends", [("west", "charger"), ("charger", "east")])
def test_a_station_may_be_either_end_of_a_closed_edge(client, ends):
    load(client, changed(diamond(), charger="north"))
    reply = client.call("inhibit_node", node=ends[0], to_node=ends[1])
    assert not reply.unknown_edge and via(client) == "south"
    load(client, changed(diamond(north="south", south="north"), charger="south"))
    assert via(client) == "north"


def test_a_closed_station_is_known_by_its_nodes(client):
    client.inhibit("S1")
    load(client, changed(diamond(), S1="north", S2="south"))
    load(client, changed(diamond(), S2="north", S1="south"))
    assert closed(client) == ["S2"] and via(client) == "south"
    load(client, changed(diamond(), S2="south"))
    assert closed(client) == ["north"] and via(client) == "south"
    load(client, changed(diamond(), S2="north south"))
    assert closed(client) == ["S2"] and via(client) is None
