"""Frames on one open socket."""

import math
import select
import socket
import ssl
import time

from google.protobuf.message import DecodeError

from . import pb
from ._errors import (
    BadReply,
    Disconnected,
    Misuse,
    OutcomeUnknown,
    Refused,
    Timeout,
    Unauthenticated,
)

HEADER_BYTES = 4
MAX_FRAME_BYTES = 16 << 20
# More than a TLS record holds, so that no decrypted bytes stay hidden from poll.
READ_BYTES = 64 << 10
TLS_ALERT = b"\x15\x03"
LONGEST_WAIT_SECONDS = 86400.0
WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


def deadline_after(seconds: float) -> float:
    if not seconds > 0:
        raise Misuse(f"a timeout must be more than 0 seconds, or math.inf, and not {seconds}")
    return time.monotonic() + seconds


def seconds_until(deadline: float) -> float:
    """Never 0, which means no waiting at all to a socket."""
    return max(deadline - time.monotonic(), 1e-6)


def wait_limit(timeout: float | None) -> float | None:
    """A timeout in the form that `threading` takes."""
    return None if timeout == math.inf else timeout


class Connection:
    """Serves one thread at a time."""

    def __init__(self, stream: socket.socket, address: str) -> None:
        stream.setblocking(False)
        self._stream = stream
        self._address = address
        self._input = bytearray()
        self._readable = select.poll()
        self._readable.register(stream, select.POLLIN)
        self._may_want_tls = not isinstance(stream, ssl.SSLSocket)

    def close(self) -> None:
        self._stream.close()

    def has_input(self) -> bool:
        """The end of the stream counts."""
        return bool(self._input or self._readable.poll(0))

    def keep_alive(self) -> None:
        """Notices within 10 s that the daemon's machine has vanished."""
        self._stream.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self._stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 4)
        self._stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 2)
        self._stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT, 3)

    def send(self, request: bytes, deadline: float) -> None:
        rest: bytes | memoryview = len(request).to_bytes(HEADER_BYTES, "big") + request
        while True:
            try:
                sent = self._stream.send(rest)
            except WOULD_BLOCK:
                writable = select.poll()
                writable.register(self._stream, select.POLLOUT)
                self._wait(writable, deadline)
                continue
            except OSError:
                # A daemon that hangs up may have said why. `receive` reports either.
                return
            if sent == len(rest):
                return
            rest = memoryview(rest)[sent:]

    def receive(self, call: str, request_id: int, deadline: float) -> pb.Response:
        """After a Timeout it can be called again for the same reply."""
        try:
            response = pb.Response.FromString(self._take_frame(deadline))
        except DecodeError as error:
            raise self._bad_reply() from error
        self._may_want_tls = False
        result = response.WhichOneof("result")
        if result == call and response.id == request_id:
            return response
        if result != "error":
            raise self._bad_reply()
        code, message = response.error.code, response.error.message
        if code == pb.ERROR_CODE_UNAUTHENTICATED:
            raise Unauthenticated(f"not let in by {self._address}: {message}")
        if code == pb.ERROR_CODE_OUTCOME_UNKNOWN:
            raise OutcomeUnknown(message)
        raise Refused(code, message)

    def _take_frame(self, deadline: float) -> bytes:
        buffer = self._input
        while len(buffer) < HEADER_BYTES:
            self._read(deadline)
        size = int.from_bytes(buffer[:HEADER_BYTES], "big")
        if size > MAX_FRAME_BYTES:
            if self._may_want_tls and buffer.startswith(TLS_ALERT):
                raise Unauthenticated(f"not let in by {self._address}: it speaks only TLS")
            raise self._bad_reply()
        end = HEADER_BYTES + size
        while len(buffer) < end:
            self._read(deadline)
        frame = bytes(buffer[HEADER_BYTES:end])
        del buffer[:end]
        return frame

    def _read(self, deadline: float) -> None:
        self._wait(self._readable, deadline)
        try:
            chunk = self._stream.recv(READ_BYTES)
        except WOULD_BLOCK:
            return
        except OSError as error:
            raise self._lost(str(error)) from error
        if not chunk:
            raise self._lost("it was closed")
        self._input += chunk

    def _wait(self, events: "select.poll", deadline: float) -> None:
        while (seconds := deadline - time.monotonic()) > 0:
            if events.poll(min(seconds, LONGEST_WAIT_SECONDS) * 1000):
                return
        raise Timeout(f"no answer from {self._address}: timed out")

    def _lost(self, cause: str) -> Disconnected:
        hint = " (does it expect TLS?)" if self._may_want_tls else ""
        return Disconnected(f"lost the connection to {self._address}: {cause}{hint}")

    def _bad_reply(self) -> BadReply:
        return BadReply(f"bad reply from {self._address}: is it an enad daemon?")
