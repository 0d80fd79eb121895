"""Runs the built programs, for tests, experiments and benchmarks."""

from .client import CallError, Client, frame
from .clock import FakeDate
from .credentials import Credentials, enactl_offline
from .daemon import Daemon, temporary_daemon
from .enactl import Enactl
from .programs import BUILD_DIR, ENACTL, ENAD, PATIENCE_SECONDS, SOURCE_DIR, run_program, wait_until
from .schema import pb

__all__ = [
    "BUILD_DIR",
    "CallError",
    "Client",
    "Credentials",
    "Daemon",
    "ENACTL",
    "ENAD",
    "Enactl",
    "FakeDate",
    "PATIENCE_SECONDS",
    "SOURCE_DIR",
    "enactl_offline",
    "frame",
    "pb",
    "run_program",
    "temporary_daemon",
    "wait_until",
]
