"""One inhibition, which can be found and released even if the reply with its ID was lost."""

import contextlib
import logging
import secrets

from . import pb
from ._blocks import leave_block
from ._caller import Caller
from ._errors import Disconnected, Error, NoReply, Refused

log = logging.getLogger("enad")


class ClosureInDoubt(Error):
    """The closure may be in force. Call `closure.release()` once the daemon is back."""

    def __init__(self, closure: "Closure", cause: Error) -> None:
        super().__init__(f"the closure owned by {closure.owner!r} may be in force: {cause}")
        self.closure = closure


class Closure:
    """Made by `Client.inhibit`. It serves one thread at a time.

    `reply` is the daemon's. `lapsed` is set once the closure turns out to have ended early: it
    expired, or someone else released it.
    """

    def __init__(
        self, caller: Caller, request: pb.InhibitNodeRequest, timeout: float | None
    ) -> None:
        # Inhibitions have no key, so a mark in the owner's name tells this one from all others.
        request.owner = f"{request.owner} #{secrets.token_hex(6)}".lstrip()
        self.owner = request.owner
        self.reply = pb.InhibitNodeResponse()
        self.lapsed = False
        self._caller = caller
        self._has_lost_reply = False
        self._is_released = False
        try:
            self._place(pb.Request(inhibit_node=request), caller.deadline(timeout))
        except Error as error:
            if self._has_lost_reply or isinstance(error, NoReply):
                self._has_lost_reply = True
                raise ClosureInDoubt(self, error) from error
            raise
        if self.reply.HasField("unknown_node") or self.reply.unknown_edge:
            log.warning("closed a node or edge that enad does not know, at %r", request.node)

    def __enter__(self) -> "Closure":
        return self

    def __exit__(self, kind: object, exception: BaseException | None, trace: object) -> None:
        leave_block(self.release, ClosureInDoubt, exception)

    @property
    def id(self) -> int:
        """0 if no reply came."""
        return self.reply.inhibition_id

    def renew(self, ttl_seconds: float, *, timeout: float | None = None) -> None:
        """Gives it a new time to live, from now. Raises Refused if it has ended."""
        renewal = pb.RenewRequest(inhibition_id=self.id, ttl_seconds=ttl_seconds)
        response = self._caller.call(pb.Request(renew=renewal), self._caller.deadline(timeout))
        self.reply.expires_us = response.renew.expires_us

    def release(self, *, timeout: float | None = None) -> None:
        """Ends it, or raises ClosureInDoubt. It is harmless to call this again."""
        if self._is_released:
            return
        deadline = self._caller.deadline(timeout)
        try:
            if not self._has_lost_reply:
                with contextlib.suppress(Disconnected):
                    self.lapsed = not self._release(self.id, deadline)
            if self._has_lost_reply:
                self._release_marked(deadline)
        except Error as error:
            raise ClosureInDoubt(self, error) from error
        self._is_released = True
        if self.lapsed:
            log.warning("the closure owned by %r had ended before its release", self.owner)

    def _place(self, request: pb.Request, deadline: float) -> None:
        try:
            self.reply = self._caller.call(request, deadline).inhibit_node
        except Disconnected:
            self._has_lost_reply = True
            self.reply = self._caller.call(request, deadline).inhibit_node
            # `release` looks for the twin again, so a failure here loses nothing.
            with contextlib.suppress(Error):
                self._release_marked(deadline, keep=self.id)

    def _release_marked(self, deadline: float, keep: int = 0) -> None:
        listing = pb.Request(list_inhibitions=pb.ListInhibitionsRequest())
        for each in self._caller.call(listing, deadline).list_inhibitions.inhibitions:
            if each.owner == self.owner and each.id != keep:
                self._release(each.id, deadline)

    def _release(self, inhibition_id: int, deadline: float) -> bool:
        """Returns whether it was in force."""
        request = pb.Request(release=pb.ReleaseRequest(inhibition_id=inhibition_id))
        try:
            self._caller.call(request, deadline)
        except NoReply:
            self._has_lost_reply = True
            raise
        except Refused as refusal:
            if refusal.code != pb.ERROR_CODE_NOT_FOUND:
                raise
            return False
        return True
