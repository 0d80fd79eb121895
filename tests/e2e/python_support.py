"""What the tests of the Python client share."""

import contextlib
import socket
import socketserver
import threading

import pytest

from harness import PATIENCE_SECONDS, Client, frame, pb, run_program
from harness.programs import OUTSIDE_SETTINGS
from harness.python_client import INSTALLED_DIR, enad


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in OUTSIDE_SETTINGS:
        monkeypatch.delenv(name, raising=False)


def connect(server, name="admin", **settings):
    if credentials := getattr(server, "credentials", None):
        settings.update(ca=credentials.certificate, token_file=credentials.token_file(name))
    return enad.Client(server.address, **{"timeout": PATIENCE_SECONDS, **settings})


def episode(nodes, **fields):
    return enad.pb.Episode(nodes=nodes.split(), **fields)


def run_python(*command, env, cwd=None):
    """Returns what a program printed that can import the installed client."""
    result = run_program(*command, env={"PYTHONPATH": str(INSTALLED_DIR), **env}, cwd=cwd)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


class Relay(socketserver.ThreadingTCPServer):
    """Passes requests to the daemon, and spoils the replies to those named in `faults`.

    `faults` maps a call to a list, of which each such request uses up one entry. An entry is a
    function of the client's socket and the reply's frame. The connection ends after it.
    """

    daemon_threads = True

    def __init__(self, daemon, **faults):
        super().__init__(("127.0.0.1", 0), RelayedConnection)
        self.daemon, self.faults, self.calls = daemon, faults, []
        self.address = "%s:%d" % self.server_address
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class RelayedConnection(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError), Client(*self.server.daemon.endpoint) as upstream:
            while header := self.rfile.read(4):
                request = self.rfile.read(int.from_bytes(header, "big"))
                call = pb.Request.FromString(request).WhichOneof("call")
                upstream.send_bytes(header + request)
                reply = frame(upstream.receive())
                self.server.calls.append(call)
                if faults := self.server.faults.get(call):
                    return faults.pop(0)(self.connection, reply)
                self.connection.sendall(reply)


def lose(connection, reply):
    connection.shutdown(socket.SHUT_RDWR)


def delay(connection, reply):
    """Sends the reply only when the client has given up on it."""
    connection.recv(1)
    connection.sendall(reply)
