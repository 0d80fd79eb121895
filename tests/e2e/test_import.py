"""How import reads each shape and spelling of a log, and what it refuses."""

import pytest

from import_support import paths
from support import contents

T0 = 1710439200_000000

MOVES = """\
robot,time,from,to,status,final_node,seconds
r1,2024-03-14 18:00:00,dock,007,success,dock,12.5
r1,2024-03-14 18:00:13,007,lab,failed,007,3
r2,2024-03-14 18:00:14,dock,lab,success,none,
r1,2024-03-14 18:00:20,007,lab,fatal,none,4
r1,2024-03-14 19:00:00,lab,dock,success,dock,0
"""


def test_moves_chain_by_robot_and_gap(enactl, client):
    enactl("import", "-", stdin=MOVES, env={"TZ": "America/New_York"})
    first, other_robot, later = sorted(client.episodes(), key=lambda e: e.start_time_us)
    assert first.nodes == ["dock", "007", "007"]
    assert first.actions[1:] == ["lab", "lab"]
    assert first.ends_unknown and first.seconds == [12.5, 3, 4] and first.start_time_us == T0
    assert other_robot.nodes == ["dock", "lab"] and not other_robot.seconds
    assert later.nodes == ["lab", "dock"] and later.seconds == [0] and not later.untimed_steps


def test_a_failure_ends_where_the_next_move_begins(enactl, client):
    enactl("import", "-", stdin="from,to,ok,duration_ms\nA,B,0,500\nA,B,1,\nB,C,0,250\n")
    (episode,) = client.episodes()
    assert episode.nodes == ["A", "A", "B"] and episode.ends_unknown
    assert episode.seconds == [0.5, 0, 0.25] and episode.untimed_steps == [1]


def test_start_and_end_beside_from_and_to_are_times(enactl, client):
    log = "from,to,start,end\nA,B,2024-03-14 20:00:00,2024-03-14 20:00:07\n"
    enactl("import", "-", "--timezone", "+02:00", stdin=log)
    assert [(e.start_time_us, e.seconds) for e in client.episodes()] == [(T0, [7])]


@pytest.mark.parametrize(
    "log",
    [
        "run,node,time\n1,A,0\n1,B,2\n1,C,7\n",
        "id,robot,node,timestamp\n1,r,C,1710439207\n2,r,A,1710439200\n3,r,B,1710439202\n",
        "date,time,location\n14.03.2024,18:00:00,A\n14.03.2024,18:00:02,B\n14.03.2024,18:00:07,C",
        "trip,step,node,seconds\nx,2,C,5\nx,0,A,\nx,1,B,2\n",
        "node,seconds\nA,2\nB,5\nC,\n",
        '{"node": "A", "t": 0}\n{"node": "B", "t": 2}\n{"node": "C", "t": 7}\n',
        '{"nodes": ["A", "B", "C"], "seconds": [2, 5], "extra": {"nodes": [1]}}',
        "path,seconds\nA > B > C,2;5\n",
        'Route\n\npath\tdurations\n"A,B,C"\t2,0 5,0\n',
        "start,end,duration\nA,B,0:00:02\nB,C,5 s\n",
    ],
)
def test_every_shape_gives_the_same_episode(enactl, client, log):
    enactl("import", "-", stdin=log)
    assert [(e.nodes, e.seconds) for e in client.episodes()] == [(["A", "B", "C"], [2, 5])]


def test_step_numbers_that_start_again_begin_a_run(enactl, client):
    enactl("import", "-", stdin="step,node\n1,A\n2,B\n1,C\n2,D\n")
    assert paths(client) == ["A B", "C D"]


def test_files_joined_end_to_end_keep_their_runs_apart(enactl, client):
    enactl("import", "-", stdin="\ufeffrun,node\n1,A\n1,B\n\ufeffrun,node\n1,C\n1,D\n")
    assert paths(client) == ["A B", "C D"]


def test_options_name_other_columns(enactl, client):
    options = "--column from=Von --column to=Nach --column status=Ende --success gut --tag day"
    enactl("import", "-", *options.split(), stdin="Von,Nach,Ende,to\nA,B,gut,X\n")
    assert [(e.nodes, e.tags) for e in client.episodes()] == [(["A", "B"], ["day"])]


SPELLINGS = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";").replace("12.5", "12,5"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " , "),
    "title": lambda text: "Route\nExported by,me\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,,,\n \n"),
    "header case": lambda text: text.replace("final_node", "Final Node").replace("from", "FROM"),
    "day first": lambda text: text.replace("2024-03-14", "14/03/2024"),
    "month name": lambda text: text.replace("2024-03-14", "14 Mar 2024"),
    "reversed": lambda text: "\n".join(text.split("\n")[:1] + text.split("\n")[:0:-1]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_another_spelling_is_the_same_log(enactl, tmp_path, spelling):
    path = tmp_path / "saved.txt"
    path.write_bytes(SPELLINGS[spelling](MOVES).encode())
    assert enactl.json("import", path)["added_steps"] == 5
    again = enactl.json("import", "-", stdin=MOVES)
    assert (again["added"], again["known_steps"]) == (0, 5)


def test_a_later_date_settles_day_and_month(enactl, client):
    rows = ["03/04/2024 10:00,A B"] * 1500 + ["03/14/2024 18:00,A C"]
    enactl("import", "-", stdin="time,path\n" + "\n".join(rows))
    assert {e.start_time_us for e in client.episodes()} == {T0, 1709546400_000000}


def test_another_encoding_needs_its_name(enactl, client, tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("path\nKüche Flur\n", encoding="utf-16")
    assert "--encoding" in enactl("import", path, expect=1).stderr
    enactl("import", path, "--encoding", "UTF-16")
    assert paths(client) == ["Küche Flur"]


@pytest.mark.parametrize(
    "log, complaint",
    [
        ("", "empty"),
        ("a,b\n1,2\n", "--column"),
        ('[{"nodes": ["A"]}]', "JSON array"),
        ('{"nodes": ["A", "B"]}\n{"nodes": ["A"', "line 2: is not one whole JSON object"),
        ('{"nodes": ["A", "B\\u0000"]}', "line 1: nodes holds a NUL"),
        ('{"nodes": ["A", "B\\ud800"]}', "line 1: "),
        ('{"nodes": ["A", "B"]}\n{"ndoes": ["A", "B"]}', "line 2: lacks the nodes"),
        ('{"nodes": ["A", "B", "C"], "seconds": [1, 2, 3]}', "3 entries for 2 steps"),
        ("path,duration\nA B C,12\n", "--column seconds="),
        ("path\nA_B_C\n", "--list-separator"),
        ("from,to,seconds\nA,B,1\n\nB,C,-1\n", "line 4: seconds"),
        ('from,to,note\nA,B,"two\nlines"\nB,,x\n', "line 4: to is empty"),
        ('from,to\nA,"B\nC,D\n', "line 2: has a stray or unclosed quote"),
        ("from,to\nA,B,C\n", "line 2: has more cells"),
        (f"from,to\nA,{'x' * 256}\n", "too long"),
        ("from,to,to\nA,B,C\n", "disagree"),
        ("from,to,status\nA,B,0\n", "--success or --failure"),
        ('from,to,seconds\nA,B,"1,234"\n', "--decimal"),
        ("from;to;seconds\nA;B;1.200\nB;C;2,5\n", "line 2: seconds: '1.200' seems to have"),
        ("path;seconds\nA B;1.200\nB C;2,5\n", "line 3: seconds: '2,5' has the decimal mark"),
        ("run,node\n1,A\n#N/A,B\n", "line 3: names no run"),
        ("from,to,time\nA,B,12\n", "durations or clock readings"),
        ("node,time\nA,01/02/2024 10:00\n", "--time-format dmy or mdy"),
        ("node,time\nA,45365.75\n", "--time-format serial"),
        ("node,time\nA,0\nB,5\nC,3\n", "line 4: the time goes back"),
        ("run,node\n1,A\n,B\n", "line 3: names no run"),
        ("path\nA>B\nA>C\nA->B\n", "line 4: '->' may separate"),
        ("node,seconds\nA,1\nB,2\n", "--visit-step"),
        ("key,path\nk,A B\nk,A C\n", "line 3: an earlier row has the same key"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(enactl, client, log, complaint):
    before = contents(client)
    assert complaint in enactl("import", "-", stdin=log, expect=1).stderr
    assert contents(client) == before


def test_a_bad_last_row_stops_a_log_of_many_batches(enactl, client):
    log = "path\n" + f"{'A' * 200} {'B' * 200}\n" * 8000 + "[\n"
    assert "line 8002" in enactl("import", "-", stdin=log, expect=1).stderr
    assert client.status().episodes == 0
    assert enactl.json("import", "-", "--skip-bad-rows", stdin=log)["added"] == 8000


def test_no_step_is_invented_across_a_skipped_visit(enactl, client):
    log = "node,time\nA,0\nB,1\nC,oops\nD,3\nE,4\n"
    assert "line 4" in enactl("import", "-", "--skip-bad-rows", stdin=log).stderr
    assert paths(client) == ["A B", "D E"]
    enactl("import", "-", stdin=log.replace("oops", "2"))
    assert paths(client) == ["A B", "B C D", "D E"]


@pytest.mark.parametrize("other", ["HALL é", "hall é.", "hall e\u0301", "hall\xa0é", "ｈall é"])
def test_names_that_look_alike_stay_apart_with_a_note(enactl, client, other):
    log = f"from,to,tags\nA,hall é,day\nA,{other},Day\nA,{other},Day\n"
    nodes, tags = enactl("import", "-", stdin=log).stderr.splitlines()
    assert nodes.endswith("are two nodes") and "'day' and 'Day' look alike" in tags
    assert set(paths(client)) == {"A hall é", f"A {other}"}


def test_a_dry_run_stores_nothing(enactl, client):
    assert "Would add 3 episodes" in enactl("import", "-", "--dry-run", stdin=MOVES).stdout
    assert client.episodes() == []


@pytest.mark.parametrize(
    "log",
    [
        "Robot,Loaded,from,to\nr1,TRUE,A,B\nr1,,B,C\n",
        '{"robot": "r1", "loaded": true, "nodes": ["A", "B"]}\n'
        '{"robot": "r1", "loaded": null, "nodes": ["B", "C"]}',
    ],
)
def test_tags_from_columns(enactl, client, log):
    enactl("import", "-", "--tag-column", "robot", "--tag-column", "loaded", stdin=log)
    tags = [sorted(episode.tags) for episode in client.episodes()]
    assert tags == [["loaded=true", "robot=r1"], ["robot=r1"]]
    assert (
        "no column 'lod'"
        in enactl("import", "-", "--tag-column", "lod", stdin=log, expect=1).stderr
    )


SHIFTS = "--tag-time day=06:00-22:00 --tag-time night=22-6 --timezone Europe/Berlin".split()


def test_tags_from_the_local_time_of_day(enactl, client):
    times = ["2024-01-10T20:59:59Z", "2024-01-10T21:00:00Z", "2024-07-10T04:00:00Z"]
    enactl("import", "-", *SHIFTS, stdin="time,path\n" + "".join(f"{t},A B\n" for t in times))
    assert [episode.tags for episode in client.episodes()] == [["day"], ["night"], ["day"]]


def test_a_run_is_cut_where_the_shift_changes_and_keeps_its_own_tags(enactl, client):
    log = "run,tags,date,time,node\n1,wet,2024-01-10,21:59,A\n1,,2024-01-10,22:00,B\n"
    enactl("import", "-", *SHIFTS, stdin=log + "1,,2024-01-10,22:01,C\n")
    stored = [(e.nodes, sorted(e.tags)) for e in client.episodes()]
    assert stored == [(["A", "B"], ["day", "wet"]), (["B", "C"], ["night", "wet"])]


def test_time_tags_need_times_and_periods(enactl):
    assert (
        "line 2: has no date" in enactl("import", "-", *SHIFTS, stdin="path\nA B", expect=1).stderr
    )
    assert "night=22:00" in enactl("import", "-", "--tag-time", "x=25-3", expect=2).stderr


def test_a_tag_option_serves_any_number_of_rows(enactl, client):
    enactl("import", "-", "--tag", "day", stdin="path\n" + "A B\n" * 100)
    assert [episode.tags for episode in client.episodes()] == [["day"]] * 100
