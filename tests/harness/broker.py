"""A real nats-server on loopback, a way to it that can be cut, and a small client of it."""

import base64
import contextlib
import json
import math
import os
import random
import re
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

from .daemon import HOST
from .programs import PATIENCE_SECONDS, wait_until

NATS_SERVER = shutil.which("nats-server", path=f"{os.environ['PATH']}:/usr/sbin")
CLIENT_LINE = re.compile(r"Listening for client connections on \S+:(\d+)")
LEAF_LINE = re.compile(r"Listening for leafnode connections on \S+:(\d+)")
ROUTE_LINE = re.compile(r"Listening for route connections on \S+:(\d+)")


class Broker:
    """Each start takes new ports, so reach it through an Uplink if it is to be started again."""

    def __init__(self, directory, settings="", jetstream=""):
        """Both texts go into its configuration: at the top, and in the jetstream block."""
        self.directory = Path(directory)
        self.store = self.directory / "store"
        self.directory.mkdir(parents=True, exist_ok=True)
        jetstream = f'jetstream {{ store_dir: "{self.store}"\n{jetstream} }}'
        (self.directory / "nats.conf").write_text(f'listen: "{HOST}:-1"\n{jetstream}\n{settings}')
        self.process = self.port = self.leaf_port = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        if self.process:
            self.kill()

    @property
    def url(self):
        return f"nats://{HOST}:{self.port}"

    @property
    def log(self):
        return (self.directory / "nats.log").read_text()

    @property
    def route_port(self):
        return self.port and int(wait_until(lambda: ROUTE_LINE.search(self.log), "it routes")[1])

    def start(self):
        with (self.directory / "nats.log").open("w") as log:
            command = [NATS_SERVER, "--config", self.directory / "nats.conf"]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=log)
        try:
            wait_until(self._is_ready, "nats-server is ready")
        except BaseException:
            self.kill()
            raise
        leaf = LEAF_LINE.search(self.log)
        self.port, self.leaf_port = int(CLIENT_LINE.search(self.log)[1]), leaf and int(leaf[1])
        return self

    def _is_ready(self):
        assert self.process.poll() is None, f"nats-server did not start:\n{self.log}"
        return "Server is ready" in self.log and CLIENT_LINE.search(self.log)

    def kill(self):
        self.port = self.leaf_port = None
        self.process.kill()
        self.process.wait()
        self.process = None

    def restart(self, store=None):
        """With `store`, it comes back with a copy of that directory, or none if that is missing."""
        self.kill()
        if store:
            shutil.rmtree(self.store)
            if store.exists():
                shutil.copytree(store, self.store)
        self.start()

    def wipe(self):
        self.restart(store=self.directory / "nothing")

    def copy_store(self):
        copy = self.directory / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        self.kill()
        shutil.copytree(self.store, copy)
        self.start()
        return copy

    def connect(self):
        return NatsClient(self.port)


class Cluster(contextlib.ExitStack):
    """Three servers. Its `port` is that of any one that runs."""

    def __init__(self, directory):
        super().__init__()
        self.servers = []
        ways = [
            self.enter_context(Uplink(lambda n=n: self.servers[n].route_port)) for n in range(3)
        ]
        routes = [f"nats-route://{HOST}:{way.port}" for way in ways]
        for number in range(3):
            cluster = f'cluster {{ name: test, listen: "{HOST}:-1", routes: {routes} }}'
            settings = f"server_name: server{number}\n{cluster}"
            self.servers.append(Broker(Path(directory) / f"server{number}", settings))

    def __enter__(self):
        try:
            for server in self.servers:
                self.enter_context(server)
            wait_until(self._is_whole, "the cluster has formed")
        except BaseException:
            self.close()
            raise
        return self

    def _is_whole(self):
        if not any("Self is new JetStream cluster metadata leader" in s.log for s in self.servers):
            return False
        with self.servers[0].connect() as nats:
            return "error" not in nats.api("STREAM.CREATE.probe", name="probe", num_replicas=3)

    @property
    def port(self):
        return random.choice([port for server in self.servers if (port := server.port)])


class Uplink:
    """Forwards a port of its own to whichever `find_port()` gives."""

    def __init__(self, find_port, bytes_per_second=math.inf):
        self._bytes_per_second = bytes_per_second
        self._find_port = find_port
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self.url = f"nats://{HOST}:{self.port}"
        self._flowing = threading.Event()
        self._flowing.set()
        self._is_cut = False
        self._sockets = set()
        self._lock = threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def cut(self):
        """Drops its connections and all that is on its way, and refuses new ones."""
        with self._lock:
            self._is_cut = True
            for each in self._sockets:
                with contextlib.suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)
        self._flowing.set()

    def freeze(self):
        """Passes nothing on, and tells neither end."""
        self._flowing.clear()

    def mend(self):
        self._is_cut = False
        self._flowing.set()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=[near], daemon=True).start()

    def _serve(self, near):
        port = self._find_port()
        with near, socket.socket() as far:
            with self._lock:
                if self._is_cut or not port or far.connect_ex((HOST, port)):
                    return
                self._sockets |= {near, far}
            back = threading.Thread(target=self._pump, args=[far, near], daemon=True)
            back.start()
            self._pump(near, far)
            back.join()
            with self._lock:
                self._sockets -= {near, far}

    def _pump(self, source, target):
        with contextlib.suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(1 << 16)) and self._flowing.wait():
                time.sleep(len(data) / self._bytes_per_second)
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class NatsClient:
    def __init__(self, port):
        self._socket = socket.create_connection((HOST, port), timeout=PATIENCE_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = self._socket.makefile("rb")
        self._socket.sendall(b'CONNECT {"verbose":false}\r\nSUB test-replies 1\r\n')
        self.overheard = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._reader.close()
        self._socket.close()

    def overhear(self, subject):
        """From now on each request also adds to `overheard` what has been published there."""
        self._socket.sendall(f"SUB {subject} 2\r\n".encode())
        self.api("INFO")

    def request(self, subject, data):
        self._socket.sendall(
            f"PUB {subject} test-replies {len(data)}\r\n".encode() + data + b"\r\n"
        )
        while line := self._reader.readline():
            words = line.decode().split()
            if words[0] == "PING":
                self._socket.sendall(b"PONG\r\n")
            elif words[0] == "MSG":
                payload = self._reader.read(int(words[-1]) + 2)[:-2]
                if words[2] == "1":
                    return json.loads(payload)
                self.overheard.append((words[1], payload))
        raise ConnectionError("nats-server closed the connection")

    def api(self, call, **fields):
        return self.request(f"$JS.API.{call}", json.dumps(fields).encode() if fields else b"")

    def messages(self, stream):
        """The contents of all that a stream holds."""
        last = self.api(f"STREAM.INFO.{stream}")["state"]["last_seq"]
        found = [self.api(f"STREAM.MSG.GET.{stream}", seq=seq + 1) for seq in range(last)]
        return [base64.b64decode(m["message"].get("data", "")) for m in found if "message" in m]
