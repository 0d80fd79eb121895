"""enactl replay, on logs small enough to score by hand, and against a naive replay."""

import json
import math
import random
import shutil
import signal
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from harness import ENACTL, ENAD, PATIENCE_SECONDS, run_program, wait_until
from harness.programs import environment
from oracle.replay import PLAIN_ROUTERS, Try, naive_replay
from support import contents, run

ROUTERS = "enad", "shortest_path", *PLAIN_ROUTERS
MONDAY = 1_704_067_200


def line(nodes, seconds=None, **fields):
    timed = {"seconds": seconds} if seconds else {}
    return json.dumps({"nodes": nodes.split(), **timed, **fields}) + "\n"


def at(second, nodes, seconds, **fields):
    start = datetime.fromtimestamp(MONDAY + second, timezone.utc)
    return line(nodes, seconds, start_time=start.isoformat(), **fields)


def each(report, field):
    return {report[router][field] for router in ROUTERS}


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
    assert each(report, "arrived") == {3}
    assert [report[router]["same_route"] for router in ROUTERS[:3]] == [2, 1, 2]
    assert report["enad"]["edge_f1"] == pytest.approx(2 / 3)
    # a > b > c is predicted at 10, 32/3 and 11 s, for trips of 12, 12 and 34 s.
    errors = {"trips": 3, "median_absolute": 2, "mean_absolute": 79 / 9, "mean": -79 / 9}
    assert report["mean_times"]["time_error"] == pytest.approx(errors)
    assert report["enad"]["time_error"] == pytest.approx(errors, abs=2)


def test_times_each_driven_route_whose_edges_have_been_timed(replay):
    log = FAST * 4 + FAST + line("a b c", [5, 25]) + line("a z", [1]) + line("a b")
    times = replay(log, "--json")["arrival_times"]
    assert (times["trips"], times["within_median"], times["within_p90"]) == (2, 1, 1)
    errors = {"trips": 2, "median_absolute": 10, "mean_absolute": 10, "mean": -10}
    assert times["enad_median"] == times["mean_times"] == pytest.approx(errors)
    assert "median held on 50.0% of them, and its 90th percentile on 50.0%" in replay(log).stdout


def test_explains_the_largest_disagreements_first(replay):
    text = replay(LOG).stdout
    assert "1. a to c, 1 trip\n   driven: a > c (34.0 s)\n   enad:   a > b > c (1" in text
    assert "the robot went to c (tried 2 times" in text
    assert "as driven: shortest path\n2. a to z" in text
    assert "no route" in text


def test_every_router_learns_as_the_log_goes(replay):
    report = replay(SLOW * 3 + line("x y", [5]) * 3, "--json")
    assert report["trips"] == 3 and each(report, "arrived") == {2}


@pytest.mark.parametrize("start, arrived", [(1099, 0), (1100, 1)])
def test_nothing_is_learnt_from_a_run_until_it_has_ended(replay, start, arrived):
    log = at(1000, "a b c", [1, 99]) + at(start, "a b", [1])
    assert each(replay(log, "--json"), "arrived") == {arrived}


@pytest.mark.parametrize("start, arrived", [("03:00", 0), ("04:10", 1)])
def test_waits_between_moves_put_off_the_end_of_a_run(replay, start, arrived):
    log = f"""robot,time,from,to,seconds
one,2024-01-01 08:00:00,a,b,10
one,2024-01-01 08:04:00,b,c,10
two,2024-01-01 08:{start},a,b,10
"""
    assert each(replay(log, "--json"), "arrived") == {arrived}


@pytest.mark.parametrize("seconds", [None, [0, 0], [5, 5]])
def test_a_trip_is_not_planned_from_its_own_run(replay, seconds):
    report = replay(SLOW + line("x y x", seconds), "--json")
    assert report["trips"] == 2 and each(report, "arrived") == {0}


def test_a_route_that_was_not_driven_is_judged_by_later_traversals(replay):
    log = (SLOW + FAST) * 2 + SLOW + line("a b", [40]) + line("b c", [7]) + SLOW
    first = replay(log, "--json")["disagreements"][0]
    assert first["planned"] == ["a", "b", "c"]
    assert first["against_driven"] == {"trips": 1, "seconds": 47, "other_seconds": 30}


def test_says_how_much_could_be_judged(replay):
    log = (SLOW + FAST) * 2 + SLOW + FAST + SLOW * 2
    report = replay(log, "--json")
    assert (report["enad"]["judged"], report["shortest_path"]["judged"]) == (2, 4)
    assert report["enad"]["against_driven"] == {"trips": 2, "seconds": 20, "other_seconds": 40}
    rows = [" ".join(row.split()) for row in replay(log).stdout.splitlines()]
    assert "enad 50.0% 0.0% -50.0% on 2 trips" in rows
    assert "shortest path 100.0% 0.0% +20.0% on 4 trips +200.0% on 2 trips" in rows
    assert "No route could be judged" in replay(line("a b") * 2).stdout


def test_a_route_whose_edge_only_fails_later_is_blocked(replay):
    lost = line("a", [60], actions=["b"], ends_unknown=True)
    report = replay(SLOW + FAST + SLOW + lost, "--json")
    assert (report["mean_times"]["judged"], report["mean_times"]["blocked"]) == (0, 1)


def random_runs(seed):
    """Robots that overlap in time on a small site, with retries and stalls, over some days."""
    rng = random.Random(seed)
    for _ in range(120):
        time, tries = rng.randrange(72) * 3600 + rng.uniform(3400, 3600), []
        nodes = rng.sample("abcdefg", rng.randint(2, 4))
        for edge in zip(nodes, nodes[1:]):
            for arrives in [False] * (rng.random() < 0.15) + [True]:
                seconds = round(rng.uniform(5, 60) * rng.choice([1] * 9 + [30]), 3)
                tries.append(Try(edge, time, seconds, arrives))
                time += seconds
        yield tries


def test_plain_routers_and_the_judge_match_a_naive_replay(replay, seed):
    runs = list(random_runs(seed))
    log = "".join(
        at(
            tries[0].time,
            " ".join([tries[0].edge[0], *(one.edge[one.arrives] for one in tries)]),
            [one.seconds for one in tries],
            actions=[one.edge[1] for one in tries],
        )
        for tries in runs
    )
    report = replay(log, "--json")
    for router in PLAIN_ROUTERS:
        judged, mean_error = naive_replay(runs, router, learnt=60)
        assert report[router]["judged"] == len(judged) > 10
        assert report[router]["against_driven"]["seconds"] == pytest.approx(sum(judged))
        assert report[router]["time_error"]["mean"] == pytest.approx(mean_error)


def test_a_sample_is_spread_over_the_log_and_all_runs_are_still_learnt(replay):
    edges = [line(f"a{i} b{i}") for i in range(101)]
    log = edges[0] + "".join(f"{edge}{edge}" for edge in edges[1:])
    options = "--learn", 1, "--trips", 50, "--disagreements", 50
    report = replay(log, "--json", *options)
    assert (report["later_trips"], report["trips"]) == (199, 50)
    # Each edge is driven twice, and only the second trip can be planned.
    (arrived,) = each(report, "arrived")
    assert 15 < arrived < 35
    assert {int(one["driven"][0][1:]) // 26 for one in report["disagreements"]} == {0, 1, 2, 3}
    assert report == replay(log, "--json", *options)
    assert "a sample of 50 of them" in replay(log, *options).stdout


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
    assert each(report, "arrived") == {4}
    assert report["shortest_path"]["same_route"] == 3


def test_moving_averages_start_from_the_time_on_the_map(replay, tmp_path):
    site = tmp_path / "site.csv"
    site.write_text("from,to,seconds\na,b,10\n")
    log = at(0, "a b", [100]) + at(2 * 86400, "a b", [10])
    report = replay(log, "--json", "--map", site)
    errors = {router: report[router]["time_error"]["mean"] for router in PLAIN_ROUTERS[2:]}
    # The 100 s count as 50.
    expected = dict(last_time=40, slow_average=2, quick_average=12 / math.e, hourly_average=12)
    assert errors == pytest.approx(expected)


def test_hours_are_those_of_the_logs_time_zone(replay):
    def day(number, hours):
        for hour in hours:
            start = f"{datetime(2024, 3, 18) + timedelta(number, hours=hour, minutes=30)}"
            yield line("a b", [30 if hour == 8 else 10], start_time=start)

    # Berlin's clocks go forward between the days that are learnt and the one that is planned.
    learnt = [run for number in range(12) for run in day(number, range(5, 13))]
    log = "".join([*learnt, *day(15, [8])])
    report = replay(log, "--json", "--learn", 99, "--timezone", "Europe/Berlin")
    for router in "enad", "hourly_average":
        assert abs(report[router]["time_error"]["mean"]) < 5
    assert replay(log, "--json", "--timezone", "+0530") == replay(log, "--json")


def test_prefer_tags_plans_each_trip_in_its_context(replay):
    day = line("a c", [4], tags=["day"])
    night = line("a b c", [5, 5], tags=["night"])
    jam = line("a c", [90], tags=["night"])
    log = (day + night + jam) * 4 + (day + night) * 6
    assert replay(log, "--json", "--prefer-tags")["enad"]["same_route"] == 12
    assert replay(log, "--json")["enad"]["same_route"] < 12


def test_the_live_memory_is_untouched(enactl, client):
    client.imprint(run("a c"))
    before = contents(client)
    enactl("replay", "-", stdin=LOG)
    assert contents(client) == before and client.status().decisions == 0


def test_a_log_that_cannot_be_replayed_says_why(replay):
    assert "at least 2 runs" in replay(FAST, expect=1).stderr
    assert "no move" in replay(FAST + line("a"), expect=1).stderr
    assert "--trips" in replay(LOG, "--trips", -1, expect=2).stderr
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
