"""What every rule shares: the active episodes, the vetoes and the causes of "no route"."""

from collections import Counter, defaultdict

import networkx

from harness import pb

from .closures import Closures


def tries_by_action(episodes):
    tries = defaultdict(list)
    for episode in episodes:
        for attempt in episode.tries:
            tries[attempt.action].append(attempt)
    return dict(tries)


def outcome_counts(tries):
    return Counter(attempt.end for attempt in tries)


def select(context, episodes):
    newest_us = max((episode.start_time_us for episode in episodes), default=0)

    def has_the_tags(tags):
        return (
            tags.issuperset(context.all)
            and (not context.any or not tags.isdisjoint(context.any))
            and tags.isdisjoint(context.none)
        )

    def is_good_enough(rating):
        if not context.HasField("min_rating"):
            return True
        return context.admit_unrated if rating is None else rating >= context.min_rating

    def is_in_time(start_us):
        return (
            (not context.since_us or start_us >= context.since_us)
            and (not context.before_us or start_us < context.before_us)
            and (
                not context.max_age_seconds or newest_us - start_us <= context.max_age_seconds * 1e6
            )
        )

    return [
        each
        for each in episodes
        if has_the_tags(each.tags)
        and is_good_enough(each.rating)
        and is_in_time(each.start_time_us)
    ]


def is_hard(context):
    return bool(context.all or context.any or context.none or context.HasField("min_rating"))


def hops_to(goals, tries_of_actions):
    """The goals and the nodes from which these tries lead to one, each with its hops."""
    backward = networkx.DiGraph()
    backward.add_nodes_from(goals)
    for action, tries in tries_of_actions.items():
        backward.add_edges_from((end, action.node) for end in outcome_counts(tries) if end)
    return networkx.multi_source_dijkstra_path_length(backward, goals) if goals else {}


class Situation:
    """One request against one state of memory."""

    def __init__(self, memory, request, now_us=0):
        self.depart_us = request.depart_us or now_us
        self.memory = memory
        self.request = request
        self.layout = memory.layout
        self.start = memory.resolve(request.node)
        self.available_names = {
            action.name
            for name in request.available_actions
            for action in memory.actions(self.start, name)
        }
        self.active = select(request.context, memory.episodes)
        prefer = set(request.context.prefer)
        self.preferred = [each for each in self.active if prefer and each.tags >= prefer]
        self.imitates = request.HasField("goal_episodes")
        self.models = list(filter(self._is_model, self.active))
        self.lacks_models = self.imitates and not self.models
        # Those whose votes are heard first.
        self.favoured = self.models or self.preferred
        self.goals = self.expand(request.goals) or {each.nodes[-1] for each in self.models}
        self.closures = Closures(memory, request, self.goals, self.expand(request.avoid))
        self.all_tries = self.legal_tries(memory.episodes, with_untravelled=True)
        self.trusts_map = not is_hard(request.context)
        self.active_tries = self.legal_tries(self.active, self.trusts_map)
        self.open_tries = {
            action: self._without_shunned(action, tries)
            for action, tries in self.active_tries.items()
            if not self.closures.vetoes(action)
        }

    def _without_shunned(self, action, tries):
        shunned = self.closures.shunned(action)
        return [each for each in tries if each.end not in shunned]

    def _is_model(self, episode):
        wanted = self.request.goal_episodes
        return episode.id in wanted.ids or (wanted.tags and episode.tags.issuperset(wanted.tags))

    def expand(self, names):
        stations = self.layout.stations
        return {node for name in names for node in stations.get(name, {self.memory.resolve(name)})}

    def legal_tries(self, episodes, with_untravelled):
        tries = tries_by_action(episodes)
        if not self.layout:
            return tries
        return {
            action: self.layout.tries_of_edge(action, tries.get(action, []), with_untravelled)
            for action in self.layout.edges
            if with_untravelled or action in tries
        }

    def named_moves(self, extra):
        """Those that lead on and that an entry of `extra_seconds` speaks of, as (action, end)."""
        is_edge = extra.to_node or extra.action
        origins, ends = self.expand([extra.node]), self.expand([extra.to_node or extra.node])
        named = {each for node in origins for each in self.memory.actions(node, extra.action)}
        return {
            (action, end)
            for action in (named if extra.action else self.closures.known_actions)
            for end in self.closures.possible_ends(action)
            if self.memory.moves_on(action, end)
            and (action.node in origins or not is_edge)
            and (end in ends or (is_edge and not extra.to_node))
        }

    def available(self, action):
        return not self.available_names or action.name in self.available_names

    def nodes_with_a_route(self, tries_of_actions):
        return hops_to(self.goals, tries_of_actions)

    def cause(self):
        """Why no rule can find a route, or None if there is one."""
        start, known = self.start, self.memory.known_nodes
        if start not in known or self.goals.isdisjoint(known) or self.lacks_models:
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

    def unknowns(self):
        """By field of the reply: what the request names and the memory lacks."""
        request, memory, context = self.request, self.memory, self.request.context
        tags = {*context.all, *context.any, *context.none, *context.prefer}
        avoided = self.closures.actions_by_kind[pb.VETO_KIND_AVOIDED_ACTION]
        edges = [each for each in request.extra_seconds if each.to_node or each.action]
        slow_nodes = [each.node for each in request.extra_seconds if each not in edges]
        return {
            "tags": tags.union(request.goal_episodes.tags).difference(
                *(episode.tags for episode in memory.episodes)
            ),
            "nodes": self.expand([request.node, *request.goals, *request.avoid, *slow_nodes])
            - memory.known_nodes,
            "actions": (avoided - self.closures.known_actions)
            | {
                memory.action(e.node, e.action or e.to_node)
                for e in edges
                if not self.named_moves(e)
            },
            "attributes": {each.attribute for each in request.ceilings}
            - {attribute for _, attribute in memory.attributes},
            "episode_ids": set(request.goal_episodes.ids) - {each.id for each in self.active},
        }
