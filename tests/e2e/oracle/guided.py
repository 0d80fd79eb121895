"""The guided rule from its prices on: cost to go, gate, choice, subgoal and expectations."""

import functools
import math
from typing import NamedTuple

import numpy

from harness import pb

from .answer import Answer, Move, moving, nearly_equal, no_route, smallest
from .episode import Action
from .prices import Prices
from .situation import outcome_counts, tries_by_action

LOSS_IN_TYPICAL_STEPS = 100
DEAD_END_IN_TYPICAL_STEPS = 1000
MAX_COMPARED_ACTIONS = 32
MIN_VOTE_FOR_NEAR_TIES = 6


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
        self._leaving = functools.cache(self._leaving)
        self.hops = situation.nodes_with_a_route(situation.open_tries)
        self.usable = {node: [] for node in self.hops if node not in situation.goals}
        for action in situation.open_tries:
            if action.node in self.usable and self._onward_chances(action):
                self.usable[action.node].append(action)

    def answer(self):
        if cause := self.situation.cause():
            return no_route(cause)
        options = list(filter(self.situation.available, self.usable[self.situation.start]))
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
        penalty = self.prices.typical_step * sum(
            chance * (DEAD_END_IN_TYPICAL_STEPS if end else LOSS_IN_TYPICAL_STEPS)
            for end, chance in chances.items()
            if end not in self.hops
        )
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

    def _cheapest(self, actions):
        return min(smallest(actions, self._cost))

    def _next_node(self, action, rivals):
        chances = self._onward_chances(action)
        likeliest = smallest(self._progress(action, rivals) or chances, lambda end: -chances[end])
        return min(smallest(likeliest, self.to_go.get))

    def _variance_between(self, action, best):
        """That of the difference between two ways, up to where they meet."""
        compared = [action, best]
        heads = [self._next_node(each, [each]) for each in compared]
        while heads[0] != heads[1] and len(compared) < MAX_COMPARED_ACTIONS:
            behind = max(heads, key=self.to_go.get)
            if behind in self.situation.goals:
                break
            compared.append(self._cheapest(self.usable[behind]))
            heads[heads.index(behind)] = self._next_node(compared[-1], self.usable[behind])
        return sum(self.estimates[each].standard_error ** 2 for each in compared)

    def _slack(self, action, best):
        estimate = self.estimates[action]
        third = self.prices.price[action] / 3
        if not estimate.times:
            return third if estimate.is_sure else 0
        if not self.prices.voters[action]:
            return 0
        return min(third, 2 * math.sqrt(self._variance_between(action, best)))

    def _gate(self, actions):
        best = self._cheapest(actions)
        return [
            action
            for action in actions
            if at_most(self._cost(action), self._cost(best) + self._slack(action, best))
            and self._progress(action, actions)
        ]

    def _is_close(self, action, vote, top):
        if self.estimates[action].times:
            return vote > top / 2
        return top - vote < top / 5 and top - vote <= 3 * math.sqrt(top + vote)

    def _step(self, options):
        votes = {action: len(self.prices.voters[action]) for action in self._gate(options)}
        top = max(votes.values())
        if top >= MIN_VOTE_FOR_NEAR_TIES:
            action = min(each for each in votes if self._is_close(each, votes[each], top))
        else:
            action = self._cheapest([each for each in votes if votes[each] == top])
        return Step(action, self._next_node(action, options))

    def _evidence(self, route):
        """The subgoal and the citations for the first step of a route."""
        electorates = [self.situation.favoured, self.situation.active]
        subgoals = [step.next_node for step in reversed(route[:-1])]
        searches = [("", episodes) for episodes in electorates]
        searches += [(node, episodes) for episodes in electorates for node in subgoals]
        for subgoal, episodes in searches:
            targets = {subgoal} if subgoal else self.situation.goals
            if cited := self.prices.reached_after(route[0].action, targets, episodes):
                return subgoal, cited
        assert self.situation.layout, "some episode must have reached the next node"
        return "", []

    def _move(self, route):
        action, next_node = route[0]
        subgoal, cited = self._evidence(route)
        cites_favoured = bool(cited) and set(cited).issubset(self.situation.favoured)
        if self.request.context.prefer:
            fell_back = not (cites_favoured and self.estimates[action].is_preferred)
        else:
            fell_back = self.situation.imitates and not cites_favoured
        return Move(action, next_node, dict.fromkeys(cited, 1), subgoal, fell_back, not cited)

    def _seconds(self, action):
        seconds = self.prices.mean_seconds(action, self.prices.observed)
        return float(seconds) if self.prices.knows_seconds else 0.0

    def _route_step(self, move):
        return {
            "node": move.action.node,
            "seconds": self._seconds(move.action),
            "chance": self.prices.observed[move.action].chances[move.next_node],
            **move.fields(self.request),
        }

    def expectations(self, steps):
        """For a robot that takes these steps while they go as planned, and this rule after."""
        actions = {node: step.action for node, step in self.policy.items()}
        actions |= {index: step.action for index, step in enumerate(steps)}
        chances = {
            state: dict(self.prices.observed[each].chances) for state, each in actions.items()
        }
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
        tries = tries_by_action(self.situation.active)
        for action, estimate in self.prices.observed.items():
            if action.node != self.situation.start or action not in self.situation.open_tries:
                continue
            counts = outcome_counts(tries.get(action, []))
            is_usable = action in self.usable[action.node]
            veto = pb.VETO_KIND_NO_PROGRESS if is_usable else pb.VETO_KIND_DEAD_END
            candidates[action.name] = {
                "vote": float(len(self.prices.voters[action])),
                "price": self.prices.price[action],
                "cost": self._cost(action) if is_usable else 0.0,
                "seconds": estimate.mean or 0.0,
                "outcomes": [
                    {"node": end or "", "count": counts[end]}
                    for end in sorted(counts, key=lambda end: end or "")
                ],
            }
            if self.situation.available(action):
                kind = pb.VETO_KIND_UNSPECIFIED if action in passing else veto
                candidates[action.name]["veto"] = {"kind": kind}
        return candidates
