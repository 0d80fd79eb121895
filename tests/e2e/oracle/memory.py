"""What the daemon has been told."""

import functools
from dataclasses import dataclass, field

from harness import pb

from .episode import Action, Episode, ends_by_action
from .layout import Layout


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
