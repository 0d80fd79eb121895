"""Where the daemon is and how to get in: TCP, then TLS, then the token."""

import contextlib
import ipaddress
import os
import re
import socket
import ssl
import threading
import time
from concurrent import futures
from typing import Any

from . import pb
from ._connection import Connection, seconds_until
from ._errors import Disconnected, Misuse, Refused, Timeout, Unreachable, Untrusted

DEFAULT_ADDRESS = "127.0.0.1:7433"
CONNECT_SECONDS = 5.0
RECONNECT_PAUSE_SECONDS = 0.05
MAX_TOKEN_BYTES = 1024
TOKEN_PREFIX = "enad_token_"

FilePath = str | os.PathLike[str]
# The family and the socket address.
Address = tuple[socket.AddressFamily, Any]


class Endpoint:
    def __init__(
        self,
        address: str | None,
        ca: FilePath | None,
        tls: bool,
        token: str | None,
        token_file: FilePath | None,
        cleartext_token: bool,
    ) -> None:
        if address is None:
            address = os.getenv("ENAD_SERVER") or DEFAULT_ADDRESS
        parts = re.fullmatch(r"(?:\[(.+)\]|(.+)):([0-9]{1,5})", address)
        if not parts or int(parts[3]) > 65535:
            raise Misuse(f"{address!r} is not an address of the form HOST:PORT")
        if token is None and token_file is None:
            token_file = os.getenv("ENAD_TOKEN_FILE") or None
            token = None if token_file else os.getenv("ENAD_TOKEN") or None
        elif token is not None and token_file is not None:
            raise Misuse("give token or token_file, not both")
        self.address = address
        self._host, self._port = parts[1] or parts[2], int(parts[3])
        self._ca = (os.getenv("ENAD_CA") or None) if ca is None else ca
        self._uses_tls = tls or self._ca is not None or os.getenv("ENAD_TLS", "") not in ("", "0")
        self._token, self._token_file = token, token_file
        self._allows_cleartext_token = cleartext_token
        self._has_connected = False

    def connect(self, deadline: float) -> Connection:
        """The files are read each time, so that replacing them needs no restart."""
        deadline = min(deadline, time.monotonic() + CONNECT_SECONDS)
        token = self._read_token()
        context = self._tls_context() if self._uses_tls else None
        addresses = self._resolve(deadline)
        if token and not (context or self._allows_cleartext_token or _are_loopback(addresses)):
            raise Misuse(
                f"will not send the token to {self.address}: "
                "without TLS anyone on the network could read it"
            )
        stream = self._dial(addresses, deadline)
        if context:
            stream = self._verify_server(context, stream, deadline)
        connection = Connection(stream, self.address)
        if token:
            _authenticate(connection, token, deadline)
        return connection

    def _read_token(self) -> str | None:
        text, source = self._token, "the token"
        if self._token_file is not None:
            path = os.fspath(self._token_file)
            source = f"the token in {path!r}"
            try:
                with open(path, encoding="latin-1") as file:
                    text = file.read(MAX_TOKEN_BYTES + 1)
            except OSError as error:
                # The cause is left out, since it would put the token into a traceback.
                if path.startswith(TOKEN_PREFIX):
                    raise Misuse("a token was given in place of its file's name") from None
                raise Misuse(f"cannot read the token file {path!r}: {error.strerror}") from error
        if text is None:
            return None
        if len(text) > MAX_TOKEN_BYTES or not re.fullmatch(r"[!-~]+", text.strip()):
            raise Misuse(f"{source} is not one word of at most {MAX_TOKEN_BYTES} ASCII characters")
        return text.strip()

    def _tls_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        context.hostname_checks_common_name = False
        # The file may hold the server's own certificate, or an intermediate CA's.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        if self._ca is None:
            context.load_default_certs()
            return context
        try:
            context.load_verify_locations(self._ca)
        except OSError as error:
            raise Misuse(f"cannot read a PEM certificate from '{self._ca}': {error}") from error
        return context

    def _resolve(self, deadline: float) -> list[Address]:
        """The system's resolver takes no timeout, so it runs on a thread that can be left."""
        found: futures.Future[list[Address]] = futures.Future()

        def look_up(flags: int = 0) -> list[Address]:
            entries = socket.getaddrinfo(self._host, self._port, 0, socket.SOCK_STREAM, 0, flags)
            return [(entry[0], entry[4]) for entry in entries]

        def report() -> None:
            try:
                found.set_result(look_up())
            except (OSError, UnicodeError) as error:
                found.set_exception(error)

        with contextlib.suppress(OSError, UnicodeError):
            return look_up(socket.AI_NUMERICHOST)
        try:
            threading.Thread(target=report, name="enad resolver", daemon=True).start()
        except RuntimeError:
            # Python 3.12 starts no thread while it exits, which is when a recorder may flush.
            report()
        try:
            return found.result(seconds_until(deadline))
        except (OSError, UnicodeError, futures.TimeoutError) as error:
            cause = str(error) or "timed out"
            raise Unreachable(f"cannot resolve {self.address}: {cause}") from error

    def _dial(self, addresses: list[Address], deadline: float) -> socket.socket:
        while True:
            for index, address in enumerate(addresses):
                try:
                    # A silent address must leave time for the next.
                    stream = _open(address, seconds_until(deadline) / (len(addresses) - index))
                except OSError as error:
                    failure = error
                else:
                    self._has_connected = True
                    return stream
            # A daemon that was there before is probably restarting, and so worth waiting for.
            if not self._has_connected or seconds_until(deadline) < 2 * RECONNECT_PAUSE_SECONDS:
                raise Unreachable(f"cannot connect to {self.address}: {failure}") from failure
            time.sleep(RECONNECT_PAUSE_SECONDS)

    def _verify_server(
        self, context: ssl.SSLContext, stream: socket.socket, deadline: float
    ) -> socket.socket:
        with stream:
            stream.settimeout(seconds_until(deadline))
            try:
                return context.wrap_socket(stream, server_hostname=self._host.partition("%")[0])
            except (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError) as error:
                raise Unreachable(f"{self.address} hung up during the TLS handshake") from error
            except ssl.SSLCertVerificationError as error:
                raise Untrusted(f"cannot trust {self.address}: {error.verify_message}") from error
            except ssl.SSLError as error:
                raise Untrusted(f"cannot trust {self.address}: does it speak TLS?") from error
            except OSError as error:
                raise Unreachable(f"no TLS handshake with {self.address}: {error}") from error


def _are_loopback(addresses: list[Address]) -> bool:
    return all(ipaddress.ip_address(place[0]).is_loopback for _, place in addresses)


def _open(address: Address, seconds: float) -> socket.socket:
    family, place = address
    stream = socket.socket(family, socket.SOCK_STREAM)
    try:
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        stream.settimeout(seconds)
        stream.connect(place)
    except BaseException:
        stream.close()
        raise
    return stream


def _authenticate(connection: Connection, token: str, deadline: float) -> None:
    request = pb.Request(authenticate=pb.AuthenticateRequest(token=token))
    try:
        connection.send(request.SerializeToString(), deadline)
        connection.receive("authenticate", request.id, deadline)
    except BaseException as error:
        connection.close()
        # The caller's own request has not been sent.
        if isinstance(error, (Timeout, Disconnected, Refused)):
            raise Unreachable(str(error)) from error
        raise
