"""The site map, under the present names of its nodes."""

import math

from harness import pb

from .episode import Action, Try


def permits_admit(permits, vehicle):
    load = pb.LOAD_LOADED if vehicle.load_set else vehicle.load
    return not permits or any(
        permit.vehicle_type in ("", vehicle.type)
        and permit.load in (pb.LOAD_UNSPECIFIED, load)
        and (not permit.load_sets or load == pb.LOAD_EMPTY or vehicle.load_set in permit.load_sets)
        for permit in permits
    )


class Layout:
    def __init__(self, site_map, resolve):
        self.nodes = {resolve(node.name): node for node in site_map.nodes}
        self.stations = {each.name: set(map(resolve, each.nodes)) for each in site_map.stations}
        self.edges = {
            Action(resolve(edge.from_node), resolve(edge.name or edge.to_node)): edge
            for edge in site_map.edges
        }
        self.ends = {action: resolve(edge.to_node) for action, edge in self.edges.items()}

    def __bool__(self):
        return bool(self.nodes)

    def matching_edge(self, action, seen_ends):
        others = list(seen_ends - {action.node, None})
        sole_end = others[0] if len(others) == 1 else None
        by_end = self._first_edge(action.node, sole_end)
        if action not in self.edges:
            return self._first_edge(action.node, action.name) or by_end
        # In an older map its name may have been another edge's.
        return action if self.ends[action] in (sole_end, action.name) else by_end or action

    def _first_edge(self, node, end):
        return min((e for e in self.edges if (e.node, self.ends[e]) == (node, end)), default=None)

    def tries_of_edge(self, action, tries, assume_success):
        """A try that strayed is a retry."""
        end = self.ends[action]
        tries = [t if t.end in (end, None) else t._replace(end=action.node) for t in tries]
        lacks_success = all(each.end != end for each in tries)
        return tries + [Try(action, end)] if assume_success and lacks_success else tries

    def length(self, action):
        """0 if it is not known."""
        if action not in self.edges:
            return 0
        nodes = self.nodes[action.node], self.nodes[self.ends[action]]
        is_placed = all(n.HasField("position") and n.floor == nodes[0].floor for n in nodes)
        distance = math.dist(*((node.position.x, node.position.y) for node in nodes))
        return self.edges[action].length or (distance if is_placed else 0)

    def survey(self, action):
        """Its length, its least seconds, and whether it is an edge. Stated seconds overrule."""
        edge, length = self.edges.get(action, pb.MapEdge()), self.length(action)
        if edge.seconds:
            return 0, edge.seconds, True
        return length, length / (edge.speed_limit or math.inf), action in self.edges

    def forbidden_nodes(self, vehicle):
        return {name for name, n in self.nodes.items() if not permits_admit(n.permits, vehicle)}

    def forbidden_edges(self, vehicle):
        return {
            action
            for action, edge in self.edges.items()
            if edge.locked or not permits_admit(edge.permits, vehicle)
        }
