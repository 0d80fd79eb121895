"""What the daemon has been told."""

import functools
from collections import defaultdict
from dataclasses import dataclass, field

from harness import pb

from .episode import Action, Episode, ends_by_action
from .layout import Layout

TRIES_TO_OUTGROW = 100


@dataclass(frozen=True)
class Memory:
    """One version. A change makes a new one, so that past decisions keep theirs."""

    # Episode messages by ID, with their present tags and ratings.
    stored: dict = field(default_factory=dict)
    # InhibitNodeRequest by inhibition ID.
    inhibitions: dict = field(default_factory=dict)
    # Value by (node, attribute).
    attributes: dict = field(default_factory=dict)
    # New name by old name.
    aliases: dict = field(default_factory=dict)
    site_map: pb.SiteMap = field(default_factory=pb.SiteMap)
    # Forgotten episodes count too.
    imprints: int = 0
    time_zone: str = "UTC"

    def resolve(self, name):
        while name in self.aliases:
            name = self.aliases[name]
        return name

    def action(self, node, name, seen_ends=frozenset()):
        """What a name stands for: an edge of the map, if one matches."""
        action = Action(self.resolve(node), self.resolve(name))
        return self.layout.matching_edge(action, seen_ends) or action

    def actions(self, node, name):
        """The name of a node stands for every edge to it, unless an edge has that name."""
        action = Action(self.resolve(node), self.resolve(name))
        ends = {} if action in self.layout.edges else self.layout.ends
        return {edge for edge, end in ends.items() if (edge.node, end) == action} or {action}

    def actions_once_called(self, node, name):
        """Also the edge that the episodes' action of that name counts as."""
        stored = ends_by_action([Episode(each, self.resolve) for each in self.stored.values()])
        ends = stored.get((node, name))
        return self.actions(node, name) | ({self.action(node, name, ends)} if ends else set())

    def moves_on(self, action, end):
        if action in self.layout.edges:
            return end == self.layout.ends[action]
        return end not in (None, action.node)

    def failed(self, action, end):
        return end in (None, action.node) or self.meant_ends[action] not in (None, end)

    def reverse(self, action):
        ways_back = [
            other
            for other, end in self.meant_ends.items()
            if (other.node, end) == (self.meant_ends[action], action.node)
            and (not self.layout or other in self.layout.edges)
        ]
        return min(ways_back, default=None)

    @functools.cached_property
    def meant_ends(self):
        """None for an action that has several ends, and is named after none."""

        def meant_end(action, ends):
            others = ends - {None, action.node}
            return (
                action.name if action.name in others else min(others) if len(others) == 1 else None
            )

        return {a: meant_end(a, ends) for a, ends in self.seen_ends.items()} | self.layout.ends

    @functools.cached_property
    def outgrown_strays(self):
        """As (action, end)."""
        by_action = defaultdict(list)
        for attempt in sorted((t for e in self.episodes for t in e.tries), key=lambda t: t.order):
            by_action[attempt.action].append(attempt.end)
        return {
            (action, end)
            for action, ends in by_action.items()
            for end in set(ends[:-TRIES_TO_OUTGROW])
            if ends.count(end) == 1 and end != self.meant_ends[action]
        }

    @functools.cached_property
    def layout(self):
        return Layout(self.site_map, self.resolve)

    @functools.cached_property
    def episodes(self):
        """Each try's action is the edge that it counts as, if there is one."""
        episodes = [Episode(message, self.resolve) for message in self.stored.values()]
        edges = {each: self.action(*each, ends) for each, ends in ends_by_action(episodes).items()}
        for episode in episodes:
            episode.tries = [each._replace(action=edges[each.action]) for each in episode.tries]
        return episodes

    @functools.cached_property
    def seen_ends(self):
        return ends_by_action(self.episodes)

    @functools.cached_property
    def known_nodes(self):
        return set(self.layout.nodes).union(*(episode.nodes for episode in self.episodes))
