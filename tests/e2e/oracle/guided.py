"""The guided rule from its prices on: cost to go, gate, choice, subgoal and expectations."""

import functools
import math
from typing import NamedTuple

import numpy

from harness import pb

from .answer import Answer, Move, moving, nearly_equal, no_route, smallest
from .memory import Action
from .prices import Prices

LOSS_IN_TYPICAL_STEPS = 100


class Step(NamedTuple):
    action: Action
    next_node: str


def solve(chances, rewards):
    """The x for which x[n] = rewards[n] + sum of chances[n][m] x[m] over the m in rewards."""
    nodes = list(rewards)
    if not nodes:
        return {}
    matrix = numpy.array([[chances[row].get(column, 0) for column in nodes] for row in nodes])
    values = numpy.linalg.solve(numpy.eye(len(nodes)) - matrix, list(rewards.values()))
    return dict(zip(nodes, map(float, values)))


def at_most(left, right):
    return left < right or nearly_equal(left, right)


class GuidedRule:
    def __init__(self, situation):
        self.situation = situation
        self.request = situation.request
        self.prices = Prices(situation)
        self.estimates = self.prices.estimates
        self.hops = situation.nodes_with_a_route(situation.open_tries)
        self.usable = {node: [] for node in self.hops if node not in situation.goals}
        for action in situation.open_tries:
            if action.node in self.usable and self._onward_chances(action):
                self.usable[action.node].append(action)

    def answer(self):
        if cause := self.situation.cause():
            return no_route(cause)
        options = list(filter(self.situation.available, self.usable[self.request.node]))
        passing = self._gate(options)
        steps = [self._step(options)]
        while (node := steps[-1].next_node) not in self.situation.goals:
            steps.append(self.policy[node])
        moves = [self._move(steps[index:]) for index in range(len(steps))]
        return Answer(
            moving(moves[0], self.request, **self.expectations(steps[:1])),
            moves[0],
            [self._route_step(move) for move in moves],
            self._candidates(passing),
        )

    def _onward_chances(self, action):
        chances = self.estimates[action].chances
        return {end: chances[end] for end in chances if end in self.hops and end != action.node}

    def _leaving(self, action):
        """The cost of retrying the action until it leads on, and the chances of where to."""
        onward = self._onward_chances(action)
        chances = self.estimates[action].chances
        lost = sum(chance for end, chance in chances.items() if end not in self.hops)
        penalty = lost * LOSS_IN_TYPICAL_STEPS * self.prices.typical_step
        total = sum(onward.values())
        cost = (self.prices.price[action] + penalty) / total
        return cost, {end: chance / total for end, chance in onward.items()}

    def _cost(self, action, to_go=None):
        cost, chances = self._leaving(action)
        return cost + sum(chance * (to_go or self.to_go)[end] for end, chance in chances.items())

    @functools.cached_property
    def to_go(self):
        """Policy iteration, starting from fewest hops because that is sure to arrive."""
        policy = {
            node: min(actions, key=lambda each: min(map(self.hops.get, self._onward_chances(each))))
            for node, actions in self.usable.items()
        }
        while True:
            leaving = {node: self._leaving(action) for node, action in policy.items()}
            to_go = solve(
                {node: chances for node, (_, chances) in leaving.items()},
                {node: cost for node, (cost, _) in leaving.items()},
            ) | dict.fromkeys(self.situation.goals, 0)
            better = {
                node: action
                for node, actions in self.usable.items()
                for action in actions
                if self._cost(action, to_go) < self._cost(policy[node], to_go) * (1 - 1e-11)
            }
            if not better:
                return to_go
            policy |= better

    @functools.cached_property
    def policy(self):
        return {node: self._step(actions) for node, actions in self.usable.items()}

    def _progress(self, action, rivals):
        """The outcomes from which the goal is nearer than by the best of the rival actions."""
        here = min(map(self._cost, rivals))
        return [end for end in self._onward_chances(action) if not at_most(here, self.to_go[end])]

    def _slack(self, action, best):
        estimate = self.estimates[action]
        third = self.prices.price[action] / 3
        if not estimate.is_sure:
            return 0
        if not estimate.times:
            return third
        variance = estimate.variance_of_mean + self.estimates[best].variance_of_mean
        return min(third, math.sqrt(variance))

    def _gate(self, actions):
        best = min(smallest(actions, self._cost))
        return [
            action
            for action in actions
            if at_most(self._cost(action), self._cost(best) + self._slack(action, best))
            and self._progress(action, actions)
        ]

    def _step(self, options):
        most_voted = smallest(self._gate(options), lambda each: -len(self.prices.voters[each]))
        action = min(smallest(most_voted, self._cost))
        chances = self._onward_chances(action)
        likeliest = smallest(self._progress(action, options), lambda end: -chances[end])
        return Step(action, min(smallest(likeliest, self.to_go.get)))

    def _evidence(self, route):
        """The subgoal and the citations for the first step of a route."""
        electorates = [self.situation.preferred, self.situation.active]
        subgoals = [step.next_node for step in reversed(route[:-1])]
        searches = [("", episodes) for episodes in electorates]
        searches += [(node, episodes) for episodes in electorates for node in subgoals]
        for subgoal, episodes in searches:
            targets = {subgoal} if subgoal else self.situation.goals
            if cited := self.prices.reached_after(route[0].action, targets, episodes):
                return subgoal, cited
        raise AssertionError("some episode must have reached the next node")

    def _move(self, route):
        action, next_node = route[0]
        subgoal, cited = self._evidence(route)
        cites_preferred = set(cited).issubset(self.situation.preferred)
        only_preferred = cites_preferred and self.estimates[action].is_preferred
        fell_back = bool(self.request.context.prefer) and not only_preferred
        return Move(action, next_node, dict.fromkeys(cited, 1), subgoal, fell_back)

    def _seconds(self, action):
        return float(self.prices.mean_seconds(action)) if self.prices.is_timed else 0.0

    def _route_step(self, move):
        return {
            "node": move.action.node,
            "seconds": self._seconds(move.action),
            "chance": self.estimates[move.action].chances[move.next_node],
            **move.fields(self.request),
        }

    def expectations(self, steps):
        """For a robot that takes these steps while they go as planned, and this rule after."""
        actions = {node: step.action for node, step in self.policy.items()}
        actions |= {index: step.action for index, step in enumerate(steps)}
        chances = {state: dict(self.estimates[each].chances) for state, each in actions.items()}
        for index, step in enumerate(steps[:-1]):
            chances[index][index + 1] = chances[index].pop(step.next_node)
        goals = self.situation.goals
        arrival = solve(chances, {s: sum(chances[s].get(g, 0) for g in goals) for s in actions})

        def given_arrival(amount):
            weighted = {state: amount(action) * arrival[state] for state, action in actions.items()}
            return solve(chances, weighted)[0] / arrival[0] if arrival[0] > 1e-12 else 0.0

        return {
            "arrival_chance": arrival[0],
            "expected_steps": given_arrival(lambda action: 1),
            "expected_seconds": given_arrival(self._seconds),
        }

    def _candidates(self, passing):
        candidates = {}
        for action, estimate in self.estimates.items():
            if action.node != self.request.node or action not in self.situation.open_tries:
                continue
            is_usable = action in self.usable[action.node]
            veto = pb.VETO_KIND_NO_PROGRESS if is_usable else pb.VETO_KIND_DEAD_END
            candidates[action.name] = {
                "vote": float(len(self.prices.voters[action])),
                "price": self.prices.price[action],
                "cost": self._cost(action) if is_usable else 0.0,
                "seconds": estimate.mean or 0.0,
                "outcomes": [
                    {"node": end or "", "count": estimate.counts[end]}
                    for end in sorted(estimate.counts, key=lambda end: end or "")
                ],
            }
            if self.situation.available(action):
                kind = pb.VETO_KIND_UNSPECIFIED if action in passing else veto
                candidates[action.name]["veto"] = {"kind": kind}
        return candidates
