"""The nodes and actions that one request may not use, each by the kind of its veto."""

from harness import pb

from .episode import Try


def holds_for(scope, request):
    context = request.context
    return (
        (not scope.vehicle_types or request.vehicle.type in ("", *scope.vehicle_types))
        and (not scope.robots or request.robot in ("", *scope.robots))
        and (
            not scope.tags
            or any(t in scope.tags for t in (*context.all, *context.any, *context.prefer))
        )
    )


class Closures:
    def __init__(self, memory, request, goals, avoided_nodes):
        self.memory = memory
        resolve, layout = memory.resolve, memory.layout
        self.known_actions = {*memory.seen_ends, *layout.edges}
        # What each inhibition closes: nodes, or else actions.
        self.closed_by = {
            inhibition_id: self._closed_by(inhibition, goals)
            for inhibition_id, inhibition in memory.inhibitions.items()
            if holds_for(inhibition.scope, request)
        }
        # As (action, end), where an end of None stands for every one.
        self.closed_moves = {
            (action, resolve(inhibition.to_node) or None)
            for inhibition in map(memory.inhibitions.get, self.closed_by)
            for action in self._named_by(inhibition)
        }
        inhibited = set().union(*self.closed_by.values())
        self.nodes_by_kind = {
            pb.VETO_KIND_INHIBITED: inhibited - self.known_actions,
            pb.VETO_KIND_AVOIDED_NODE: avoided_nodes,
            pb.VETO_KIND_NOT_PERMITTED: layout.forbidden_nodes(request.vehicle),
            pb.VETO_KIND_OVER_CEILING: {
                resolve(node)
                for (node, attribute), value in memory.attributes.items()
                for ceiling in request.ceilings
                if attribute == ceiling.attribute and value > ceiling.max
            },
        }
        self.actions_by_kind = {
            pb.VETO_KIND_EDGE_INHIBITED: inhibited & self.known_actions,
            pb.VETO_KIND_AVOIDED_ACTION: {
                action
                for each in request.avoid_actions
                for action in memory.actions(each.node, each.name)
            },
            pb.VETO_KIND_NOT_PERMITTED: layout.forbidden_edges(request.vehicle),
            pb.VETO_KIND_OFF_MAP: self.known_actions - set(layout.edges) if layout else set(),
        }
        self.nodes = set().union(*self.nodes_by_kind.values())
        self.actions = set().union(*self.actions_by_kind.values())
        self.wholly_closed = {action for action, end in self.closed_moves if not end}.union(
            *(v for kind, v in self.actions_by_kind.items() if kind != pb.VETO_KIND_EDGE_INHIBITED)
        )

    def possible_ends(self, action):
        on_map = {self.memory.layout.ends[action]} if action in self.memory.layout.edges else set()
        return self.memory.seen_ends.get(action, set()) | on_map

    def shunned(self, action):
        """The closed ends that do not veto the action."""
        return {
            end
            for strayed, end in self.memory.outgrown_strays
            if strayed == action and end != action.node and self.bars(Try(action, end))
        }

    def closed_ends(self, action):
        return self.nodes & self.possible_ends(action) - {action.node} - self.shunned(action)

    def vetoes(self, action):
        return action in self.actions or bool(self.closed_ends(action))

    def bars(self, attempt):
        """Whether the step breaks a vote. An edge closed by its end bars only steps to there."""
        action, end = attempt[:2]
        return (
            end in self.nodes
            or action in self.wholly_closed
            or (end is not None and (action, end) in self.closed_moves)
        )

    def _closed_by(self, inhibition, goals):
        node, to_node = map(self.memory.resolve, (inhibition.node, inhibition.to_node))
        if not to_node and not inhibition.action:
            return set() if inhibition.no_transit and node in goals else {node}
        return {
            action
            for action in self._named_by(inhibition)
            if inhibition.action or (action, to_node) not in self.memory.outgrown_strays
        }

    def _named_by(self, inhibition):
        """The actions that a closure of an edge speaks of."""
        names = inhibition.node, inhibition.to_node, inhibition.action
        node, to_node, name = map(self.memory.resolve, names)
        named = self.memory.actions_once_called(node, name) if name else set()
        return {
            action
            for action in self.known_actions
            if (action in named if name else to_node and action.node == node)
            and (not to_node or to_node in self.possible_ends(action))
        }
