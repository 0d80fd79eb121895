"""enactl replay, on logs small enough to score by hand."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import ENACTL, ENAD, PATIENCE_SECONDS, run_program, wait_until
from harness.programs import environment
from support import contents, run

ROUTERS = "enad", "shortest_path", "mean_times", "mean_times_with_failures"


def line(nodes, seconds=None, **fields):
    timed = {"seconds": seconds} if seconds else {}
    return json.dumps({"nodes": nodes.split(), **timed, **fields}) + "\n"


SLOW = line("a c", [30])
FAST = line("a b c", [5, 5])
LOG = (SLOW + FAST) * 2 + line("a b c", [6, 6]) * 2 + line("a c", [34]) + line("a z", [1])


def leftovers(scratch):
    """The files in the directory, and the processes that were given a path in it."""
    found = list(scratch.iterdir())
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if bytes(scratch) + b"/" in command.read_bytes():
                found.append(command)
        except OSError:
            continue
    return found


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.fixture
def replay(scratch):
    """Runs with no live daemon, and demands that nothing is left behind."""

    def run_replay(log, *options, expect=0, program=ENACTL, path=""):
        env = {"TMPDIR": str(scratch), "PATH": str(path)}
        result = run_program(program, "replay", "-", "--learn", 50, *options, stdin=log, env=env)
        assert result.returncode == expect, result
        assert not leftovers(scratch)
        return json.loads(result.stdout) if "--json" in options else result

    return run_replay


def test_scores_arrival_agreement_and_time(replay):
    report = replay(LOG, "--json")
    assert (report["learnt_runs"], report["trips"], report["compared_trips"]) == (4, 4, 3)
    assert [report[router]["arrived"] for router in ROUTERS] == [3, 3, 3, 3]
    assert [report[router]["same_route"] for router in ROUTERS] == [2, 1, 2, 2]
    assert report["enad"]["edge_f1"] == pytest.approx(2 / 3)
    errors = {"trips": 3, "median_absolute": 2, "mean_absolute": 28 / 3, "mean": -28 / 3}
    assert report["enad"]["time_error"] == pytest.approx(errors)
    assert report["mean_times"]["time_error"] == pytest.approx(errors)
    assert report["shortest_path"]["time_error"]["mean"] == pytest.approx(80 / 6 - 58 / 3)


def test_explains_the_largest_disagreements_first(replay):
    text = replay(LOG).stdout
    assert "1. a to c, 1 trip\n   driven: a > c (34.0 s)\n   enad:   a > b > c (10.0 s)" in text
    assert "the robot went to c (tried 2 times, 2 votes" in text
    assert "as driven: shortest path\n2. a to z" in text
    assert "no route" in text


def test_earlier_means_by_date_not_by_row(replay):
    late = line("a x c", start_time="2024-02-01T00:00:00Z")
    early = line("a c", start_time="2024-01-01T00:00:00Z")
    report = replay(late + early, "--json")
    assert report["disagreements"][0]["planned"] == ["a", "c"]
    assert report["enad"]["time_error"]["trips"] == 0


def test_a_patrol_is_cut_into_trips_where_it_turns_back(replay):
    report = replay(line("a b c b a") * 2, "--json")
    assert report["trips"] == report["enad"]["same_route"] == 2


def test_baselines_get_the_cost_of_failures_and_no_accidental_short_cuts(replay):
    flaky = line("a a c", [40, 4], actions=["c", "c"])
    strayed = line("a d", [1], actions=["b"])
    onward = line("a b c d", [5, 5, 5])
    report = replay(flaky + strayed + onward * 4, "--json")
    assert report["mean_times"]["edge_f1"] == pytest.approx(0.4)
    assert report["mean_times_with_failures"]["same_route"] == 3


def test_a_map_gives_lengths_and_untravelled_edges_to_every_router(replay, tmp_path):
    site = tmp_path / "site.csv"
    site.write_text("from,to,length\na,c,50\na,b,5\nb,c,5\na,z,1\n")
    report = replay(LOG, "--json", "--map", site)
    assert [report[router]["arrived"] for router in ROUTERS] == [4, 4, 4, 4]
    assert report["shortest_path"]["same_route"] == 3


def test_prefer_tags_plans_each_trip_in_its_context(replay):
    day = line("a c", [4], tags=["day"])
    night = line("a b c", [5, 5], tags=["night"])
    jam = line("a c", [90], tags=["night"])
    log = (day + night + jam) * 4 + (day + night) * 6
    assert replay(log, "--json")["enad"]["same_route"] == 6
    assert replay(log, "--json", "--prefer-tags")["enad"]["same_route"] == 12


def test_the_live_memory_is_untouched(enactl, client):
    client.imprint(run("a c"))
    before = contents(client)
    enactl("replay", "-", stdin=LOG)
    assert contents(client) == before and client.status().decisions == 0


def test_a_log_that_cannot_be_replayed_says_why(replay):
    assert "at least 2 runs" in replay(FAST, expect=1).stderr
    assert "no move" in replay(FAST + line("a"), expect=1).stderr
    bad = LOG + line("a b", [-1])
    assert "line 9" in replay(bad, expect=1).stderr
    assert replay(bad, "--skip-bad-rows", "--json")["runs"] == 8


def test_enad_is_found_on_the_path_or_reported_missing(replay, tmp_path):
    alone = shutil.copy(ENACTL, tmp_path)
    assert "nor on the PATH" in replay(LOG, program=alone, path=tmp_path, expect=1).stderr
    assert replay(LOG, "--json", program=alone, path=ENAD.parent)["trips"] == 4


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing_behind(scratch, tmp_path, ending):
    log = tmp_path / "long.jsonl"
    log.write_text(FAST * 100_000)
    with subprocess.Popen(
        [ENACTL, "replay", log],
        env=environment({"TMPDIR": str(scratch)}),
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: list(scratch.glob("*/replay.db")), "the private daemon starts")
        process.send_signal(ending)
        assert process.wait(PATIENCE_SECONDS) == -ending
    assert not leftovers(scratch)
