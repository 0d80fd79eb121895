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

log = logging.getLogger("enad")


class Unsent(Error):
    """These `episodes` are not acknowledged yet. They have keys, so sending them again is safe."""

    def __init__(self, episodes: list[pb.Episode], cause: Error | None) -> None:
        super().__init__(f"episodes not yet stored: {len(episodes)} ({cause or 'timed out'})")
        self.episodes = episodes


class Outbox:
    """A thread sends them, for as long as there are any."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._change = threading.Condition()
        self._episodes: deque[pb.Episode] = deque()
        self._failure: Error | None = None

    def __len__(self) -> int:
        return len(self._episodes)

    def put(self, episode: pb.Episode) -> None:
        identify(episode)
        with self._change:
            self._episodes.append(episode)
            if len(self._episodes) == 1:
                threading.Thread(target=self._send_all, name="enad recorder", daemon=True).start()

    def flush(self, timeout: float) -> None:
        with self._change:
            if not self._change.wait_for(lambda: not self._episodes, wait_limit(timeout)):
                raise Unsent(list(self._episodes), self._failure) from self._failure

    def _send_all(self) -> None:
        pauses = growing_pauses()
        while True:
            try:
                self._client.imprint(self._episodes[0])
            except Error as error:
                self._note(error)
                time.sleep(next(pauses))
                continue
            pauses = growing_pauses()
            with self._change:
                self._episodes.popleft()
                if not self._episodes:
                    self._failure = None
                    self._change.notify_all()
                    return

    def _note(self, error: Error) -> None:
        if not isinstance(self._failure, type(error)):
            log.warning("keeping episodes to send later: %s", error)
        with self._change:
            self._failure = error
            # A full disk passes. An episode that is refused for good must not hold up the rest.
            if isinstance(error, Refused):
                self._episodes.rotate(-1)
