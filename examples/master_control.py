"""A small VDA 5050 master control, which takes one vehicle to each goal in turn.

It releases one edge at a time and asks enad before each, so a closure reroutes the vehicle. It does
no traffic control. Run `enactl vda5050` beside it, so that enad learns from the trips.
"""

import argparse
import contextlib
import itertools
import json
import queue
import sys
import time

import paho.mqtt.client as mqtt

import enad
from enad import vda5050
from enad.vda5050 import Message

RESEND_SECONDS = 2
MAX_SENDS = 10


class Vehicle:
    def __init__(self, host: str, port: int, topic: str) -> None:
        self._topic = topic
        self._states: queue.Queue[bytes] = queue.Queue()
        self._header_ids = itertools.count()
        self._broker = mqtt.Client()
        self._broker.on_connect = lambda broker, *_: broker.subscribe(f"{topic}/state")
        self._broker.on_message = lambda _broker, _data, message: self._states.put(message.payload)
        self._broker.connect(host, port)
        self._broker.loop_start()
        self.state: Message = json.loads(self._states.get())

    def listen(self) -> None:
        """Takes the next state, or gives up after a moment."""
        with contextlib.suppress(queue.Empty):
            self.state = json.loads(self._states.get(timeout=0.5))

    def is_idle(self) -> bool:
        statuses = {action["actionStatus"] for action in self.state["actionStates"]}
        return not self.state["nodeStates"] and statuses <= {"FINISHED", "FAILED"}

    def released_nodes(self) -> int:
        return sum(node["released"] for node in self.state["nodeStates"])

    def send(self, order: Message) -> None:
        """Repeats it until the vehicle has it, since MQTT may lose it."""
        for _ in range(MAX_SENDS):
            payload = json.dumps(order | {"headerId": next(self._header_ids)})
            self._broker.publish(f"{self._topic}/order", payload)
            deadline = time.monotonic() + RESEND_SECONDS
            while time.monotonic() < deadline:
                self.listen()
                if all(self.state[key] == order[key] for key in ("orderId", "orderUpdateId")):
                    return
        sys.exit(f"the vehicle does not accept the order: {self.state['errors']}")


def wait_for_route(
    client: enad.Client, vehicle: Vehicle, start: str, goal: str
) -> enad.pb.PlanStepResponse:
    """Meanwhile the vehicle stops at its last released node."""
    route = client.route(start, goal)
    if route.status == enad.pb.STATUS_NO_ROUTE:
        print(f"waiting at {start}: {route.no_route.message}", flush=True)
    while route.status == enad.pb.STATUS_NO_ROUTE:
        if route.no_route.cause != enad.pb.CAUSE_CUT_OFF:
            sys.exit(f"{goal} cannot be reached")
        vehicle.listen()
        route = client.route(start, goal)
    return route


def run_job(client: enad.Client, vehicle: Vehicle, goal: str, map_id: str) -> None:
    start = vehicle.state["lastNodeId"]
    order = vda5050.order(
        client,
        start,
        wait_for_route(client, vehicle, start, goal),
        manufacturer=vehicle.state["manufacturer"],
        serial=vehicle.state["serialNumber"],
        version=vehicle.state["version"],
        base=1,
        map_id=map_id,
    )
    vehicle.send(order)
    while not order["nodes"][-1]["released"]:
        # The next edge is released while the vehicle is on its last, so that it need not brake.
        while vehicle.released_nodes() > 1:
            vehicle.listen()
        node = vda5050.decision_point(order)
        route = client.route(node, goal)
        if route.status == enad.pb.STATUS_NO_ROUTE:
            # With a horizon left, the wait would be learnt as traffic on the next edge.
            order = vda5050.update(client, order, client.route(node, node))
            vehicle.send(order)
            route = wait_for_route(client, vehicle, node, goal)
        order = vda5050.update(client, order, route, base=1)
        vehicle.send(order)
    while not vehicle.is_idle():
        vehicle.listen()
    if vehicle.state["lastNodeSequenceId"] != order["nodes"][-1]["sequenceId"]:
        sys.exit(f"the order to {goal} was cancelled")
    print(f"reached {goal}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topic", help="the vehicle's topics, as in uagv/v2/acme/agv1")
    parser.add_argument("goals", nargs="+")
    parser.add_argument("--host", default="localhost", help="the MQTT broker")
    parser.add_argument("--port", type=int, default=1883)
    parser.add_argument("--map-id", default="map", help="if the site map has no floors")
    arguments = parser.parse_args()
    vehicle = Vehicle(arguments.host, arguments.port, arguments.topic)
    while not (vehicle.is_idle() and vehicle.state["lastNodeId"]):
        vehicle.listen()
    with enad.Client(robot=vehicle.state["serialNumber"]) as client:
        for goal in arguments.goals:
            run_job(client, vehicle, goal, arguments.map_id)


if __name__ == "__main__":
    main()
