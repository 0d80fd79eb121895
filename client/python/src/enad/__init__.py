"""Client for enad, a route memory for robot fleets. The messages are in `enad.pb`."""

from . import pb, vda5050
from ._client import Client
from ._closure import Closure, ClosureInDoubt
from ._errors import (
    BadReply,
    Disconnected,
    Error,
    Misuse,
    NoReply,
    OutcomeUnknown,
    Refused,
    Timeout,
    Unauthenticated,
    Unreachable,
    Untrusted,
)
from ._outbox import Unsent
from ._recorder import Recorder
from ._subscription import Subscription

__all__ = [
    "BadReply",
    "Client",
    "Closure",
    "ClosureInDoubt",
    "Disconnected",
    "Error",
    "Misuse",
    "NoReply",
    "OutcomeUnknown",
    "Recorder",
    "Refused",
    "Subscription",
    "Timeout",
    "Unauthenticated",
    "Unreachable",
    "Unsent",
    "Untrusted",
    "pb",
    "vda5050",
]
