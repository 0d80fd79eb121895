"""Random lives of a site, against a model that knows physical places and not their names."""

import collections
import itertools
import random
import time

from harness import pb
from harness.site import Site, apart, converge

SIDE, METRES = 3, 10
PLACES = list(itertools.product(range(SIDE), repeat=2))
WAYS = [(a, b) for a in PLACES for b in PLACES if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]
YEAR_2099_US = 4_070_908_800 * 10**6


class Naming:
    """What one map and the renamings since call the places and the ways. Never changed."""

    def __init__(self, nodes, edges, renamed):
        self.nodes, self.edges, self.renamed = nodes, edges, renamed

    def shown(self, place):
        return self.renamed.get(place, self.nodes[place])

    def action(self, way):
        is_named_after_end = self.edges[way] in ("", self.nodes[way[1]])
        return self.shown(way[1]) if is_named_after_end else self.edges[way]

    def site_map(self):
        site_map = pb.SiteMap()
        for (x, y), name in self.nodes.items():
            site_map.nodes.add(name=name, position={"x": x * METRES, "y": y * METRES})
            site_map.stations.add(name=f"station {x} {y}", nodes=[name])
        for (a, b), name in self.edges.items():
            site_map.edges.add(from_node=self.nodes[a], to_node=self.nodes[b], name=name)
        return site_map


class World:
    def __init__(self, seed, gateways):
        self.random, self.gateways = random.Random(seed), gateways
        self.naming = Naming({}, {}, {})
        self.trips, self.closures, self.risks = {}, {}, {}
        self.fresh = itertools.count()

    def load_map(self, client):
        numbers = list(range(1, len(PLACES) + 3))
        nodes = dict(zip(PLACES, map(str, self.random.sample(numbers, len(numbers)))))
        if self.naming.nodes and self.random.random() < 0.6:
            nodes = dict(self.naming.nodes)
            a, b = self.random.choices(PLACES, k=2)
            nodes[a], nodes[b] = nodes[b], nodes[a]
        ways = [way for way in WAYS if self.random.random() < 0.95]
        prefix, first = self.random.choice(["e", "e", "", None]), self.random.randrange(3)
        edges = {way: "" if prefix is None else f"{prefix}{n}" for n, way in enumerate(ways, first)}
        self.naming = Naming(nodes, edges, self.naming.renamed)
        client.call("load_map", map=self.naming.site_map())

    def rename(self, client):
        place, renamed = self.random.choice(PLACES), dict(self.naming.renamed)
        if renamed and self.random.random() < 0.5:
            place = self.random.choice(list(renamed))
        new_name = "" if renamed.pop(place, None) else f"room {next(self.fresh)}"
        client.call("rename_node", node=self.naming.nodes[place], new_name=new_name)
        renamed |= {place: new_name} if new_name else {}
        self.naming = Naming(self.naming.nodes, self.naming.edges, renamed)

    def drive(self, client, naming):
        ways = [self.random.choice(list(naming.edges))]
        for _ in range(3):
            onward = [way for way in naming.edges if way[0] == ways[-1][1]]
            ways += self.random.sample(onward, min(1, len(onward)))
        places = [ways[0][0], *(way[1] for way in ways)]
        episode = pb.Episode(nodes=map(naming.nodes.get, places), seconds=[10] * len(ways))
        # An action without a name is named after its end, and that may be an edge's number.
        if any(map(str.isdigit, naming.edges.values())) or self.random.random() < 0.6:
            episode.actions[:] = map(naming.edges.get, ways)
        now_us = time.time_ns() // 1000
        episode.start_time_us = self.random.choice([0, 0, now_us, 10**6, YEAR_2099_US])
        self.trips[client.imprint(episode)[0]] = ways

    def close(self, client, naming):
        way = start, place = self.random.choice(list(naming.edges))
        x, y = (METRES * each for each in place)
        region = {"min_x": x - 1, "min_y": y - 1, "max_x": x + 1, "max_y": y + 1}
        closed, request = self.random.choice(
            [
                (place, {"node": naming.shown(place)}),
                (place, {"node": "station %d %d" % place}),
                (place, {"node": "", "region": region}),
                (way, {"node": naming.shown(start), "to_node": naming.shown(place)}),
                (way, {"node": naming.shown(start), "action": naming.action(way)}),
                (way, {"node": naming.nodes[start], "action": naming.action(way)}),
            ]
        )
        self.closures[client.inhibit(**request)] = closed

    def rate(self, client):
        place = self.random.choice(PLACES)
        self.risks[place] = self.random.choice([0, 0, 5])
        risk = {"node": self.naming.shown(place), "name": "risk", "value": self.risks[place]}
        client.call("set_node_attributes", set=[risk])

    def take_one(self, things):
        key = self.random.choice(list(things))
        del things[key]
        return key

    def step(self):
        gateway, *others = self.random.sample(self.gateways, len(self.gateways))
        client, before = gateway.client, self.naming
        changes = [self.load_map, self.load_map, self.rename]
        with apart(*others):
            self.random.choice([*changes, self.rate])(client)
            # A gateway that is cut off goes on with the names that it knows.
            for each, naming in [(gateway, self.naming), *((other, before) for other in others)]:
                self.drive(each.client, naming)
                if self.random.random() < 0.5:
                    self.close(each.client, naming)
        self.settle()
        while len(self.closures) > 3:
            client.release(self.take_one(self.closures))
        if self.random.random() < 0.2:
            client.call("forget_episodes", episode_ids=[self.take_one(self.trips)])
        if self.random.random() < 0.15:
            gateway.restart(kill=self.random.random() < 0.5)
        self.settle()

    def settle(self):
        if len(self.gateways) > 1:
            converge(*self.gateways)

    def check(self, client):
        naming = self.naming
        places = {naming.shown(place): place for place in PLACES}
        driven = collections.Counter(itertools.chain(*self.trips.values()))
        edges = {
            (places[e.from_node], places[e.to_node]): e for e in client.call("list_edges").edges
        }
        assert {way: (edges[way].action, edges[way].tries) for way in naming.edges} == {
            way: (naming.action(way), driven[way]) for way in naming.edges
        }
        closed = {*self.closures.values(), *(place for place, risk in self.risks.items() if risk)}
        open_ways = {way for way in naming.edges if way not in closed and way[1] not in closed}
        for start, goal in self.random.sample(WAYS, 12):
            reached = {start}
            for _ in PLACES:
                reached |= {b for a, b in open_ways if a in reached}
            ceilings = [{"attribute": "risk", "max": 1}]
            route = client.route(naming.shown(start), naming.nodes[goal], ceilings=ceilings)
            assert bool(route) == (goal in reached)
            route = [places[name] for name in route or []]
            assert set(zip(route, route[1:])) <= open_ways and route[-1:] in ([], [goal])

    def live(self, steps):
        self.load_map(self.gateways[0].client)
        self.settle()
        for _ in range(steps):
            self.step()
            for gateway in self.gateways:
                self.check(gateway.client)
        assert not any(gateway.client.call("check").damage for gateway in self.gateways)


def test_one_gateway(daemon, seed):
    World(seed, [daemon]).live(20)


def test_two_gateways(tmp_path, seed):
    with Site(tmp_path) as site:
        World(seed, [site.add(), site.add()]).live(6)
