"""What every rule shares: the active episodes, the vetoes and the causes of "no route"."""

from collections import Counter, defaultdict

import networkx

from harness import pb

from .memory import Action


def tries_by_action(episodes):
    tries = defaultdict(list)
    for episode in episodes:
        for attempt in episode.tries:
            tries[attempt.action].append(attempt)
    return dict(tries)


def outcome_counts(tries):
    return Counter(attempt.end for attempt in tries)


def selects(context, tags):
    return (
        tags.issuperset(context.all)
        and (not context.any or not tags.isdisjoint(context.any))
        and tags.isdisjoint(context.none)
    )


class Situation:
    """One request against one state of memory."""

    def __init__(self, memory, request):
        self.memory = memory
        self.request = request
        self.goals = set(request.goals)
        self.known_nodes = {node for episode in memory.episodes for node in episode.nodes}
        self.closed = set(memory.inhibitions.values()) | set(request.avoid)
        self.avoided_actions = {Action(each.node, each.name) for each in request.avoid_actions}
        self.active = [each for each in memory.episodes if selects(request.context, each.tags)]
        prefer = set(request.context.prefer)
        self.preferred = [each for each in self.active if prefer and each.tags >= prefer]
        self.all_tries = tries_by_action(memory.episodes)
        self.active_tries = tries_by_action(self.active)
        self.open_tries = {
            action: tries for action, tries in self.active_tries.items() if not self.vetoed(action)
        }

    def closed_ends(self, action):
        return self.closed & set(outcome_counts(self.all_tries.get(action, []))) - {action.node}

    def vetoed(self, action):
        return action in self.avoided_actions or bool(self.closed_ends(action))

    def available(self, action):
        return not self.request.available_actions or action.name in self.request.available_actions

    def nodes_with_a_route(self, tries_of_actions):
        """The goals and the nodes from which these tries lead to one, each with its hops."""
        backward = networkx.DiGraph()
        backward.add_nodes_from(self.goals)
        for action, tries in tries_of_actions.items():
            backward.add_edges_from((end, action.node) for end in outcome_counts(tries) if end)
        return networkx.multi_source_dijkstra_path_length(backward, self.goals)

    def cause(self):
        """Why no rule can find a route, or None if there is one."""
        start = self.request.node
        if start not in self.known_nodes or self.goals.isdisjoint(self.known_nodes):
            return pb.CAUSE_UNKNOWN_NODE
        for tries, cause in [
            (self.all_tries, pb.CAUSE_NOTHING_REMEMBERED),
            (self.active_tries, pb.CAUSE_EXCLUDED_BY_CONTEXT),
            (self.open_tries, pb.CAUSE_CUT_OFF),
        ]:
            if start not in self.nodes_with_a_route(tries):
                return cause
        onward = set(self.nodes_with_a_route(self.open_tries)) - {start}
        for action, tries in self.open_tries.items():
            if action.node == start and self.available(action):
                if not onward.isdisjoint(outcome_counts(tries)):
                    return None
        return pb.CAUSE_NO_AVAILABLE_ACTION

    def unknown_tags(self):
        context = self.request.context
        named = {*context.all, *context.any, *context.none, *context.prefer}
        return named.difference(*(episode.tags for episode in self.memory.episodes))

    def unknown_nodes(self):
        return {self.request.node, *self.goals, *self.request.avoid} - self.known_nodes

    def unknown_actions(self):
        return self.avoided_actions - set(self.all_tries)
