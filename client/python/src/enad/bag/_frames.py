"""A tf tree: where each frame lies in its parent, as last heard."""

from typing import Any, NamedTuple

from ._bag import frame_name

Vector = tuple[float, float, float]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _add(a: Vector, b: Vector, times: float = 1) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


def _rotate(point: Vector, axis: Vector, w: float) -> Vector:
    """By the unit quaternion of this vector part and this w."""
    return _add(point, _cross(axis, _add(_cross(axis, point), point, w)), 2)


class Link(NamedTuple):
    parent: str
    offset: Vector
    axis: Vector
    w: float


class Frames:
    def __init__(self) -> None:
        self.links: dict[str, Link] = {}

    def set(self, stamped: Any) -> str:
        """Takes a TransformStamped, and returns its child frame."""
        child = frame_name(stamped.child_frame_id)
        shift, turn = stamped.transform.translation, stamped.transform.rotation
        parent = frame_name(stamped.header.frame_id)
        self.links[child] = Link(
            parent, (shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z), turn.w
        )
        return child

    def lineage(self, frame: str) -> list[str]:
        """The frame and all above it. A faulty tree may have a circle, which is walked once."""
        frames = {frame: None}
        while frame in self.links and (frame := self.links[frame].parent) not in frames:
            frames[frame] = None
        return list(frames)

    def are_joined(self, one: str, other: str) -> bool:
        return not set(self.lineage(one)).isdisjoint(self.lineage(other))

    def convert(self, point: Vector, source: str, target: str) -> Vector | None:
        """None while the tree does not join the two frames."""
        down = self.lineage(target)
        for frame in self.lineage(source):
            if frame in down:
                for lower in reversed(down[: down.index(frame)]):
                    link = self.links[lower]
                    point = _rotate(_add(point, link.offset, -1), link.axis, -link.w)
                return point
            if link_up := self.links.get(frame):
                point = _add(_rotate(point, link_up.axis, link_up.w), link_up.offset)
        return None
