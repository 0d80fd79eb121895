"""Follows the closures in force, on a connection and a thread of its own."""

import contextlib
import logging
import threading

from . import pb
from ._backoff import growing_pauses
from ._connection import Connection, deadline_after, wait_limit
from ._endpoint import CONNECT_SECONDS, Endpoint
from ._errors import Error, NoReply, Refused, Timeout, Unreachable


# How soon the thread notices `close`.
TURN_SECONDS = 0.5

log = logging.getLogger("enad")


class Subscription:
    """Made by `Client.subscribe`. Iterating gives the present list, then each new one.

    `latest` is the last list received, and `connected` says whether it is current. Any thread may
    read them, or call `close`.
    """

    def __init__(self, endpoint: Endpoint, deadline: float) -> None:
        self._endpoint = endpoint
        self._change = threading.Condition()
        self._closed = threading.Event()
        self._failure: Error | None = None
        self._is_new = False
        self.latest = pb.WatchInhibitionsResponse()
        self.connected = False
        connection = self._subscribe(deadline)
        threading.Thread(
            target=self._follow, args=[connection], name="enad subscription", daemon=True
        ).start()

    def __enter__(self) -> "Subscription":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> "Subscription":
        return self

    def __next__(self) -> pb.WatchInhibitionsResponse:
        update = self.wait()
        if update is None:
            raise StopIteration
        return update

    def wait(self, timeout: float | None = None) -> pb.WatchInhibitionsResponse | None:
        """The latest list, if it has not been returned yet. None at the timeout, or once closed.

        An outage is waited out. What needs a person, such as a revoked token, is raised once for
        each failed try, and the tries go on.
        """
        with self._change:
            self._change.wait_for(
                lambda: self._is_new or self._failure or self._closed.is_set(), wait_limit(timeout)
            )
            if self._closed.is_set():
                return None
            failure, self._failure = self._failure, None
            if failure:
                raise failure
            is_new, self._is_new = self._is_new, False
            return self.latest if is_new else None

    def close(self) -> None:
        with self._change:
            self._closed.set()
            self.connected = False
            self._change.notify_all()

    def _subscribe(self, deadline: float) -> Connection:
        request = pb.Request(watch_inhibitions=pb.WatchInhibitionsRequest())
        connection = self._endpoint.connect(deadline)
        try:
            connection.keep_alive()
            connection.send(request.SerializeToString(), deadline)
            self._receive(connection, deadline)
        except BaseException:
            connection.close()
            raise
        return connection

    def _receive(self, connection: Connection, deadline: float) -> None:
        update = connection.receive("watch_inhibitions", 0, deadline).watch_inhibitions
        with self._change:
            self.latest, self._is_new, self._failure = update, True, None
            self.connected = not self._closed.is_set()
            self._change.notify_all()

    def _follow(self, connection: Connection | None) -> None:
        while connection:
            with contextlib.closing(connection):
                try:
                    while not self._closed.is_set():
                        with contextlib.suppress(Timeout):
                            self._receive(connection, deadline_after(TURN_SECONDS))
                except Error as error:
                    self.connected = False
                    if not self._closed.is_set():
                        log.warning("the list of closures may be out of date: %s", error)
            connection = self._subscribe_again()

    def _subscribe_again(self) -> Connection | None:
        pauses = growing_pauses()
        while not self._closed.wait(next(pauses)):
            try:
                return self._subscribe(deadline_after(2 * CONNECT_SECONDS))
            except (Unreachable, NoReply, Refused):
                continue
            except Error as error:
                with self._change:
                    self._failure = error
                    self._change.notify_all()
        return None
