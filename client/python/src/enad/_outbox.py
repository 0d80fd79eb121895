"""Finished episodes, kept until the daemon has acknowledged them."""

import logging
import threading
import time
from collections import deque

from . import pb
from ._backoff import growing_pauses
from ._client import Client, identify
from ._connection import wait_limit
from ._errors import Error, Refused
from ._spool import Spool

LASTING_REFUSALS = pb.ERROR_CODE_INVALID_ARGUMENT, pb.ERROR_CODE_CONFLICT
MAX_KEPT_REFUSALS = 100

log = logging.getLogger("enad")


class Unsent(Error):
    """These `episodes` are not acknowledged yet. They have keys, so sending them again is safe."""

    def __init__(self, episodes: list[pb.Episode], cause: Error | None) -> None:
        super().__init__(f"episodes not yet stored: {len(episodes)} ({cause or 'timed out'})")
        self.episodes = episodes


class Outbox:
    """A thread sends them. It starts early, since Python 3.12 starts none while it exits."""

    def __init__(self, client: Client, spool: Spool | None) -> None:
        self._client = client
        self._spool = spool
        self._change = threading.Condition()
        self._episodes: deque[pb.Episode] = deque(spool.load() if spool else ())
        self._failure: Error | None = None
        self._refusals: deque[tuple[pb.Episode, Error]] = deque(maxlen=MAX_KEPT_REFUSALS)
        self._is_open = True
        self._has_thread = False
        self._start()

    def __len__(self) -> int:
        return len(self._episodes)

    def put(self, episode: pb.Episode) -> None:
        identify(episode)
        if self._spool:
            self._spool.save(episode)
        with self._change:
            self._episodes.append(episode)
            self._start()
            self._change.notify_all()

    def close(self) -> None:
        """Lets the thread end once all is sent."""
        with self._change:
            self._is_open = False
            self._change.notify_all()

    def flush(self, timeout: float) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._episodes, wait_limit(timeout))
            unsent = [*(episode for episode, _ in self._refusals), *self._episodes]
            cause = self._refusals[-1][1] if self._refusals else self._failure
            self._refusals.clear()
        if unsent:
            raise Unsent(unsent, cause) from cause

    def _start(self) -> None:
        if not self._has_thread:
            self._has_thread = True
            threading.Thread(target=self._send_all, name="enad recorder", daemon=True).start()

    def _next_episode(self) -> pb.Episode | None:
        with self._change:
            self._change.wait_for(lambda: self._episodes or not self._is_open)
            self._has_thread = bool(self._episodes)
            return self._episodes[0] if self._episodes else None

    def _send_all(self) -> None:
        pauses = growing_pauses()
        while (episode := self._next_episode()) is not None:
            # It may have been stored and forgotten since an earlier try.
            imprint = pb.ImprintRequest(episodes=[episode], skip_forgotten=True)
            try:
                self._client.call(pb.Request(imprint=imprint))
            except Error as error:
                if isinstance(error, Refused) and error.code in LASTING_REFUSALS:
                    self._give_up(episode, error)
                    continue
                self._note(error)
                time.sleep(next(pauses))
                continue
            pauses = growing_pauses()
            if self._spool:
                self._spool.remove(episode)
            with self._change:
                self._episodes.popleft()
                self._failure = None
                self._change.notify_all()

    def _give_up(self, episode: pb.Episode, error: Error) -> None:
        log.warning("a run is refused for good: %s", error)
        if self._spool:
            self._spool.set_aside(episode, error)
        with self._change:
            self._refusals.append((self._episodes.popleft(), error))
            self._change.notify_all()

    def _note(self, error: Error) -> None:
        if not isinstance(self._failure, type(error)):
            log.warning("keeping episodes to send later: %s", error)
        with self._change:
            self._failure = error
            # A full disk passes, but a limit that only this episode meets must not stop the rest.
            if isinstance(error, Refused):
                self._episodes.rotate(-1)
