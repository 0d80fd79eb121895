"""Turns a robot's events into episodes."""

import atexit
import threading
import time
from collections.abc import Callable, Iterable

from . import pb
from ._blocks import leave_block
from ._client import Client, name_list
from ._endpoint import FilePath
from ._errors import Misuse
from ._outbox import Outbox, Unsent
from ._spool import Spool

MAX_NAME_BYTES = 255
MAX_TAGS = 64
MAX_STEP_SECONDS = 1_000_000
# A piece of this size also stays below the limit of 100,000 nodes.
PIECE_BYTES = 1 << 20
STEP_OVERHEAD_BYTES = 14
FLUSH_SECONDS = 30.0
# The start of 1990, before which the daemon believes no date, and the end of 9999.
FIRST_DATE, LAST_DATE = 631_152_000, 253_402_300_799


def _check_name(what: str, name: str) -> int:
    """Returns its size. One bad name would make the daemon refuse the whole run."""
    try:
        size = len(name.encode())
    except UnicodeError as error:
        raise Misuse(f"{what} is not valid Unicode: {name!r:.80}") from error
    if not 0 < size <= MAX_NAME_BYTES or "\0" in name:
        raise Misuse(f"{what} must be 1 to {MAX_NAME_BYTES} bytes without NUL: {name!r:.80}")
    return size


class Recorder:
    """Records one robot's runs. No event waits for the daemon, and any thread may report one.

    Each event ends a step, which took the time since the event before. `clock` gives seconds, and
    is for simulations. If it counts them since 1970, it dates the runs too. `spool` is the
    directory where finished runs wait for the daemon: True for the default one, or False for none.
    `timeout` is how long `flush` and `close` wait.
    """

    def __init__(
        self,
        client: Client,
        *,
        tags: Iterable[str] = (),
        clock: Callable[[], float] = time.monotonic,
        spool: FilePath | bool = True,
        timeout: float = FLUSH_SECONDS,
    ) -> None:
        self._tags = self._checked_tags(tags)
        if client.robot:
            _check_name("the robot", client.robot)
        self._robot = client.robot
        self._clock = clock
        self._timeout = timeout
        if isinstance(spool, bool):
            kept = Spool.default(client.address, client.robot) if spool else None
        else:
            kept = Spool.at(spool)
        self._outbox = Outbox(client, kept)
        self._lock = threading.RLock()
        self._run: pb.Episode | None = None
        self._run_bytes = 0
        self._last_event = 0.0
        atexit.register(self.close)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, kind: object, exception: BaseException | None, trace: object) -> None:
        leave_block(self.close, Unsent, exception)

    @property
    def pending(self) -> int:
        """How many finished episodes the daemon has not acknowledged."""
        return len(self._outbox)

    def arrived(self, node: str, action: str = "") -> None:
        """The robot is at the node, by this action, whose name defaults to the node's.

        The first arrival begins a run. One at the same node without an action is a pause.
        """
        size = _check_name("a node", node) + (_check_name("an action", action) if action else 0)
        with self._lock:
            if self._run is None:
                self._last_event = self._clock()
                self._begin(node)
                return
            self._add_step(self._run, action)
            self._run.nodes.append(node)
            self._run_bytes += size + STEP_OVERHEAD_BYTES
            if self._run_bytes >= PIECE_BYTES:
                self.finish()
                self._begin(node)

    def failed(self, action: str, *, lost: bool = False) -> None:
        """A try of the action failed, and the robot is still at its node.

        With `lost`, nobody knows where it is: the run ends, and the next arrival begins another.
        For a try that ended at some other node, call `arrived(node, action)`.
        """
        _check_name("an action", action)
        with self._lock:
            run = self._current_run()
            if not lost:
                self.arrived(run.nodes[-1], action)
                return
            self._add_step(run, action)
            run.ends_unknown = True
            self.finish()

    def waited(self) -> None:
        """The robot has stood still since the last event, so that time is no part of a move."""
        with self._lock:
            self.arrived(self._current_run().nodes[-1])

    def finish(self) -> None:
        """Ends the run, and puts it on disk if it has a step. The next arrival begins another."""
        with self._lock:
            run, self._run = self._run, None
            if run is not None and run.actions:
                self._outbox.put(run)

    def retag(self, tags: Iterable[str]) -> None:
        """Sets the tags of the steps to come. A run under way goes on as a new episode."""
        checked = self._checked_tags(tags)
        with self._lock:
            if checked == self._tags:
                return
            run, self._tags = self._run, checked
            self.finish()
            if run is not None:
                self._begin(run.nodes[-1])

    def flush(self, timeout: float | None = None) -> None:
        """Waits until the finished runs are stored, or raises Unsent. The tries go on."""
        self._outbox.flush(self._timeout if timeout is None else timeout)

    def close(self) -> None:
        """Finishes the run and flushes. If the program never calls this, it runs at exit."""
        self.finish()
        self._outbox.close()
        atexit.unregister(self.close)
        self.flush()

    @staticmethod
    def _checked_tags(tags: Iterable[str]) -> list[str]:
        names = sorted(set(name_list("tags", tags)))
        if len(names) > MAX_TAGS:
            raise Misuse(f"{len(names)} tags are too many, and the limit is {MAX_TAGS}")
        for name in names:
            _check_name("a tag", name)
        return names

    def _current_run(self) -> pb.Episode:
        if self._run is None:
            raise Misuse("no run is under way: say first where the robot is, with arrived()")
        return self._run

    def _begin(self, node: str) -> None:
        date = self._last_event if FIRST_DATE <= self._last_event <= LAST_DATE else time.time()
        self._run = pb.Episode(
            nodes=[node], tags=self._tags, robot=self._robot, start_time_us=round(date * 1e6)
        )
        self._run_bytes = 0

    def _add_step(self, run: pb.Episode, action: str) -> None:
        now = self._clock()
        seconds, self._last_event = now - self._last_event, now
        if not 0 <= seconds <= MAX_STEP_SECONDS:
            run.untimed_steps.append(len(run.seconds))
            seconds = 0
        run.seconds.append(seconds)
        run.actions.append(action)
