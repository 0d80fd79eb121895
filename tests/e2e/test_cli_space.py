"""enactl: codes, poses, the arena and the drawings."""

import json
from xml.etree import ElementTree

import pytest

from harness import pb
from support import run

# A wall from the bottom edge, with a gap above it.
ARENA = {"bounds": [0, 0, 4, 2], "walls": [[2, 0, 2, 1.2]], "waypoint_count": 200}
AROUND_THE_WALL = "0.5,0.5 1.5,1.6 2.5,1.6 3.5,0.5".split()
TASK = ["--poses", "0.5,0.5", "3.5,0.5"]


def define(enactl, arena, **options):
    text = arena if isinstance(arena, str) else json.dumps(arena)
    return enactl("arena", "define", "-", stdin=text, **options)


@pytest.fixture
def arena(enactl):
    define(enactl, ARENA)
    enactl("imprint", "--poses", *AROUND_THE_WALL)


def part(svg, name):
    return ElementTree.fromstring(svg).find(f".//*[@id='{name}']")


def test_codes(enactl, client):
    enactl("imprint", "--codes", "3,1,2,4", "5,6,7,8", "9,10,11,12")
    assert client.episodes()[0].codes[0].bits == [1, 2, 3, 4]
    assert "1,2,3,4 -> 5,6,7,8" in enactl("episodes").stdout
    task = ["--codes", "1,2,3", "9,10,11,12"]
    assert "next observation should be 5,6,7,8" in enactl("plan", *task).stdout
    decision = enactl.json("route", *task)["decision_id"]
    assert "from 1,2,3 to 9,10,11,12" in enactl("explain", decision).stdout
    assert "No route" in enactl("plan", "--codes", "70,71", "5,6,7,8", expect=3).stdout


def test_an_arena_reads_back_exactly(enactl, client, arena):
    stored = client.call("get_arena").arena
    assert stored.walls[0] == pb.Wall(x0=2, y0=0, x1=2, y1=1.2)
    assert "Waypoints:    200" in enactl("arena").stdout
    define(enactl, "\ufeff" + enactl("--json", "arena").stdout)
    assert client.call("get_arena").arena == stored


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "not JSON"),
        ('{"bounds": [0, 0, 4, 2],}', "not JSON"),
        ('{"bounds": [0, 0, 4]}', "bounds must hold: min_x, min_y, max_x, max_y"),
        ('{"wals": []}', "'wals'"),
        ('{"walls": [], "walls": []}', "'walls' is given twice"),
        ('{"walls": [[0, 0, 1, 1], {"x0": "far"}]}', "line 1, column 37: x0"),
        ('{"waypoint_count": -1}', "must be a count"),
        ("{}", "bounds"),
        pytest.param("[" * 100_000, "deep", id="deep"),
    ],
)
def test_a_bad_arena_file(enactl, text, cause):
    assert cause in define(enactl, text, expect=1).stderr
    enactl("arena", expect=1)


def test_a_way_between_poses(enactl, arena, tmp_path):
    (episode,) = enactl.json("episodes")["episodes"]
    assert " -> ".join(AROUND_THE_WALL) in enactl("episodes").stdout
    assert "2.5,1.6" in enactl("episodes", episode["id"]).stdout
    assert "From 0.5,0.5, drive straight to" in enactl("plan", *TASK).stdout
    assert "3.5,0.5" in enactl("route", *TASK).stdout
    path = enactl.json("route", *TASK, "--svg", tmp_path / "way.svg")["path"]
    svg = (tmp_path / "way.svg").read_text()
    drawn = [tuple(map(float, p.split(","))) for p in part(svg, "way").get("points").split()]
    (wall,) = part(svg, "walls")
    assert len(drawn) == len(path)
    assert drawn[0][0] < float(wall.get("x1")) < drawn[-1][0]
    assert min(y for _, y in drawn) < float(wall.get("y2")) < float(wall.get("y1"))


def test_negative_coordinates(enactl, client):
    define(enactl, {"bounds": [-2, -2, 2, 2]})
    assert "-- before" in enactl("imprint", "--poses", "-1,-1", "1,1", expect=2).stderr
    enactl("imprint", "--poses", "--", "-1,-1", "1,1")
    assert client.episodes()[0].poses[0] == pb.Pose(x=-1, y=-1)


def test_closed_regions(enactl, arena):
    gap = "2.2,2,1.8,1"
    refusal = enactl.json("route", *TASK, "--avoid-region", gap, expect=3)
    assert "avoiding the region 1.8,1,2.2,2" in enactl("explain", refusal["decision_id"]).stdout
    closure = enactl.json("inhibit", "--region", gap, "--reason", "<spill>\x01")["inhibition_id"]
    assert "the region 1.8,1,2.2,2" in enactl("inhibitions").stdout
    assert "closed region is in the way" in enactl("plan", *TASK, expect=3).stdout
    for svg in (enactl("arena", "--svg=-"), enactl("route", *TASK, "--svg=-", expect=3)):
        assert "<spill>\\x01" in "".join(ElementTree.fromstring(svg.stdout).itertext())
    enactl("release", closure)
    enactl("route", *TASK)


def test_the_cognitive_map(enactl, client):
    client.imprint(*(run(f"n{i} n{i + 1} n{i + 2}", tags=[f"t{i // 4}"]) for i in range(8)))
    client.call("set_node_attributes", set=[dict(node="n5", name="risk", value=1)])
    point = client.call("get_cognitive_map").points[0]
    assert f"{point.x:.4f}" in enactl("cognitive-map").stdout
    narrowed = enactl.json("cognitive-map", "--all=t0", "--avoid=n0", "--ceiling=risk=0.5")
    assert [point["node"] for point in narrowed["points"]] == ["n1", "n2", "n3", "n4"]
    svg = enactl("cognitive-map", "--svg=-").stdout
    assert (len(part(svg, "nodes")), len(part(svg, "links"))) == (10, 9)
    assert len(part(enactl("cognitive-map", "--all=x", "--svg=-").stdout, "nodes")) == 0
    assert "No such file" in enactl("cognitive-map", "--svg=/missing/map.svg", expect=1).stderr


def test_names_stay_text_in_a_drawing(enactl, client):
    names = ["</text><script>alert(1)</script>", "\"'&amp;]]>%s", "\x1b\u202e\uffff", "é" * 100]
    client.imprint(*(pb.Episode(nodes=pair) for pair in zip(names, names[1:])))
    svg = enactl("cognitive-map", "--svg=-").stdout
    assert not ElementTree.fromstring(svg).findall(".//{*}script")
    shown = {title.text for title in part(svg, "nodes").findall(".//{*}title")}
    assert shown == {names[0], names[1], "\\x1b\\u202e\\uffff", names[3]}
