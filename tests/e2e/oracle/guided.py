"""The guided rule from its prices on: cost to go, gate, choice, subgoal and expectations."""

import functools
import math

import numpy

from harness import pb

from .answer import Answer, Move, moving, nearly_equal, no_route, smallest
from .prices import Prices

LOSS_IN_TYPICAL_STEPS = 100


def solve(chances, rewards):
    """The x for which x[n] = rewards[n] + sum of chances[n][m] x[m] over the m in rewards."""
    nodes = list(rewards)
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
        self.hops = situation.nodes_with_a_route(
            {action: self.estimates[action].tries for action in situation.open_tries}
        )
        self.usable = {node: [] for node in self.hops if node not in situation.goals}
        for action in situation.open_tries:
            if action.node in self.usable and self._onward_chances(action):
                self.usable[action.node].append(action)

    def answer(self):
        if cause := self.situation.cause():
            return no_route(cause)
        options = list(filter(self.situation.available, self.usable[self.request.node]))
        narrowed = bool(self.request.available_actions)
        passing = self._gate(options, must_progress=not narrowed)
        actions = [self._choose(passing)]
        while (node := self._next_node(actions[-1])) not in self.situation.goals:
            actions.append(self.policy[node])
        moves = [self._move(actions[index:]) for index in range(len(actions))]
        return Answer(
            moving(moves[0], self.request, **self._expectations(actions[0])),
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
                if self._cost(action, to_go) < to_go[node] * (1 - 1e-12)
            }
            if not better:
                return to_go
            policy |= better

    @functools.cached_property
    def policy(self):
        return {node: self._choose(self._gate(actions)) for node, actions in self.usable.items()}

    def _progress(self, action):
        here = self.to_go[action.node]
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

    def _gate(self, actions, must_progress=True):
        best = min(smallest(actions, self._cost))
        return [
            action
            for action in actions
            if at_most(self._cost(action), self._cost(best) + self._slack(action, best))
            and (self._progress(action) or not must_progress)
        ]

    def _choose(self, actions):
        most_voted = smallest(actions, lambda action: -len(self.prices.voters[action]))
        return min(smallest(most_voted, self._cost))

    def _next_node(self, action):
        chances = self._onward_chances(action)
        likeliest = smallest(self._progress(action) or list(chances), lambda end: -chances[end])
        return min(smallest(likeliest, self.to_go.get))

    def _evidence(self, route):
        """The subgoal and the citations for the first action of a route."""
        action = route[0]
        if voters := self.prices.voters[action]:
            return "", voters
        for node in map(self._next_node, reversed(route)):
            is_goal = node in self.situation.goals
            targets = self.situation.goals if is_goal else {node}
            if cited := self.prices.reached_after(action, targets, self.situation.active):
                return "" if is_goal else node, cited
        raise AssertionError("some episode must have reached the next node")

    def _move(self, route):
        action = route[0]
        subgoal, cited = self._evidence(route)
        only_preferred = self.prices.is_preferred(action) and {*cited} <= {*self.prices.preferred}
        fell_back = bool(self.request.context.prefer) and not only_preferred
        return Move(action, self._next_node(action), dict.fromkeys(cited, 1), subgoal, fell_back)

    def _seconds(self, action):
        return float(self.prices.mean_seconds(action)) if self.prices.is_timed else 0.0

    def _route_step(self, move):
        return {
            "node": move.action.node,
            "seconds": self._seconds(move.action),
            "chance": self.estimates[move.action].chances[move.next_node],
            **move.fields(self.request),
        }

    def _expectations(self, first_action):
        # The first try is a state of its own, since `available_actions` holds for it alone.
        now = object()
        policy = {**self.policy, now: first_action}
        chances = {state: self.estimates[action].chances for state, action in policy.items()}
        goals = self.situation.goals
        arrival = solve(chances, {s: sum(chances[s].get(g, 0) for g in goals) for s in policy})

        def given_arrival(amount):
            weighted = {state: amount(action) * arrival[state] for state, action in policy.items()}
            return solve(chances, weighted)[now] / arrival[now]

        return {
            "arrival_chance": arrival[now],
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
                    {"node": end or "", "count": round(chance * len(estimate.tries))}
                    for end, chance in sorted(estimate.chances.items(), key=lambda e: e[0] or "")
                ],
            }
            if self.situation.available(action):
                kind = pb.VETO_KIND_UNSPECIFIED if action in passing else veto
                candidates[action.name]["veto"] = {"kind": kind}
        return candidates
