"""Forgetting and retention."""

import itertools
import random
import time

import pytest

from harness import ENAD, pb, run_program, wait_until
from support import NOT_FOUND, contents, names, refused, run, sqlite

DAY_US = 24 * 3600 * 10**6


def forget(client, **filters):
    return client.call("forget_episodes", **filters).forgotten


def start_times(client):
    return sorted(episode.start_time_us for episode in client.episodes())


def test_a_forgotten_episode_is_gone_and_its_key_is_free_but_not_its_id(daemon):
    (old_id,) = daemon.client.imprint(run("A B", key="k"))
    assert forget(daemon.client, episode_ids=[old_id, old_id, 1]) == 1
    daemon.restart(kill=True)
    with refused(NOT_FOUND):
        daemon.client.episode(old_id)
    assert daemon.client.imprint(run("A C", key="k")) != [old_id]
    assert (daemon.client.route("A", "B"), daemon.client.route("A", "C")) == (None, ["A", "C"])


def test_a_dry_run_and_a_mistyped_tag_change_nothing(client):
    client.imprint(run("A B", tags=["day"]), run("A C"))
    before = contents(client)
    assert forget(client, everything=True, dry_run=True) == 2
    reply = client.call("forget_episodes", context={"any": ["dya"]})
    assert (reply.forgotten, reply.unknown_tags) == (0, ["dya"])
    assert contents(client)[1:] == before[1:]


def test_forgetting_everything_leaves_a_memory_that_learns_again(daemon):
    daemon.client.imprint(*[run("A B C", seconds=[1, 1])] * 20)
    decision = daemon.client.plan("A", "C")
    assert forget(daemon.client, everything=True) == 20
    daemon.restart()
    assert (daemon.client.status().episodes, daemon.client.status().steps) == (0, 0)
    episode_ids = daemon.client.imprint(run("A B C", seconds=[5, 5]))
    reply = daemon.client.plan("A", "C")
    assert (reply.episode_ids, reply.expected_seconds) == (episode_ids, pytest.approx(10))
    explanation = daemon.client.explain(decision.decision_id)
    assert (explanation.forgotten_count, explanation.episode_ids) == (20, [])
    assert explanation.forgotten_episode_ids == decision.episode_ids


def test_the_disk_space_comes_back_and_no_trace_stays(daemon):
    def files():
        return [
            each for each in daemon.db.parent.glob(daemon.db.name + "*") if each.suffix != ".log"
        ]

    def bytes_on_disk():
        return sum(each.stat().st_size for each in files())

    rng, nodes = random.Random(0), names(50)
    bulk = ({"nodes": rng.choices(nodes, k=300), "key": f"secret {n}"} for n in range(2000))
    daemon.client.imprint(*bulk, run("A B", tags=["keep"]))
    daemon.restart()
    full = bytes_on_disk()
    assert forget(daemon.client, context={"none": ["keep"]}) == 2000
    wait_until(lambda: bytes_on_disk() < full / 4, "the files have shrunk")
    assert not any(b"secret" in each.read_bytes() for each in files())
    assert sqlite(daemon.db, "PRAGMA integrity_check", "-readonly") == "ok\n"


@pytest.mark.parametrize("kill", [False, True], ids=["SIGTERM", "SIGKILL"])
def test_forgetting_reaches_the_stored_weights(daemon, kill):
    """The episodes fill one segment of W and begin another."""
    daemon.client.imprint(*[run("A old G", tags=["old"]), run("A new G")] * 34_000)
    daemon.restart()
    daemon.client.imprint(run("A old G", tags=["old"]), run("A new G"))
    decision_id = daemon.client.plan("A", "old").decision_id
    daemon.client.explain(decision_id)
    assert forget(daemon.client, context={"all": ["old"]}) == 34_001
    assert daemon.client.explain(decision_id).forgotten_count == 34_001
    for count in 34_002, 34_003:
        daemon.client.imprint(run("A new G"))
        daemon.restart(kill)
        status = daemon.client.status()
        assert (status.episodes, status.steps) == (count, 2 * count)
        assert status.episodes_replayed < 3000
        assert daemon.client.plan("A", "G").episode_count == count
        assert daemon.client.plan("A", "old").status == pb.STATUS_NO_ROUTE


def test_pipelined_imprints_and_forgetting_take_effect_in_order(daemon, client):
    rounds = [
        (
            client.send("imprint", episodes=[run("A B", key="k"), run("A B")]),
            client.send("forget_episodes", everything=True),
        )
        for _ in range(20)
    ]
    for imprinting, forgetting in rounds:
        assert client.result("imprint", imprinting).added == 2
        assert client.result("forget_episodes", forgetting).forgotten == 2


def test_retention_by_count_drops_the_oldest_by_start_time(start_daemon):
    daemon = start_daemon("--retain-episodes", 100)
    times = random.Random(0).sample(range(1, 151), 150)
    daemon.client.imprint(*(run("A B", start_time_us=each) for each in times))
    wait_until(lambda: daemon.client.status().episodes == 100, "retention acts")
    daemon.restart(kill=True)
    assert start_times(daemon.client) == list(range(51, 151))


def test_retention_by_count_holds_when_start_times_are_equal(start_daemon):
    client = start_daemon("--retain-episodes", 10).client
    client.imprint(*[run("A B", start_time_us=1)] * 30)
    wait_until(lambda: client.status().episodes < 30, "retention acts")
    assert client.status().episodes == 10


@pytest.mark.parametrize(
    "ages, kept",
    [([30, 8, 6, 0], [6, 0]), ([400, 105, 100], [105, 100]), ([8, 6, 0, -900], [6, 0, -900])],
    ids=["from now", "from the newest episode", "despite an episode from the future"],
)
def test_retention_by_age_is_off_until_set_and_acts_at_the_start(start_daemon, ages, kept):
    now_us = int(time.time() * 10**6)
    daemon = start_daemon()
    daemon.client.imprint(*(run("A B", start_time_us=now_us - age * DAY_US) for age in ages))
    daemon.restart()
    assert daemon.client.status().episodes == len(ages)
    daemon.stop()
    client = start_daemon("--retain-days", 7, db=daemon.db).client
    wait_until(lambda: client.status().episodes < len(ages), "retention acts")
    assert start_times(client) == [now_us - age * DAY_US for age in kept]


@pytest.mark.parametrize("option", ["--retain-episodes", "--retain-days"])
def test_bad_retention_options_are_refused(tmp_path, option):
    for value in "-1", "nan", "soon":
        where = "--listen", "127.0.0.1:0", "--db", tmp_path / "site.db"
        result = run_program(ENAD, *where, option, value)
        assert result.returncode != 0 and option in result.stderr


def test_a_maximum_age_is_refused_since_it_would_forget_the_newest(guarded):
    with refused(pb.ERROR_CODE_INVALID_ARGUMENT):
        guarded.call("forget_episodes", context={"max_age_seconds": 3600})


def stored_names(daemon):
    tables = "nodes", "action_names", "tags"
    query = " UNION ".join(f"SELECT name FROM {table}" for table in tables)
    return set(sqlite(daemon.db, query, "-readonly").split())


def test_forgotten_names_leave_the_file_and_their_numbers_are_used_again(daemon):
    def job(number):
        return run(f"A bay{number} B", tags=[f"job{number}"], rating=number)

    daemon.client.imprint(run("A B", tags=["keep"]))
    for first in 0, 50, 100:
        daemon.client.imprint(*map(job, range(first, first + 50)))
        assert daemon.client.route("A", "B", context={"all": [f"job{first}"]})[1] == f"bay{first}"
        assert forget(daemon.client, context={"none": ["keep"]}) == 50
        wait_until(lambda: stored_names(daemon) == {"A", "B", "keep"}, "the names are freed")
        if first == 50:
            daemon.restart(kill=True)
    daemon.client.imprint(job(7))
    for table in "nodes", "action_names", "tags", "annotations", "moves":
        assert int(sqlite(daemon.db, f"SELECT max(id) FROM {table}", "-readonly")) < 6
    daemon.restart()
    assert daemon.client.route("A", "bay7") == ["A", "bay7"]
    assert not daemon.client.call("check").damage
    assert b"job149" not in daemon.db.read_bytes()


def test_a_refused_imprint_gives_vacant_numbers_back(daemon):
    daemon.client.imprint(run("A X", tags=["x"]), run("A B", tags=["keep"]))
    forget(daemon.client, context={"all": ["x"]})
    daemon.restart()
    (episode,) = daemon.client.episodes()
    with refused(pb.ERROR_CODE_LIMIT_EXCEEDED):
        daemon.client.call("annotate_episodes", episode_ids=[episode.id], add_tags=names(64))
    daemon.client.imprint(run("A Y", tags=["y"]))
    daemon.restart()
    assert [list(each.tags) for each in daemon.client.episodes()] == [["keep"], ["y"]]


@pytest.mark.parametrize("restart", [False, True])
def test_a_decision_is_explained_as_it_stood_after_its_names_went_to_others(daemon, restart):
    kept = daemon.client.imprint(run("A B G", tags=["day"]))
    gone = daemon.client.imprint(run("A B C G", tags=["day", "odd"]))
    decision = daemon.client.plan("A", "G", context={"any": ["day", "odd"]})
    daemon.client.call("annotate_episodes", episode_ids=kept, remove_tags=["day"])
    forget(daemon.client, episode_ids=gone)
    wait_until(lambda: "C" not in stored_names(daemon), "the names are freed")
    if restart:
        daemon.restart()
    for _ in range(2):
        explanation = daemon.client.explain(decision.decision_id)
        assert [list(each.tags) for each in explanation.contributors] == [["day"]]
        assert (explanation.episode_ids, explanation.forgotten_episode_ids) == (kept, gone)
        daemon.client.imprint(run("A B D G", tags=["day", "new"]))


def test_a_crash_before_the_tidying_brings_nothing_back(daemon):
    episode_ids = daemon.client.imprint(*[run("A B"), run("A C")] * 5)
    daemon.restart()
    forget(daemon.client, episode_ids=episode_ids[::2])
    assert not daemon.client.call("check").damage
    daemon.restart(kill=True)
    assert (daemon.client.status().episodes, daemon.client.route("A", "B")) == (5, None)
    wait_until(lambda: "B" not in stored_names(daemon), "the tidying is made up for")


def test_estimates_and_votes_that_take_in_retention_equal_fresh_ones(start_daemon):
    """So many that actions are busy, and that retention goes in steps."""
    daemon, rng, nodes = start_daemon("--retain-episodes", 4000), random.Random(0), names(4)
    hours = itertools.count(1)
    requests = [
        pb.PlanStepRequest(node=a, goals=[b], depart_us=10**15, dry_run=True)
        for a, b in itertools.permutations(nodes, 2)
    ]

    def drive(count):
        for _ in range(count):
            seconds = [rng.uniform(5, 20) for _ in range(3)]
            start_us = 10**15 + next(hours) * DAY_US // 200
            yield {"nodes": rng.sample(nodes, 4), "seconds": seconds, "start_time_us": start_us}

    daemon.client.imprint(*drive(4000))
    for _ in range(4):
        daemon.client.pipeline("plan_step", requests)
        episode_ids = daemon.client.imprint(*drive(100))
        wait_until(lambda: daemon.client.status().episodes == 4000, "retention acts")
        forget(daemon.client, episode_ids=episode_ids[-3:])
    updated = daemon.client.pipeline("plan_step", requests)
    daemon.restart()
    assert daemon.client.pipeline("plan_step", requests) == updated


def test_retention_by_age_keeps_a_robot_whose_clock_is_unset(start_daemon):
    client = start_daemon("--retain-days", 7).client
    old_us = int(time.time() * 10**6) - 30 * DAY_US
    client.imprint(run("A B", start_time_us=5), run("A C"), run("A B", start_time_us=6))
    client.imprint(run("A D", start_time_us=old_us))
    wait_until(lambda: client.route("A", "D") is None, "retention acts")
    assert start_times(client)[:2] == [5, 6]


def test_plans_follow_a_wide_forgetting_that_finds_no_room(daemon, start_daemon):
    quick = daemon.client.imprint({"nodes": ["A", "B", "D"], "seconds": [1, 1]})
    daemon.client.imprint({"nodes": ["A", "C", "D"], "seconds": [50, 50]})
    daemon.stop()
    client = start_daemon("--max-memory-mb", "16", db=daemon.db).client
    assert client.route("A", "D") == ["A", "B", "D"]
    client.call("forget_episodes", episode_ids=quick)
    assert client.route("A", "D") == ["A", "C", "D"]
