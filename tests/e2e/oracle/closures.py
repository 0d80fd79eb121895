"""The nodes and actions that one request may not use, each by the kind of its veto."""

from harness import pb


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

    def possible_ends(self, action):
        on_map = {self.memory.layout.ends[action]} if action in self.memory.layout.edges else set()
        return self.memory.seen_ends.get(action, set()) | on_map

    def closed_ends(self, action):
        return self.nodes & self.possible_ends(action) - {action.node}

    def vetoes(self, action):
        return action in self.actions or bool(self.closed_ends(action))

    def bars(self, attempt):
        """Whether the step breaks a vote. An edge closed by its end bars only steps to there."""
        if attempt.end in self.nodes or attempt.action not in self.actions:
            return attempt.end in self.nodes
        kinds = {
            kind for kind, actions in self.actions_by_kind.items() if attempt.action in actions
        }
        return kinds != {pb.VETO_KIND_EDGE_INHIBITED} or any(
            self.memory.resolve(self.memory.inhibitions[inhibition_id].to_node) in ("", attempt.end)
            for inhibition_id, closed in self.closed_by.items()
            if attempt.action in closed
        )

    def _closed_by(self, inhibition, goals):
        names = inhibition.node, inhibition.to_node, inhibition.action
        node, to_node, name = map(self.memory.resolve, names)
        if not to_node and not name:
            return set() if inhibition.no_transit and node in goals else {node}
        named = self.memory.actions_once_called(node, name) if name else set()
        return {
            action
            for action in self.known_actions
            if (action in named if name else action.node == node)
            and (not to_node or to_node in self.possible_ends(action))
        }
