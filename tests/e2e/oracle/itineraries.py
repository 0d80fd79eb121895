"""Checks of trips with stops, from a station or an edge, and of alternative routes."""

import copy
import functools
import itertools
import math

from harness import pb

from .checks import assert_fields
from .episode import Action
from .guided import GuidedRule, Step
from .situation import Situation


class Itineraries:
    """Tries every order, and every node of each station."""

    def __init__(self, memory, request):
        self.memory, self.request = memory, request
        self.nodes_of = lambda name: Situation(memory, request).expand([name]) & memory.known_nodes
        self._costs_to = functools.cache(self._costs_to)

    def _costs_to(self, goals):
        request = copy.copy(self.request)
        request.goals[:] = goals
        return GuidedRule(Situation(self.memory, request)).policy.to_go

    def _cost(self, start, ends):
        """Each end is a set of nodes, of which all but the last have one."""
        total = 0
        for end in ends:
            total += self._costs_to(frozenset(end)).get(start, math.inf)
            start = min(end, default=None)
        return total

    def cheapest(self, start, first=None):
        """`first` is a node at which the first stop must be made."""
        request = self.request
        stops = [
            self.nodes_of(name) for name in (request.goals if request.visit_all else request.via)
        ]
        if request.visit_all:
            orders, last = itertools.permutations(each for each in stops if start not in each), []
        else:
            orders = [list(itertools.dropwhile(lambda each: start in each, stops))]
            last = [set().union(*map(self.nodes_of, request.goals))]
        return min(
            (
                self._cost(start, [*({node} for node in nodes), *last])
                for order in orders
                for nodes in itertools.product(*order)
                if first is None or nodes[0] == first
            ),
            default=math.inf,
        )


def heads_for(trial, reply):
    """The node that the reason names, or None if only one stop is left."""
    reason = trial.client.explain(reply.decision_id).decision.reason
    return reason.split("'")[1] if reason.startswith("on the way to") else None


def check_itinerary(trial, request):
    """Follows the advice to the end. Each step must be the plain one toward the best next stop."""
    request = copy.copy(request)
    whole = reply = trial.client.call("plan_step", request)
    if math.isinf(Itineraries(trial.memory, request).cheapest(request.node)):
        assert reply.status == pb.STATUS_NO_ROUTE and not reply.route and not reply.stops
        return
    for step in whole.route:
        assert (step.node, step.action) == (request.node, reply.action)
        assert step.next_node == reply.next_node
        plain = copy.copy(request)
        plain.ClearField("via")
        plain.visit_all, plain.goals[:] = False, reply.goals_left or request.goals
        if target := heads_for(trial, reply):
            best = Itineraries(trial.memory, request)
            target = trial.memory.resolve(target)
            assert math.isclose(
                best.cheapest(request.node, target), best.cheapest(request.node), rel_tol=1e-6
            )
            plain.goals[:] = [target]
        expected = trial.ask(plain)
        assert (reply.action, reply.episode_ids) == (expected.action, expected.episode_ids)
        request.node, request.via[:] = step.next_node, reply.via_left
        request.goals[:] = reply.goals_left or list(request.goals)
        reply = trial.client.call("plan_step", request)
    assert reply.status == pb.STATUS_AT_GOAL
    ends = [whole.route[stop.route_steps - 1].next_node for stop in whole.stops]
    assert ends == [stop.node for stop in whole.stops]
    if not request.visit_all:
        assert [stop.name for stop in whole.stops][:-1] == list(whole.via_left)
    else:
        assert sorted(stop.name for stop in whole.stops) == sorted(whole.goals_left)


def check_edge_position(trial, request):
    """The rest of the edge, and then the plan from its end."""
    reply = trial.client.call("plan_step", request)
    if reply.status == pb.STATUS_NO_ROUTE:
        return
    first, situation = reply.route[0], Situation(trial.memory, request)
    assert (first.node, first.action) in situation.open_tries
    assert situation.start == first.node or (
        request.on_edge.may_turn_back and situation.start == first.next_node
    )
    pages = trial.client.pages("explain", decision_id=reply.decision_id)
    cited = [each for page in pages for each in page.episode_ids]
    assert len(cited) == reply.episode_count == reply.utility
    assert cited[: len(reply.episode_ids)] == list(reply.episode_ids)
    onward = copy.copy(request)
    onward.ClearField("on_edge")
    onward.node = first.next_node
    assert list(reply.route[1:]) == list(trial.ask(onward).route)


def check_alternatives(trial, request):
    reply = trial.client.call("plan_step", request)
    plain = copy.copy(request)
    plain.max_alternatives = 0
    assert reply.route == trial.ask(plain).route
    situation = Situation(trial.memory, request, request.depart_us)
    assert len(reply.alternatives) <= request.max_alternatives
    for index, other in enumerate(reply.alternatives):
        rule, steps = GuidedRule(situation), list(other.route)
        assert [s.node for s in steps] == [situation.start, *(s.next_node for s in steps[:-1])]
        assert [s.next_node in situation.goals for s in steps] == [False] * len(steps[1:]) + [True]
        assert situation.available(Action(steps[0].node, steps[0].action))
        route = [Step(Action(s.node, s.action), s.next_node) for s in steps]
        assert_fields(steps, rule.route_steps(route), f"alternatives[{index}].route")
        seconds = sum(rule.passage_seconds(step.action) for step in route)
        prices = [rule.prices.quotes[s.node, s.action].price for s in reply.route]
        taken = {step.action for step in route}
        shared = sum(p for p, s in zip(prices, reply.route) if (s.node, s.action) in taken)
        assert_fields(
            other, {"expected_seconds": seconds, "overlap": shared / sum(prices)}, "other"
        )
        assert other.overlap <= 0.75 + 1e-6
        assert all(other.route != each.route for each in reply.alternatives[:index])
