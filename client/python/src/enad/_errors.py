"""What can go wrong with a call. Only after NoReply may a failed write have been done."""

from . import pb


class Error(Exception):
    """The base of all this package's exceptions."""


class Misuse(Error, ValueError):
    """Nothing was sent: an argument, a setting or a file of credentials is unusable."""


class Unreachable(Error):
    """Nothing was sent: no connection could be made."""


class Untrusted(Error):
    """Nothing was sent, not even the token: the server did not prove over TLS who it is."""


class Unauthenticated(Error):
    """The token is missing, wrong or revoked, or the daemon wants TLS."""


class Refused(Error):
    """The daemon answered with an error, and changed nothing."""

    def __init__(self, code: "pb.ErrorCode.ValueType", message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class NoReply(Error):
    """The request was sent, and may or may not have been done."""


class Timeout(NoReply):
    """The call's time ran out."""


class Disconnected(NoReply):
    """The connection broke."""


class BadReply(NoReply):
    """What came back is no reply to the request."""


class OutcomeUnknown(NoReply):
    """The daemon's commit failed in such a way that the write may be on disk."""
