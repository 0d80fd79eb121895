"""The Python client's recorder."""

import itertools
import os
import random
import sys
import time
from pathlib import Path

import pytest
from python_support import no_outside_settings  # noqa: F401
from python_support import Relay, connect, lose, run_python

from harness import PATIENCE_SECONDS, frame, pb, run_program
from harness.programs import wait_until
from harness.python_client import INSTALLED_DIR, enad


def recorder_for(server, **settings):
    return enad.Recorder(connect(server), timeout=PATIENCE_SECONDS, **settings)


def stored_steps(daemon):
    """Each is (from, action, to, seconds, tags), where `to` is None for an unknown end."""
    return [
        (*step, list(run.tags))
        for run in daemon.client.episodes()
        for step in zip(run.nodes, run.actions, [*run.nodes[1:], None], run.seconds)
    ]


def test_every_event_becomes_its_step(daemon):
    chance = random.Random(1)
    now, last, here, tags, expected = 0, 0, None, [], []
    with recorder_for(daemon, clock=lambda: now) as recorder:
        for _ in range(1000):
            now += chance.randrange(9)
            node, action = chance.choice("ABC"), chance.choice(["door", "lift"])
            if chance.random() < 0.05:
                recorder.retag(tags := chance.choice([[], ["wet"]]))
            if chance.random() < 0.05:
                recorder.finish()
                here = None
            events = [
                (lambda: recorder.arrived(node), "", node),
                (lambda: recorder.arrived(node, action), action, node),
                (lambda: recorder.failed(action), action, here),
                (lambda: recorder.failed(action, lost=True), action, None),
                (recorder.waited, "", here),
            ]
            report, name, end = chance.choice(events if here else events[:2])
            report()
            if here:
                expected.append((here, name, end, now - last, tags))
            here, last = end, now
    assert stored_steps(daemon) == expected


def test_failed_tries_count_and_pauses_do_not(daemon):
    with recorder_for(daemon, clock=iter([0, 100, 103, 108]).__next__) as recorder:
        recorder.arrived("A")
        recorder.waited()
        recorder.failed("B")
        recorder.arrived("B")
    reply = daemon.client.plan("A", "B")
    assert (reply.expected_steps, reply.expected_seconds) == pytest.approx((2, 8))


def test_a_bad_event_or_time_does_not_spoil_the_run(daemon):
    with recorder_for(daemon, clock=iter([0, 2e6, 2e6 + 1]).__next__) as recorder:
        with pytest.raises(enad.Misuse, match="no run"):
            recorder.failed("door")
        recorder.arrived("A")
        for name in "", "é" * 128, "a\0b", "\udc80":
            for report in recorder.arrived, recorder.failed, lambda tag: recorder.retag([tag]):
                with pytest.raises(enad.Misuse):
                    report(name)
        recorder.arrived("B")
        recorder.arrived("C")
    (run,) = daemon.client.episodes()
    assert (run.nodes, run.untimed_steps, run.seconds[1]) == (["A", "B", "C"], [0], 1)


@pytest.mark.parametrize("width, count", [(1, 100_010), (255, 34_000)])
def test_a_run_past_the_limits_of_an_episode_keeps_every_step(daemon, width, count):
    nodes = [name * width for name in itertools.islice(itertools.cycle("ABC"), count)]
    with recorder_for(daemon, clock=itertools.count().__next__) as recorder:
        for node in nodes:
            recorder.arrived(node)
    assert stored_steps(daemon) == [(a, "", b, 1, []) for a, b in itertools.pairwise(nodes)]


def record(recorder, *runs):
    for nodes in runs:
        for node in nodes:
            recorder.arrived(node)
        recorder.finish()


def test_nothing_is_lost_while_the_daemon_is_away(daemon):
    with recorder_for(daemon) as recorder:
        record(recorder, "AB")
        daemon.kill()
        record(recorder, "BC", "CD")
        with pytest.raises(enad.Unsent) as caught:
            recorder.flush(0.1)
        assert recorder.pending == len(caught.value.episodes) >= 2
        daemon.start(same_port=True)
    connect(daemon).imprint(*caught.value.episodes)
    assert ["".join(run.nodes) for run in daemon.client.episodes()] == ["AB", "BC", "CD"]


def test_lost_replies_and_refusals_are_outlasted(daemon):
    def refuse(connection, reply):
        error = {"code": pb.ERROR_CODE_STORAGE, "message": "full"}
        connection.sendall(frame(pb.Response(error=error)))

    with Relay(daemon, imprint=[refuse, lose, lose]) as relay, recorder_for(relay) as recorder:
        record(recorder, "AB", "BC")
    assert len(relay.calls) == 5
    assert sorted("".join(run.nodes) for run in daemon.client.episodes()) == ["AB", "BC"]


def test_the_run_under_way_is_stored_at_exit(daemon):
    program = "import enad; r = enad.Recorder(enad.Client()); r.arrived('A'); r.arrived('B')"
    run_python(sys.executable, "-c", program, env={"ENAD_SERVER": f"localhost:{daemon.port}"})
    assert daemon.client.route("A", "B") == ["A", "B"]


def test_a_clock_that_tells_the_date_dates_the_runs(daemon):
    for start in 1_700_000_000, 50:
        with recorder_for(daemon, clock=itertools.count(start, 10).__next__) as recorder:
            record(recorder, "AB")
            recorder.arrived("B")
            recorder.arrived("C")
            recorder.retag(["wet"])
            recorder.arrived("D")
    dates = [run.start_time_us / 1e6 for run in daemon.client.episodes()]
    assert dates[:3] == [1_700_000_000, 1_700_000_020, 1_700_000_030]
    assert dates[3:] == pytest.approx([time.time()] * 3, abs=PATIENCE_SECONDS)


KILLED_ROBOT = """
import enad, os
recorder = enad.Recorder(enad.Client(robot="r1"))
for nodes in "AB", "BC", "CD":
    for node in nodes:
        recorder.arrived(node)
    recorder.finish()
os._exit(9)
"""


def test_a_killed_programs_runs_are_stored_once_by_the_next(daemon, start_daemon):
    other_site = start_daemon()
    daemon.kill()
    env = {"ENAD_SERVER": daemon.address, "PYTHONPATH": str(INSTALLED_DIR)}
    assert run_program(sys.executable, "-c", KILLED_ROBOT, env=env).returncode == 9
    files = {path: path.read_bytes() for path in Path(os.environ["XDG_STATE_HOME"]).glob("*/*/*")}
    enad.Recorder(connect(other_site, robot="r1")).close()
    daemon.start(same_port=True)
    for _ in range(2):
        enad.Recorder(connect(daemon, robot="r1")).close()
        assert not any(path.exists() for path in files)
        # A power cut may undo their removal.
        for path, content in files.items():
            path.write_bytes(content)
    assert ["".join(run.nodes) for run in daemon.client.episodes()] == ["AB", "BC", "CD"]
    assert not other_site.client.episodes()


def test_a_run_is_synced_before_it_has_its_name_and_the_name_before_finish_returns(
    daemon, tmp_path, monkeypatch
):
    synced, sync = [], os.fsync

    def note(descriptor):
        synced.append(Path(os.readlink(f"/proc/self/fd/{descriptor}")))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", note)
    with recorder_for(daemon, spool=tmp_path / "spool") as recorder:
        record(recorder, "AB")
        assert [path.suffix or path for path in synced] == [tmp_path, ".draft", tmp_path / "spool"]


def test_damaged_and_refused_files_are_set_aside(daemon, tmp_path):
    (spool := tmp_path / "spool").mkdir()
    refused, good = (pb.Episode(key=key, nodes=nodes) for key, nodes in (("1", [""]), ("2", "AB")))
    for name, content in enumerate(
        [b"", b"\xff", *(e.SerializeToString() for e in (refused, good))]
    ):
        (spool / f"{name}.episode").write_bytes(content)
    recorder = recorder_for(daemon, spool=spool)
    with pytest.raises(enad.Unsent):
        recorder.close()
    assert sorted(path.name for path in spool.iterdir()) == [f"{n}.rejected" for n in range(3)]
    assert [run.key for run in daemon.client.episodes()] == ["2"]


def test_only_a_directory_that_was_asked_for_must_be_usable(daemon, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    with pytest.raises(enad.Misuse, match="cannot keep unsent runs"):
        recorder_for(daemon, spool=tmp_path / "file" / "spool")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    for spool in False, True:
        with recorder_for(daemon, spool=spool) as recorder:
            record(recorder, "AB")
        assert ("in memory only" in caplog.text) == spool
    assert len(daemon.client.episodes()) == 2


def test_a_file_that_outlived_its_sending_does_not_restore_a_forgotten_run(daemon, tmp_path):
    episode = pb.Episode(key="k", nodes="AB")
    daemon.client.call("forget_episodes", episode_ids=daemon.client.imprint(episode))
    (file := tmp_path / "0.episode").write_bytes(episode.SerializeToString())
    recorder_for(daemon, spool=tmp_path).close()
    assert (daemon.client.episodes(), file.exists()) == ([], False)


def test_refused_runs_neither_hold_up_the_rest_nor_pile_up(daemon, tmp_path):
    for n in range(150):
        episode = pb.Episode(key=str(n), nodes=[""])
        (tmp_path / f"{n:03}.episode").write_bytes(episode.SerializeToString())
    with recorder_for(daemon, spool=tmp_path) as recorder:
        record(recorder, "AB")
        wait_until(lambda: recorder.pending == 0, "all are answered")
        with pytest.raises(enad.Unsent) as caught:
            recorder.flush()
    assert [each.key for each in caught.value.episodes] == [str(n) for n in range(50, 150)]
    assert [each.nodes for each in daemon.client.episodes()] == [["A", "B"]]
