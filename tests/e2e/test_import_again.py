"""Repeated, grown and look-alike logs, and the round trip through export."""

import csv
import io
import itertools
import random
import subprocess
from collections import Counter

import pytest

from harness import Enactl
from harness.programs import ENACTL, wait_until
from import_support import steps
from support import contents, run


def load(enactl, header, rows, *options, **expectation):
    return enactl("import", "-", *options, stdin="\n".join([header, *rows]), **expectation)


def random_moves(rng):
    """Moves of three robots among few nodes, so that rows repeat and times tie."""
    places, clock = dict.fromkeys("xyz", "A"), 1710439200
    for _ in range(120):
        robot, target = rng.choice("xyz"), rng.choice("ABC")
        clock += rng.choice([0, 0, 1, 5, 5, 5, 400])
        yield robot, clock, places[robot], target
        places[robot] = target


@pytest.mark.parametrize("timed", [True, False])
def test_a_growing_log_of_moves_adds_exactly_the_new_steps(enactl, client, seed, timed):
    rng = random.Random(seed)
    moves = list(random_moves(rng))
    if timed:
        rng.shuffle(moves)
    header = f"robot,{'time' if timed else 'other'},from,to"
    for count in [*sorted(rng.sample(range(1, 120), 4)), 120, 120]:
        load(enactl, header, [",".join(map(str, move)) for move in moves[:count]])
        assert steps(client) == Counter(move[2:] for move in moves[:count])


@pytest.mark.parametrize("header", ["run,time,node", "run,other,node", "robot,other,node"])
def test_a_growing_log_of_visits(enactl, client, header):
    visits = [(1, "A"), (1, "B"), (2, "A"), (1, "A"), (2, "B"), (1, "B"), (2, "C")]
    rows = [f"{name},{1710439200 + i},{node}" for i, (name, node) in enumerate(visits)]
    for count in [1, 2, 3, 5, 7, 7, 4]:
        load(enactl, header, rows[:count])
    assert steps(client) == {("A", "B"): 3, ("B", "A"): 1, ("B", "C"): 1}


def test_a_late_visit_replaces_the_step_that_it_splits(enactl, client):
    rows = ["A,1710439200", "C,1710439220", "D,1710439230"]
    load(enactl, "node,time", rows)
    late = rows + ["B,1710439210"]
    assert (
        "late visits fall inside their steps: 1 episode" in load(enactl, "node,time", late).stderr
    )
    assert not load(enactl, "node,time", late).stderr
    assert steps(client) == Counter(map(tuple, ["AB", "BC", "CD"]))
    client.inhibit("B")
    assert client.route("A", "D") is None


def test_shuffled_visits_end_up_with_every_step_once(enactl, client, seed):
    rng = random.Random(seed)
    times = itertools.accumulate(rng.choice([1, 5, 5, 100]) for _ in range(60))
    rows = [f"n{i},{1710439200 + time}" for i, time in enumerate(times)]
    rng.shuffle(rows)
    for count in [*sorted(rng.sample(range(1, 60), 4)), 60, 60]:
        load(enactl, "node,time", rows[:count])
    stored = steps(client)
    assert stored == {(f"n{i}", f"n{i + 1}"): 1 for i in range(59)}


@pytest.mark.parametrize("column", ["key", "id", "time", "other"])
def test_a_growing_log_of_episodes(enactl, client, column):
    for last in ["A B", "A B C", "A B C D", "A B C D", "A B C"]:
        load(enactl, f"{column},path", ["1710439200,A B", f"1710439201,{last}"])
    assert steps(client) == {("A", "B"): 2, ("B", "C"): 1, ("C", "D"): 1}


@pytest.mark.parametrize(
    "header, row",
    [("path", "A B"), ("time,path", "1710439200,A B"), ("time,from,to", "1710439200,A,B")],
)
def test_identical_rows_all_count(enactl, client, header, row):
    for count in (3, 3, 5):
        load(enactl, header, [row] * count)
        assert steps(client) == {("A", "B"): count}


@pytest.mark.parametrize(
    "header, monday, tuesday",
    [
        ("id,path", ["1,A B", "2,A C"], ["1,A B", "2,A D"]),
        ("path", ["A B", "A C"], ["A B", "A D"]),
        ("run,node", ["1,A", "1,B", "2,A", "2,C"], ["1,A", "1,B", "2,A", "2,D"]),
        ("from,to", ["A,B", "A,C"], ["A,B", "A,D"]),
    ],
)
def test_two_logs_that_begin_alike_both_count(enactl, client, header, monday, tuesday):
    for log in (monday, tuesday, monday, tuesday):
        load(enactl, header, log)
    assert steps(client) == {("A", "B"): 2, ("A", "C"): 1, ("A", "D"): 1}


@pytest.mark.parametrize("header", ["id,path", "key,path", "other,path", "run,from,to"])
def test_an_edited_log_is_refused_unless_it_is_named_as_another(enactl, client, header):
    between = "," if "from" in header else " "
    rows = [f"{number},A{between}B" for number in range(5)]
    load(enactl, header, rows)
    before = contents(client)
    edited = [*rows[:4], f"4,A{between}X", f"5,A{between}Y"]
    assert "line 6: this run was imported before" in load(enactl, header, edited, expect=1).stderr
    assert contents(client) == before
    load(enactl, header, edited, "--source", "other robot")
    assert steps(client) == {("A", "B"): 9, ("A", "X"): 1, ("A", "Y"): 1}


def test_a_corrected_row_is_all_that_is_added(enactl, client):
    load(enactl, "path,seconds", ["A B,1", "A C,oops", "A D,1"], "--skip-bad-rows")
    load(enactl, "path,seconds", ["A B,1", "A C,1", "A D,1"])
    assert steps(client) == Counter(map(tuple, ["AB", "AC", "AD"]))


def test_a_run_number_saved_as_a_decimal_is_the_same_run(enactl, client):
    for number in ("1", "1.0"):
        load(enactl, "run,node", [f"{number},A", f"{number},B"])
    assert steps(client) == {("A", "B"): 1}


def test_an_interrupted_import_resumes(enactl, daemon, tmp_path):
    log = tmp_path / "long.csv"
    log.write_text("path\n" + f"{'A' * 200} {'B' * 200}\n" * 40000)
    command = [ENACTL, "--server", daemon.address, "import", log]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_until(lambda: daemon.client.status().episodes, "the first batch is stored")
        daemon.kill()
    daemon.start()
    stored = daemon.client.status().episodes
    assert enactl.json("import", log)["added"] == 40000 - stored
    assert daemon.client.status().episodes == 40000


def test_an_own_id_is_never_an_episode_id(enactl, client):
    enactl("import", "-", stdin='{"id": 5, "nodes": ["A", "B"]}')
    (episode,) = client.episodes()
    assert episode.id != 5 and episode.key.startswith("5@")


def test_keys_stay_as_earlier_versions_made_them(enactl, client):
    load(enactl, "path", ["A B"])
    load(enactl, "time,from,to", ["1710439200,A,B"])
    assert [episode.key for episode in client.episodes()] == [
        "0f836452ee00c05f4e9496e1",
        "d43d3cfeb5da27041d5f8a08~a894c3932463421d+0",
    ]


@pytest.fixture
def awkward_memory(client):
    client.imprint(
        run("A B"),
        run("A B"),
        run("alone", start_time_us=-1),
        run("=1+1 007 @x", key="-2", tags=["+a", "b;c"], seconds=[999999.999999, 0.000001]),
        dict(nodes=[" a, b ", '"q"\r\n', "[é]"], key='["k"]', actions=["", "=go"]),
        run("A A", actions=["B", "B"], ends_unknown=True, seconds=[0, 0], untimed_steps=[0]),
    )
    return client.episodes()


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv"])
def test_export_then_import(enactl, client, start_daemon, awkward_memory, tmp_path, name):
    enactl("export", tmp_path / name)
    other = start_daemon()
    assert Enactl(other).json("import", tmp_path / name)["added"] == len(awkward_memory)
    assert enactl.json("import", tmp_path / name)["added"] == 0
    assert other.client.episodes() == client.episodes() == awkward_memory


def test_exported_csv_holds_no_formula(enactl, awkward_memory):
    rows = list(csv.reader(io.StringIO(enactl("export", "--format", "csv").stdout)))
    assert len(rows) == 1 + len(awkward_memory)
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@\t\r"))]


def test_an_edited_export_is_refused_by_line(enactl, awkward_memory):
    edited = enactl("export").stdout.replace("alone", "together")
    assert "line 3: its enad_id" in enactl("import", "-", stdin=edited, expect=1).stderr


def test_a_failed_export_keeps_the_old_file(enactl, daemon, tmp_path):
    backup = tmp_path / "backups" / "all.jsonl"
    backup.parent.mkdir()
    backup.write_text("old")
    daemon.stop()
    enactl("export", backup, expect=1)
    assert [path.read_text() for path in backup.parent.iterdir()] == ["old"]


def test_an_export_keeps_the_permissions_of_the_old_file(enactl, tmp_path):
    backup = tmp_path / "all.jsonl"
    backup.write_text("old")
    backup.chmod(0o666)
    enactl("export", backup)
    assert (backup.read_text(), backup.stat().st_mode & 0o777) == ("", 0o666)


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv"])
def test_ratings_codes_and_poses_survive_export(enactl, client, start_daemon, tmp_path, name):
    other = start_daemon()
    for connection in (client, other.client):
        bounds = dict(min_x=-1, max_x=1, max_y=1)
        connection.call("define_arena", arena=dict(bounds=bounds, waypoint_count=20))
    client.imprint(
        run("A B", rating=0),
        run("A B", rating=-0.1 - 0.2),
        run("A B"),
        dict(codes=[dict(bits=[0, 4294967295]), dict(bits=[7])], actions=["go"], rating=1.234),
        dict(codes=[dict(bits=[1]), dict(bits=[7])], key="coded"),
        dict(poses=[dict(x=-1 / 3, y=1e-300), dict(x=0.5, y=0.5)], seconds=[2], key="curve"),
    )
    enactl("export", tmp_path / name)
    assert "line " in Enactl(start_daemon())("import", tmp_path / name, expect=1).stderr
    for added in (6, 0):
        assert Enactl(other).json("import", tmp_path / name)["added"] == added
    assert other.client.episodes() == client.episodes()


def test_rows_of_codes_without_keys_are_recognised(enactl, client):
    for codes in ("[[1, 2], [3]]", "[[1, 2], [3]]", "[[1, 2], [3], [4]]"):
        enactl("import", "-", stdin=f'{{"codes": {codes}}}')
    stored = [[code.bits for code in episode.codes] for episode in client.episodes()]
    assert stored == [[[1, 2], [3]], [[3], [4]]]


@pytest.mark.parametrize("shape", ["visits", "moves", "timed moves"])
def test_overlapping_windows_add_each_step_once(enactl, client, seed, shape):
    """Two robots shuttle at a steady pace, so only times tell one lap from the next."""
    rng = random.Random(seed)
    header = {"visits": "node,x,y", "moves": "from,to,x"}.get(shape, "from,to,seconds")
    rows = [
        f"{robot},{1710439200 + 10 * i + 900 * (i // 25)},{'AB'[i % 2]},{'BA'[i % 2]},4"
        for i in range(40)
        for robot in "pq"
    ]
    starts = [rng.randrange(70) for _ in range(5)]
    for window in [*(rows[start : start + rng.randint(1, 40)] for start in starts), rows]:
        notes = load(enactl, f"robot,time,{header}", window).stderr.splitlines()
        assert all("it gives no steps" in note for note in notes)
    assert steps(client).total() == (76 if shape == "visits" else 80)


def test_a_window_that_only_may_be_stored_is_reported(enactl, client):
    rows = [f"{1710439200 + 10 * i},{'AB'[i % 2]},{'BA'[i % 2]}" for i in range(8)]
    load(enactl, "time,from,to", rows)
    assert "line 2: 2 moves are taken for" in load(enactl, "time,from,to", rows[2:4]).stderr
    other_robot = ["1710439215,X,Y"]
    assert "counts as another run" in load(enactl, "time,from,to", other_robot).stderr
    assert steps(client).total() == 9


def test_guesses_about_logs_without_dates_are_reported(enactl):
    assert not load(enactl, "path", ["A B", "A C"]).stderr
    assert "taken for that log" in load(enactl, "path", ["A B"]).stderr
    assert "taken for another log" in load(enactl, "path", ["A B", "A D"]).stderr


@pytest.mark.parametrize(
    "header, rows",
    [
        ("path,seconds", ["A B,1", "B C D,2 3", "D E,4"]),
        ("from,to,seconds", ["A,B,1", "B,C,2", "C,D,3"]),
        ("node,t", ["A,0", "B,1", "C,3", "D,6"]),
        ("codes", ['"[[1], [2]]"', '"[[2], [3]]"']),
    ],
)
def test_a_log_without_dates_that_lost_its_start_is_reported(enactl, client, header, rows):
    assert not load(enactl, header, rows).stderr
    complaint = load(enactl, header, rows[1:], "--dry-run").stderr
    assert f"episode {client.episodes()[-2 if 'path' in header else -1].id} has its" in complaint


def test_the_same_way_in_other_times_is_plainly_a_new_log(enactl):
    load(enactl, "path,seconds", ["A B,1", "B C D,2 3"])
    assert not load(enactl, "path,seconds", ["B C D,4 5", "X Y,1"]).stderr
    assert not load(enactl, "path", ["P Q R"]).stderr
