"""What survives a stop, a crash and a copy of the database."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Client, pb, wait_until
from support import contents, refused, run

BATCH_SIZE = 5


def imprint_until_disconnected(endpoint, name, acknowledged):
    with Client(*endpoint) as client, pytest.raises(ConnectionError):
        for batch in range(100_000):
            episode = run("A B", tags=[f"{name}.{batch}"])
            acknowledged += client.imprint(*[episode] * BATCH_SIZE)


@pytest.mark.parametrize("kill", [False, True], ids=["SIGTERM", "SIGKILL"])
def test_a_signal_amid_writes_keeps_what_was_acknowledged_and_no_half_batch(daemon, kill):
    acknowledged = []
    for life in range(3):
        enough = len(acknowledged) + 300
        with ThreadPoolExecutor() as pool:
            writers = [
                pool.submit(imprint_until_disconnected, daemon.endpoint, (life, n), acknowledged)
                for n in range(3)
            ]
            try:
                wait_until(lambda: len(acknowledged) > enough, "writes are flowing")
            finally:
                daemon.restart(kill)
            for writer in writers:
                writer.result()
    stored = daemon.client.episodes()
    assert len(set(acknowledged)) == len(acknowledged)
    assert {episode.id for episode in stored} >= set(acknowledged)
    assert set(Counter(episode.tags[0] for episode in stored).values()) == {BATCH_SIZE}
    assert daemon.client.plan("A", "B").episode_count == len(stored)


def test_a_start_replays_only_what_the_stored_weights_lack(daemon):
    daemon.client.imprint(*[run("A B C")] * 200)
    daemon.restart()
    assert daemon.client.status().episodes_replayed == 0

    daemon.client.imprint(*[run("A B D")] * 3)
    before = contents(daemon.client)
    daemon.restart(kill=True)
    assert daemon.client.status().episodes_replayed <= 3
    assert contents(daemon.client) == before
    assert daemon.client.plan("A", "C", "D").episode_count == 203

    daemon.restart()
    assert daemon.client.status().episodes_replayed == 0
    assert daemon.client.plan("A", "C", "D").episode_count == 203


def make_one_of_each(client):
    (episode_id,) = client.imprint(run("A B"))
    return episode_id, client.inhibit("C"), client.plan("A", "B").decision_id


def assert_none_is_found(client, ids):
    for call in client.episode, client.release, client.explain:
        for each in ids:
            with refused(pb.ERROR_CODE_NOT_FOUND):
                call(each)


def test_ids_from_another_database_act_on_nothing(client, start_daemon):
    foreign_ids = make_one_of_each(start_daemon().client)
    make_one_of_each(client)
    assert_none_is_found(client, [*foreign_ids, 0, 1, 2**64 - 1])
    assert len(client.inhibitions()) == 1


def test_a_cloned_database_shares_its_past_but_no_new_id(daemon, start_daemon, tmp_path):
    episode_id, inhibition_id, decision_id = make_one_of_each(daemon.client)
    daemon.stop()
    clone = start_daemon(db=shutil.copy(daemon.db, tmp_path / "clone.db")).client
    original = daemon.start().client

    assert clone.episode(episode_id) == original.episode(episode_id)
    assert clone.explain(decision_id) == original.explain(decision_id)
    original_ids, clone_ids = make_one_of_each(original), make_one_of_each(clone)
    assert_none_is_found(clone, original_ids)
    assert_none_is_found(original, clone_ids)
    assert clone.release(inhibition_id).node == "C"
