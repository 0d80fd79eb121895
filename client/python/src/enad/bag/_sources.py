"""Chooses where in a bag the robot's poses are, and reads them in the map's frame."""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from ._bag import BadBag, Bag, frame_name, stamp_of
from ._frames import Frames, Vector

# Nanoseconds, x and y.
Pose = tuple[int, float, float]

POSITION_FIELDS = {
    "geometry_msgs/PointStamped": "point",
    "geometry_msgs/Pose": "position",
    "geometry_msgs/Pose2D": "",
    "geometry_msgs/PoseStamped": "pose.position",
    "geometry_msgs/PoseWithCovariance": "pose.position",
    "geometry_msgs/PoseWithCovarianceStamped": "pose.pose.position",
    "geometry_msgs/TransformStamped": "transform.translation",
    "nav_msgs/Odometry": "pose.pose.position",
}
TF_TYPES = ("tf2_msgs/TFMessage", "tf/tfMessage")
# These topics have poses too, but not where the robot is.
COMMANDS = re.compile("goal|initial_?pose|clicked|target|setpoint|waypoint|lookahead")
BASE_FRAMES = ("base_link", "base_footprint")
MAP_FRAME = "map"


class Request(NamedTuple):
    topic: str | None
    frame: str | None
    child_frame: str | None


class Source(NamedTuple):
    description: str
    poses: Iterator[Pose]


def _last_part(name: str) -> str:
    return name.rpartition("/")[2]


class Tree:
    """What one tf topic and its static topic hold. Robots in namespaces have one each."""

    def __init__(self, bag: Bag, topic: str | None) -> None:
        self._bag = bag
        self._topics = [topic] if topic else []
        self._static_topics = (
            [f"{topic}_static"] if bag.types.get(f"{topic}_static") in TF_TYPES else []
        )
        self.topic = topic
        self.shape = self._static_frames()
        self.moving_frames = {
            self.shape.set(each)
            for _, _, message in bag.messages(self._topics)
            for each in message.transforms
        }

    def _static_frames(self) -> Frames:
        frames = Frames()
        for _, _, message in self._bag.messages(self._static_topics):
            for each in message.transforms:
                frames.set(each)
        return frames

    def _moving_link(self, frame: str) -> str | None:
        return next(
            (each for each in self.shape.lineage(frame) if each in self.moving_frames), None
        )

    def robot_frames(self, wanted: str | None) -> list[str]:
        """One for each robot, whose base_link and base_footprint move together."""
        names = [frame_name(wanted)] if wanted else BASE_FRAMES
        robots = {
            self._moving_link(frame): frame
            for name in reversed(names)
            for frame in self.shape.links
            if name == (frame if wanted else _last_part(frame))
        }
        return [frame for link, frame in robots.items() if link]

    def map_frame(self, frame: str, wanted: str | None) -> str | None:
        """The frame of the site map, if the tree leads there from `frame`."""
        lineage = self.shape.lineage(frame)
        above = (each for each in lineage if _last_part(each) == MAP_FRAME)
        target = frame_name(wanted) if wanted else next(above, MAP_FRAME)
        return target if self.shape.are_joined(frame, target) else None

    def frame_poses(self, child: str, target: str) -> Iterator[Pose]:
        """One whenever the link nearest to the robot is heard, which has the finest rate."""
        frames, link = self._static_frames(), self._moving_link(child)
        for _, recorded, message in self._bag.messages(self._topics):
            heard = {frames.set(each): each for each in message.transforms}
            if link in heard and (point := frames.convert((0, 0, 0), child, target)):
                yield stamp_of(heard[link], recorded), point[0], point[1]

    def topic_poses(self, topic: str, target: str) -> Iterator[Pose]:
        frames = self._static_frames()
        for heard_on, recorded, message in self._bag.messages([topic, *self._topics]):
            if heard_on != topic:
                for each in message.transforms:
                    frames.set(each)
                continue
            position = _position_of(message, self._bag.types[topic])
            if point := frames.convert(position, _frame_of(message) or target, target):
                yield stamp_of(message, recorded), point[0], point[1]


def _position_of(message: Any, kind: str) -> Vector:
    field = POSITION_FIELDS[kind]
    point = attrgetter(field)(message) if field else message
    return point.x, point.y, getattr(point, "z", 0)


def _frame_of(message: Any) -> str:
    return frame_name(message.header.frame_id) if hasattr(message, "header") else ""


def _describe(what: str, frame: str, is_map: bool) -> str:
    doubt = (
        "" if is_map else ", which tf does not tie to a map, so the poses may drift or be shifted"
    )
    return f"{what} in the frame '{frame}'{doubt}" if frame else f"{what}, which names no frame"


def _tf_topics(bag: Bag) -> list[str]:
    topics = [topic for topic, kind in bag.types.items() if kind in TF_TYPES]
    return sorted({topic.removesuffix("_static") for topic in topics})


def _cannot_choose(bag: Bag, cause: str, trees: list[Tree]) -> BadBag:
    usable = [t for t, kind in bag.types.items() if kind in POSITION_FIELDS or kind in TF_TYPES]
    lines = [f"{cause}. {'These topics have poses' if usable else 'The topics are'}:"]
    for topic in sorted(usable or bag.types):
        count = bag.counts[topic]
        lines.append(f"  {topic} ({bag.types[topic]}, {count} message{'s' * (count != 1)})")
    for tree in trees:
        links = sorted(f"{link.parent} > {child}" for child, link in tree.shape.links.items())
        lines.append(f"The frames of {tree.topic}: {', '.join(links)}")
    return BadBag("\n".join(lines))


def _from_topic(bag: Bag, topic: str, wanted: str | None, trees: list[Tree]) -> Source:
    frame = next((_frame_of(message) for _, _, message in bag.messages([topic])), "")
    # The tree of the topic's own namespace comes first, and another robot's is of no use.
    near = [tree for tree in trees if topic.startswith(str(tree.topic).removesuffix("tf"))]
    for tree in [*sorted(near, key=lambda tree: -len(str(tree.topic))), Tree(bag, None)]:
        if target := tree.map_frame(frame, wanted):
            return Source(_describe(topic, target, True), tree.topic_poses(topic, target))
    if wanted:
        raise _cannot_choose(bag, f"tf does not lead from '{frame}' to '{wanted}'", trees)
    return Source(_describe(topic, frame, False), Tree(bag, None).topic_poses(topic, frame))


def _from_tf(tree: Tree, child: str, target: str | None) -> Source:
    frame = target or tree.shape.lineage(child)[-1]
    description = _describe(f"'{child}' of {tree.topic}", frame, target is not None)
    return Source(description, tree.frame_poses(child, frame))


def choose_source(bag: Bag, request: Request) -> Source:
    """Prefers tf if it leads to the map: it is localised, and goes on while the robot stands."""
    topic = request.topic and next(
        (each for each in bag.types if each.lstrip("/") == request.topic.lstrip("/")), request.topic
    )
    tf_topics = _tf_topics(bag)
    trees = [Tree(bag, each) for each in ([topic] if topic in tf_topics else tf_topics)]
    if topic and topic not in tf_topics:
        if bag.types.get(topic) not in POSITION_FIELDS:
            raise _cannot_choose(bag, f"it has no poses on {topic}", [])
        return _from_topic(bag, topic, request.frame, trees)

    robots = [(tree, child) for tree in trees for child in tree.robot_frames(request.child_frame)]
    topics = [
        t for t, kind in bag.types.items() if kind in POSITION_FIELDS and not COMMANDS.search(t)
    ]
    wants_tf = bool(topic or request.child_frame)
    if len(robots) == 1:
        tree, child = robots[0]
        target = tree.map_frame(child, request.frame)
        if target or (not request.frame and (wants_tf or not topics)):
            return _from_tf(tree, child, target)
    if len(topics) == 1 and len(robots) <= 1 and not wants_tf:
        return _from_topic(bag, topics[0], request.frame, trees)
    if not (topics or trees):
        raise _cannot_choose(bag, "it has no poses of a robot", [])
    raise _cannot_choose(
        bag, "choose with --topic, or for tf with --child-frame and --frame", trees
    )
