"""A disk that fills up or fails while the daemon runs, and then comes back."""

import resource

import pytest

from faults.switchboard import Fault, Operation
from harness import pb, wait_until
from support import contents, refused, run

STORAGE = pb.ERROR_CODE_STORAGE


@pytest.fixture
def daemon(start_daemon, board):
    daemon = start_daemon(env=board.env)
    daemon.client.imprint(run("A B D", seconds=[1, 1]), run("A C D", seconds=[9, 9]))
    return daemon


def fill(board):
    board.arm(Operation.WRITE, Fault.DISK_FULL)


def wait_for_recovery(board, client):
    board.disarm()
    wait_until(lambda: not client.status().inhibitions_not_durable, "the closures are stored")


def test_writes_are_refused_plans_go_on_and_the_log_stays_short(daemon, client, board):
    before = contents(client)
    fill(board)
    for _ in range(100):
        with refused(STORAGE) as caught:
            client.imprint(run("D E"))
        assert client.route("A", "D") == ["A", "B", "D"]
    assert "disk is full" in caught.value.message
    assert "disk is full" in client.status().storage_error
    assert contents(client) == before

    board.disarm()
    client.imprint(run("D E"))
    assert not client.status().storage_error
    assert daemon.log.count("disk is full") == daemon.log.count("written again") == 1
    daemon.restart(kill=True)
    assert daemon.client.status().episodes == 3


def test_a_limit_on_file_size_from_the_kernel_acts_as_a_full_disk(start_daemon):
    daemon = start_daemon()
    daemon.client.imprint(run("A B"))
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (200_000, limits[1]))
    with refused(STORAGE) as caught:
        daemon.client.imprint(*[run("A B C")] * 10_000)
    assert "disk is full" in caught.value.message
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
    daemon.client.imprint(run("B C"))
    daemon.restart(kill=True)
    assert daemon.client.status().episodes == 2


@pytest.mark.parametrize(
    "lasting, code, episodes", [(False, STORAGE, 2), (True, pb.ERROR_CODE_OUTCOME_UNKNOWN, 3)]
)
def test_the_outcome_is_unknown_only_while_a_commit_can_come_back(
    daemon, board, lasting, code, episodes
):
    board.arm(Operation.SYNC, Fault.ERROR, lasting=lasting)
    with refused(code):
        daemon.client.imprint(run("D E", key="retried"))
    daemon.kill()
    board.disarm()
    assert daemon.start().client.status().episodes <= episodes
    daemon.client.imprint(run("D E", key="retried"))
    assert daemon.client.status().episodes == 3


def test_a_closure_holds_without_the_disk_and_is_stored_later(daemon, client, enactl, board):
    fill(board)
    assert "not durable" in enactl("inhibit", "B").stderr
    plan = client.plan("A", "D")
    explanation = client.explain(plan.decision_id)
    assert plan.next_node == "C"
    assert [each.node for each in explanation.inhibitions] == ["B"]
    assert client.status().inhibitions_not_durable
    before = contents(client)

    wait_for_recovery(board, client)
    wait_until(lambda: client.call("check").decisions, "the decision is stored")
    daemon.restart(kill=True)
    assert contents(daemon.client) == before
    assert daemon.client.explain(plan.decision_id) == explanation


def test_closures_are_renewed_released_and_expire_without_the_disk(daemon, client, board):
    stored, renewed = client.inhibit("C"), client.inhibit("X", ttl_seconds=1000)
    fill(board)
    assert client.release(stored).not_durable
    assert client.call("renew", inhibition_id=renewed).not_durable
    passing = client.inhibit("B")
    decision_id = client.plan("A", "D").decision_id
    client.call("renew", inhibition_id=passing, ttl_seconds=0.01)
    wait_until(lambda: len(client.inhibitions()) == 1, "it expires")
    before, explanation = contents(client), client.explain(decision_id)

    board.disarm()
    daemon.restart()
    assert contents(daemon.client) == before
    assert daemon.client.explain(decision_id) == explanation
    assert {each.node for each in explanation.inhibitions} == {"B", "X"}


def test_a_stop_on_a_full_disk_says_what_is_lost(daemon, board):
    fill(board)
    daemon.client.inhibit("B")
    daemon.stop()
    assert "inhibitions could not be stored" in daemon.log


@pytest.mark.parametrize("kill", [False, True], ids=["after a stop", "after a crash"])
def test_the_daemon_starts_and_plans_on_a_full_disk(daemon, board, kill):
    daemon.kill() if kill else daemon.stop()
    board.arm(Operation.WRITE | Operation.GROW_SHM, Fault.DISK_FULL)
    assert daemon.start().client.route("A", "D") == ["A", "B", "D"]
    board.disarm()
    daemon.client.imprint(run("D E"))
    daemon.restart(kill=True)
    assert daemon.client.status().episodes == 3


def test_a_backup_needs_no_room_on_the_daemons_disk(enactl, board, start_daemon, tmp_path):
    fill(board)
    enactl("backup", tmp_path / "copy.db")
    assert start_daemon(db=tmp_path / "copy.db").client.status().episodes == 2
