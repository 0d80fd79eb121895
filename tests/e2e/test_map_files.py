"""enactl map load, show and clear, on a small file of each format."""

from pathlib import Path

import pytest

from harness import pb
from support import run

MAPS = Path(__file__).with_name("maps")
CSV = (MAPS / "edges.csv").read_text()


@pytest.fixture
def load(enactl, client):
    """Loads a fixture, perhaps edited, from standard input so that only its content tells."""

    def load_map(name, *options, edit=("", "")):
        text = (MAPS / name).read_text()
        assert edit[0] in text
        enactl("map", "load", "-", *options, stdin=text.replace(*edit))
        return client.call("get_map").map

    return load_map


def edges(site):
    return [(edge.from_node, edge.to_node, edge.name) for edge in site.edges]


def passers(edge):
    return None if edge.locked else [permit.vehicle_type for permit in edge.permits]


def test_nav2_keeps_repeated_ids_and_pairs_and_self_loops(load, client):
    site = load("yard.geojson")
    assert edges(site) == [
        ("0", "1", "10"),
        ("0", "1", "10#2"),
        ("1", "2", "10"),
        ("2", "2", "11"),
        ("1", "0", "2#2"),
    ]
    assert site.edges[0].speed_limit == 0.5
    assert client.route("0", "2") == ["0", "1", "2"]
    assert client.route("2", "0") is None


def test_an_edge_id_that_is_a_neighbours_name_takes_none_of_its_history(load, client):
    client.imprint(run("1 2", seconds=[9]))
    load("yard.geojson")
    tried = [edge.to_node for edge in client.call("list_edges").edges if edge.tries]
    assert tried == ["2"]


def test_rmf_names_vertices_by_position_and_links_lifts(load, client):
    site = load("tower.yaml", "--lift-seconds", "45")
    way = ["007", "L1:2.50:0.00", "L1:5.00:0.00", "L2:5.00:0.00", "ward"]
    assert client.route("007", "ward") == way
    assert client.route("roof", "L1:5.00:0.00") == ["roof", "L1:5.00:0.00"]
    assert sorted(edge.seconds for edge in site.edges) == [0] * 4 + [45] * 6
    assert [node.floor for node in site.nodes] == ["L1"] * 3 + ["L2"] * 2 + ["L3"]


@pytest.mark.parametrize("key", ["bidirectional", "is_bidirectional"])
def test_a_two_way_rmf_lane_goes_both_ways_once(load, key):
    lane = f"[0, 1, {{{key}: true, speed_limit: 0.4}}]"
    for lanes in lane, f"{lane}\n    - [1, 0, {{{key}: true, speed_limit: 0.4}}]":
        site = load("tower.yaml", edit=("[0, 1, {speed_limit: 0.4}]", lanes))
        assert [(e.from_node, e.to_node) for e in site.edges if e.speed_limit == 0.4] == [
            ("007", "L1:2.50:0.00"),
            ("L1:2.50:0.00", "007"),
        ]


def test_a_two_way_nav2_edge_gets_a_warning(enactl):
    text = edited("yard.geojson", '"endid": 1', '"endid": 1, "bidirectional": true')
    assert "the edge '10' is one-way" in enactl("map", "load", "-", stdin=text).stderr


def test_the_first_version_of_tmap_is_a_bare_list(enactl, client):
    entry = "- meta: {{}}\n  node:\n    name: {}\n    pose:\n      position: {{x: {}, y: 0}}\n"
    way = "    edges:\n    - {edge_id: a_b, node: b, top_vel: 0.55}\n"
    enactl("map", "load", "-", stdin=entry.format("a", 0) + way + entry.format("b", 2))
    site = client.call("get_map").map
    assert edges(site) == [("a", "b", "a_b")] and site.edges[0].speed_limit == 0.55


def test_a_warning_names_what_it_closes(enactl):
    lif = edited("plant.lif.json", 'Properties": [{"vehicleTypeId": "tug"}]', 'Properties": []')
    for text, names in {
        lif: ["the edge 'drop'", "the node 'pit'"],
        edited("farm.tmap2", "robot_short", "task_uv"): ["the edge from 'gate_a' to 'row_1'"],
        "from,to,restricted\na,b,Sundays\n": ["the edge from 'a' to 'b'"],
    }.items():
        warnings = enactl("map", "load", "-", stdin=text).stderr
        assert all(name in warnings for name in names), warnings


def test_an_edge_between_floors_is_a_lift_ride_unless_the_file_says_more(load, enactl, client):
    assert [e.seconds for e in load("plant.lif.json", "--lift-seconds", "45").edges] == [45, 45, 0]
    text = "from,to,from_floor,to_floor,length,seconds\na,b,0,1,,\na,c,0,1,20,\na,d,0,1,,9\n"
    enactl("map", "load", "-", stdin=text)
    assert [edge.seconds for edge in client.call("get_map").map.edges] == [30, 0, 9]


def test_renumbering_rmf_vertices_changes_nothing(load, enactl):
    load("tower.yaml")
    first, second = "    - [5.0, 0.0, *cabin]\n", "    - [5.0, 8.0, {name: ward}]\n"
    text = (MAPS / "tower.yaml").read_text().replace(first + second, second + first)
    result = enactl("map", "load", "-", stdin=text.replace("[0, 1, {}]", "[1, 0, {}]"))
    assert "No node or edge differs." in result.stdout


@pytest.mark.parametrize(
    "vehicle, action",
    [
        ({}, ""),
        ({"type": "tug"}, ""),
        ({"type": "fork"}, ""),
        ({"type": "fork", "load": pb.LOAD_EMPTY}, "ramp"),
        ({"type": "fork", "load_set": "pallet"}, "hoist"),
        ({"type": "fork", "load_set": "drum"}, ""),
    ],
)
def test_lif_limits_vehicles_and_loads_on_the_way_to_a_station(load, client, vehicle, action):
    load("plant.lif.json")
    assert client.plan("in", "store", vehicle=vehicle).action == action


@pytest.mark.parametrize(
    "expression, types",
    [
        ("robot_short", ["short"]),
        ("'True'", []),
        ("'False'", None),
        ("robot_short | (robot_tall & True)", ["short", "tall"]),
        ("robot_short & robot_tall", None),
        ("~robot_tall", None),
        ("robot_short & task_uv", None),
        ("True or anything", None),
        ("(" * 5000 + "True" + ")" * 5000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_tmap2_restrictions_are_understood_or_close_the_edge(load, expression, types):
    site = load("farm.tmap2", edit=("robot_short", expression))
    assert edges(site)[0] == ("gate_a", "row_1", "gate_a_row_1")
    assert passers(site.edges[0]) == types


def test_tmap2_restrictions_on_a_node_limit_who_enters(load, client):
    load("farm.tmap2")
    assert client.route("row_1", "shed", vehicle={"type": "tall"})
    assert not client.route("row_1", "shed", vehicle={"type": "short"})
    load("farm.tmap2", edit=("restrictions_runtime: robot_tall", "restrictions: {task_name: uv}"))
    assert not client.route("row_1", "shed", vehicle={"type": "tall"})


def test_opentcs_has_reverse_travel_locks_groups_and_sizes(load, client):
    site = load("hall.xml")
    assert [
        (*ends, e.length, e.speed_limit, passers(e)) for ends, e in zip(edges(site), site.edges)
    ] == [
        ("P 1", "P 2", "both", 3, 1, []),
        ("P 2", "P 1", "both", 3, 0.25, ["default"]),
        ("P 1", "P 3", "shut", 5, 1, None),
        ("P 3", "P 2", "back", 2.7, 0, None),
        ("P 2", "P 3", "back", 2.7, 0.5, []),
    ]
    assert (site.nodes[1].position.x, site.nodes[1].position.y) == (2.5, -1)
    assert [(one.name, one.nodes) for one in site.stations] == [("R&D", ["P 2", "P 3"])]
    assert client.route("P 1", "P 3", vehicle={"type": "default"}) == ["P 1", "P 2", "P 3"]
    assert not client.route("P 1", "P 3", vehicle={"type": "heavy"})
    load("hall.xml", "--ignore-sizes")
    assert client.route("P 1", "P 3", vehicle={"type": "heavy"})


def test_an_edge_list_keeps_its_names_and_limits(load):
    site = load("edges.csv")
    assert [(e.from_node, e.to_node, e.length, e.seconds, passers(e)) for e in site.edges] == [
        ("007", "hall", 12.5, 0, []),
        ("hall", "007", 12.5, 0, []),
        ("hall", "Küche", 3.25, 40.5, ["tug", "fork"]),
        ("hall", "7", 8.75, 0, None),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t"),
        "Site edges,,,\n\n" + CSV.replace("\n", "\n,,,,,,\n"),
        CSV.replace("yes", "TRUE").replace("no", "FALSE").replace("length", "Length (m)"),
        CSV.replace("40.5", "0:00:40.5"),
    ],
    ids=["bom-crlf", "semicolons", "tabs", "title-and-gaps", "spellings", "clock"],
)
def test_an_edge_list_from_a_spreadsheet_is_the_same_map(load, enactl, client, text):
    clean = load("edges.csv")
    enactl("map", "load", "-", stdin=text)
    assert client.call("get_map").map == clean


def test_a_column_that_seems_to_be_a_limit_needs_a_decision(enactl):
    text = "from,to,max_height,comment\na,b,1.8,low\n"
    assert "'max_height' seems to limit" in enactl("map", "load", "-", stdin=text, expect=1).stderr
    result = enactl("map", "load", "-", "--ignore-column", "max_height", stdin=text)
    assert "'comment' is ignored" in result.stderr


def test_a_later_decimal_comma_casts_doubt_on_an_earlier_point(enactl):
    result = enactl("map", "load", "-", stdin="from;to;length\nA;B;1.300\nB;C;12,5\n", expect=1)
    assert "line 3: length: '12,5' has the decimal mark" in result.stderr


def test_names_that_look_alike_stay_apart_with_a_warning(enactl, client):
    result = enactl("map", "load", "-", stdin="from,to\ndock,hall\nHall.,lab\n")
    assert "'hall' and 'Hall.' look alike" in result.stderr
    assert client.status().map_nodes == 4


def edited(name, old, new):
    return (MAPS / name).read_text().replace(old, new, 1)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(30)
)
BAD_FILES = {
    "it is empty": "",
    "it has no edges": '{"features": []}',
    "not a known kind of map": '{"a": 1}',
    "no header row": "a,b\nc,d\n",
    "not JSON": '{"features": [',
    "not YAML": "levels:\n  - [1\n",
    "not XML": "<model><point></model>",
    "column 76: it is nested": '{"features":' + "[" * 200_000,
    "column 72: it is nested": "levels: " + "[" * 200_000,
    "column 190: it is nested": "<a>" * 200_000,
    "aliases expanded": ALIAS_BOMB + "levels: *a30\n",
    "refers to nothing": "levels: &a [*a]\n",
    "a second document": "levels: {}\n---\nlevels: {}\n",
    "DOCTYPE": '<!DOCTYPE model [<!ENTITY a "b">]><model name="&a;"/>',
    "holds a NUL": edited("plant.lif.json", '"in"', r'"i\u0000n"'),
    "line 12: the": "from,to\n" + "a,b\n" * 10 + "a,\n",
    "names the node '9'": edited("yard.geojson", '"endid": 1', '"endid": 9'),
    "two nodes named '0'": edited("yard.geojson", '{"id": 1}', '{"id": 0}'),
    "line 5, column 11: '3' is not the index": edited("tower.yaml", "[0, 1,", "[0, 3,"),
    "'loaded' is missing": edited("plant.lif.json", ', "loaded": false', ""),
    "'loaded' is given twice": edited("plant.lif.json", "false}", 'false, "loaded": true}'),
    "locked is 'maybe'": edited("hall.xml", 'locked="true"', 'locked="maybe"'),
    "line 2: length": "from,to,length\na,b,12 paces\n",
    "decimals or thousands": 'from,to,length\na,b,"1,234"\n',
    "'perhaps' is not yes or no": "from,to,locked\na,b,perhaps\n",
    "'blocked' seems to limit": "from,to,locked,blocked\na,b,no,yes\n",
    "line 3: 'a' has another position": "from,to,x1,y1\na,b,0,0\na,c,1,0\n",
}


def test_a_bad_file_is_refused_with_its_cause_and_the_old_map_stays(load, enactl, client):
    site = load("edges.csv")
    for cause, text in BAD_FILES.items():
        assert cause in enactl("map", "load", "-", stdin=text, expect=1, timeout=10).stderr
    assert client.call("get_map").map == site


def test_a_dry_run_shows_the_difference_and_changes_nothing(load, enactl, client):
    client.imprint(run("007 hall 7"))
    site = load("edges.csv")
    text = CSV.replace("hall,7,", "hall,lab,").replace("3.25", "4")
    shown = enactl("map", "load", "-", "--dry-run", stdin=text).stdout
    for part in (
        "Nodes added: 1\n  lab",
        "Edges removed: 1\n  hall -> 7",
        "Edges changed: 1\n  hall -> Küche",
        "will not be advised: 1\n  hall -> 7",
    ):
        assert part in shown
    assert client.call("get_map").map == site


def test_show_and_clear(enactl, client):
    enactl("map", "load", "-", stdin="from,to,load\n\x1b[2Ja,b,empty\n")
    shown = enactl("map", "show").stdout
    assert "\\x1b[2Ja" in shown and "\x1b" not in shown and "any vehicle empty" in shown
    assert enactl.json("map", "show")["edges"][0]["to_node"] == "b"
    enactl("map", "clear", "--dry-run")
    assert client.status().map_edges == 1
    enactl("map", "clear")
    assert "there is no map" in enactl("map", "show", expect=1).stderr
