"""Starting the daemon: its options, the files that it refuses, and systemd."""

import os
import socket

import pytest

from harness import PATIENCE_SECONDS, run_program
from support import assert_does_not_start, assert_refused_untouched, run, sqlite


def test_a_second_daemon_is_refused_under_any_name_of_the_file(daemon, tmp_path):
    daemon.client.imprint(run("A B"))
    link = tmp_path / "link.db"
    link.symlink_to(daemon.db)
    assert_refused_untouched(daemon.db)
    assert_refused_untouched(link)
    daemon.client.imprint(run("B C"))
    daemon.restart(kill=True)
    assert daemon.client.route("A", "C") == ["A", "B", "C"]


def test_a_file_of_a_newer_version_is_refused(daemon):
    daemon.stop()
    version = int(sqlite(daemon.db, "PRAGMA user_version"))
    sqlite(daemon.db, f"PRAGMA user_version = {version + 1}")
    assert "newer" in assert_refused_untouched(daemon.db)


def test_a_newer_version_is_refused_when_only_the_log_of_a_crash_says_so(daemon):
    daemon.stop()
    run_program("sqlite3", daemon.db, ".dbconfig no_ckpt_on_close on", "PRAGMA user_version = 999")
    assert daemon.db.with_name(f"{daemon.db.name}-wal").stat().st_size
    assert "newer" in assert_refused_untouched(daemon.db)


@pytest.mark.parametrize(
    "pragma", ["user_version = 0", "user_version = 1", "journal_mode = WAL", "application_id = 7"]
)
def test_another_programs_database_is_refused(tmp_path, pragma):
    db = tmp_path / "foreign.db"
    sqlite(db, f"PRAGMA {pragma}; CREATE TABLE episodes (title); INSERT INTO episodes VALUES (1)")
    assert_refused_untouched(db)


@pytest.mark.parametrize("text", ["\n", "not a database\n" * 1000], ids=["one byte", "long"])
def test_a_file_that_is_no_database_is_refused(tmp_path, text):
    notes = tmp_path / "notes.txt"
    notes.write_text(text)
    assert_refused_untouched(notes)


def test_bad_options_are_refused(daemon, tmp_path):
    db = ["--db", tmp_path / "new.db"]
    any_port = ["--listen", "127.0.0.1:0"]
    assert "in use" in assert_does_not_start(*db, "--listen", daemon.address)
    assert "HOST:PORT" in assert_does_not_start(*db, "--listen", "127.0.0.1:65536")
    assert "max-decisions" in assert_does_not_start(*db, *any_port, "--max-decisions", "-1")
    assert "--bogus" in assert_does_not_start(*db, *any_port, "--bogus")
    assert "missing" in assert_does_not_start(*any_port, "--db", tmp_path / "missing" / "new.db")


def test_the_port_can_be_used_again_at_once(daemon):
    daemon.client.imprint(run("A B"))
    daemon.restart(same_port=True)
    assert daemon.client.status().episodes == 1


def test_systemd_hears_of_the_start_and_the_stop(start_daemon):
    address = f"enad-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{address}")
        manager.settimeout(PATIENCE_SECONDS)
        lines = (line for _ in range(10) for line in manager.recv(4096).splitlines())
        daemon = start_daemon(env={"NOTIFY_SOCKET": f"@{address}"})
        assert b"READY=1" in lines
        daemon.stop()
        assert b"STOPPING=1" in lines
