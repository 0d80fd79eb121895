"""Who may do what, who is recorded as having done it, and revocation."""

import contextlib
import stat
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE_SECONDS, CallError, Enactl, frame, pb
from harness.programs import assert_no_sanitizer_report, environment
from support import contents, refused, run

DENIED = pb.ERROR_CODE_PERMISSION_DENIED
UNAUTHENTICATED = pb.ERROR_CODE_UNAUTHENTICATED

CALLS = [field.name for field in pb.Request.DESCRIPTOR.oneofs_by_name["call"].fields]
CALLS.remove("authenticate")

# What each role may call beyond the roles before it.
RIGHTS = {
    "robot": """imprint plan_step explain inhibit_node release renew list_inhibitions get_episode
        list_episodes get_status list_node_attributes get_arena get_map list_edges
        estimate_route estimate_matrix
        watch_inhibitions list_decisions list_tags get_metrics list_trips""".split(),
    "operator": """annotate_episodes set_node_attributes get_cognitive_map get_report
        preview_inhibition""".split(),
    "admin": CALLS,
}


def error_code(client, call):
    client.send(call)
    return client.receive().error.code


def assert_shut_out(client):
    assert client.receive().error.code == UNAUTHENTICATED
    assert client.receive() is None


@contextlib.contextmanager
def watching(enactl, env=None):
    """Yields `enactl watch` once it has subscribed."""
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    command = [*enactl.command, "--json", "watch"]
    with subprocess.Popen(command, env=environment(env), **pipes) as process:
        try:
            assert "inhibitions" in process.stdout.readline()
            yield process
        finally:
            process.kill()


def test_every_call_against_every_role(secured, credentials):
    allowed = set()
    for role, calls in RIGHTS.items():
        allowed |= set(calls)
        credentials.add(f"an-{role}", role)
        codes = {call: error_code(secured.connect(f"an-{role}"), call) for call in CALLS}
        assert {call for call in CALLS if codes[call] not in (DENIED, UNAUTHENTICATED)} == allowed


def test_a_denied_call_changes_nothing_and_the_connection_lasts(secured, credentials):
    (episode,) = secured.client.imprint(run("A B"))
    before = contents(secured.client)
    credentials.add("r1", "robot")
    robot = secured.connect("r1")
    for call, fields in {
        "forget_episodes": {"everything": True},
        "annotate_episodes": {"episode_ids": [episode], "add_tags": ["wet"]},
        "rename_node": {"node": "A", "new_name": "Z"},
        "load_map": {"map": {"nodes": [{"name": f"n{number}"} for number in range(9000)]}},
    }.items():
        with refused(DENIED):
            robot.call(call, fields)
    assert contents(robot) == before
    assert "role admin" in Enactl(secured, "r1")("forget", episode, expect=1).stderr


def test_without_a_token_no_call_is_served(secured, credentials):
    for call in CALLS:
        stranger = secured.connect(None)
        stranger.send(call)
        assert_shut_out(stranger)
    token = credentials.token("admin")
    stored_hash = credentials.tokens.read_text().split()[-1]
    for wrong in ("", token[:-1], token + "0", token.upper(), stored_hash, "admin"):
        stranger = secured.connect(None)
        requests = [
            pb.Request(authenticate={"token": wrong}),
            pb.Request(imprint={"episodes": [run("A B")]}),
        ]
        stranger.send_bytes(b"".join(map(frame, requests)))
        assert_shut_out(stranger)
    assert secured.client.status().episodes == 0


def test_a_robot_changes_only_its_own_closures(secured, credentials):
    for name, role in [("r1", "robot"), ("r2", "robot"), ("olga", "operator")]:
        credentials.add(name, role)
    first, second = (secured.connect("r1").inhibit(node, owner="r2") for node in "AB")
    secured.restart(kill=True)
    r1, r2, olga = map(secured.connect, ("r1", "r2", "olga"))
    for call in ("renew", "release"):
        with refused(DENIED):
            r2.call(call, inhibition_id=first)
    assert [each.author for each in r2.inhibitions()] == ["r1", "r1"]
    for client, closure in [(r1, first), (olga, second)]:
        client.call("renew", inhibition_id=closure, ttl_seconds=600)
        assert client.release(closure).released.author == "r1"
    assert not r2.inhibitions()


def test_a_robot_cannot_release_a_closure_from_before_there_were_tokens(
    daemon, start_daemon, credentials
):
    closure = daemon.client.inhibit("A")
    daemon.stop()
    credentials.add("r1", "robot")
    with refused(DENIED):
        start_daemon(db=daemon.db, credentials=credentials).connect("r1").release(closure)


def test_revocation_ends_connections_and_watches_without_a_restart(secured, credentials):
    credentials.add("r1", "robot")
    credentials.add("r2", "robot")
    idle, watcher, bystander = map(secured.connect, ("r1", "r1", "r2"))
    watcher.call("watch_inhibitions")
    with watching(Enactl(secured, "r1")) as watch:
        credentials.revoke("r1")
        assert_shut_out(idle)
        assert_shut_out(watcher)
        complaint = watch.communicate(timeout=PATIENCE_SECONDS)[1]
    assert_no_sanitizer_report(complaint)
    assert watch.returncode == 1 and "revoked" in complaint
    with refused(UNAUTHENTICATED):
        secured.connect("r1")
    assert bystander.imprint(run("A B"))


def test_a_token_made_again_under_its_name_does_not_keep_the_old_one_in(secured, credentials):
    credentials.add("r1", "robot")
    old = secured.connect("r1")
    credentials.revoke("r1")
    credentials.token_file("r1").unlink()
    credentials.add("r1", "admin")
    assert_shut_out(old)
    assert Enactl(secured, "r1").json("whoami") == {"name": "r1", "role": "admin"}


def test_a_lost_tokens_file_admits_nobody_until_it_is_back(secured, credentials):
    client = secured.connect()
    away = credentials.tokens.rename(credentials.directory / "away")
    assert_shut_out(client)
    with pytest.raises(CallError):
        secured.connect()
    away.rename(credentials.tokens)
    assert secured.connect().status().episodes == 0


def test_authors_are_recorded_and_shown(secured, credentials):
    credentials.add("r1", "robot")
    (claimed,) = secured.connect("r1").imprint(run("A B", author="somebody"))
    secured.client.imprint(run("B C", author="earlier"), run("C D"))
    Enactl(secured, "r1")("inhibit", "B")
    secured.restart()
    authors = {each.nodes[0]: each.author for each in secured.client.episodes()}
    assert authors == {"A": "r1", "B": "earlier", "C": "admin"}
    enactl = Enactl(secured)
    assert "Author: r1" in enactl("episodes", claimed).stdout
    for listing in (enactl("episodes").stdout, enactl("inhibitions").stdout):
        assert "AUTHOR" in listing and " r1" in listing


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_export_and_import_carry_authors(secured, start_daemon, credentials, tmp_path, suffix):
    secured.client.imprint(run("A B", author='=r,"1"'), run("B C"))
    path = tmp_path / f"export.{suffix}"
    Enactl(secured)("export", path)
    credentials.add("r1", "robot")
    for name, authors in [("admin", {'=r,"1"', "admin"}), ("r1", {"r1"})]:
        copy = start_daemon(credentials=credentials)
        for _ in range(2):
            Enactl(copy, name)("import", path)
        assert len(copy.client.episodes()) == 2
        assert {each.author for each in copy.client.episodes()} == authors


def test_a_token_shows_up_nowhere(secured, credentials):
    token = credentials.token("admin")
    secret = token[-32:]
    env = {"ENAD_CA": str(credentials.certificate), "ENAD_TOKEN": token}
    enactl = Enactl(secured, None)
    results = [
        enactl("imprint", "A", "B", env=env),
        enactl("inhibit", "B", env=env),
        enactl("whoami", env=env),
        enactl("status", env={**env, "ENAD_TOKEN": token + "x"}, expect=1),
        enactl("status", env={**env, "ENAD_TOKEN": f"{token} x"}, expect=1),
        enactl("status", env={**env, "ENAD_TOKEN_FILE": token}, expect=1),
    ]
    assert not any(secret in result.stdout + result.stderr for result in results)
    with watching(enactl, env) as watch:
        for process in (watch, secured.process):
            assert secret not in Path(f"/proc/{process.pid}/cmdline").read_text()
    with credentials.tokens.open("a") as table:
        table.write(f"pasted robot {token}\n{token}\n")
    assert secret not in repr(credentials.command("list"))
    secured.connect()
    secured.kill()
    assert "line 3" in secured.log
    for path in secured.db.parent.glob(f"{secured.db.name}*"):
        assert secret.encode() not in path.read_bytes()


def test_the_database_is_private_whatever_the_umask(start_daemon):
    daemon = start_daemon(launcher=["sh", "-c", 'umask 0; exec "$@"', "sh"])
    daemon.client.imprint(run("A B"))
    files = [path for path in daemon.db.parent.iterdir() if path.suffix != ".log"]
    assert daemon.db in files
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}


def test_a_daemon_without_tokens_accepts_any(enactl):
    for env in ({}, {"ENAD_TOKEN": "anything"}):
        assert "has no tokens" in enactl("whoami", env=env).stdout
