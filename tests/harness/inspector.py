"""One enad-web process on loopback, in front of a daemon."""

import http.client
import json
import re
import ssl
import subprocess
import tempfile
from pathlib import Path

from .programs import (
    BUILD_DIR,
    PATIENCE_SECONDS,
    assert_no_sanitizer_report,
    environment,
    wait_until,
)

ENAD_WEB = BUILD_DIR / "client" / "enad-web"
READY_LINE = re.compile(r"listening on (https?://[^/]+:(\d+)/)")


class Inspector:
    """As a context manager it starts enad-web, and demands a clean exit at the end."""

    def __init__(self, daemon, *options, host="127.0.0.1", trusting=None, env=None):
        """`trusting` is the certificate to expect, if the options turn HTTPS on."""
        addresses = ["--listen", f"{host}:0", "--server", daemon.address]
        self._command = [*daemon.launcher, ENAD_WEB, *addresses, *options]
        self._trusting = trusting
        self._env = {**environment(), **(env or {})}

    def __enter__(self):
        self._log = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen(self._command, stderr=self._log, env=self._env)
        self.url, port = wait_until(self._ready_line, "enad-web listens").groups()
        self.port = int(port)
        return self

    def __exit__(self, *exception):
        with self._log:
            self.process.terminate()
            code = self.process.wait(PATIENCE_SECONDS)
            assert_no_sanitizer_report(self.log)
            assert code == 0, self.log

    @property
    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def _ready_line(self):
        assert self.process.poll() is None, f"enad-web did not start:\n{self.log}"
        return READY_LINE.search(self.log)

    def connect(self):
        if not self._trusting:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        context = ssl.create_default_context(cafile=self._trusting)
        return http.client.HTTPSConnection(
            "localhost", self.port, timeout=PATIENCE_SECONDS, context=context
        )

    def request(self, method, path, body=None, headers=None):
        """The HTTPResponse, with its body as `text`."""
        connection = self.connect()
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            reply.text = reply.read().decode()
            return reply
        finally:
            connection.close()

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def post(self, call, body="{}", headers=None):
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self.request("POST", f"/api/{call}", body, headers)

    def call(self, call, **fields):
        reply = self.post(call, json.dumps(fields))
        assert reply.status == 200, reply.text
        return json.loads(reply.text)
