"""Files from other people's projects: their units, their packing, and what is said of the rest."""

import gzip
import io
import lzma
import sqlite3
import tarfile
import zipfile

import pytest

from import_support import paths
from vda5050_support import Vehicle, lines

MOVES = "from,to,seconds\na,b,5\n"


def only_edge(enactl, client, text, *options):
    enactl("map", "load", "-", *options, stdin=text)
    (edge,) = client.call("get_map").map.edges
    return edge


@pytest.mark.parametrize(
    "role, field, cases",
    [
        (
            "length",
            "length",
            {
                "Length (mm)": (5000, 5),
                "Length（mm）": (5000, 5),
                "length_cm": (250, 2.5),
                "Distance [ft]": (10, 3.048),
                "distanceKm": (2, 2000),
                "Length in inches": (100, 2.54),
                "length_in_mm": (5000, 5),
                "Length (m)": ("80 cm", 0.8),
            },
        ),
        (
            "speed-limit",
            "speed_limit",
            {
                "Speed (km/h)": (3.6, 1),
                "max_speed_mm_s": (500, 0.5),
                "Speed (m/s)": (2, 2),
                "Speed limit [m/min]": (90, 1.5),
                "speed_mph": (1, 0.44704),
            },
        ),
        ("seconds", "seconds", {"Travel time (hr)": (2, 7200), "duration (µs)": (500000, 0.5)}),
    ],
)
def test_a_maps_units_are_converted_whether_found_or_chosen(enactl, client, role, field, cases):
    for name, (written, expected) in cases.items():
        for options in [], ["--column", f"{role}={name}"]:
            edge = only_edge(enactl, client, f"from,to,{name}\na,b,{written}\n", *options)
            assert getattr(edge, field) == pytest.approx(expected), (name, options)


def test_positions_are_converted_and_a_second_unit_is_no_conflict(enactl, client):
    text = "from,to,x1 (mm),y1_cm,Length (m),Length (ft)\na,b,1500,-20,3,9.84\n"
    assert only_edge(enactl, client, text).length == 3
    position = client.call("get_map").map.nodes[0].position
    assert (position.x, position.y) == pytest.approx((1.5, -0.2))


@pytest.mark.parametrize(
    "name, seconds",
    [("drive (hr)", 7200), ("drive_hrs", 7200), ("driveMinutes", 120), ("drive_ms (mean)", 0.002)],
)
def test_a_chosen_column_of_durations_is_converted(enactl, client, name, seconds):
    enactl("import", "-", "--column", f"seconds={name}", stdin=f"from,to,{name}\na,b,2\n")
    assert client.episodes()[0].seconds == [seconds]


def test_poses_in_millimetres_and_milliseconds(enactl, client):
    log = "t (ms),x (mm),y_mm\n0,500,500\n2000,1500,500\n"
    enactl("import", "-", "--cell-size", 1, stdin=log)
    assert paths(client) == ["cell/1/0/0 cell/1/1/0"] and client.episodes()[0].seconds == [2]


@pytest.mark.parametrize(
    "command, text",
    [
        (["map", "load"], "from,to,Length (furlongs)\na,b,2\n"),
        (["map", "load"], "from,to,Length (s)\na,b,2\n"),
        (["map", "load"], "from,to,Length (0.1 mm)\na,b,2\n"),
        (["map", "load"], "from,to,speed [%]\na,b,50\n"),
        (["import"], "from,to,Duration in ticks\na,b,2\n"),
        (["import"], "from,to,duration (m)\na,b,2\n"),
        (["import", "--column", "seconds=drive (shifts)"], "from,to,drive (shifts)\na,b,2\n"),
        (["import", "--cell-size", "1"], "x (px),y (px)\n1,1\n"),
    ],
)
def test_an_unknown_unit_is_refused(enactl, command, text):
    assert "its unit is not known" in enactl(*command, "-", stdin=text, expect=1).stderr


def test_brackets_that_hold_no_unit_do_no_harm_where_none_is_needed(enactl, client):
    log = "from,to,Time (UTC),Duration (h:mm:ss)\na,b,1710439200,0:01:05\n"
    enactl("import", "-", "--column", "time=Time (UTC)", stdin=log)
    assert [(e.start_time_us, e.seconds) for e in client.episodes()] == [(1710439200_000000, [65])]


@pytest.mark.parametrize(
    "line, cause",
    [("{0} 1 0.5 0 7.5 1.6 0 0.1", "no unit quaternion"), ("{0}" + " 0" * 11, "has 12 values")],
)
def test_columns_of_numbers_that_are_not_tum_are_refused_whole(enactl, client, line, cause):
    text = "0 1 1 0 0 0 0 1\n" + "".join(line.format(i) + "\n" for i in range(1, 50))
    result = enactl("import", "-", "--cell-size", 1, "--skip-bad-rows", stdin=text, expect=1)
    assert cause in result.stderr and "--separator ' '" in result.stderr
    assert not client.episodes()


def test_the_advice_for_such_columns_works(enactl, client):
    text = "time x y z\n1 0.5 0.5 7\n2 1.5 0.5 7\n"
    enactl("import", "-", "--cell-size", 1, "--separator", " ", stdin=text)
    assert paths(client) == ["cell/1/0/0 cell/1/1/0"]


def test_one_bad_quaternion_is_a_bad_row_and_a_rounded_one_is_not(enactl):
    text = "1 0 0 0 0 0 0.71 0.71\n2 1 0 0 0 0 0 0\n3 2 0 0 0 0 0 1\n"
    result = enactl("import", "-", "--cell-size", 1, stdin=text, expect=1)
    assert "line 2: has no unit quaternion" in result.stderr and "1 bad row" in result.stderr


def test_gzip_is_read_by_content_from_a_file_or_a_pipe(enactl, client, tmp_path):
    packed = gzip.compress(MOVES.encode()) + gzip.compress(b"b,c,6\n")
    (tmp_path / "log").write_bytes(packed)
    enactl("import", tmp_path / "log")
    assert paths(client) == ["a b c"]
    piped = packed.decode(errors="surrogateescape")
    assert enactl.json("import", "-", stdin=piped)["known_steps"] == 2
    enactl("map", "load", tmp_path / "log")
    assert client.status().map_edges == 2
    table = gzip.compress("node,attribute,value\nä,risk,1\n".encode("utf-16"))
    (tmp_path / "risks").write_bytes(table)
    enactl("attributes", "load", tmp_path / "risks", "--encoding", "UTF-16")
    assert "ä" in enactl("attributes").stdout


def test_a_gzipped_recording_of_vehicles_is_read(enactl, client, tmp_path):
    (tmp_path / "states.gz").write_bytes(gzip.compress(lines(Vehicle().drive("A B C")).encode()))
    enactl("vda5050", tmp_path / "states.gz")
    assert paths(client) == ["A B C"]


def test_broken_gzip_stores_nothing(enactl, client, tmp_path):
    packed = gzip.compress(MOVES.encode())
    for cause, content in ("cut short", packed[:-3]), ("damaged", packed[:-8] + bytes(8)):
        (tmp_path / "log.gz").write_bytes(content)
        assert cause in enactl("import", tmp_path / "log.gz", expect=1).stderr
    assert not client.episodes()


def test_unpacking_stops_at_a_maps_limit(enactl, tmp_path):
    (tmp_path / "map.gz").write_bytes(gzip.compress(bytes(1 << 20)) * 10_000)
    assert "larger than 256 MiB" in enactl("map", "load", tmp_path / "map.gz", expect=1).stderr


def zipped(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(name, MOVES)
    return content.getvalue()


def tarred():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("log.csv"))
    return content.getvalue()


def test_other_kinds_of_file_are_named_with_the_next_step(enactl, tmp_path):
    sqlite3.connect(tmp_path / "bag.db3").execute("CREATE TABLE topics(id)").connection.close()
    files = {
        "(XLSX): save the sheet as CSV": zipped("xl/workbook.xml"),
        "ZIP archive: unpack it": zipped("log.csv"),
        "tar archive: unpack it": tarred(),
        "xz: pipe it in from xzcat": lzma.compress(MOVES.encode()),
        "(MCAP): enad-bag": b"\x89MCAP0\r\n\x01\0",
        "ROS 1 bag: enad-bag": b"#ROSBAG V2.0\n\0",
        "(db3), enad-bag": (tmp_path / "bag.db3").read_bytes(),
        "index of a ROS 2 bag": b"rosbag2_bagfile_information:\n  version: 5\n",
        "occupancy grid": b"image: map.pgm\nmode: trinary\nresolution: 0.05\n",
        "an image": b"P5\n# made by SLAM\n2 1\n255\n\xfe\0",
        "site file: export its nav graphs": b'(\n  format_version: "0.1",\n)',
    }
    for advice, content in files.items():
        (tmp_path / "file").write_bytes(content)
        for command in ["import"], ["map", "load"], ["attributes", "load"], ["vda5050"]:
            assert advice in enactl(*command, tmp_path / "file", expect=1).stderr
    assert "a folder" in enactl("import", tmp_path, expect=1).stderr
    (tmp_path / "metadata.yaml").touch()
    assert "a ROS 2 bag: enad-bag" in enactl("import", tmp_path, expect=1).stderr


@pytest.mark.parametrize(
    "text, advice",
    [
        ('{"levels": {"1": {"anchors": {}}}}', "site file: export its nav graphs"),
        ("levels:\n  L1:\n    vertices:\n    - [1, 2, 0, a]\n", "building_map_generator nav"),
        ("robot:\n  radius: 0.3\n", "not a known kind of map"),
    ],
)
def test_a_document_that_is_no_graph_gets_no_advice_about_csv(enactl, text, advice):
    assert advice in enactl("map", "load", "-", stdin=text, expect=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "- meta: {}\n  node:\n    name: a\n",
        "<gpx>\n<route>\n</route>\n</gpx>\n",
        '{\n "features": []\n}\n',
    ],
)
def test_a_map_given_to_import_is_sent_on(enactl, text):
    assert "use enactl map load" in enactl("import", "-", stdin=text, expect=1).stderr


@pytest.mark.parametrize(
    "text, options",
    [
        ("r1,1\nr1,2\n", ["--column", "node=2"]),
        ("10,2\n20,3\n30,4\n", ["--column", "node=2"]),
        ("1,2,7\n2,3,7\n", ["--column", "from=1", "--column", "to=2"]),
        ("r1,10,station\nr1,20,dock\nr1,30,lab\n", []),
        ("r1,dock\nr1,station\nr1,lab\nr1,hall\n", []),
    ],
)
def test_a_row_of_data_is_not_taken_for_the_header(enactl, text, options):
    result = enactl("import", "-", *options, stdin=text, expect=1)
    assert "add a first line that names its columns" in result.stderr


def test_columns_that_a_data_frame_numbered_can_be_chosen(enactl, client):
    enactl("import", "-", "--column", "node=1", stdin=",0,1\n0,r1,a\n1,r1,b\n")
    assert paths(client) == ["a b"]


@pytest.mark.parametrize(
    "text, options, cause",
    [
        ("dock\nhall\nstation\n", [], "no row follows"),
        ("time,node\n0,a\n900,b\n", [], "within --gap"),
        ("x,y\n0.1,0.1\n0.2,0.1\n", ["--cell-size", "1"], "unit of x and y"),
        ('{"nodes": ["a"]}\n', [], "more than one node"),
    ],
)
def test_a_log_that_gives_no_steps_says_why(enactl, text, options, cause):
    result = enactl("import", "-", *options, stdin=text)
    assert "it gives no steps" in result.stderr and cause in result.stderr


@pytest.mark.parametrize("column", ["robot", "run", "action", "floor"])
def test_any_names_that_look_alike_get_a_note(enactl, column):
    place, options = ("x,y", ["--cell-size", 1]) if column == "floor" else ("node,note", [])
    log = f"{column},{place}\n,,\ncart,0,0\nCart,1,0\ncart,2,0\ncart,3,0\n"
    result = enactl("import", "-", *options, stdin=log)
    assert result.stderr.count(f"'cart' and 'Cart' look alike, but are two {column}s") == 1


def test_a_maps_vehicle_types_and_floors_that_look_alike_get_a_warning(enactl):
    text = "from,to,vehicles,from_floor\na,b,tug,L1\nc,a,Tug,l1\n"
    warnings = enactl("map", "load", "-", stdin=text).stderr
    assert "are two vehicle types" in warnings and "are two floors" in warnings


def test_attributes_that_look_alike_get_a_warning(enactl):
    table = "node,attribute,value\na,risk,1\nb,Risk,2\n"
    assert "are two attributes" in enactl("attributes", "load", "-", stdin=table).stderr
