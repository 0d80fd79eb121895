"""enactl credentials init and enactl token, which work on files."""

import hashlib
import json
import os
import re
import shlex
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ENACTL, ENAD, Credentials, Daemon, enactl_offline, run_program

FILES = ["admin.token", "cert.pem", "key.pem", "tokens"]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def snapshot(directory):
    return {path.name: path.is_file() and path.read_bytes() for path in directory.iterdir()}


def listed(credentials):
    tokens = json.loads(credentials.command("list", "--json").stdout)["tokens"]
    return {token["name"]: token["role"] for token in tokens}


def test_files_are_private_whatever_the_umask(tmp_path):
    directory = tmp_path / "new"
    script = 'umask 0; "$0" credentials init new --host gw && cd new && "$0" token "$@"'
    add = ["add", "r1", "--role", "robot", "--tokens", "tokens"]
    assert run_program("sh", "-c", script, ENACTL, *add, cwd=tmp_path).returncode == 0
    assert mode(directory) == 0o700
    modes = {path.name: mode(path) for path in directory.iterdir()}
    assert modes == dict.fromkeys([*FILES, "r1.token"], 0o600)


def test_the_printed_steps_work_as_they_stand(tmp_path):
    credentials = Credentials(tmp_path / "it's here", "gateway.example", "::2")
    lines = [line.strip() for line in credentials.advice.splitlines()]
    assert credentials.token("admin") not in credentials.advice
    (start,) = (shlex.split(line)[1:] for line in lines if line.startswith("enad "))
    assert run_program(ENAD, *start, "--check-config", cwd=tmp_path).returncode == 0
    config = credentials.directory / "enad.conf"
    assert str(config) in credentials.advice
    config.write_text("\n".join(["[enad]", *(line for line in lines if " = " in line)]))
    steps = [line for line in lines if line.startswith(("export ", "enactl "))]
    assert "ENAD_SERVER=gateway.example:7433" in steps[-1]
    with Daemon(tmp_path / "site.db", "--config", config) as daemon:
        copy = f"cp {shlex.quote(str(credentials.certificate))} ."
        on_the_robot = [copy, steps[-1], f"enactl whoami --server {daemon.address}"]
        result = run_program(
            *("sh", "-ec", "\n".join(steps[:-1] + on_the_robot)),
            env={"PATH": f"{ENACTL.parent}:{os.environ['PATH']}", "ENAD_SERVER": daemon.address},
            cwd=tmp_path,
        )
    assert result.returncode == 0, result
    assert result.stdout.startswith("admin, with the role admin")
    assert result.stdout.endswith("robot1, with the role robot\n")


def test_the_certificate_names_its_hosts_and_vouches_for_nothing_else(tmp_path):
    certificate = Credentials(tmp_path, "gw.example", "192.0.2.7").certificate
    text = run_program("openssl", "x509", "-in", certificate, "-noout", "-text").stdout
    assert "DNS:gw.example, IP Address:192.0.2.7, DNS:localhost, IP Address:127.0.0.1" in text
    assert "CA:FALSE" in text
    for seconds in ("1000", "2000000000"):
        verify = ["openssl", "verify", "-attime", seconds, "-purpose", "sslserver"]
        assert run_program(*verify, "-CAfile", certificate, certificate).returncode == 0


@pytest.mark.parametrize("name", FILES)
def test_init_overwrites_nothing_and_leaves_nothing_half_made(tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = enactl_offline("credentials", "init", tmp_path, "--host", "gw", expect=1)
    assert f"{name} exists" in result.stderr
    assert snapshot(tmp_path) == {name: b"mine"}


def test_init_does_not_write_through_a_link(tmp_path):
    (tmp_path / "key.pem").symlink_to(tmp_path / "elsewhere")
    enactl_offline("credentials", "init", tmp_path, "--host", "gw", expect=1)
    assert list(snapshot(tmp_path)) == ["key.pem"]


def test_bad_hosts_are_refused(tmp_path):
    init = ["credentials", "init", tmp_path / "new"]
    for host in ("", "gw:7433", "a,DNS:b", "*.example", "10.0.0.256", "0.0.0.0", "gw\n"):
        assert "--host" in enactl_offline(*init, "--host", host, expect=2).stderr
    assert "--host" in enactl_offline(*init, expect=2).stderr
    assert "--days" in enactl_offline(*init, "--host", "gw", "--days", "0", expect=2).stderr
    assert not snapshot(tmp_path)


def test_tokens_are_stored_only_as_hashes_and_never_shown(credentials):
    said = credentials.command("add", "küche-1", "--role", "Operator").stdout
    said += credentials.command("list").stdout
    token = credentials.token("küche-1")
    assert re.fullmatch("enad_token_[0-9a-f]{64}", token) and token != credentials.token("admin")
    table = credentials.tokens.read_text()
    assert f"küche-1 operator {hashlib.sha256(token.encode()).hexdigest()}\n" in table
    assert token not in table + said
    assert listed(credentials) == {"admin": "admin", "küche-1": "operator"}
    assert "no admin is left" in credentials.command("revoke", "admin").stderr
    assert listed(credentials) == {"küche-1": "operator"}


def test_mistakes_change_nothing(credentials):
    before = snapshot(credentials.directory)
    token = credentials.token("admin")
    for arguments, code, cause in [
        (["add", "admin", "--role=robot", "--output=other"], 1, "already"),
        (["add", "r1", "--role=robot", "--output=key.pem"], 1, "not overwritten"),
        (["add", "r1", "--role=robot", "--output=-"], 2, "never printed"),
        (["add", "r1"], 2, "--role"),
        (["add", "r1", "--role=root"], 2, "robot, operator, admin"),
        *(
            (["add", name, "--role=robot"], 2, "one word")
            for name in ("", "a b", "a\nb", "#a", "../a", "a\u00a0b", "\udcff")
        ),
        (["revoke", "nobody"], 1, "no token named"),
        (["revoke", token], 2, "the token's name"),
    ]:
        message = credentials.command(*arguments, expect=code).stderr
        assert cause in message and token not in message
    for wrong in (credentials.key, credentials.token_file("admin"), "missing", "."):
        add = ["token", "add", "r1", "--role=robot", "--tokens", wrong]
        assert token not in enactl_offline(*add, cwd=credentials.directory, expect=1).stderr
    assert snapshot(credentials.directory) == before


def test_a_rewrite_keeps_the_owner_the_mode_the_link_and_the_other_lines(credentials):
    real = credentials.tokens.rename(credentials.directory / "real")
    credentials.tokens.symlink_to(real)
    real.write_text(text := f"{real.read_text()}\n# the night shift\nhalf a line")
    real.chmod(0o640)
    owner = (1, 2) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(real, *owner)
    assert "line 5" in credentials.command("add", "r1", "--role=robot").stderr
    assert "r1" in listed(credentials)
    credentials.revoke("r1")
    assert credentials.tokens.is_symlink() and real.read_text() == text + "\n"
    assert (real.stat().st_uid, real.stat().st_gid, mode(real)) == (*owner, 0o640)


def test_commands_at_the_same_time_lose_no_change(credentials):
    names = [f"r{number}" for number in range(12)]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: credentials.add(name, "robot"), names))
    assert set(listed(credentials)) == {"admin", *names}


def test_the_commands_can_be_found():
    assert "credentials init DIR" in enactl_offline("help").stdout
    assert "token add, token list, token revoke" in enactl_offline("token", expect=2).stderr
