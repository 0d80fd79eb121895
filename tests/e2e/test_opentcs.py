"""Who may pass in an openTCS model, and learnt times written back into it."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import pb
from support import run

HALL = Path(__file__).with_name("maps") / "hall.xml"
FORWARD, REVERSE = "tcs:routingCostForward", "tcs:routingCostReverse"


def model(limit=(1000, 1000, 1000), in_vehicle="", in_path=""):
    """One path from A to B, which has the limit, for a vehicle of 1.4 by 0.9 by 1.2 m."""
    box = 'length="{}" width="{}" height="{}" referenceOffsetX="0" referenceOffsetY="0"'
    return f"""<model version="7.0.0" name="m">
  <point name="A" positionX="0" positionY="0"/>
  <point name="B" positionX="4000" positionY="0">
    <maxVehicleBoundingBox {box.format(*limit)}/>
  </point>
  <path name="AB" sourcePoint="A" destinationPoint="B" length="4000" maxVelocity="500">{in_path}
  </path>
  <vehicle name="V"><boundingBox {box.format(1400, 900, 1200)}/>{in_vehicle}</vehicle>
</model>"""


def property_(name, value):
    return f'<property name="{name}" value="{value}"/>'


def costs(text):
    return {
        (path.get("name"), one.get("name")): one.get("value")
        for path in ElementTree.fromstring(text).iter("path")
        for one in path.iter("property")
    }


@pytest.mark.parametrize(
    "limit, is_open",
    [
        ((1000, 1000, 1000), True),
        ((1000, 1000, 2000), True),
        ((1400, 900, 1200), True),
        ((1300, 1000, 1000), False),
        ((1000, 800, 1000), False),
        ((3000, 3000, 1100), False),
    ],
)
def test_only_a_side_that_was_set_limits_a_vehicle(enactl, client, limit, is_open):
    warnings = enactl("map", "load", "-", stdin=model(limit)).stderr
    assert bool(client.route("A", "B")) == is_open
    assert not warnings if is_open else "too large for the point 'B'" in warnings


def test_a_stated_loaded_length_counts(enactl, client):
    text = model((1500, 1000, 1000), property_("vda5050:vehicleLengthLoaded", 2200))
    assert "when loaded" in enactl("map", "load", "-", stdin=text).stderr
    for load in pb.LOAD_EMPTY, pb.LOAD_LOADED, pb.LOAD_UNSPECIFIED:
        route = client.route("A", "B", vehicle={"type": "default", "load": load})
        assert bool(route) == (load == pb.LOAD_EMPTY)
    enactl("map", "load", "-", stdin=text.replace("Loaded", "Unloaded"))
    assert not client.route("A", "B", vehicle={"type": "default", "load": pb.LOAD_EMPTY})


@pytest.mark.parametrize("cost", ["-1", "Infinity", "NaN", "high", "0", "12.5"])
def test_a_cost_that_bars_an_edge_does_so_here_and_outlasts_the_export(enactl, client, cost):
    client.imprint(run("A B", seconds=[7]))
    enactl("map", "load", "-", stdin=model(in_path=property_(FORWARD, cost)))
    bars = cost not in ("0", "12.5")
    assert bool(client.route("A", "B")) != bars
    result = enactl("map", "export", "--format", "opentcs")
    assert costs(result.stdout) == {("AB", FORWARD): cost if bars else "7000"}
    assert ("replaced 1 routing cost" in result.stderr) != bars


def test_every_way_gets_a_cost_for_every_group(enactl, client, tmp_path):
    client.imprint(pb.Episode(nodes=["P 1", "P 2", "P 1"], seconds=[4.5, 20]))
    enactl("map", "export", tmp_path / "out.xml", "--graph", HALL)
    expected = {("both", FORWARD): 4500, ("both", REVERSE): 20000}
    # Never driven: the length at the speed limit.
    expected |= {("shut", FORWARD): 5000, ("back", REVERSE): 5400}
    assert costs((tmp_path / "out.xml").read_text()) == {
        (path, name + group): str(cost)
        for (path, name), cost in expected.items()
        for group in ("", "heavy")
    } | {("both", REVERSE + "heavy"): "Infinity"}


def test_an_export_loads_as_the_same_map_and_a_second_changes_nothing(enactl, client):
    client.imprint(pb.Episode(nodes=["P 1", "P 2"], seconds=[4.5]))
    enactl("map", "load", HALL)
    first = enactl("map", "export", "--format", "opentcs").stdout
    assert "No node or edge differs." in enactl("map", "load", "-", stdin=first).stdout
    second = enactl("map", "export", "--format", "opentcs")
    assert (second.stdout, second.stderr) == (first, "")


def test_one_group_gets_the_times_of_its_context(enactl, client):
    client.imprint(
        pb.Episode(nodes=["P 1", "P 2"], seconds=[30], tags=["heavy"]),
        pb.Episode(nodes=["P 1", "P 2"], seconds=[3]),
    )
    export = "map", "export", "--graph", HALL, "--all", "heavy", "--vehicle"
    written = costs(enactl(*export, "heavy").stdout)
    assert written["both", FORWARD + "heavy"] == "30000"
    assert all(name.endswith("heavy") for _, name in written)
    assert "no routing group 'light'" in enactl(*export, "light", expect=1).stderr


def test_the_rest_of_the_file_stays_byte_for_byte_and_in_the_schemas_order(enactl, tmp_path):
    children = '\n    <!-- für später -->\n    <property name="a" value="b"/>\n    <pathLayout/>'
    text = model(in_vehicle=property_("tcs:routingGroup", "größer &amp; &quot;"), in_path=children)
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>\n' + text
    original = text.replace("\n", "\r\n").encode("latin-1")
    (tmp_path / "in.xml").write_bytes(original)
    enactl("map", "export", tmp_path / "out.xml", "--graph", tmp_path / "in.xml")
    written = (tmp_path / "out.xml").read_bytes()
    assert costs(written)["AB", FORWARD + 'größer & "'] == "8000"
    new_line = rb'<property name="tcs:routingCost[^>]*>\r\n    (?=<pathLayout)'
    assert re.sub(new_line, b"", written) == original


def test_without_a_model_it_is_asked_for(enactl):
    export = "map", "export", "--format", "opentcs"
    assert "--graph FILE" in enactl(*export, expect=1).stderr
    enactl("map", "load", "-", stdin="from,to\na,b\n")
    assert "--graph FILE" in enactl(*export, expect=1).stderr
