"""Forgetting and retention."""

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
