"""Compares the daemon's replies with the oracle's."""

import math
from dataclasses import replace

from harness import pb

from .answer import Answer
from .guided import GuidedRule
from .episode import Action
from .published import TERMS, PublishedRule
from .situation import Situation

RULES = {
    pb.RULE_UNSPECIFIED: GuidedRule,
    pb.RULE_GUIDED: GuidedRule,
    **dict.fromkeys(TERMS, PublishedRule),
}
MAX_VETOES = 64
MAX_MEASURED_CANDIDATES = 8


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

    def __init__(self, memory, request, now_us):
        self.request = request
        self.situation = Situation(memory, request, now_us)
        if self.situation.start in self.situation.goals and not self.situation.lacks_models:
            self.answer = Answer({"status": pb.STATUS_AT_GOAL, "action": "", "episode_ids": []})
        else:
            self.answer = RULES[request.rule](self.situation).answer()

    def check_reply(self, reply):
        assert_fields(reply, self.answer.response, "reply")
        route = self.answer.route_steps if self.request.want_route else []
        assert_fields(reply.route, route, "reply.route")
        assert self.situation.unknowns() == {
            "tags": set(reply.unknown_tags),
            "nodes": {self.situation.memory.resolve(node.name) for node in reply.unknown_nodes},
            "actions": set(map(self._action, reply.unknown_actions)),
            "attributes": set(reply.unknown_attributes),
            "episode_ids": set(reply.unknown_episode_ids),
        }
        times = reply.expected_seconds, reply.median_seconds, reply.p90_seconds
        assert 0 <= reply.median_seconds <= reply.p90_seconds
        assert {math.isinf(each) for each in times} == {reply.status == pb.STATUS_NO_ROUTE}
        assert all(times) or not any(times)
        assert bool(reply.no_route.message) == (reply.status == pb.STATUS_NO_ROUTE)
        if reply.no_route.cause == pb.CAUSE_CUT_OFF:
            self._check_cut(reply.no_route.vetoes)

    def _action(self, message):
        return self.situation.memory.action(message.node, message.name)

    def check_explanation(self, pages, reply, still_stored):
        decision = pages[0].decision
        reply_without_route = pb.PlanStepResponse()
        reply_without_route.CopyFrom(reply)
        reply_without_route.ClearField("route")
        assert decision.request == self.request
        assert decision.response == reply_without_route
        assert decision.reason
        assert decision.depart_us == self.situation.depart_us
        self._check_decisive(pages, reply)
        in_force = {inhibition.id for inhibition in pages[0].inhibitions}
        assert set(self.situation.closures.closed_by) <= in_force
        assert in_force <= set(self.situation.memory.inhibitions)
        self._check_contributors(pages, reply, still_stored)
        if self.answer.candidates is not None:
            self._check_candidates(decision.candidates)

    def _check_decisive(self, pages, reply):
        """Whether they do decide is for tests/e2e/test_decisive_episodes.py."""
        named = list(pages[0].decisive_episode_ids)
        newest_first = sorted(self.situation.active, key=lambda each: each.recency, reverse=True)
        assert named == [each.id for each in newest_first if each.id in set(named)]
        assert not any(page.decisive_episode_ids for page in pages[1:])
        by_episodes = pb.DECIDED_BY_VOTES, pb.DECIDED_BY_TIMES, pb.DECIDED_BY_FAILURES
        assert reply.decided_by in by_episodes or not named

    def _check_contributors(self, pages, reply, still_stored):
        move = self.answer.move
        kept = move and replace(
            move, terms={e: w for e, w in move.terms.items() if e.id in still_stored}
        )
        episode_ids = [each for page in pages for each in page.episode_ids]
        assert_fields(episode_ids, kept.ranking() if move else [], "episode_ids")
        assert pages[0].forgotten_count == reply.episode_count - len(episode_ids)
        assert set(pages[0].forgotten_episode_ids) == set(reply.episode_ids) - set(still_stored)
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
        ratings = [each.rating if each.HasField("rating") else None for each in contributors]
        assert ratings == [each.rating for each in episodes]

    def _check_candidates(self, candidates):
        node = self.situation.start
        remembered = {a.name for a in self.situation.closures.known_actions if a.node == node}
        names = [candidate.action for candidate in candidates]
        assert sorted(names) == sorted(remembered | set(self.answer.candidates))
        assert names[0] == self.answer.move.action.name
        for rank, candidate in enumerate(candidates):
            candidate.outcomes.sort(key=lambda outcome: outcome.node)
            expected = self.answer.candidates.get(candidate.action)
            if expected and rank >= MAX_MEASURED_CANDIDATES:
                expected = expected | {"route_steps": 0, "route_seconds": 0.0}
            assert_fields(candidate, expected or {}, f"candidate {candidate.action}")
            action = Action(node, candidate.action)
            if expected is None or not self.situation.available(action):
                self._check_veto(candidate.veto, action)

    def _check_veto(self, veto, action):
        """Where several vetoes apply the daemon may name any, but it must be true."""
        situation, closures = self.situation, self.situation.closures
        if veto.closed_node:
            assert veto.closed_node in closures.nodes_by_kind[veto.kind], f"false veto: {veto}"
            assert veto.closed_node in closures.closed_ends(action)
            witnesses = [
                episode.recency
                for episode in situation.memory.episodes
                if any((t.action, t.end) == (action, veto.closed_node) for t in episode.tries)
            ]
            assert veto.episode_id == max(witnesses, default=(0, 0))[1]
        else:
            is_true = {
                **{kind: action in actions for kind, actions in closures.actions_by_kind.items()},
                pb.VETO_KIND_UNAVAILABLE: not situation.available(action),
                pb.VETO_KIND_OUT_OF_CONTEXT: action not in situation.active_tries,
                pb.VETO_KIND_DEAD_END: action in situation.open_tries,
            }
            assert is_true.get(veto.kind), f"false veto of {action}: {veto}"
        if veto.closed_node or veto.kind == pb.VETO_KIND_EDGE_INHIBITED:
            subject = veto.closed_node or action
            closing = {each for each, closed in closures.closed_by.items() if subject in closed}
            assert set(veto.inhibition_ids) == closing

    def _check_cut(self, vetoes):
        """The vetoes named must be true, and enough by themselves to leave no route."""
        situation = self.situation
        rest = dict(situation.active_tries)
        for veto in vetoes:
            action = Action(veto.action.node, veto.action.name)
            assert action in situation.active_tries
            if situation.closures.vetoes(action):
                self._check_veto(veto, action)
            else:
                assert situation.closures.shunned(action)
            rest.pop(action, None)
        is_cut = situation.start not in situation.nodes_with_a_route(rest)
        assert is_cut or len(vetoes) == MAX_VETOES, f"these vetoes leave a route: {vetoes}"
