"""Routes as VDA 5050 orders, from enactl and from Python, and the whole loop with a vehicle."""

import contextlib
import itertools
import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
from python_support import connect, no_outside_settings  # noqa: F401

from harness import PATIENCE_SECONDS, SOURCE_DIR, pb, run_program, wait_until
from harness.python_client import INSTALLED_DIR, enad
from import_support import paths, steps
from vda5050_support import Vehicle, feed, following, mosquitto, running

SCRIPTS = Path(__file__).parent / "vehicle"
SCHEMAS = os.environ.get("ENAD_VDA5050_SCHEMAS")
vda5050 = enad.vda5050

# The way from A to F leads through C, D and E, or further round through X.
POSITIONS = {
    "A": (0, 0),
    "B": (2, 0),
    "C": (4, 0),
    "D": (6, 0),
    "E": (8, 0),
    "F": (10, 0),
    "X": (8, 4),
}
ROADS = ["AB", "BC", "CD", "DE", "EF", "DX", "XF"]


@pytest.fixture
def site(client):
    nodes = [
        pb.MapNode(name=name, position=pb.Pose(x=x, y=y)) for name, (x, y) in POSITIONS.items()
    ]
    edges = [pb.MapEdge(from_node=a, to_node=b) for road in ROADS for a, b in (road, road[::-1])]
    edges[2].name, edges[2].speed_limit = "ramp", 8
    client.call("load_map", map=pb.SiteMap(nodes=nodes, edges=edges))


class FromEnactl:
    def __init__(self, enactl):
        self._enactl = enactl

    def _run(self, *words, stdin="", **options):
        for name, value in options.items():
            words += ("--" + {"version": "vda-version"}.get(name, name).replace("_", "-"), value)
        return json.loads(self._enactl(*words, stdin=stdin).stdout)

    def order(self, start, goal, **options):
        return self._run("order", start, goal, manufacturer="acme", serial="agv1", **options)

    def update(self, previous, goal, **options):
        return self._run("order-update", "-", goal, stdin=json.dumps(previous, indent=1), **options)


class FromPython:
    def __init__(self, client):
        self._client = client

    def order(self, start, goal, **options):
        route = self._client.route(start, goal)
        options.update(manufacturer="acme", serial="agv1")
        return vda5050.order(self._client, start, route, **options)

    def update(self, previous, goal, **options):
        route = self._client.route(vda5050.decision_point(previous), goal)
        return vda5050.update(self._client, previous, route, **options)


@pytest.fixture
def python(daemon):
    with connect(daemon) as client:
        yield client


@pytest.fixture(params=["enactl", "python"])
def writer(request, enactl, python):
    return FromEnactl(enactl) if request.param == "enactl" else FromPython(python)


def outline(order):
    """Its nodes and edges in turn, each with its number, and in brackets if not released."""
    parts = sorted(order["nodes"] + order["edges"], key=lambda part: part["sequenceId"])
    words = [f"{part.get('nodeId') or part['edgeId']}:{part['sequenceId']}" for part in parts]
    return " ".join(word if part["released"] else f"({word})" for word, part in zip(words, parts))


def test_an_order_has_a_base_a_horizon_and_the_maps_positions(site, writer):
    order = writer.order("A", "F", base=1, horizon=1, order_id="job", header_id=7, deviation=0.5)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", order.pop("timestamp"))
    position = {"y": 0, "mapId": "map", "allowedDeviationXY": 0.5}
    assert order == {
        "headerId": 7,
        "version": "2.0.0",
        "manufacturer": "acme",
        "serialNumber": "agv1",
        "orderId": "job",
        "orderUpdateId": 0,
        "nodes": [
            {"nodeId": name, "sequenceId": x, "released": x < 4, "actions": []}
            | {"nodePosition": {"x": x, **position}}
            for name, x in [("A", 0), ("B", 2), ("C", 4)]
        ],
        "edges": [
            {"edgeId": "A..B", "sequenceId": 1, "released": True, "actions": []}
            | {"startNodeId": "A", "endNodeId": "B"},
            {"edgeId": "ramp", "sequenceId": 3, "released": False, "actions": []}
            | {"startNodeId": "B", "endNodeId": "C", "maxSpeed": 8},
        ],
    }


def test_version_3_has_its_own_fields(site, writer):
    order = writer.order("B", "C", version="3", deviation=0.5)
    assert order["version"] == "3.0.0"
    assert order["nodes"][1]["nodePosition"]["allowedDeviationXY"] == {
        "a": 0.5,
        "b": 0.5,
        "theta": 0,
    }
    edge = {"edgeId": "ramp", "sequenceId": 1, "released": True, "actions": [], "maximumSpeed": 8}
    assert order["edges"] == [edge]


def test_an_update_keeps_the_base_and_replans_the_rest(site, writer, client):
    first = writer.order("B", "F", base=2, version="2.1.0", map_id="hall") | {"zoneSetId": "z"}
    assert outline(first) == "B:0 ramp:1 C:2 C..D:3 D:4 (D..E:5) (E:6) (E..F:7) (F:8)"
    first["nodes"][2]["actions"] = [{"actionId": "1", "actionType": "pick", "blockingType": "HARD"}]
    client.inhibit("C")
    client.inhibit("E")
    second = writer.update(first, "F", base=1)
    assert outline(second) == "D:4 D..X:5 X:6 (X..F:7) (F:8)"
    assert second["nodes"][0] == first["nodes"][2]
    assert second["nodes"][1]["nodePosition"] == {"x": 8, "y": 4, "mapId": "hall"}
    third = writer.update(second, "F")
    assert outline(third) == "X:6 X..F:7 F:8"
    assert (third["headerId"], third["orderUpdateId"]) == (2, 2)
    assert all(third[key] == first[key] for key in ("orderId", "version", "zoneSetId"))
    assert outline(writer.update(third, "F")) == "F:8"


def test_without_a_map_there_are_no_positions(writer, client):
    client.imprint(pb.Episode(nodes=['"a"\\', "Süd"], actions=["door"]))
    order = writer.order('"a"\\', "Süd", base=0)
    assert outline(order) == '"a"\\:0 (door:1) (Süd:2)' and "nodePosition" not in order["nodes"][0]
    assert order["orderId"] != writer.order("Süd", "Süd")["orderId"]


def test_renamed_nodes_keep_the_names_and_positions_of_the_map(site, writer, client):
    for old, new in [("B", "dock"), ("C", "gate"), ("gate", "door")]:
        client.call("rename_node", node=old, new_name=new)
    order = writer.order("dock", "D", base=1)
    assert outline(order) == "B:0 ramp:1 C:2 (C..D:3) (D:4)" and order["edges"][0]["maxSpeed"] == 8
    assert [node["nodePosition"]["x"] for node in order["nodes"]] == [2, 4, 6]
    assert outline(writer.update(order, "D")) == "C:2 C..D:3 D:4"
    assert outline(writer.order("door", "door")) == "C:0"


def test_a_layouts_map_id_is_not_its_level(enactl, writer):
    everyone = [{"vehicleTypeId": "cart"}]
    nodes = [
        {"nodeId": name, "mapId": "west", "nodePosition": {"x": 0, "y": 0}}
        | {"vehicleTypeNodeProperties": everyone}
        for name in "AB"
    ]
    edge = {"edgeId": "e", "startNodeId": "A", "endNodeId": "B"}
    layout = {"nodes": nodes, "edges": [edge | {"vehicleTypeEdgeProperties": everyone}]}
    for level in ({"layoutLevelId": "1"}, {}):
        enactl("map", "load", "-", stdin=json.dumps({"layouts": [layout | level]}))
        assert writer.order("A", "A")["nodes"][0]["nodePosition"]["mapId"] == "west"


def test_the_made_up_name_of_an_edge_is_not_learnt_as_an_action(enactl, client):
    messages = Vehicle().drive("A B")
    messages[1]["edgeStates"][0]["edgeId"] = "A..B"
    feed(enactl, messages, "--edge-actions")
    assert client.plan("A", "B").action == "B"


def samples(writer, version):
    first = writer.order("A", "F", version=version, base=2, deviation=0.3)
    last = writer.update(first, "F")
    return [first, last, writer.update(last, "F"), writer.order("A", "A", version=version)]


def test_orders_fit_the_schema_in_vda_5050_lib(site, writer):
    orders = samples(writer, "2")
    spoilt = orders[0] | {"orderUpdateId": "0"}
    result = run_program("node", SCRIPTS / "validate.js", stdin=json.dumps([*orders, spoilt]))
    assert result.returncode == 0, result.stderr
    assert [fault["instanceLocation"] for fault in json.loads(result.stdout)] == ["#/orderUpdateId"]


def closed(schema):
    """The schemas admit unknown fields, and so would admit a misspelt optional one."""
    return schema | {"additionalProperties": False} if "properties" in schema else schema


@pytest.mark.skipif(not SCHEMAS, reason="ENAD_VDA5050_SCHEMAS is not set")
@pytest.mark.parametrize("version", ["2.1.0", "3.0.0"])
def test_orders_fit_the_standards_own_schemas(site, writer, version):
    text = Path(SCHEMAS, version, "order.schema").read_text()
    # That of 3.0.0 has a comma too many.
    schema = json.loads(re.sub(r",(\s*})", r"\1", text), object_hook=closed)
    for order in samples(writer, version):
        jsonschema.validate(order, schema)


def test_no_route_is_no_order(site, enactl, python, client):
    client.inhibit("B")
    result = enactl("order", "A", "F", "--manufacturer", "m", "--serial", "s", expect=3)
    assert result.stdout == "" and "no route from 'A'" in result.stderr
    with pytest.raises(vda5050.NoRoute) as raised:
        FromPython(python).order("A", "F")
    assert raised.value.reply.no_route.cause == pb.CAUSE_CUT_OFF


def test_an_update_takes_the_options_of_a_route(site, enactl):
    first = json.dumps(FromEnactl(enactl).order("D", "F", base=0))
    update = enactl("order-update", "-", "F", "--avoid-action", "E", stdin=first).stdout
    assert [node["nodeId"] for node in json.loads(update)["nodes"]] == ["D", "X", "F"]


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("--serial s", "give --manufacturer"),
        ("--manufacturer m --serial s --vda-version 1.1.0", "'1.1.0' is not"),
        ("--manufacturer m --serial s --base=-1", "negative"),
        ("--manufacturer m --serial s --deviation nan", "--deviation"),
        ("--manufacturer m --serial s --header-id 4294967296", "--header-id"),
        ("--manufacturer m --serial s --codes", "a node with a name"),
    ],
)
def test_wrong_usage_is_named(enactl, options, complaint):
    assert complaint in enactl("order", "1", "2", *options.split(), expect=2).stderr


def test_a_file_that_is_no_order_is_named(site, enactl):
    order = FromEnactl(enactl).order("A", "B")
    for text, complaint in [
        ("", "empty"),
        ("{", "not JSON"),
        ("[1]", "standard input"),
        (json.dumps(Vehicle().state()), "nodes"),
        (json.dumps(order | {"nodes": []}), "no released node"),
        (json.dumps(order | {"nodes": [7]}), "standard input"),
        (json.dumps(order | {"version": "1.1.0"}), "'1.1.0'"),
        (json.dumps(order | {"orderUpdateId": -1}), "orderUpdateId"),
    ]:
        result = enactl("order-update", "-", "F", stdin=text, expect=1)
        assert complaint in result.stderr and result.stdout == ""
    enactl("order-update", "-", "F", stdin="\ufeff" + json.dumps(order) + "\r\n")


def test_python_refuses_a_route_that_does_not_fit(site, python):
    order = FromPython(python).order("A", "F", base=1)
    for route, options, complaint in [
        (python.route("A", "F"), {}, "begins at 'A', not at 'B'"),
        (python.plan("B", "F"), {}, "client.route"),
        (python.route("B", "F"), {"base": -1}, "negative"),
    ]:
        with pytest.raises(enad.Misuse, match=complaint):
            vda5050.update(python, order, route, **options)


@pytest.fixture
def fleet(site, daemon, tmp_path):
    """Mosquitto, enactl listening to it, and vda-5050-lib's vehicle at A. Gives the port."""
    with contextlib.ExitStack() as stack:
        port, log = stack.enter_context(mosquitto(tmp_path))
        listen = ["mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-t", "uagv/v2/+/+/state"]
        subscriber = stack.enter_context(running(*listen, stdout=subprocess.PIPE))
        stack.enter_context(following(daemon, tmp_path, stdin=subscriber.stdout))
        wait_until(lambda: "Sending SUBACK" in log.read_text(), "mosquitto_sub has subscribed")
        vehicle = stack.enter_context(
            running("node", SCRIPTS / "vehicle.js", port, "A", 0, 0, "map")
        )
        wait_until(lambda: "agv1/state" in log.read_text() or vehicle.poll(), "the vehicle reports")
        assert vehicle.poll() is None
        yield port


def master_control(daemon, port, *goals):
    command = [SOURCE_DIR / "examples/master_control.py", "--host", "127.0.0.1", "--port", port]
    settings = {"PYTHONPATH": str(INSTALLED_DIR), "ENAD_SERVER": daemon.address}
    return running(
        sys.executable, *command, "uagv/v2/acme/agv1", *goals, env=settings, stdout=subprocess.PIPE
    )


def publish(port, topic, message):
    command = ["mosquitto_pub", "-h", "127.0.0.1", "-p", port, "-t", f"uagv/v2/acme/agv1/{topic}"]
    assert run_program(*command, "-q", "1", "-m", json.dumps(message)).returncode == 0


def instruct(port, kind):
    header = {"headerId": 0, "timestamp": "2024-03-14T18:00:00Z", "version": "2.0.0"}
    vehicle = {"manufacturer": "acme", "serialNumber": "agv1"}
    action = {"actionId": kind, "actionType": kind, "blockingType": "NONE"}
    # The standard's text calls the list "actions". This vehicle does not.
    publish(port, "instantActions", header | vehicle | {"instantActions": [action]})


def next_state(port):
    command = ["mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-t", "uagv/v2/acme/agv1/state"]
    return json.loads(run_program(*command, "-C", "1").stdout)


def test_orders_go_out_episodes_come_in_and_a_closure_reroutes(fleet, daemon, client):
    # However slow this test is, the closures then come while the vehicle has the way through E.
    instruct(fleet, "startPause")
    wait_until(lambda: next_state(fleet).get("paused"), "the vehicle is paused")
    with master_control(daemon, fleet, "F", "D") as control:
        ahead = wait_until(lambda: next_state(fleet)["nodeStates"], "the vehicle has an order")
        assert [node["nodeId"] for node in ahead][-3:] == ["D", "E", "F"]
        closures = [client.inhibit("E"), client.inhibit("X")]
        instruct(fleet, "stopPause")
        assert control.stdout.readline().startswith("waiting at")
        wait_until(lambda: not next_state(fleet)["nodeStates"], "the vehicle has no horizon left")
        client.release(closures[1])
        assert control.stdout.read().splitlines() == ["reached F", "reached D"]
        assert control.wait(PATIENCE_SECONDS) == 0
    wait_until(lambda: "F X D" in paths(client), "both jobs are stored")
    *_, there, back = episodes = client.episodes()
    assert steps(client) == Counter(itertools.pairwise("ABCDXFXD"))
    assert all(episode.seconds and not episode.untimed_steps for episode in episodes)
    # The vehicle covers 10 m a second, and a busy machine can only slow it.
    assert len(back.seconds) == 2 and all(seconds > 0.3 for seconds in back.seconds)
    plan = client.plan("D", "F")
    assert plan.next_node == "X" and not plan.map_only and there.id in plan.episode_ids


def test_the_vehicle_follows_an_order_and_an_update_from_enactl(fleet, enactl, client):
    writer = FromEnactl(enactl)
    first = writer.order("A", "F", base=3)
    client.inhibit("E")
    publish(fleet, "order", first)
    publish(fleet, "order", writer.update(first, "F"))
    wait_until(lambda: ("X", "F") in steps(client), "the order is stored")
    assert steps(client) == Counter(itertools.pairwise("ABCDXF"))
