"""The published rules."""

import math

from harness import pb

from .answer import Answer, Move, moving, no_route, smallest
from .guided import GuidedRule
from .episode import Action

MAX_ROUTE_STEPS = 500


def visited(episode, nodes):
    return not nodes.isdisjoint(episode.nodes)


def centrality(episode, nodes):
    steps = len(episode.nodes) - 1
    spread = (steps + 1) / 4
    visits = [position for position, node in enumerate(episode.nodes) if node in nodes]
    return max((math.exp(-((t - steps / 2) ** 2) / (2 * spread**2)) for t in visits), default=0)


def outcome_weight(episode, action, end):
    return visited(episode, {end})


def graded_weight(episode, action, end):
    return centrality(episode, {end})


def action_occurred_weight(episode, action, end):
    return action in episode.actions


def first_action_weight(episode, action, end):
    return any(each.action == action for each in episode.tries[:1])


def product(weight, goal_state=visited):
    """An entry of W times one of the goal state, which is 1 if there are no `goals`."""

    def term(episode, action, end, goals):
        return weight(episode, action, end) * (goal_state(episode, goals) if goals else 1)

    return term


def pair_count_term(episode, action, end, goals):
    nodes = episode.nodes
    return sum(nodes[i] == end and nodes[j] in goals for j in range(len(nodes)) for i in range(j))


TERMS = {
    pb.RULE_OUTCOME: product(outcome_weight),
    pb.RULE_GRADED: product(graded_weight, centrality),
    pb.RULE_ACTION_OCCURRED: product(action_occurred_weight),
    pb.RULE_FIRST_ACTION: product(first_action_weight),
    pb.RULE_PAIR_COUNT: pair_count_term,
}
RULES_THAT_JUDGE_END_NODES = {pb.RULE_OUTCOME, pb.RULE_GRADED, pb.RULE_PAIR_COUNT}


class PublishedRule:
    def __init__(self, situation):
        self.situation = situation
        self.request = situation.request
        self.guided = GuidedRule(situation)

    def answer(self):
        cause = self.situation.cause()
        if cause == pb.CAUSE_UNKNOWN_NODE:
            return no_route(cause)
        options = self._first_options()
        move, rivals = self._decide(options)
        if not move:
            had_a_choice = cause == pb.CAUSE_NO_AVAILABLE_ACTION and options
            return no_route(pb.CAUSE_NO_EVIDENCE if had_a_choice or not cause else cause)
        moves = self._route(move) if self.request.want_route else []
        steps = [{"node": each.action.node, **each.fields(self.request)} for each in moves]
        if moves and moves[-1].next_node not in self.situation.goals:
            return no_route(pb.CAUSE_ROUTE_FAILED, route_steps=steps)
        votes = {each.action.name: {"vote": each.utility} for each in rivals}
        is_remembered = move.action in self.guided.estimates
        expectations = self.guided.expectations(moves or [move]) if is_remembered else {}
        return Answer(moving(move, self.request, trial=False, **expectations), move, steps, votes)

    def _is_silenced(self, episode):
        closures = self.situation.closures
        return any(map(closures.bars, episode.tries)) or visited(episode, closures.nodes)

    def _terms(self, action, end, episodes):
        term, goals = TERMS[self.request.rule], self.situation.goals
        if not self.request.goals and self.request.rule != pb.RULE_PAIR_COUNT:
            goal_sets = [None]
        else:
            goal_sets = [{goal} for goal in goals] if self.request.sum_goals else [goals]
        terms = {
            episode: float(sum(term(episode, action, end, each) for each in goal_sets))
            for episode in episodes
            if not self._is_silenced(episode)
        }
        return {episode: weight for episode, weight in terms.items() if weight}

    def _move(self, action, end, episodes, fell_back):
        terms = self._terms(action, end, episodes)
        tries = self.situation.active_tries.get(action, [])
        map_only = not terms and any(not each.order for each in tries)
        return Move(action, end, terms, "", fell_back, map_only)

    def _decide(self, options):
        """The winner among (action, end) pairs, or None, and the moves that were compared."""
        electorates = [(self.situation.models or self.situation.active, False)]
        if self.request.context.prefer:
            electorates = [(self.situation.preferred, False), (self.situation.active, True)]
        for episodes, fell_back in electorates:
            moves = [self._move(*each, episodes, fell_back) for each in options]
            winner = self._choose(moves)
            if winner and winner.terms:
                break
        return winner, moves

    def _remembered_options(self, node):
        for action in self.situation.open_tries:
            if action.node == node and (shares := self.guided.policy.shares(action)):
                yield action, min(smallest(shares, lambda end: -shares[end]))

    def _first_options(self):
        situation, start = self.situation, self.situation.start
        options = [each for each in self._remembered_options(start) if situation.available(each[0])]
        if self.request.rule in RULES_THAT_JUDGE_END_NODES and not situation.layout:
            open_nodes = situation.memory.known_nodes - situation.closures.nodes - {start}
            for name in open_nodes.intersection(situation.available_names):
                action = Action(start, name)
                if action not in situation.all_tries and not situation.closures.vetoes(action):
                    options.append((action, name))
        return options

    def _choose(self, options):
        def arriving(moves):
            return [move for move in moves if move.next_node in self.situation.goals]

        goal_first = self.request.want_route or self.request.rule == pb.RULE_PAIR_COUNT
        options = (goal_first and arriving(options)) or [move for move in options if move.terms]
        if not options:
            return None
        strongest = smallest(options, lambda move: -move.utility)
        return min(arriving(strongest) or strongest, key=lambda move: move.action)

    def _route(self, first):
        moves = [first]
        while moves[-1].next_node not in self.situation.goals and len(moves) < MAX_ROUTE_STEPS:
            taken = {move.action for move in moves}
            options = self._remembered_options(moves[-1].next_node)
            move, _ = self._decide([each for each in options if each[0] not in taken])
            if not move:
                break
            moves.append(move)
        return moves
