"""What the VDA 5050 tests share: made-up state messages, a live follower and a broker."""

import contextlib
import json
import shutil
import socket
import subprocess
from datetime import datetime, timezone

from harness import ENACTL, PATIENCE_SECONDS, wait_until
from harness.programs import assert_no_sanitizer_report, environment

T0 = 1710439200


class Vehicle:
    """Makes the state messages of a vehicle that follows the standard."""

    def __init__(self, serial="agv1", version=2):
        self.serial, self.version = serial, version
        self.header, self.time = 0, T0
        self.order, self.route, self.index = "", [""], 0
        prefix = "uagv/v2" if version == 2 else "vda5050/v3"
        self.topic = f"{prefix}/acme/{serial}/state"

    def state(self, after=1, released=None, **fields):
        self.header += 1
        self.time += after
        ahead = list(enumerate(self.route))[self.index + 1 :]
        position = "agvPosition" if self.version == 2 else "mobileRobotPosition"
        return {
            "headerId": self.header,
            "timestamp": datetime.fromtimestamp(self.time, timezone.utc).isoformat(),
            "version": f"{self.version}.0.0",
            "manufacturer": "acme",
            "serialNumber": self.serial,
            "orderId": self.order,
            "orderUpdateId": 0,
            "lastNodeId": self.route[self.index],
            "lastNodeSequenceId": 2 * self.index,
            "nodeStates": [
                {"nodeId": node, "sequenceId": 2 * i, "released": i < (released or 999)}
                for i, node in ahead
            ],
            "edgeStates": [
                {"edgeId": f"to {node}", "sequenceId": 2 * i - 1, "released": True}
                for i, node in ahead
            ],
            "driving": bool(ahead),
            "operatingMode": "AUTOMATIC",
            position: {"x": 0, "y": 0, "mapId": "hall"},
            **fields,
        }

    def accept(self, route, **fields):
        self.order, self.route, self.index = f"order {self.header}", route.split(), 0
        return self.state(**{"driving": False, **fields})

    def reach(self, after=10, **fields):
        self.index += 1
        return self.state(after, **fields)

    def drive(self, route):
        return [self.accept(route), self.state(), *(self.reach() for _ in self.route[1:])]


def lines(messages):
    return "".join(json.dumps(message) + "\n" for message in messages)


def feed(enactl, messages, *options):
    return enactl.json("vda5050", *options, stdin=lines(messages))


@contextlib.contextmanager
def running(*command, env=None, **streams):
    with subprocess.Popen(
        list(map(str, command)), text=True, env=environment(env), **streams
    ) as child:
        try:
            yield child
        finally:
            child.kill()


class Follower:
    """A running enactl vda5050."""

    def __init__(self, process, log):
        self.process, self._log = process, log

    def send(self, messages):
        """Returns once enactl has read them, which a bad line after them shows."""
        seen = self.log.count("bad message")
        self.process.stdin.write(lines(messages) + "{}\n")
        self.process.stdin.flush()
        wait_until(lambda: self.log.count("bad message") > seen, "enactl has read the messages")

    @property
    def log(self):
        return self._log.read_text()

    def wait(self):
        code = self.process.wait(PATIENCE_SECONDS)
        assert_no_sanitizer_report(self.log)
        return code


@contextlib.contextmanager
def following(daemon, tmp_path, *options, stdin=subprocess.PIPE):
    log = tmp_path / "follower.log"
    command = [ENACTL, "--server", daemon.address, "vda5050", *options]
    with log.open("w") as errors:
        with running(*command, stdin=stdin, stdout=subprocess.PIPE, stderr=errors) as child:
            yield Follower(child, log)


@contextlib.contextmanager
def mosquitto(tmp_path):
    """A Mosquitto on loopback: its port, and its log."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings, log = tmp_path / "mosquitto.conf", tmp_path / "mosquitto.log"
    settings.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_type all\n")
    program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
    with log.open("w") as errors, running(program, "-c", settings, stderr=errors):
        wait_until(lambda: " running" in log.read_text(), "Mosquitto listens")
        yield port, log
