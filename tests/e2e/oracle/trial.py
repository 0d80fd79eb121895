"""A daemon and the oracle, told the same things."""

import contextlib

from google.protobuf.text_format import MessageToString

from .checks import Expectation
from .memory import Episode, Memory
from .sites import UNKNOWN_NAME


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
        self.episodes = []
        self._decisions = []
        self._issued_ids = set()

    def imprint(self, episodes):
        assert self.daemon.client.imprint(*episodes) == [episode.id for episode in episodes]
        self.episodes += episodes
        self.memory.episodes += map(Episode, episodes)

    def imprint_random(self, count):
        self.imprint([self.site.episode() for _ in range(count)])

    def inhibit_random(self):
        node = self.site.random.choice([*self.site.nodes, UNKNOWN_NAME])
        self.memory.inhibitions[self._fresh(self.daemon.client.inhibit(node))] = node

    def release_random(self):
        inhibition_id = self.site.random.choice(list(self.memory.inhibitions))
        node = self.daemon.client.release(inhibition_id).node
        assert node == self.memory.inhibitions.pop(inhibition_id)

    def restart(self, kill):
        self.daemon.restart(kill)
        if kill:
            # A crash may lose the latest decisions, and nothing else.
            self._decisions.clear()
        client = self.daemon.client
        assert [each.id for each in client.episodes()] == [each.id for each in self.episodes]
        assert {each.id: each.node for each in client.inhibitions()} == self.memory.inhibitions

    def ask(self, request):
        """Returns the daemon's reply, once the oracle has agreed with it."""
        reply = self.daemon.client.call("plan_step", request)
        expectation = Expectation(self.memory, request)
        with blaming(request):
            expectation.check_reply(reply)
        self._fresh(reply.decision_id)
        self._decisions.append((expectation, reply))
        return reply

    def check_past_decisions(self):
        """Explains each decision made since the last call."""
        while self._decisions:
            expectation, reply = self._decisions.pop()
            page_size = self.site.random.choice([0, 0, 7])
            pages = self.daemon.client.pages(
                "explain", decision_id=reply.decision_id, page_size=page_size
            )
            with blaming(expectation.request):
                expectation.check_explanation(pages, reply)

    def _fresh(self, new_id):
        assert new_id and new_id not in self._issued_ids
        self._issued_ids.add(new_id)
        return new_id
