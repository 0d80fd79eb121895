"""Compares the daemon's replies with the oracle's."""

import math

from harness import pb

from .answer import Answer
from .guided import GuidedRule
from .memory import Action
from .published import TERMS, PublishedRule
from .situation import Situation

RULES = {
    pb.RULE_UNSPECIFIED: GuidedRule,
    pb.RULE_GUIDED: GuidedRule,
    **dict.fromkeys(TERMS, PublishedRule),
}
MAX_VETOES = 64


def assert_fields(actual, expected, path):
    """A dict names some fields of a message, a list gives all entries, and a set the choices."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_fields(getattr(actual, name), value, f"{path}.{name}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), f"{path} is {actual}, not {expected}"
        for index, (entry, value) in enumerate(zip(actual, expected)):
            assert_fields(entry, value, f"{path}[{index}]")
    elif isinstance(expected, set):
        assert actual in expected, f"{path} is {actual}, not one of {expected}"
    elif isinstance(expected, float):
        is_close = math.isclose(actual, expected, rel_tol=1e-6, abs_tol=1e-12)
        assert is_close, f"{path} is {actual}, not {expected}"
    else:
        assert actual == expected, f"{path} is {actual!r}, not {expected!r}"


class Expectation:
    """The right reply to one request, and the right explanation of it at any later time."""

    def __init__(self, memory, request):
        self.request = request
        self.situation = Situation(memory.snapshot(), request)
        if request.node in request.goals:
            self.answer = Answer({"status": pb.STATUS_AT_GOAL, "action": "", "episode_ids": []})
        else:
            self.answer = RULES[request.rule](self.situation).answer()

    def check_reply(self, reply):
        assert_fields(reply, self.answer.response, "reply")
        route = self.answer.route_steps if self.request.want_route else []
        assert_fields(reply.route, route, "reply.route")
        assert set(reply.unknown_tags) == self.situation.unknown_tags()
        assert {node.name for node in reply.unknown_nodes} == self.situation.unknown_nodes()
        unknown_actions = {Action(action.node, action.name) for action in reply.unknown_actions}
        assert unknown_actions == self.situation.unknown_actions()
        assert bool(reply.no_route.message) == (reply.status == pb.STATUS_NO_ROUTE)
        if reply.no_route.cause == pb.CAUSE_CUT_OFF:
            self._check_cut(reply.no_route.vetoes)

    def check_explanation(self, pages, reply):
        decision = pages[0].decision
        reply_without_route = pb.PlanStepResponse()
        reply_without_route.CopyFrom(reply)
        reply_without_route.ClearField("route")
        assert decision.request == self.request
        assert decision.response == reply_without_route
        assert decision.reason
        in_force = {inhibition.id: inhibition.node for inhibition in pages[0].inhibitions}
        assert in_force == self.situation.memory.inhibitions
        self._check_contributors(pages)
        if self.answer.candidates is not None:
            self._check_candidates(decision.candidates)

    def _check_contributors(self, pages):
        move = self.answer.move
        episode_ids = [each for page in pages for each in page.episode_ids]
        assert_fields(episode_ids, move.ranking() if move else [], "episode_ids")
        assert len(set(episode_ids)) == len(episode_ids)
        by_id = {episode.id: episode for episode in self.situation.memory.episodes}
        episodes = [by_id[each] for each in episode_ids]
        contributors = [each for page in pages for each in page.contributors]
        expected = [
            {"episode_id": e.id, "weight": float(move.terms[e]), "start_time_us": e.start_time_us}
            for e in episodes
        ]
        assert_fields(contributors, expected, "contributors")
        assert [set(each.tags) for each in contributors] == [each.tags for each in episodes]

    def _check_candidates(self, candidates):
        node = self.request.node
        remembered = {action.name for action in self.situation.all_tries if action.node == node}
        names = [candidate.action for candidate in candidates]
        assert sorted(names) == sorted(remembered | set(self.answer.candidates))
        assert names[0] == self.answer.move.action.name
        for candidate in candidates:
            candidate.outcomes.sort(key=lambda outcome: outcome.node)
            expected = self.answer.candidates.get(candidate.action)
            assert_fields(candidate, expected or {}, f"candidate {candidate.action}")
            action = Action(node, candidate.action)
            if expected is None or not self.situation.available(action):
                self._check_veto(candidate.veto, action)

    def _check_veto(self, veto, action):
        """Where several vetoes apply the daemon may name any, but it must be true."""
        situation = self.situation
        inhibitions = situation.memory.inhibitions
        is_true = {
            pb.VETO_KIND_INHIBITED: veto.closed_node in inhibitions.values(),
            pb.VETO_KIND_AVOIDED_NODE: veto.closed_node in self.request.avoid,
            pb.VETO_KIND_AVOIDED_ACTION: action in situation.avoided_actions,
            pb.VETO_KIND_UNAVAILABLE: not situation.available(action),
            pb.VETO_KIND_OUT_OF_CONTEXT: action not in situation.active_tries,
            pb.VETO_KIND_DEAD_END: action in situation.open_tries,
        }
        assert is_true.get(veto.kind), f"false veto of {action}: {veto}"
        if veto.closed_node:
            assert veto.closed_node in situation.closed_ends(action)
            witnesses = [
                episode
                for episode in situation.memory.episodes
                if any((t.action, t.end) == (action, veto.closed_node) for t in episode.tries)
            ]
            assert veto.episode_id == max(witnesses, key=lambda episode: episode.recency).id
            closing = {each for each, node in inhibitions.items() if node == veto.closed_node}
            assert set(veto.inhibition_ids) == closing

    def _check_cut(self, vetoes):
        """The vetoes named must be true, and enough by themselves to leave no route."""
        situation = self.situation
        rest = dict(situation.active_tries)
        for veto in vetoes:
            action = Action(veto.action.node, veto.action.name)
            assert situation.vetoed(action) and action in situation.active_tries
            self._check_veto(veto, action)
            rest.pop(action, None)
        is_cut = self.request.node not in situation.nodes_with_a_route(rest)
        assert is_cut or len(vetoes) == MAX_VETOES, f"these vetoes leave a route: {vetoes}"
