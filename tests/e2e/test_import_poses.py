"""Pose logs: snapped to a map or to cells, or stored as trajectories."""

import itertools
import random
from collections import Counter

import pytest

from harness import pb
from import_support import paths, steps

T0 = 1710439200


def log(points, start=0, header="time,x,y"):
    """A pose a second. None is a second without one."""
    rows = [",".join(map(str, (T0 + start + i, *point))) for i, point in enumerate(points) if point]
    return "\n".join([header, *rows])


def along(*xs):
    return [x if x is None else (x, 0) for x in xs]


def load_map(client, nodes, edges):
    site = pb.SiteMap(
        nodes=[
            dict(name=name, position=dict(x=x), floor=floor) for name, (x, floor) in nodes.items()
        ],
        edges=[dict(from_node=edge[0], to_node=edge[1]) for edge in edges.split()],
    )
    client.call("load_map", map=site)


@pytest.fixture
def corridor(client):
    load_map(client, {name: (2 * i, "") for i, name in enumerate("ABCD")}, "AB BC CD BA CB DC")


def test_poses_snap_to_nodes_from_arrival_to_arrival(enactl, client, corridor):
    enactl("import", "-", stdin=log(along(-0.1, 0.4, 1, 1.6, 2, 3, 3.2, 3.4, 4)))
    (episode,) = client.episodes()
    assert (episode.nodes, episode.seconds) == (["A", "B", "C"], [3, 5])
    assert episode.start_time_us == T0 * 1_000_000


def test_a_missed_node_invents_no_edge(enactl, client, corridor):
    result = enactl("import", "-", stdin=log(along(0, 2, 3, 5, 6, 4)))
    assert "line 6: a run ends, as the next place is not adjacent" in result.stderr
    assert paths(client) == ["A B", "D C"]


def test_a_gap_or_a_bad_row_ends_the_run(enactl, client, corridor):
    points = along(0, 2, *[None] * 11, 4, 6, "nan", 4, 2)
    result = enactl("import", "-", "--skip-bad-rows", stdin=log(points))
    assert "line 4: a run ends, as no pose came" in result.stderr
    assert paths(client) == ["A B", "C B", "C D"]


def test_parking_is_a_pause_and_not_a_slow_step(enactl, client, corridor):
    enactl("import", "-", stdin=log(along(0, *[2] * 100, 3, 4)))
    assert [(e.nodes, e.seconds) for e in client.episodes()] == [(list("ABBC"), [1, 99, 2])]


@pytest.mark.parametrize("hysteresis, path", [([], "A B"), (["--hysteresis", "0"], "A B A B")])
def test_hysteresis_between_nodes(enactl, client, corridor, hysteresis, path):
    enactl("import", "-", "--radius", "1.5", *hysteresis, stdin=log(along(0, 1.1, 0.9, 1.1, 2)))
    assert paths(client) == [path]


def test_floors(enactl, client):
    load_map(client, dict(A=(0, "1"), B=(2, "1"), C=(2, "2"), D=(0, "2")), "AB BC CD")
    assert "give the --floor" in enactl("import", "-", stdin=log(along(2, 0)), expect=1).stderr
    assert (
        "no floor '3'" in enactl("import", "-", "--floor", 3, stdin=log(along(2)), expect=1).stderr
    )
    enactl("import", "-", "--floor", "2", stdin=log(along(2, 0)))
    ride = [(0, 0, 1), (2, 0, 1), (2, 0, 2)]
    enactl("import", "-", stdin=log(ride, start=100, header="time,x,y,floor"))
    assert paths(client) == ["A B C", "C D"]


@pytest.mark.parametrize(
    "text",
    [
        "# ground truth\n"
        + "".join(f"{t} {x} -.5 0 0 0 0 1\n" for t, x in enumerate([-0.5, 0.1, 0.5])),
        "t;X [m];Y [m]\r\n0;−0,5;-0,5\r\n1;0,1;-0,5\r\n;;\r\n2;0,5;-0,5\r\n",
        '{"t": 0, "x": -0.5, "y": -5e-1}\n{"t": 2, "x": 0.5, "y": -0.5}',
    ],
)
def test_without_a_map_poses_snap_to_cells(enactl, client, text):
    enactl("import", "-", "--cell-size", "1", stdin=text)
    (episode,) = client.episodes()
    assert (episode.nodes, episode.seconds) == (["cell/1/-1/-1", "cell/1/0/-1"], [2])


def test_jitter_in_a_sensors_clock_keeps_the_files_order(enactl, client):
    text = "t,x,y\n5,0.5,0\n6.2,1.5,0\n6.1,2.5,0\n7,3.5,0\n"
    assert (
        "line 6: the time goes back"
        in enactl("import", "-", "--cell-size", "1", stdin=text + "0,4,0", expect=1).stderr
    )
    enactl("import", "-", "--cell-size", "1", stdin=text)
    assert [episode.seconds for episode in client.episodes()] == [[1.2, 0, 0.8]]


def test_cells_that_do_not_touch_are_not_joined(enactl, client):
    enactl("import", "-", "--cell-size", "1", stdin=log(along(0.5, 1.5, 3.5, 4.5)))
    assert paths(client) == ["cell/1/0/0 cell/1/1/0", "cell/1/3/0 cell/1/4/0"]


def test_overlapping_windows_count_each_step_once(enactl, client, corridor, seed):
    rng = random.Random(seed)
    points = along(*[abs(i % 48 - 24) / 4 for i in range(97)])
    cut = rng.randrange(10, 60)
    windows = [log(points[: cut + 20]), log(points[cut:], start=cut), log(points)]
    rng.shuffle(windows)
    for window in windows:
        enactl("import", "-", stdin=window)
    assert steps(client) == Counter(itertools.pairwise("DCBABCDCBABCD"))


def test_trajectories_keep_their_poses_and_grow(enactl, client):
    points = [(0.1, 0.2), (1 / 3, 0.2), (0.5, 0.4), (0.7, 0.4)]
    assert (
        "needs an arena"
        in enactl("import", "-", "--trajectories", stdin=log(points), expect=1).stderr
    )
    client.call("define_arena", arena=dict(bounds=dict(max_x=1, max_y=1), waypoint_count=20))
    for text in (log(points[:3]), log(points[1:], start=1), log(points)):
        enactl("import", "-", "--trajectories", stdin=text)
    stored = [[(pose.x, pose.y) for pose in episode.poses] for episode in client.episodes()]
    assert stored == [points[:3], points[2:]]
    outside = enactl("import", "-", "--trajectories", stdin=log(along(0.5, 2)), expect=1)
    assert "line 3: the pose (2, 0) is outside the arena" in outside.stderr


@pytest.mark.parametrize(
    "text, options, complaint",
    [
        (log(along(0, 1)), "", "--cell-size"),
        ("0 1 2 3 0 0 0 1\n1 1 2\n", "--cell-size 1", "line 2: has 3 values"),
        ("x,y\n1,2\n3 s,4\n", "--cell-size 1", "line 3: x: '3 s' is not a number"),
        ("x,y\n1e300,2\n", "--cell-size 1", "line 2: a coordinate"),
        ("node\nA\n", "--cell-size 1", "needs the columns 'x' and 'y'"),
    ],
)
def test_bad_pose_logs(enactl, client, text, options, complaint):
    assert complaint in enactl("import", "-", *options.split(), stdin=text, expect=1).stderr
    assert client.episodes() == []


def test_poses_in_another_frame_are_refused(enactl, corridor):
    assert "map's frame" in enactl("import", "-", stdin=log(along(900, 901)), expect=1).stderr
