"""Whether real maps load whole, and bind the planner. Their edges are read here too, without
enactl, so that its readers are measured."""

import itertools
import json
import random
from collections import Counter
from xml.etree import ElementTree

import networkx
import yaml

from harness import Enactl, pb, temporary_daemon

from .robot import follow_advice
from .trials import verdict

CLOSURE_ROUNDS = 50
TRIPS_PER_ROUND = 40


def nav2_edges(path):
    features = (feature["properties"] for feature in json.loads(path.read_bytes())["features"])
    return [(str(one["startid"]), str(one["endid"])) for one in features if "startid" in one]


def rmf_edges(path):
    """By position, since most vertices have no name."""
    return [
        tuple(tuple(level["vertices"][index][:2]) for index in lane[:2])
        for level in yaml.safe_load(path.read_bytes())["levels"].values()
        for lane in level["lanes"]
    ]


def lif_edges(path):
    layouts = json.loads(path.read_bytes())["layouts"]
    return [(edge["startNodeId"], edge["endNodeId"]) for one in layouts for edge in one["edges"]]


def tmap2_nodes(path):
    root = yaml.safe_load(path.read_bytes())
    return [entry["node"] for entry in (root if isinstance(root, list) else root["nodes"])]


def tmap2_edges(path):
    return [(node["name"], edge["node"]) for node in tmap2_nodes(path) for edge in node["edges"]]


def opentcs_edges(path):
    paths = ElementTree.parse(path).findall("path")
    return [(one.get("sourcePoint"), one.get("destinationPoint")) for one in paths]


SAMPLES = {
    "warehouse_graph.geojson": nav2_edges,
    "turtlebot3_graph.geojson": nav2_edges,
    "sample_graph.geojson": nav2_edges,
    "office_nav.yaml": rmf_edges,
    "example.lif.json": lif_edges,
    "network_autogen.tmap2.yaml": tmap2_edges,
    "riseholme.tmap2": tmap2_edges,
    "aaf_map.yaml": tmap2_edges,
    "Demo-01.xml": opentcs_edges,
}


def loaded_edges(site):
    """Those that someone may take."""
    ends = {
        node.name: (node.position.x, node.position.y) if site.format == "rmf" else node.name
        for node in site.nodes
    }
    return [(ends[edge.from_node], ends[edge.to_node]) for edge in site.edges if not edge.locked]


def report_loading(maps):
    print("Sample maps, loaded by enactl")
    all_whole = True
    for name, read_edges in SAMPLES.items():
        with temporary_daemon() as daemon:
            Enactl(daemon)("map", "load", maps / name)
            loaded = Counter(loaded_edges(daemon.client.call("get_map").map))
        written = Counter(read_edges(maps / name))
        all_whole &= loaded == written
        print(f"  {name}: {(loaded & written).total()} of {written.total()} edges")
    return verdict("no edge lost or invented", all_whole)


def score_trips(client, allowed, trips, **fields):
    """Compares with Dijkstra's algorithm on the graph of the allowed edges."""
    score = Counter()
    for (start, goal), path in zip(trips, follow_advice(client, trips, **fields)):
        steps, arrived = list(itertools.pairwise(path)), path[-1] == goal
        reachable = goal in networkx.single_source_dijkstra_path_length(allowed, start)
        score.update(trips=1, reachable=reachable, mismatched=arrived != reachable)
        score.update(steps=len(steps), forbidden=sum(not allowed.has_edge(*s) for s in steps))
    return score


def judge(score, target):
    print(
        f"  {score['trips']} trips, {score['reachable']} possible:"
        f" {score['mismatched']} differ from Dijkstra in arriving,"
        f" {score['forbidden']} of {score['steps']} steps are forbidden"
    )
    return verdict(target, score["reachable"] > 0 == score["mismatched"] == score["forbidden"])


def random_walk(graph, chance):
    nodes = [chance.choice(sorted(graph))]
    while len(nodes) < 20 and graph[nodes[-1]]:
        nodes.append(chance.choice(sorted(graph[nodes[-1]])))
    return pb.Episode(nodes=nodes, seconds=[chance.uniform(1, 30) for _ in nodes[1:]])


def report_closures(maps):
    print("Nav2 warehouse, with random closures of nodes and edges, and a growing history")
    path = maps / "warehouse_graph.geojson"
    site = networkx.DiGraph(nav2_edges(path))
    chance = random.Random(0)
    score = Counter()
    with temporary_daemon() as daemon:
        client = daemon.client
        Enactl(daemon)("map", "load", path)
        for _ in range(CLOSURE_ROUNDS):
            nodes = chance.sample(sorted(site), chance.randint(0, 6))
            edges = chance.sample(sorted(site.edges), chance.randint(1, 12))
            closures = [client.inhibit(node) for node in nodes]
            closures += [client.inhibit(start, to_node=end) for start, end in edges]
            allowed = site.copy()
            allowed.remove_edges_from(edges + list(site.in_edges(nodes)))
            trips = [tuple(chance.sample(sorted(site), 2)) for _ in range(TRIPS_PER_ROUND)]
            score.update(score_trips(client, allowed, trips))
            for closure in closures:
                client.release(closure)
            client.imprint(random_walk(site, chance))
    return judge(score, "arrives exactly when Dijkstra can")


def report_farm(maps):
    print("Riseholme farm: a tall robot, after a history that favours the short-only edges")
    path = maps / "network_autogen.tmap2.yaml"
    nodes = {node["name"]: node for node in tmap2_nodes(path)}
    allowed = networkx.empty_graph(nodes, networkx.DiGraph)
    history = []
    for name, node in nodes.items():
        for edge in node["edges"]:
            is_low = any(
                "robot_short" in (one["restrictions_planning"], one["restrictions_runtime"])
                for one in (edge, nodes[edge["node"]])
            )
            ends = [name, edge["node"]]
            episode = pb.Episode(nodes=ends, seconds=[1 if is_low else 100], tags=["tall"])
            history += [episode] * (20 if is_low else 1)
            if not is_low:
                allowed.add_edge(*ends)
    starts = [name for name in nodes if allowed.degree(name)]
    chance = random.Random(0)
    trips = [(chance.choice(starts), chance.choice(list(nodes))) for _ in range(2000)]
    with temporary_daemon() as daemon:
        daemon.client.imprint(*history)
        Enactl(daemon)("map", "load", path)
        fields = {"vehicle": {"type": "tall"}, "context": {"prefer": ["tall"]}}
        score = score_trips(daemon.client, allowed, trips, **fields)
    return judge(score, "no step down a short-only edge")


REPORTS = report_loading, report_closures, report_farm
