"""One enad process on loopback, which can be stopped, killed and started again."""

import contextlib
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from .client import Client
from .programs import ENAD, PATIENCE_SECONDS, assert_no_sanitizer_report, environment, wait_until

HOST = "127.0.0.1"
READY_LINE = re.compile(r"listening on \S+:(\d+)\s")


class Daemon:
    """As a context manager it starts the daemon, and demands a clean exit at the end."""

    def __init__(self, db, *options, env=None, credentials=None, launcher=(), host=HOST):
        """With `credentials` it wants TLS and a token. `launcher` goes before its command line."""
        self.db = Path(db)
        self.credentials = credentials
        self.launcher = launcher
        self.host = host
        secured = credentials.daemon_options if credentials else []
        self.options = [str(option) for option in (*secured, *options)]
        self.port = 0
        self.process = None
        self._env = env
        self._log_path = self.db.with_name(self.db.name + ".log")
        self._connections = []
        self._client = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        if self.process:
            self.stop()

    @property
    def endpoint(self):
        return self.host, self.port

    @property
    def address(self):
        return f"{self.host}:{self.port}"

    @property
    def log(self):
        """What the latest process wrote to standard error."""
        return self._log_path.read_text(errors="replace")

    @property
    def client(self):
        """A shared connection, renewed after a restart."""
        self._client = self._client or self.connect()
        return self._client

    def connect(self, name="admin"):
        """If the daemon has credentials, it presents the token of this name, unless None."""
        client = Client(*self.endpoint, self.credentials and self.credentials.client_context())
        self._connections.append(client)
        if self.credentials and name:
            client.call("authenticate", token=self.credentials.token(name))
        return client

    def start(self, same_port=False):
        assert not self.process, "already running"
        address = self.address if same_port else f"{self.host}:0"
        with self._log_path.open("w") as log:
            self.process = subprocess.Popen(
                [*self.launcher, ENAD, "--listen", address, "--db", self.db, *self.options],
                stdin=subprocess.DEVNULL,
                stderr=log,
                env=environment(self._env),
            )
        try:
            self.port = int(wait_until(self._ready_line, "enad listens")[1])
        except BaseException:
            self._end(signal.SIGKILL)
            raise
        return self

    def stop(self):
        assert self._end(signal.SIGTERM) == 0, f"unclean exit:\n{self.log}"

    def kill(self):
        assert self._end(signal.SIGKILL) == -signal.SIGKILL, f"had already ended:\n{self.log}"

    def restart(self, kill=False, same_port=False):
        if kill:
            self.kill()
        else:
            self.stop()
        self.start(same_port)

    def _ready_line(self):
        assert self.process.poll() is None, f"enad did not start:\n{self.log}"
        return READY_LINE.search(self.log)

    def _end(self, signal_number):
        # Connections stay open until the exit, so every test also covers a stop with clients.
        process, self.process = self.process, None
        process.send_signal(signal_number)
        try:
            process.wait(PATIENCE_SECONDS)
        finally:
            process.kill()
            for connection in self._connections:
                connection.close()
            self._connections, self._client = [], None
        assert_no_sanitizer_report(self.log)
        return process.returncode


@contextlib.contextmanager
def temporary_daemon(*options):
    """A running daemon on an empty database, for use outside pytest."""
    with tempfile.TemporaryDirectory() as directory:
        with Daemon(Path(directory) / "site.db", *options) as daemon:
            yield daemon
