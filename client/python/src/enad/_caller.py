"""Makes calls on a pool of connections, and repeats those that are harmless to repeat."""

import os
from collections import deque

from . import pb
from ._connection import MAX_FRAME_BYTES, Connection, deadline_after
from ._endpoint import Endpoint
from ._errors import Disconnected, Error, Misuse, NoReply, OutcomeUnknown, Refused

NOT_SINGLE_CALLS = {
    "watch_inhibitions": "a subscription has many replies: use subscribe()",
    "authenticate": "each connection needs it: give the client a token",
}


class Caller:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        deadline_after(timeout)
        self._endpoint = endpoint
        self._timeout = timeout
        self._idle: deque[Connection] = deque()
        self._process = os.getpid()

    def deadline(self, timeout: float | None) -> float:
        return deadline_after(self._timeout if timeout is None else timeout)

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()

    def call(self, request: pb.Request, deadline: float) -> pb.Response:
        call = request.WhichOneof("call")
        if call is None:
            raise Misuse("the request names no call")
        if call in NOT_SINGLE_CALLS:
            raise Misuse(NOT_SINGLE_CALLS[call])
        packed = request.SerializeToString()
        if len(packed) > MAX_FRAME_BYTES:
            raise Misuse("the request is larger than the 16 MiB that a frame holds")
        try:
            return self._exchange(packed, call, request.id, deadline)
        except (Disconnected, OutcomeUnknown) as first:
            if not _is_repeatable(request, call):
                raise
            try:
                return self._exchange(packed, call, request.id, deadline)
            except Error as second:
                # Any other would claim that nothing was done, which the first try may have.
                is_read = call != "imprint" and isinstance(second, Refused)
                if is_read or isinstance(second, NoReply):
                    raise
                raise type(first)(f"{first}; then: {second}") from second

    def _exchange(self, packed: bytes, call: str, request_id: int, deadline: float) -> pb.Response:
        connection = self._borrow(deadline)
        try:
            connection.send(packed, deadline)
            response = connection.receive(call, request_id, deadline)
        except Refused as refusal:
            # The daemon hangs up after some of these, and the next call must not race with that.
            if refusal.code == pb.ERROR_CODE_LIMIT_EXCEEDED:
                connection.close()
            else:
                self._idle.append(connection)
            raise
        except BaseException:
            # Even after KeyboardInterrupt, a late reply must never reach the next call.
            connection.close()
            raise
        self._idle.append(connection)
        return response

    def _borrow(self, deadline: float) -> Connection:
        if self._process != os.getpid():
            # After a fork the connections are the parent's.
            self.close()
            self._process = os.getpid()
        # Noticing a closed connection before sending lets any call outlive a restart.
        while connection := self._take_idle():
            if not connection.has_input():
                return connection
            connection.close()
        return self._endpoint.connect(deadline)

    def _take_idle(self) -> Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None


def _is_repeatable(request: pb.Request, call: str) -> bool:
    if call.startswith(("get_", "list_", "preview_")) or call in ("plan_step", "explain", "check"):
        return True
    if getattr(getattr(request, call), "dry_run", False):
        return True
    return call == "imprint" and all(each.key or each.id for each in request.imprint.episodes)
