"""Keeps unsent episodes on disk, a file each, so that they outlast the program and the power."""

import contextlib
import hashlib
import logging
import os
import time
from pathlib import Path

from google.protobuf.message import DecodeError

from . import pb
from ._endpoint import FilePath
from ._errors import Misuse

SUFFIX = ".episode"

log = logging.getLogger("enad")


def _sync_directory(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_directory(path: Path) -> None:
    if not path.is_dir():
        _make_directory(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        _sync_directory(path.parent)


class Spool:
    """Programs may share one: an episode has a key, so sending it twice stores it once."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory.absolute()
        self._paths: dict[str, Path] = {}

    @classmethod
    def default(cls, address: str, robot: str) -> "Spool":
        """One for each daemon and robot, so that no run goes to another site."""
        state = os.getenv("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        name = hashlib.sha256(repr((address, robot)).encode()).hexdigest()[:16]
        return cls(Path(state, "enad", name))

    @classmethod
    def at(cls, directory: FilePath) -> "Spool":
        spool = cls(Path(directory))
        try:
            _make_directory(spool._directory)
        except OSError as error:
            raise Misuse(f"cannot keep unsent runs in {directory}: {error.strerror}") from error
        if not os.access(directory, os.R_OK | os.W_OK | os.X_OK):
            raise Misuse(f"cannot keep unsent runs in {directory}: no permission")
        return spool

    def load(self) -> list[pb.Episode]:
        """What earlier programs left, oldest first."""
        episodes = []
        with contextlib.suppress(OSError):
            for path in sorted(self._directory.glob(f"*{SUFFIX}")):
                if episode := self._read(path):
                    self._paths[episode.key] = path
                    episodes.append(episode)
        return episodes

    def save(self, episode: pb.Episode) -> None:
        """Returns once it is on disk. A disk that fails must not stop the robot."""
        path = self._directory / f"{time.time_ns():020}-{episode.key}{SUFFIX}"
        draft = path.with_suffix(".draft")
        try:
            _make_directory(self._directory)
            with open(draft, "wb") as file:
                file.write(episode.SerializeToString())
                file.flush()
                os.fsync(file.fileno())
            self._paths[episode.key] = draft.rename(path)
            _sync_directory(self._directory)
        except OSError as error:
            log.warning("keeping a run in memory only: %s", error)
            with contextlib.suppress(OSError):
                draft.unlink()

    def remove(self, episode: pb.Episode) -> None:
        if path := self._paths.pop(episode.key, None):
            with contextlib.suppress(OSError):
                path.unlink()

    def set_aside(self, episode: pb.Episode, cause: Exception) -> None:
        """Its file stays, but no later program sends it."""
        if path := self._paths.pop(episode.key, None):
            self._set_aside(path, cause)

    def _set_aside(self, path: Path, cause: Exception) -> None:
        with contextlib.suppress(OSError):
            log.warning("set aside %s: %s", path.rename(path.with_suffix(".rejected")), cause)

    def _read(self, path: Path) -> pb.Episode | None:
        try:
            episode = pb.Episode.FromString(path.read_bytes())
            if not episode.key:
                raise DecodeError("it holds no run")
            return episode
        except FileNotFoundError:
            pass  # Another program has just sent it.
        except OSError as error:
            log.warning("cannot read an unsent run: %s", error)
        except DecodeError as error:
            self._set_aside(path, error)
        return None
