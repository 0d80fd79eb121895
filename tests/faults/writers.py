"""Clients that each own a part of the database, and know what it may hold after a crash."""

import itertools
import random
from collections import Counter

from harness import CallError, pb

NODES = [f"n{number}" for number in range(30)]


class Writer:
    """Each of `changes` returns a call, its fields and the state that it leads to."""

    def __init__(self, name, seed):
        self.name = name
        self.random = random.Random(f"{name} {seed}")
        self.numbers = itertools.count()
        self.state = {}
        self.possible_state = None
        self.outcomes = Counter()

    def write(self, client, change):
        """Returns whether the outcome is known. If it is not, `verify` must come next."""
        call, fields, self.possible_state = change(self)
        try:
            reply = client.call(call, **fields)
        except CallError as error:
            if error.code == pb.ERROR_CODE_OUTCOME_UNKNOWN:
                self.outcomes["unknown"] += 1
                return False
            assert error.code == pb.ERROR_CODE_STORAGE, error
            assert "damaged" not in error.message, error
            self.outcomes["refused"] += 1
        else:
            if getattr(reply, "not_durable", False):
                self.outcomes["not durable"] += 1
                return False
            self.outcomes["acknowledged"] += 1
            self.state = self.possible_state
            self.note_reply(call, fields, reply)
        self.possible_state = None
        return True

    def write_at_random(self, client):
        return self.write(client, self.random.choice(self.changes))

    def verify(self, client):
        found = self.read(client)
        assert found in (self.state, self.possible_state), f"{self.name} lost or gained a write"
        self.state, self.possible_state = found, None

    def note_reply(self, call, fields, reply):
        pass


class EpisodeWriter(Writer):
    """Its state is the nodes, seconds and tags of each key."""

    MOST_EPISODES = 200

    def __init__(self, name, seed):
        super().__init__(name, seed)
        self.ids = {}

    def imprint(self):
        added = {}
        for _ in range(self.random.randint(1, 20)):
            nodes = [self.name, *self.random.sample(NODES, self.random.randint(1, 25)), "end"]
            seconds = [self.random.randint(1, 99) for _ in nodes[1:]]
            added[f"{self.name} {next(self.numbers)}"] = nodes, seconds, {self.name}
        episodes = [
            {"key": key, "nodes": nodes, "seconds": seconds, "tags": tags}
            for key, (nodes, seconds, tags) in added.items()
        ]
        return "imprint", {"episodes": episodes}, self.state | added

    def retag(self):
        if not self.state:
            return self.imprint()
        keys = self._some_keys(5)
        tag = f"tag {self.random.randrange(20)}"
        fields = {"episode_ids": [self.ids[key] for key in keys], "add_tags": [tag]}
        changed = {key: (*self.state[key][:2], self.state[key][2] | {tag}) for key in keys}
        return "annotate_episodes", fields, self.state | changed

    def forget(self):
        if not self.state:
            return self.imprint()
        keys = self._some_keys(max(2, len(self.state) - self.MOST_EPISODES))
        kept = {key: episode for key, episode in self.state.items() if key not in keys}
        return "forget_episodes", {"episode_ids": [self.ids[key] for key in keys]}, kept

    changes = [imprint, retag, forget, imprint]

    def _some_keys(self, count):
        return self.random.sample(sorted(self.state), min(count, len(self.state)))

    def note_reply(self, call, fields, reply):
        if call == "imprint":
            self.ids.update(zip((each["key"] for each in fields["episodes"]), reply.episode_ids))

    def read(self, client):
        episodes = client.episodes(context={"all": [self.name]})
        ids = {each.key: each.id for each in episodes}
        assert len(ids) == len(episodes), "an episode is there twice"
        assert all(self.ids.get(key, each) == each for key, each in ids.items()), "an ID changed"
        self.ids = ids
        return {e.key: (list(e.nodes), list(e.seconds), set(e.tags)) for e in episodes}


class ClosureWriter(Writer):
    """Its state is whether each closed node has a time to live."""

    def __init__(self, name, seed):
        super().__init__(name, seed)
        self.ids = {}

    def inhibit(self):
        node = f"{self.name} {next(self.numbers)}"
        return "inhibit_node", {"node": node}, self.state | {node: False}

    def renew(self):
        if not self.state:
            return self.inhibit()
        node = self.random.choice(sorted(self.state))
        expires = not self.state[node]
        fields = {"inhibition_id": self.ids[node], "ttl_seconds": 10**6 * expires}
        return "renew", fields, self.state | {node: expires}

    def release(self):
        if not self.state:
            return self.inhibit()
        node = self.random.choice(sorted(self.state))
        kept = {other: expires for other, expires in self.state.items() if other != node}
        return "release", {"inhibition_id": self.ids[node]}, kept

    changes = [inhibit, renew, release]

    def note_reply(self, call, fields, reply):
        if call == "inhibit_node":
            self.ids[fields["node"]] = reply.inhibition_id

    def read(self, client):
        inhibitions = [each for each in client.inhibitions() if each.node.startswith(self.name)]
        self.ids = {each.node: each.id for each in inhibitions}
        assert len(self.ids) == len(inhibitions), "a closure is there twice"
        return {each.node: each.expires_us > 0 for each in inhibitions}


class MapWriter(Writer):
    """Its state is the length of each edge."""

    def load(self):
        nodes = self.random.sample(NODES, 10)
        lengths = {edge: self.random.randint(1, 99) for edge in itertools.pairwise(nodes)}
        edges = [{"from_node": a, "to_node": b, "length": each} for (a, b), each in lengths.items()]
        return "load_map", {"map": {"nodes": [{"name": n} for n in nodes], "edges": edges}}, lengths

    changes = [load]

    def read(self, client):
        edges = client.call("get_map").map.edges if client.status().map_nodes else []
        return {(each.from_node, each.to_node): each.length for each in edges}


class Fleet:
    def __init__(self, seed):
        self.imprinters = [EpisodeWriter(f"robot {number}", seed) for number in (1, 2)]
        self.writers = [*self.imprinters, ClosureWriter("closures", seed), MapWriter("map", seed)]

    @property
    def outcomes(self):
        return sum((writer.outcomes for writer in self.writers), Counter())

    def make_each_change(self, client):
        for writer in self.writers[1:]:
            for change in writer.changes:
                if not writer.write(client, change):
                    break

    def verify(self, client):
        for writer in self.writers:
            writer.verify(client)
        episodes = [each for writer in self.imprinters for each in writer.state.values()]
        status = client.status()
        assert status.episodes == len(episodes)
        assert status.steps == sum(len(seconds) for _, seconds, _ in episodes)
        check = client.call("check")
        assert (check.damage, check.episodes) == ("", len(episodes))
        return check
