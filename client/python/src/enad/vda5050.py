"""Turns routes into VDA 5050 orders and order updates, of versions 2 and 3.

A message is a dict for `json.dumps`. Add actions or other fields to it as you need them.
"""

import copy
import math
import re
import uuid
from datetime import datetime, timezone
from typing import Any

from . import pb
from ._client import Client
from ._errors import Error, Misuse
from ._mapped_route import Stop, mapped_route

Message = dict[str, Any]

DEFAULT_MAP_ID = "map"
# Nodes and edges take turns in an order's numbering.
NODE_STRIDE = 2


class NoRoute(Error):
    """There is nothing to send. `reply` is the daemon's, with the cause."""

    def __init__(self, start: str, reply: pb.PlanStepResponse) -> None:
        super().__init__(f"no route from {start!r}: {reply.no_route.message}")
        self.reply = reply


def order(
    client: Client,
    start: str,
    route: pb.PlanStepResponse,
    *,
    manufacturer: str,
    serial: str,
    version: str = "2",
    order_id: str | None = None,
    header_id: int = 0,
    base: int | None = None,
    horizon: int | None = None,
    deviation: float = 0,
    map_id: str = DEFAULT_MAP_ID,
) -> Message:
    """The order for `route`, which is what `client.route(start, ...)` returned.

    The first `base` edges are released, and `horizon` more are sent; None is all. A node counts as
    passed within `deviation` metres. `map_id` is for nodes to which the map gives no floor.
    """
    head = {
        "version": version if "." in version else f"{version}.0.0",
        "manufacturer": manufacturer,
        "serialNumber": serial,
        "orderId": order_id or str(uuid.uuid4()),
        "orderUpdateId": 0,
    }
    writer = _Writer(head["version"], 0, base, horizon, deviation, map_id)
    return _header(header_id) | head | writer.graph(_stops(client, start, route))


def update(
    client: Client,
    previous: Message,
    route: pb.PlanStepResponse,
    *,
    header_id: int | None = None,
    base: int | None = None,
    horizon: int | None = None,
    deviation: float = 0,
    map_id: str | None = None,
) -> Message:
    """The update that replaces all that `previous`, an order or update, had not released.

    `route` is what `client.route(decision_point(previous), ...)` returned. The rest is as for
    `order`, with `base` and `horizon` counted from the decision point.
    """
    joint = copy.deepcopy(_last_released(previous))
    kept = ("version", "manufacturer", "serialNumber", "orderId", "zoneSetId")
    head = {key: previous[key] for key in kept if key in previous}
    head["orderUpdateId"] = previous["orderUpdateId"] + 1
    map_id = map_id or joint.get("nodePosition", {}).get("mapId") or DEFAULT_MAP_ID
    writer = _Writer(head["version"], joint["sequenceId"], base, horizon, deviation, map_id)
    graph = writer.graph(_stops(client, joint["nodeId"], route), first_node=joint)
    return _header(previous["headerId"] + 1 if header_id is None else header_id) | head | graph


def decision_point(message: Message) -> str:
    """The last released node. The vehicle may already be on its way there, so replan from it."""
    return str(_last_released(message)["nodeId"])


def _last_released(message: Message) -> Message:
    base: list[Message] = [node for node in message.get("nodes", []) if node["released"]]
    if not base:
        raise Misuse("the order has no released node")
    return base[-1]


def _stops(client: Client, start: str, route: pb.PlanStepResponse) -> list[Stop]:
    if route.status == pb.STATUS_NO_ROUTE:
        raise NoRoute(start, route)
    if route.status != pb.STATUS_AT_GOAL and not route.route:
        raise Misuse("an order needs every step between named nodes: use client.route()")
    return mapped_route(client, start, route)


def _header(header_id: int) -> Message:
    now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
    return {"headerId": header_id, "timestamp": now.replace("+00:00", "Z")}


class _Writer:
    def __init__(
        self,
        version: object,
        first_sequence: int,
        base: int | None,
        horizon: int | None,
        deviation: float,
        map_id: str,
    ) -> None:
        if not re.fullmatch(r"[23]\.\d+\.\d+", str(version)):
            raise Misuse(f"the version {version!r} is not 2.x.y or 3.x.y")
        if not all(0 <= number < math.inf for number in (base or 0, horizon or 0, deviation)):
            raise Misuse("base, horizon and deviation must be finite, and not negative")
        self._is_version_3 = str(version).startswith("3")
        self._first_sequence = first_sequence
        self._base = math.inf if base is None else base
        self._node_limit = None if base is None or horizon is None else 1 + base + horizon
        self._deviation = deviation
        self._map_id = map_id

    def graph(self, stops: list[Stop], first_node: Message | None = None) -> Message:
        nodes = [first_node or self._node(stops[0], 0)]
        edges = []
        for index, stop in enumerate(stops[1 : self._node_limit], 1):
            edges.append(self._edge(nodes[-1]["nodeId"], stop, index))
            nodes.append(self._node(stop, index))
        return {"nodes": nodes, "edges": edges}

    def _part(self, offset: int) -> Message:
        """`offset` counts nodes and edges, from the message's first node."""
        is_released = offset <= self._base * NODE_STRIDE
        return {"sequenceId": self._first_sequence + offset, "released": is_released, "actions": []}

    def _node(self, stop: Stop, index: int) -> Message:
        part: Message = {"nodeId": stop.name, **self._part(index * NODE_STRIDE)}
        if stop.node is not None and stop.node.HasField("position"):
            position = part["nodePosition"] = {
                "x": stop.node.position.x,
                "y": stop.node.position.y,
                "mapId": stop.node.map_id or stop.node.floor or self._map_id,
            }
            if radius := self._deviation:
                circle = {"a": radius, "b": radius, "theta": 0}
                position["allowedDeviationXY"] = circle if self._is_version_3 else radius
        return part

    def _edge(self, start: str, end: Stop, index: int) -> Message:
        name = end.action or f"{start}..{end.name}"
        part: Message = {"edgeId": name, **self._part(index * NODE_STRIDE - 1)}
        if not self._is_version_3:
            part |= {"startNodeId": start, "endNodeId": end.name}
        if end.speed_limit:
            part["maximumSpeed" if self._is_version_3 else "maxSpeed"] = end.speed_limit
        return part
