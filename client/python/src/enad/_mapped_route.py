"""A route together with what the site map says of its nodes and edges."""

from dataclasses import dataclass

from . import pb
from ._client import Client
from ._errors import Misuse


@dataclass
class Stop:
    # As the map has it, which is how vehicles know it, whatever it was renamed to since.
    name: str
    node: pb.MapNode | None
    # Of the edge that leads here. The action is "" if it is only named after this node.
    action: str = ""
    speed_limit: float = 0


class _MapIndex:
    """Finds the map's nodes and edges by their present names."""

    def __init__(self, site: pb.SiteMap, new_names: dict[str, str]) -> None:
        self._new_names = new_names
        self.nodes = {self.present(node.name): node for node in site.nodes}
        self.nodes.update((node.name, node) for node in site.nodes)
        self.edges = {
            (self.present(edge.from_node), edge.name or self.present(edge.to_node)): edge
            for edge in site.edges
        }

    def present(self, name: str) -> str:
        return self._new_names.get(name, name)

    def stop(self, name: str) -> Stop:
        node = self.nodes.get(name)
        return Stop(name if node is None else node.name, node)

    def stop_after(self, step: pb.RouteStep) -> Stop:
        stop = self.stop(step.next_node)
        stop.action = "" if step.action == step.next_node else step.action
        stop.speed_limit = self.edges.get((step.node, step.action), pb.MapEdge()).speed_limit
        return stop


def mapped_route(client: Client, start: str, reply: pb.PlanStepResponse) -> list[Stop]:
    """The start, and the end of each step."""
    site = client.site_map() or pb.SiteMap()
    index = _MapIndex(site, {})
    first = reply.route[0].node if reply.route else start
    has_all = first in index.nodes and all(
        (step.node, step.action) in index.edges and step.next_node in index.nodes
        for step in reply.route
    )
    if first != start or (site.nodes and not has_all):
        # The renamings come with a whole page of estimates, so they are fetched only if need be.
        listed = client.call(pb.Request(list_edges=pb.ListEdgesRequest())).list_edges
        index = _MapIndex(site, {each.node: each.new_name for each in listed.renamings})
    if first not in (start, index.present(start)):
        raise Misuse(f"the route begins at {first!r}, not at {start!r}")
    return [index.stop(first), *map(index.stop_after, reply.route)]
