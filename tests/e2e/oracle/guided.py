"""The guided rule from its prices on: cost to go, choice, subgoal and expectations."""

import functools
from typing import NamedTuple

import numpy

from harness import pb

from .answer import Answer, Move, moving, nearly_equal, no_route, smallest
from .episode import Action
from .prices import Prices
from .situation import outcome_counts, tries_by_action

DEAD_END_IN_TYPICAL_STEPS = 1000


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


class Policy:
    """The best action at every node, by one list of prices."""

    def __init__(self, prices, price_list):
        self.situation = situation = prices.situation
        self.prices = prices
        self.price_list = price_list
        self._leaving = functools.cache(self._leaving)
        self.hops = situation.nodes_with_a_route(situation.open_tries)
        self.usable = {node: [] for node in self.hops if node not in situation.goals}
        for action in situation.open_tries:
            if action.node in self.usable and self._onward_chances(action):
                self.usable[action.node].append(action)

    def shares(self, action):
        """Of the tries that moved on. No route relies on a stray into a closed node."""
        onward = self.prices.estimates[action].onward
        shunned = self.situation.closures.shunned(action)
        return {end: onward[end] / sum(onward.values()) for end in onward if end not in shunned}

    def _onward_chances(self, action):
        return {end: share for end, share in self.shares(action).items() if end in self.hops}

    def _leaving(self, action):
        """The cost of repeating the action until there is a way on, and the chances of where."""
        onward = self._onward_chances(action)
        dead = sum(share for end, share in self.shares(action).items() if end not in onward)
        penalty = DEAD_END_IN_TYPICAL_STEPS * self.prices.scale.typical_step * dead
        total = sum(onward.values())
        cost = (self.price_list[action] + penalty) / total
        return cost, {end: chance / total for end, chance in onward.items()}

    def cost(self, action, to_go=None):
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
                if self.cost(action, to_go) < self.cost(policy[node], to_go) * (1 - 1e-12)
            }
            if not better:
                return to_go
            policy |= better

    @functools.cached_property
    def steps(self):
        return {node: self.choose(actions) for node, actions in self.usable.items()}

    def progress(self, action, rivals):
        """The outcomes from which the goal is nearer than by the best of the rival actions."""
        here = min(map(self.cost, rivals))
        lower = [
            end for end in self._onward_chances(action) if self.to_go[end] < here * (1 - 1e-13)
        ]
        return [end for end in lower if not nearly_equal(self.to_go[end], here)] or lower

    def next_node(self, action, rivals):
        chances = self._onward_chances(action)
        likeliest = smallest(self.progress(action, rivals), lambda end: -chances[end])
        return min(smallest(likeliest, self.to_go.get))

    def cheapest(self, actions):
        return smallest([each for each in actions if self.progress(each, actions)], self.cost)

    def choose(self, actions):
        action = min(self.cheapest(actions), key=lambda each: (-self.prices.votes[each], each))
        return Step(action, self.next_node(action, actions))

    @functools.cached_property
    def options(self):
        return list(filter(self.situation.available, self.usable[self.situation.start]))

    def route_after(self, step):
        route = [step]
        while (node := route[-1].next_node) not in self.situation.goals:
            route.append(self.steps[node])
        return route

    @functools.cached_property
    def route(self):
        return self.route_after(self.choose(self.options))


class GuidedRule:
    def __init__(self, situation):
        self.situation = situation
        self.request = situation.request
        self.prices = Prices(situation)
        self.estimates = self.prices.estimates
        self.policy = Policy(self.prices, self.prices.price_list())

    def answer(self):
        if cause := self.situation.cause():
            return no_route(cause)
        usual_route = self.policy.route
        if price_list := self.prices.trial_price_list():
            on_trial = Policy(self.prices, price_list)
            self.policy = on_trial if on_trial.route != usual_route else self.policy
        route = self.policy.route
        move = self._move(route)
        fields = {"trial": route != usual_route, **self.expectations(route[:1])}
        fields["decided_by"] = self._possible_reasons(usual_route)
        return Answer(
            moving(move, self.request, **fields), move, self.route_steps(route), self._candidates()
        )

    def route_steps(self, route):
        return [self._route_step(self._move(route[index:])) for index in range(len(route))]

    def _possible_reasons(self, usual_route):
        """What may have decided. tests/e2e/test_reasons.py pins each kind down."""
        situation, scale = self.situation, self.prices.scale
        winner = self.policy.route[0].action
        if winner != usual_route[0].action:
            return {pb.DECIDED_BY_TRIAL}
        usable = self.policy.usable[situation.start]
        if any(
            at_most(self.policy.cost(a), self.policy.cost(winner))
            for a in usable
            if not situation.available(a)
        ):
            return {pb.DECIDED_BY_CLOSURE}
        known = situation.closures.known_actions
        if sum(action.node == situation.start for action in known) == 1:
            return {pb.DECIDED_BY_NO_ALTERNATIVE}
        if self.policy.route == usual_route and any(self.prices.delays.values()):
            undelayed = self.prices.price_list(with_delays=False)
            if Policy(self.prices, undelayed).route[0].action != winner:
                return {pb.DECIDED_BY_EXTRA_SECONDS}
        summaries = [each.summary for each in self.estimates.values()]
        is_possible = {
            pb.DECIDED_BY_NO_ALTERNATIVE: True,
            pb.DECIDED_BY_CLOSURE: situation.available_names
            or any(map(situation.closures.vetoes, known)),
            pb.DECIDED_BY_TRIAL: self.policy.route != usual_route,
            pb.DECIDED_BY_EXTRA_SECONDS: any(self.prices.delays.values()),
            pb.DECIDED_BY_TIMES: scale.is_measured,
            pb.DECIDED_BY_FAILURES: any(
                len(each.onward) > 1 or sum(each.onward.values()) < 1
                for each in self.estimates.values()
            ),
            pb.DECIDED_BY_VOTES: any(self.prices.votes.values())
            or not all(each.has_times for each in summaries),
            pb.DECIDED_BY_MAP: situation.layout and scale.is_in_seconds,
            pb.DECIDED_BY_STEPS: not all(each.timing.usual for each in summaries),
        }
        return {reason for reason, possible in is_possible.items() if possible}

    def _evidence(self, route):
        """The subgoal and the citations for the first step of a route."""
        situation = self.situation
        action, next_node = route[0]
        relied_on = next_node if situation.memory.failed(action, next_node) else None
        electorates = [situation.favoured, situation.active]
        subgoals = ["", *(step.next_node for step in reversed(route[:-1]))]
        searches = [] if relied_on else [("", episodes) for episodes in electorates]
        searches += [(node, episodes) for episodes in electorates for node in subgoals]
        for subgoal, episodes in searches:
            targets = {subgoal} if subgoal else situation.goals
            if cited := self.prices.reached_after(action, targets, episodes, relied_on):
                return subgoal, cited
        assert situation.layout, "some episode must have reached the next node"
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

    def passage_seconds(self, action):
        seconds = self.prices.quotes[action].seconds + self.prices.delays[action]
        return float(seconds * self.prices.knows_seconds)

    def _try_seconds(self, action):
        return self.passage_seconds(action) / self.prices.quotes[action].tries

    def _route_step(self, move):
        action = move.action
        return {
            "node": action.node,
            "seconds": self._try_seconds(action),
            "measured": bool(self.estimates[action].summary.timing.usual),
            "chance": self.policy.shares(action)[move.next_node]
            * self.prices.quotes[action].chance,
            **move.fields(self.request),
        }

    def _try_chances(self, action):
        estimate, leaving = self.estimates[action], 1 / self.prices.quotes[action].tries
        onward = sum(estimate.onward.values())
        moving_on = leaving * onward / (onward + estimate.lost)
        ends = {end: moving_on * share for end, share in self.policy.shares(action).items()}
        lost = leaving - moving_on
        return {action.node: 1 - lost - sum(ends.values()), **ends}

    def expectations(self, steps):
        """For a robot that takes these steps while they go as planned, and this rule after."""
        actions = {node: step.action for node, step in self.policy.steps.items()}
        actions |= {index: step.action for index, step in enumerate(steps)}
        chances = {state: self._try_chances(action) for state, action in actions.items()}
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
            "expected_seconds": given_arrival(self._try_seconds),
        }

    def _route_measures(self, action):
        """Of the route that begins with an action that makes progress."""
        policy = self.policy
        route = policy.route_after(Step(action, policy.next_node(action, policy.options)))
        # With the best action unavailable, a way may join the winner's at the start.
        if self.situation.available_names and action != policy.route[0].action:
            return {}
        seconds = sum(self.passage_seconds(step.action) for step in route)
        return {"route_steps": len(route), "route_seconds": seconds}

    def _candidates(self):
        candidates, policy = {}, self.policy
        tries = tries_by_action(self.situation.active)
        for action in self.situation.open_tries:
            if action.node != self.situation.start:
                continue
            counts = outcome_counts(tries.get(action, []))
            is_usable = action in policy.usable[action.node]
            is_timed = self.estimates[action].summary.timing.usual
            candidate = candidates[action.name] = {
                "vote": float(self.prices.votes[action]),
                "price": float(policy.price_list.get(action, 0)),
                "cost": policy.cost(action) if is_usable else 0.0,
                "seconds": self._try_seconds(action) if is_timed else 0.0,
                "outcomes": [
                    {"node": end or "", "count": counts[end]}
                    for end in sorted(counts, key=lambda end: end or "")
                ],
            }
            if self.situation.available(action):
                veto = pb.VETO_KIND_NO_PROGRESS if is_usable else pb.VETO_KIND_DEAD_END
                is_tied = action in policy.cheapest(policy.options)
                candidate["veto"] = {"kind": pb.VETO_KIND_UNSPECIFIED if is_tied else veto}
            if action in policy.options and policy.progress(action, policy.options):
                candidate |= self._route_measures(action)
        return candidates
