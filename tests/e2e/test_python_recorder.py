"""The Python client's recorder."""

import itertools
import random
import sys

import pytest
from python_support import no_outside_settings  # noqa: F401
from python_support import Relay, connect, lose, run_python

from harness import PATIENCE_SECONDS, frame, pb
from harness.python_client import enad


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
