"""Damaged files: what a start refuses, and what only a check finds."""

import pytest

from support import assert_refused_untouched, run, sqlite

PAGE_BYTES = 8192


@pytest.fixture
def stopped(daemon):
    client = daemon.client
    ids = client.imprint(*[run("dock aisle shelf", seconds=[1, 2], tags=["day"])] * 50)
    client.call("annotate_episodes", episode_ids=ids[:1], add_tags=["wet"])
    client.call("load_map", map={"nodes": [{"name": "dock"}], "format": "survey"})
    client.call("rename_node", node="shelf", new_name="rack")
    client.call("set_node_attributes", set=[{"node": "aisle", "name": "risk", "value": 2}])
    client.call("define_arena", arena={"bounds": {"max_x": 9, "max_y": 9}})
    client.imprint({"poses": [{"x": 1, "y": 1}, {"x": 2, "y": 2}]})
    client.inhibit("lift", reason="repairs")
    client.plan("dock", "shelf", robot="forklift")
    daemon.stop()
    return daemon


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def misspell(path, word):
    path.write_bytes(path.read_bytes().replace(word.encode(), word.upper().encode()))


def assert_refused_with_advice(db):
    assert "restore a backup" in assert_refused_untouched(db)


@pytest.mark.parametrize("word", ["aisle", "wet", "survey", "repairs", "risk", "SQLite format"])
def test_changed_bytes_that_plans_depend_on_are_refused(stopped, word):
    misspell(stopped.db, word)
    assert_refused_with_advice(stopped.db)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE aliases SET new_node = 1",
        "UPDATE node_attributes SET value = 0",
        "UPDATE trajectories SET fingerprint = zeroblob(8)",
        "DELETE FROM w_segments; DELETE FROM episodes WHERE sequence = 7",
    ],
)
def test_changed_or_missing_rows_are_refused(stopped, damage):
    sqlite(stopped.db, damage)
    assert_refused_with_advice(stopped.db)


def test_any_page_of_a_small_file_overwritten_or_cut_off_is_refused(stopped):
    sound = stopped.db.read_bytes()
    for offset in range(0, len(sound), PAGE_BYTES):
        stopped.db.write_bytes(sound)
        overwrite(stopped.db, offset, b"\xa5" * PAGE_BYTES)
        assert_refused_with_advice(stopped.db)
    stopped.db.write_bytes(sound[:-PAGE_BYTES])
    assert_refused_with_advice(stopped.db)


def test_a_log_without_its_file_is_kept(daemon):
    daemon.client.imprint(run("A B"))
    daemon.kill()
    daemon.db.write_bytes(b"")
    assert_refused_with_advice(daemon.db)


def test_damaged_weights_are_refused_and_the_advice_works(stopped, enactl):
    sqlite(stopped.db, "UPDATE w_segments SET columns = zeroblob(length(columns))")
    sqlite(stopped.db, assert_refused_untouched(stopped.db).split("'")[1])
    stopped.start()
    assert "51 episodes" in enactl("check").stdout


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE episodes SET microseconds = '[1000000,3000000]' WHERE sequence = 7",
        "UPDATE episodes SET nodes = '[2,1,3]' WHERE sequence = 7",
        "UPDATE episodes SET key = 'other' WHERE sequence = 7",
        "UPDATE episodes SET annotation = NULL WHERE sequence = 7",
        "UPDATE episodes SET annotation = NULL WHERE sequence = 1",
        "DELETE FROM episodes WHERE sequence = 7",
        "UPDATE decisions SET records = replace(records, 'forklift', 'FORKLIFT')",
        "DELETE FROM inhibitions",
        "UPDATE trajectories SET poses = x''",
    ],
)
def test_a_check_finds_what_a_start_does_not_read(stopped, enactl, damage):
    sqlite(stopped.db, damage)
    stopped.start()
    assert "restore a backup" in enactl("check", expect=1).stderr


def test_a_check_finds_a_page_that_goes_bad_under_the_daemon(stopped, enactl):
    page = int(sqlite(stopped.db, "SELECT rootpage FROM sqlite_schema WHERE name = 'episodes'"))
    stopped.start()
    assert "sound" in enactl("check").stdout
    overwrite(stopped.db, (page - 1) * PAGE_BYTES, bytes(PAGE_BYTES))
    assert "damaged" in enactl.json("check", expect=1)["damage"]
