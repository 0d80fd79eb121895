"""The messages of a recording. This is the only module that uses rosbags."""

import contextlib
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

NANOSECONDS = 10**9
SUFFIXES = (".bag", ".mcap", ".db3")


class BadBag(Exception):
    """The bag cannot be read, or does not hold what was asked for."""


class Bag:
    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.counts: Counter[str] = Counter()
        # By topic, for those that have messages, and spelled as "nav_msgs/Odometry".
        self.types: dict[str, str] = {}
        for connection in reader.connections:
            if connection.msgcount:
                self.counts[connection.topic] += connection.msgcount
                self.types[connection.topic] = connection.msgtype.replace("/msg/", "/")

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """Each with its topic and the time of its recording, in that order of time."""
        wanted = [each for each in self._reader.connections if each.topic in topics]
        # To rosbags, no connections means all.
        if wanted:
            with _reading():
                for connection, time, data in self._reader.messages(connections=wanted):
                    yield connection.topic, time, self._reader.deserialize(data, connection.msgtype)


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    """A damaged file surfaces as an error of any parser or decompressor that rosbags uses."""
    try:
        yield
    except Exception as error:
        raise BadBag(
            f"cannot be read ({str(error) or type(error).__name__}). If the recording was cut off, "
            "`rosbag reindex`, `ros2 bag reindex` or `mcap recover` may repair it"
        ) from error


def _check_paths(paths: list[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise BadBag(f"there is no file {path}")
        if not (path.suffix in SUFFIXES if path.is_file() else (path / "metadata.yaml").exists()):
            raise BadBag("give a .bag, .mcap or .db3 file, or a folder with a metadata.yaml")
    if len({path.suffix == ".bag" for path in paths}) > 1:
        raise BadBag("bags of ROS 1 and ROS 2 cannot be parts of one recording")


@contextlib.contextmanager
def open_bag(paths: list[Path]) -> Iterator[Bag]:
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    _check_paths(paths)
    with _reading():
        # A db3 file of Humble or earlier does not define its messages.
        reader = AnyReader(paths, default_typestore=get_typestore(Stores.ROS2_HUMBLE))
        reader.open()
    with contextlib.closing(reader):
        yield Bag(reader)


def stamp_of(message: Any, recorded: int) -> int:
    """When it was measured or, if it does not say, recorded."""
    if not hasattr(message, "header"):
        return recorded
    stamp: int = message.header.stamp.sec * NANOSECONDS + message.header.stamp.nanosec
    return stamp if stamp > 0 else recorded


def frame_name(text: str) -> str:
    """ROS 1 allows a slash in front."""
    return text.lstrip("/")
