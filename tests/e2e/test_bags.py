"""enad-bag, on ROS 1 and ROS 2 bags that the rosbags library writes."""

import contextlib
import csv
import functools
import math
import os
import sqlite3
import sys

import numpy
import pytest
from scipy.spatial.transform import Rotation

from harness import pb, run_program
from harness.python_client import INSTALLED_DIR
from import_support import paths

typesys = pytest.importorskip("rosbags.typesys", reason="rosbags is not installed")
from rosbags import rosbag1, rosbag2  # noqa: E402

T0 = 1710439200
TF = "tf2_msgs/msg/TFMessage"


def enad_bag(*arguments, expect=0):
    path = f"{INSTALLED_DIR}:{os.environ.get('PYTHONPATH', '')}"
    result = run_program(INSTALLED_DIR / "bin/enad-bag", *arguments, env={"PYTHONPATH": path})
    assert result.returncode == expect and "Traceback" not in result.stderr, result.stderr
    return result


def poses(*arguments):
    rows = csv.DictReader(enad_bag(*arguments).stdout.splitlines())
    return [(float(row["time"]) - T0, float(row["x"]), float(row["y"])) for row in rows]


@functools.cache
def typestore(is_ros_1):
    if not is_ros_1:
        return typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
    store = typesys.get_typestore(typesys.Stores.ROS1_NOETIC)
    store.register(typesys.get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF))
    return store


class Recording:
    """Collects messages, whose fields are 0 or empty unless given, and writes them as a bag."""

    def __init__(self, kind="mcap"):
        self.kind, self.store, self.messages = kind, typestore(kind == "bag"), []

    def make(self, kind, given):
        fields = {}
        for name, (_, detail) in self.store.fielddefs[kind][1]:
            value = given.get(name)
            if isinstance(detail, str):
                fields[name] = self.make(detail, value or {})
            elif isinstance(detail[0], str):
                fields[name] = value or ("" if detail[0] == "string" else 0)
            elif isinstance(detail[0][1], str):
                fields[name] = [self.make(detail[0][1], each) for each in value]
            else:
                fields[name] = numpy.zeros(detail[1])
        return self.store.types[kind](**fields)

    def add(self, topic, kind, time, **fields):
        """It is recorded a quarter of a second after its stamp."""
        self.messages.append((topic, kind, int((T0 + time) * 4 + 1) * 250_000_000, fields))

    def odometry(self, time, x, y=0, topic="/odom", frame="odom"):
        pose = {"pose": {"position": {"x": x, "y": y}}}
        self.add(topic, "nav_msgs/msg/Odometry", time, header=header(time, frame), pose=pose)

    def pose(self, topic, time, x, y=0, frame="map"):
        pose = {"position": {"x": x, "y": y}}
        self.add(
            topic, "geometry_msgs/msg/PoseStamped", time, header=header(time, frame), pose=pose
        )

    def link(self, time, parent, child, shift, turn=(0, 0, 0, 1), topic="/tf"):
        transform = {"translation": dict(zip("xyz", shift)), "rotation": dict(zip("xyzw", turn))}
        link = {"header": header(time, parent), "child_frame_id": child, "transform": transform}
        self.add(topic, TF, time, transforms=[link])

    def write(self, folder, name="run"):
        if self.kind == "bag":
            writer, serialize = rosbag1.Writer(folder / f"{name}.bag"), self.store.serialize_ros1
            writer.set_compression(writer.CompressionFormat.LZ4)
        else:
            plugin = rosbag2.StoragePlugin["MCAP" if self.kind == "mcap" else "SQLITE3"]
            writer = rosbag2.Writer(folder / name, version=9, storage_plugin=plugin)
            serialize = self.store.serialize_cdr
        with writer:
            connect = functools.cache(
                functools.partial(writer.add_connection, typestore=self.store)
            )
            for topic, kind, time, fields in sorted(self.messages, key=lambda each: each[2]):
                writer.write(connect(topic, kind), time, serialize(self.make(kind, fields), kind))
        return writer.path


def header(time, frame):
    stamp = {"sec": T0 + int(time), "nanosec": int(time % 1 * 1e9)}
    return {"stamp": stamp, "frame_id": frame}


def localised_drive(kind="mcap"):
    """20 m north from 5,1 in the map, which odometry takes for east from its origin."""
    bag, quarter_turn = Recording(kind), (0, 0, math.sqrt(0.5), math.sqrt(0.5))
    bag.link(3, "base_footprint", "base_link", (0, 0, 0.1), topic="/tf_static")
    bag.pose("/goal_pose", 0, 5, 21)
    for second in range(21):
        bag.link(second, "/map", "odom", (5, 1, 0), quarter_turn)
        bag.link(second, "odom", "base_footprint", (second, 0, 0))
        bag.link(second, "base_link", "wheel", (0, 0.3, 0))
        bag.odometry(second, second)
    return bag


NORTHWARD = [(second, 5, 1 + second) for second in range(21)]


@pytest.mark.parametrize("kind", ["bag", "mcap", "db3"])
def test_a_bag_becomes_an_episode_once(tmp_path, enactl, client, kind):
    nodes = [pb.MapNode(name=n, position=pb.Pose(x=5, y=y)) for n, y in zip("ABC", (1, 9, 21))]
    edges = [pb.MapEdge(from_node=a, to_node=b) for a, b in ("AB", "BC")]
    client.call("load_map", map=pb.SiteMap(nodes=nodes, edges=edges))
    path = localised_drive(kind).write(tmp_path)
    for form in {path, *path.glob(f"*.{kind}")}:
        table = enad_bag(form, "--robot", 'cart "7", left').stdout
        enactl("import", "-", "--tag-column", "robot", stdin=table)
    (episode,) = client.episodes()
    assert (paths(client), episode.seconds) == (["A B C"], [8, 12])
    assert (episode.start_time_us, episode.tags) == (T0 * 10**6, ['robot=cart "7", left'])


def test_odometry_is_carried_into_the_map_unless_another_frame_is_asked_for(tmp_path):
    path = localised_drive().write(tmp_path)
    assert poses(path, "--topic", "odom") == NORTHWARD
    assert poses(path, "--frame", "odom") == [(second, second, 0) for second in range(21)]


def test_a_db3_file_without_message_definitions(tmp_path):
    (path,) = localised_drive("db3").write(tmp_path).glob("*.db3")
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    assert poses(path) == NORTHWARD


POINT = {"x": 1.5, "y": -2}


@pytest.mark.parametrize(
    "kind, fields, time",
    [
        ("PoseWithCovarianceStamped", {"pose": {"pose": {"position": POINT}}}, 0.5),
        ("TransformStamped", {"transform": {"translation": POINT}}, 0.5),
        ("PointStamped", {"point": POINT, "header": {}}, 0.75),
        ("PoseWithCovariance", {"pose": {"position": POINT}}, 0.75),
        ("Pose", {"position": POINT}, 0.75),
        ("Pose2D", POINT, 0.75),
    ],
)
def test_the_only_pose_topic_is_read_by_its_stamps_if_it_has_any(tmp_path, kind, fields, time):
    bag = Recording("bag")
    bag.add("/where", f"geometry_msgs/msg/{kind}", 0.5, **{"header": header(0.5, "map"), **fields})
    bag.pose("/move_base_simple/goal", 0, 9)
    assert poses(bag.write(tmp_path)) == [(time, 1.5, -2)]


def test_tf_agrees_with_scipy_across_tilted_and_sibling_frames(tmp_path):
    rng, bag, placed = numpy.random.default_rng(1), Recording(), {}
    for parent, child in [("earth", "map"), ("earth", "odom"), ("odom", "camera")]:
        shift, turn = placed[child] = rng.uniform(-9, 9, 3), Rotation.random(random_state=rng)
        bag.link(0, parent, child, shift, turn.as_quat())
    on_earth = placed["odom"][1].apply(placed["camera"][0]) + placed["odom"][0]
    x, y, _ = placed["map"][1].inv().apply(on_earth - placed["map"][0])
    (pose,) = poses(bag.write(tmp_path), "--child-frame", "camera")
    assert pose == pytest.approx((0, x, y), abs=1e-4)


def test_parts_of_a_recording_are_read_together(tmp_path):
    whole, parts = localised_drive("bag").messages, [Recording("bag"), Recording("bag")]
    for message in whole:
        parts[message[2] > (T0 + 10) * 10**9].messages.append(message)
    assert poses(parts[1].write(tmp_path, "late"), parts[0].write(tmp_path, "early")) == NORTHWARD


def test_odometry_alone_is_read_with_a_word_of_doubt(tmp_path):
    bag = Recording()
    for second, x in enumerate([1, math.nan, 3]):
        bag.odometry(second, x)
    path = bag.write(tmp_path)
    result = enad_bag(path)
    assert len(result.stdout.splitlines()) == 3
    assert "may drift" in result.stderr and "left out: 1" in result.stderr
    assert "does not lead from 'odom' to 'map'" in enad_bag(path, "--frame", "map", expect=1).stderr


def test_it_lists_the_topics_when_it_cannot_choose(tmp_path):
    bag = Recording()
    bag.odometry(0, 1)
    bag.pose("/slam\x1b[2J/pose", 0, 2)
    path = bag.write(tmp_path)
    for options in ([], ["--topic", "/pose"]):
        result = enad_bag(path, *options, expect=1)
        assert "/odom (nav_msgs/Odometry, 1 message)" in result.stderr and result.stdout == ""
        assert "/slam\\x1b[2J/pose (geometry_msgs/PoseStamped" in result.stderr
    assert poses(path, "--topic", "/slam\x1b[2J/pose") == [(0, 2, 0)]


@pytest.mark.parametrize(
    "topic, frame, choice",
    [
        ("/tf", "r{}/base_link", ["--child-frame", "r2/base_link"]),
        ("/r{}/tf", "base_link", ["--topic", "/r2/tf"]),
    ],
)
def test_two_robots_are_never_mixed(tmp_path, topic, frame, choice):
    bag = Recording()
    for robot in (1, 2):
        bag.link(0, "map", frame.format(robot), (robot, 0, 0), topic=topic.format(robot))
    path = bag.write(tmp_path)
    assert f"map > {frame.format(2)}" in enad_bag(path, expect=1).stderr
    assert poses(path, *choice) == [(0, 2, 0)]


def test_a_bag_without_poses_lists_what_it_has(tmp_path):
    bag = Recording()
    bag.add("/chatter", "std_msgs/msg/String", 0, data="hello")
    assert "/chatter (std_msgs/String" in enad_bag(bag.write(tmp_path), expect=1).stderr


@pytest.mark.parametrize("kind", ["bag", "mcap", "db3"])
def test_a_recording_that_was_cut_off_is_named(tmp_path, kind):
    path = localised_drive(kind).write(tmp_path)
    path = next(path.glob(f"*.{kind}"), path)
    path.write_bytes(path.read_bytes()[:5000])
    result = enad_bag(path, expect=1)
    assert "cannot be read" in result.stderr and result.stdout == ""


def test_what_is_no_bag_is_named(tmp_path):
    assert "there is no file" in enad_bag(tmp_path / "gone.bag", expect=1).stderr
    assert "metadata.yaml" in enad_bag(tmp_path, expect=1).stderr


def test_without_rosbags_it_says_what_to_install():
    hidden = "import sys, enad.bag.__main__ as m; sys.modules['rosbags'] = None; sys.exit(m.main())"
    result = run_program(
        sys.executable, "-c", hidden, "a.bag", env={"PYTHONPATH": str(INSTALLED_DIR)}
    )
    assert result.returncode == 1 and "enad[bag]" in result.stderr
