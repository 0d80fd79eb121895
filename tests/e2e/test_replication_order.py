"""Whatever the order of delivery, gateways come to the same memory and give the same answers."""

import contextlib

from harness import CallError, pb
from harness.site import NAME, Site, apart, converge
from oracle.random_maps import random_graph, random_map
from oracle.sites import TAGS, RandomSite
from support import FORECAST_FIELDS

POSES = [{"x": x, "y": y} for x in (1, 4, 8) for y in (1, 4)]


class Operator:
    """Makes random changes, and keeps account of the episodes that must remain."""

    def __init__(self, seed):
        self.site = RandomSite(seed)
        self.random = self.site.random
        self.runs = [self.new_run(number) for number in range(40)]
        self.imprinted, self.forgotten = set(), set()

    def new_run(self, number):
        episode = self.site.episode()
        if self.site.chance(0.1):
            episode = pb.Episode(codes=[{"bits": [self.random.randrange(4), 9]} for _ in "ab"])
        episode.id, episode.key = 0, f"run {number}"
        if self.site.chance(0.5):
            episode.start_time_us = 0
        return episode

    def imprint(self, client):
        runs = [each for each in self.random.sample(self.runs, 6) if each.key not in self.forgotten]
        client.imprint(*runs)
        self.imprinted |= {each.key for each in runs}

    def some_episodes(self, client, most):
        episodes = client.episodes()
        return self.random.sample(episodes, min(most, len(episodes)))

    def annotate(self, client):
        added, removed = self.random.sample(TAGS, 2)
        rating = self.random.choice([{}, {"rating": self.random.random()}, {"clear_rating": True}])
        ids = [each.id for each in self.some_episodes(client, 8)]
        client.call(
            "annotate_episodes", episode_ids=ids, add_tags=[added], remove_tags=[removed], **rating
        )

    def forget(self, client):
        episodes = self.some_episodes(client, 2)
        client.call("forget_episodes", episode_ids=[each.id for each in episodes])
        self.forgotten |= {each.key for each in episodes}

    def inhibit(self, client):
        client.inhibit(self.random.choice(self.site.nodes), ttl_seconds=self.ttl())

    def ttl(self):
        return self.random.choice([0, 1000, 2000])

    def renew_or_release(self, client):
        for closure in client.inhibitions():
            if self.site.chance(0.3):
                client.call("renew", inhibition_id=closure.id, ttl_seconds=self.ttl())
            elif self.site.chance(0.7):
                client.release(closure.id)

    def rename(self, client):
        node, other = self.random.sample(self.site.nodes[:4], 2)
        client.call("rename_node", node=node, new_name=self.random.choice([other, ""]), merge=True)

    def set_attribute(self, client):
        entry = {"node": self.random.choice(self.site.nodes), "name": "risk"}
        field = self.random.choice(["set", "set", "remove"])
        client.call("set_node_attributes", **{field: [{**entry, "value": self.random.random()}]})

    def load_map(self, client):
        site_map = pb.SiteMap(format="none")
        if self.site.chance(0.4):
            site_map = random_map(self.site, random_graph(self.site))
        with contextlib.suppress(CallError):
            client.call("load_map", map=site_map, match_by_name=self.site.chance(0.8))

    def set_time_zone(self, client):
        client.call("set_time_zone", name=self.random.choice(["UTC", "Asia/Tokyo", "-03:30"]))

    def drive(self, client):
        bounds = {"max_x": self.random.choice([5, 9]), "max_y": 5}
        with contextlib.suppress(CallError):
            client.call(
                "define_arena", arena=dict(bounds=bounds, waypoint_count=9, place_cell_count=9)
            )
        client.imprint({"poses": self.random.sample(POSES, 2)})

    CHANGES = [imprint, annotate] * 3 + [renew_or_release, inhibit] * 2
    CHANGES += [forget, rename, rename, set_attribute, load_map, set_time_zone, drive]

    def change_something(self, client):
        with contextlib.suppress(CallError):
            self.random.choice(self.CHANGES)(self, client)

    def questions(self):
        requests = [self.site.request(rule) for rule in pb.Rule.values() for _ in range(6)]
        for request in requests[::4]:
            request.ceilings.add(attribute="risk", max=0.5)
        return requests


def answers(client, requests):
    replies = client.pipeline("plan_step", requests)
    for reply in replies:
        reply.decision_id = 0
        # The order of a sum shows in its last bits.
        for field in FORECAST_FIELDS:
            setattr(reply, field, float(f"{getattr(reply, field):.9g}"))
    return replies


def test_any_order_of_delivery_leads_to_the_same_memory_and_answers(tmp_path, seed):
    operator = Operator(seed)
    with Site(tmp_path) as site, site.broker.connect() as listener:
        listener.overhear(f"enad.{NAME}.*.*.record.>")
        gateways = [site.add() for _ in range(3)]
        for _ in range(4):
            converge(*gateways)
            with apart(*operator.random.sample(gateways, 2)):
                for _ in range(20):
                    operator.change_something(operator.random.choice(gateways).client)
        known = converge(*gateways)
        keys = [each.key for each in known["episodes"] if each.key]
        assert sorted(keys) == sorted(operator.imprinted - operator.forgotten)

        listener.api("INFO")
        records = listener.overheard + operator.random.sample(listener.overheard, 20)
        operator.random.shuffle(records)
        other_broker = site.add_broker()
        shuffled = site.add(broker=other_broker)
        converge(shuffled)
        with other_broker.connect() as publisher:
            for subject, record in records:
                assert "seq" in publisher.request(subject, record)
                # Gives it time to take most records in one by one.
                shuffled.client.call("list_node_attributes")
        shuffled.restart(kill=True)

        everyone = [*gateways, shuffled, site.add()]
        assert converge(*everyone) == known
        requests = operator.questions()
        expected = answers(gateways[0].client, requests)
        for gateway in everyone:
            assert answers(gateway.client, requests) == expected
            assert not gateway.client.status().replication.records_refused
            assert not gateway.client.call("check").damage
