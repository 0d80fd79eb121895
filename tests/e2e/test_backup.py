"""Backup, restore and stopping in the middle of things."""

import shutil
import stat

import pytest

from faults.switchboard import Fault, Operation
from harness import Enactl, pb, wait_until
from support import NOT_FOUND, assert_refused_untouched, contents, refused, run, sqlite

BULK = 600


def fill_several_parts(client):
    client.imprint(*[run("A B " * 500, seconds=[1.5] * 999)] * BULK)


def test_a_backup_is_private_and_restores_as_the_manual_says(daemon, enactl, tmp_path):
    backup = tmp_path / "backup.db"
    daemon.client.imprint(run("A B C", tags=["day"]))
    daemon.client.inhibit("C")
    before = contents(daemon.client)
    assert int(enactl.json("backup", backup)["total_bytes"]) == backup.stat().st_size
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert sqlite(backup, "PRAGMA integrity_check", "-readonly") == "ok\n"

    daemon.client.call("forget_episodes", everything=True)
    daemon.client.imprint(run("X Y"))
    daemon.kill()
    shutil.copy(backup, daemon.db)
    assert "-wal file beside it" in assert_refused_untouched(daemon.db)
    for suffix in "-wal", "-shm":
        daemon.db.with_name(daemon.db.name + suffix).unlink()
    assert contents(daemon.start().client) == before
    assert "sound" in enactl("check").stdout


def test_a_backup_shows_its_first_moment_whatever_is_written_meanwhile(
    client, start_daemon, tmp_path
):
    fill_several_parts(client)
    parts = [client.call("backup")]
    client.call("forget_episodes", everything=True)
    while not parts[-1].total_bytes:
        client.imprint(run("X Y"))
        assert client.route("X", "Y") == ["X", "Y"]
        parts.append(client.call("backup", backup_id=parts[0].backup_id))
    assert len(parts) > 3 and all(part.ByteSize() < 2 << 20 for part in parts)

    with (tmp_path / "copy.db").open("wb") as copy:
        for extent in (extent for part in parts for extent in part.extents):
            copy.seek(extent.offset)
            copy.write(extent.data)
    check = start_daemon(db=tmp_path / "copy.db").client.call("check")
    assert (check.damage, check.episodes) == ("", BULK)


def test_abandoned_backups_give_way_to_new_ones_and_to_a_stop(daemon, client):
    fill_several_parts(client)
    ids = [client.call("backup").backup_id for _ in range(5)]
    with refused(NOT_FOUND):
        client.call("backup", backup_id=ids[0])
    assert client.call("backup", backup_id=ids[1]).extents
    daemon.stop()
    assert not daemon.db.with_name(daemon.db.name + "-wal").exists()


def test_a_backup_replaces_nothing_by_accident(start_daemon, board, tmp_path):
    daemon = start_daemon(env=board.env)
    enactl, backup = Enactl(daemon), tmp_path / "old"
    fill_several_parts(daemon.client)
    backup.write_text("the last good one")
    assert "--force" in enactl("backup", backup, expect=1).stderr
    assert "in use" in enactl("backup", "--force", daemon.db, expect=1).stderr
    assert "No such file" in enactl("backup", tmp_path / "no" / "copy", expect=1).stderr
    board.arm(Operation.READ, Fault.ERROR, after=200)
    assert "I/O error" in enactl("backup", "--force", backup, expect=1).stderr
    assert [each.read_text() for each in tmp_path.glob("old*")] == ["the last good one"]
    board.disarm()
    enactl("backup", "--force", backup)
    assert start_daemon(db=backup).client.status().episodes == BULK


def test_a_stop_does_not_wait_for_a_check_and_plans_and_writes_do_not_either(start_daemon, board):
    daemon = start_daemon(env=board.env)
    fill_several_parts(daemon.client)
    fill_several_parts(daemon.client)
    daemon.client.imprint(run("X Y"))
    checker = daemon.connect()
    # At 50 ms a page, the whole check would take minutes.
    board.arm(Operation.READ, Fault.SLOW)
    checker.send("check")
    wait_until(lambda: board.has_fired, "the check is reading")
    daemon.client.imprint(run("Y Z"))
    assert daemon.client.route("X", "Z") == ["X", "Y", "Z"]
    process = daemon.process
    process.terminate()
    assert checker.receive() is None
    board.disarm()
    process.wait()
    daemon.restart()
    assert daemon.client.status().episodes == 2 * BULK + 2


@pytest.mark.parametrize("operation", [Operation.WRITE, Operation.SYNC])
def test_a_stop_finishes_and_answers_the_writes_under_way(start_daemon, board, operation):
    daemon = start_daemon(env=board.env)
    board.arm(operation, Fault.SLOW, lasting=False)
    request_id = daemon.client.send("imprint", pb.ImprintRequest(episodes=[run("A B")]))
    wait_until(lambda: board.has_fired, "the write is under way")
    daemon.process.terminate()
    (episode_id,) = daemon.client.result("imprint", request_id).episode_ids
    daemon.process.wait()
    daemon.restart()
    assert daemon.client.episode(episode_id).nodes == ["A", "B"]
