"""A daemon and the oracle, told the same things."""

import contextlib
from dataclasses import replace

from google.protobuf.text_format import MessageToString

from harness import pb

from .checks import Expectation
from .memory import Memory
from .prediction import TRIAL_PERIOD
from .sites import UNKNOWN_NAME


def without(mapping, keys):
    return {key: value for key, value in mapping.items() if key not in keys}


@contextlib.contextmanager
def blaming(request):
    try:
        yield
    except AssertionError as failure:
        failure.add_note(f"request: {MessageToString(request, as_one_line=True, as_utf8=True)}")
        raise


class Trial:
    def __init__(self, daemon, site):
        self.daemon = daemon
        self.site = site
        self.memory = Memory()
        self._decisions = []
        self._issued_ids = set()

    @property
    def client(self):
        return self.daemon.client

    def remember(self, **changes):
        self.memory = replace(self.memory, **changes)

    def imprint(self, episodes):
        assert self.client.imprint(*episodes) == [episode.id for episode in episodes]
        self.remember(
            stored=self.memory.stored | {episode.id: episode for episode in episodes},
            imprints=self.memory.imprints + len(episodes),
        )

    def imprint_random(self, count):
        self.imprint([self.site.episode() for _ in range(count)])

    def open_trial(self):
        self.imprint_random(TRIAL_PERIOD - self.memory.imprints % TRIAL_PERIOD)

    def load_map(self, site_map):
        closures = [closure.id for closure in self.client.inhibitions()]
        self.client.call(
            "load_map", map=site_map, match_by_name=True, despite_inhibition_ids=closures
        )
        self.remember(site_map=site_map)

    def change_time_zone(self):
        name = self.site.random.choice(["Europe/Berlin", "Asia/Kathmandu", "America/St_Johns"])
        self.client.call("set_time_zone", name=name)
        self.remember(time_zone=name)

    def inhibit(self, request):
        inhibition_id = self._fresh(self.client.call("inhibit_node", request).inhibition_id)
        self.remember(inhibitions=self.memory.inhibitions | {inhibition_id: request})

    def inhibit_random(self):
        node = self.site.random.choice([*self.site.nodes, UNKNOWN_NAME])
        self.inhibit(pb.InhibitNodeRequest(node=node))

    def release_random(self):
        inhibition_id, inhibition = self.site.random.choice(list(self.memory.inhibitions.items()))
        node = self.client.release(inhibition_id).node
        assert self.memory.resolve(node) == self.memory.resolve(inhibition.node)
        self.remember(inhibitions=without(self.memory.inhibitions, {inhibition_id}))

    def change_something(self):
        if self.site.chance(0.65):
            self.imprint_random(self.site.random.choice([1, 1, 2, 5, 25]))
        elif len(self.memory.inhibitions) > self.site.random.randrange(2):
            self.release_random()
        else:
            self.inhibit_random()

    def restart(self, kill):
        self.daemon.restart(kill)
        if kill:
            # A crash may lose the latest decisions, and nothing else.
            self._decisions.clear()
        stored = [(each.id, each.nodes, set(each.tags)) for each in self.client.episodes()]
        assert stored == [(e.id, e.nodes, set(e.tags)) for e in self.memory.stored.values()]
        assert [each.id for each in self.client.inhibitions()] == list(self.memory.inhibitions)

    def ask(self, request):
        """Returns the daemon's reply, once the oracle has agreed with it."""
        reply = self.client.call("plan_step", request)
        now_us = request.depart_us or self.client.explain(reply.decision_id).decision.depart_us
        expectation = Expectation(self.memory, request, now_us)
        with blaming(request):
            expectation.check_reply(reply)
        self._fresh(reply.decision_id)
        if request.robot:
            # The oracle knows no trips under way, so the robot reports that it has arrived.
            self.client.plan(request.node, request.node, robot=request.robot)
        self._decisions.append((expectation, reply))
        return reply

    def check_past_decisions(self):
        """Explains each decision made since the last call."""
        while self._decisions:
            expectation, reply = self._decisions.pop()
            page_size = self.site.random.choice([0, 0, 7])
            pages = self.client.pages("explain", decision_id=reply.decision_id, page_size=page_size)
            with blaming(expectation.request):
                expectation.check_explanation(pages, reply, self.memory.stored)

    def interleave(self, change, new_request):
        """Asking the same things after every change exposes a stale cache."""
        site = self.site
        self.imprint_random(site.random.choice([0, 1, 3]) * len(site.nodes) + 1)
        standing_requests = [new_request() for _ in range(8)]
        standing_requests[0].ClearField("depart_us")
        for _ in range(3):
            for _ in range(6):
                change()
                for request in standing_requests + [new_request() for _ in range(3)]:
                    if site.chance(0.8):
                        self.ask(request)
            if site.chance(0.6):
                self.restart(kill=False)
            change()
            self.check_past_decisions()
            if site.chance(0.4):
                self.restart(kill=True)

    def _fresh(self, new_id):
        assert new_id and new_id not in self._issued_ids
        self._issued_ids.add(new_id)
        return new_id
