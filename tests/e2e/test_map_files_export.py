"""enactl map export."""

import csv
import io
import json
from pathlib import Path

import pytest

from harness import pb
from support import run

MAPS = Path(__file__).with_name("maps")
YARD = MAPS / "yard.geojson"


def spelt(text):
    """JSON with each float as it is written."""
    return json.loads(text, parse_float=lambda digits: ("float", digits))


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.mark.parametrize("is_loaded", [True, False])
def test_a_nav2_graph_gains_float_times_and_nothing_else(enactl, client, tmp_path, is_loaded):
    client.imprint(
        run("0 1 2", seconds=[5, 0.001], tags=["day"]), run("0 1", seconds=[50], tags=["night"])
    )
    if is_loaded:
        enactl("map", "load", YARD)
    target = tmp_path / "out.geojson"
    result = enactl(
        "map", "export", target, "--all", "day", *([] if is_loaded else ["--graph", YARD])
    )

    expected = spelt(YARD.read_text())
    features = [feature["properties"] for feature in expected["features"]]
    features[0]["metadata"]["abs_time_taken"] = ("float", "5.000")
    features[5]["metadata"] = {"abs_time_taken": ("float", "0.001")}
    assert spelt(target.read_text()) == expected
    assert "1 edge whose overridable is false" in result.stderr


def test_a_step_of_no_time_is_no_measurement(enactl, client):
    client.imprint(run("0 1 2", seconds=[5, 0]))
    assert enactl("map", "export", "--graph", YARD).stdout.count("abs_time_taken") == 1


def test_estimates_are_written_only_on_request(enactl, client):
    client.imprint(run("0 1", seconds=[8]))
    enactl("map", "load", YARD)
    assert enactl("map", "export").stdout.count("abs_time_taken") == 1
    features = json.loads(enactl("map", "export", "--estimates").stdout)["features"]
    assert features[5]["properties"]["metadata"]["abs_time_taken"] == pytest.approx(6)


def test_a_new_nav2_graph_holds_only_what_the_vehicle_may_take(enactl, client):
    client.imprint(run("gate_a row_1", seconds=[13]))
    enactl("map", "load", MAPS / "farm.tmap2")
    result = enactl("map", "export", "--format", "nav2", "--vehicle", "short")
    features = [feature["properties"] for feature in json.loads(result.stdout)["features"]]
    names = {one["id"]: one["metadata"]["name"] for one in features}
    (edge,) = (one for one in features if "startid" in one)
    assert len(names) == len(features)
    assert (names[edge["startid"]], names[edge["endid"]]) == ("gate_a", "row_1")
    assert repr(edge["metadata"]["abs_time_taken"]) == "13.0"
    assert "left out 1 edge" in result.stderr
    enactl("map", "load", "-", stdin=result.stdout)


def properties(result):
    return [feature["properties"] for feature in json.loads(result.stdout)["features"]]


def test_floors_are_piled_up_only_with_a_warning_and_can_be_exported_singly(enactl):
    enactl("map", "load", MAPS / "tower.yaml")
    export = "map", "export", "--format", "nav2"
    assert "3 floors lie on top of each other" in enactl(*export).stderr
    result = enactl(*export, "--floor", "L2")
    names = [one["metadata"]["name"] for one in properties(result)]
    assert names == ["L2:5.00:0.00", "ward", "ward"]
    assert "floors" not in result.stderr and "left out" not in result.stderr
    assert "no floor 'L9'" in enactl(*export, "--floor", "L9", expect=1).stderr


def test_a_lift_is_never_exported_at_no_cost(enactl, client):
    def ride():
        result = enactl("map", "export", "--format", "nav2", "--vehicle", "fork")
        (edge,) = (one for one in properties(result) if "startid" in one)
        return edge["metadata"]["abs_time_taken"]

    text = (MAPS / "plant.lif.json").read_text().replace('"loaded": false', '"loaded": true')
    enactl("map", "load", "-", "--lift-seconds", 45, stdin=text)
    assert ride() == 45
    # As a program, or an earlier version, may have stored it.
    site = client.call("get_map").map
    site.edges[0].seconds = 0
    client.call("load_map", map=site)
    assert ride() == 30


def test_nav2_without_positions_is_refused_and_spares_the_old_file(enactl, tmp_path):
    target = tmp_path / "out.geojson"
    target.write_text("old")
    assert "there is no map" in enactl("map", "export", target, expect=1).stderr
    enactl("map", "load", MAPS / "edges.csv")
    assert "'007' has none" in enactl("map", "export", target, expect=1).stderr
    assert target.read_text() == "old"


def test_csv_without_a_map_counts_retries_and_warns_of_a_wrong_tag(enactl, client):
    client.imprint(run("a a b", actions=["b", "b"], seconds=[4, 6]))
    (row,) = rows(enactl("map", "export"))
    assert (row["from"], row["to"], row["tries"], row["measured"]) == ("a", "b", "2", "yes")
    assert (float(row["seconds"]), float(row["chance"])) == (10, 0.5)
    assert "'dya'" in enactl("map", "export", "--all", "dya").stderr


def test_csv_holds_no_formula_and_loads_again_with_the_same_names(enactl, client):
    risky = ["=1+1", "+a", "-a", "@a", "\ta", " =a", "007", "1e5", '["a"]', "a\x1b", "a;=1"]
    plain = ["7", 'a,"b"', "3F lift"]
    client.imprint(pb.Episode(nodes=risky + plain + risky[:1]))
    result = enactl("map", "export")
    for column in "from", "to", "name":
        cells = {row[column] for row in rows(result)}
        assert sorted(json.loads(cell)[0] for cell in cells - set(plain)) == sorted(risky)
    enactl("map", "load", "-", stdin=result.stdout)
    assert {node.name for node in client.call("get_map").map.nodes} == {*risky, *plain}


def test_csv_loaded_again_opens_no_closed_edge(enactl, client):
    enactl("map", "load", MAPS / "edges.csv")
    enactl("map", "load", "-", stdin=enactl("map", "export").stdout)
    assert client.route("hall", "007")
    assert not client.route("hall", "Küche") and not client.route("hall", "7")


def test_a_nav2_graph_that_was_not_stored_is_asked_for(enactl, client):
    enactl("map", "load", YARD)
    site = client.call("get_map").map
    site.source = b""
    client.call("load_map", map=site)
    assert "--graph FILE" in enactl("map", "export", expect=1).stderr
