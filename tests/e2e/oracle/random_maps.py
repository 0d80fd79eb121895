"""Random maps that agree with a random site only in part."""

from harness import pb

VEHICLE_TYPES = ["tall", "short"]
LOAD_SETS = ["pallet", "crate"]
STATION = "any dock"
UNVISITED_NODE = "only on the map"


def random_vehicle(site):
    load = site.random.choice(pb.Load.values())
    load_set = site.random.choice(["", "", *LOAD_SETS]) if load != pb.LOAD_EMPTY else ""
    return pb.Vehicle(type=site.random.choice(["", *VEHICLE_TYPES]), load=load, load_set=load_set)


def random_permits(site, chance):
    def permit():
        vehicle = random_vehicle(site)
        load_sets = filter(None, [vehicle.load_set])
        return pb.Permit(vehicle_type=vehicle.type, load=vehicle.load, load_sets=load_sets)

    return [permit() for _ in range(site.random.randint(1, 2))] if site.chance(chance) else []


def random_edges(site, node, nodes):
    """The end node by edge name: under the site's own names, renumbered, parallel and new."""
    wanted = [(name, ends[0]) for name, (ends, _) in site.exits.get(node, {}).items()]
    others = [other for other in nodes if other != node]
    wanted += [(end, end) for end in site.random.sample(others, site.random.randint(0, 2))]
    edges = {}
    for name, end in wanted:
        for _ in range(site.random.choice([0, 1, 1, 1, 1, 2])):
            edges[name if site.chance(0.6) else f"e{site.random.randrange(12)}"] = end
    return {name: end for name, end in edges.items() if end in nodes}


def random_graph(site):
    nodes = [node for node in site.nodes if site.chance(0.95)] + [UNVISITED_NODE]
    return {node: random_edges(site, node, nodes) for node in nodes}


def random_map(site, graph):
    """Maps that number one site differently are the subject of test_places_model.py."""

    def sometimes(chance, low, high):
        return site.random.uniform(low, high) if site.chance(chance) else 0

    nodes = list(graph)
    site_map = pb.SiteMap(stations=[{"name": STATION, "nodes": site.random.sample(nodes, 2)}])
    placed_share = site.random.choice([0, 0.8, 1])
    for name in nodes:
        floor = "upstairs" if site.chance(0.1) else ""
        node = site_map.nodes.add(name=name, floor=floor, permits=random_permits(site, 0.05))
        if site.chance(placed_share):
            node.position.x, node.position.y = (site.random.uniform(-9, 9) for _ in "xy")
        for edge_name, end in graph[name].items():
            site_map.edges.add(
                from_node=name,
                to_node=end,
                name="" if edge_name == end else edge_name,
                length=sometimes(0.2, 1, 20),
                speed_limit=sometimes(0.2, 0.2, 2),
                seconds=sometimes(0.1, 1, 30),
                permits=random_permits(site, 0.12),
                locked=site.chance(0.03),
            )
    return site_map
