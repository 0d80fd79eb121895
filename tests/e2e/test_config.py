"""The configuration file and --check-config."""

import re

import pytest

from harness import ENAD, Credentials, Enactl, run_program
from support import run


@pytest.fixture
def check(tmp_path):
    """Checks a file of these lines, which lies beside the directory of `credentials`."""

    def check(*lines, flags=()):
        config = tmp_path / "enad.conf"
        config.write_text("\n".join(["[enad]", "db = site.db", *lines]))
        result = run_program(ENAD, "--config", config, "--check-config", *flags)
        assert not (tmp_path / "site.db").exists()
        return result

    return check


def assert_fault(result, *causes):
    assert result.returncode == 2 and not result.stdout, result
    assert all(cause in result.stderr for cause in causes), result


TLS = ["tls-cert = credentials/cert.pem", "tls-key = credentials/key.pem"]
TOKENS = "tokens = credentials/tokens"


def test_the_file_is_obeyed_with_paths_relative_to_it_and_flags_win(
    start_daemon, credentials, tmp_path
):
    config = tmp_path / "enad.conf"
    lines = ["# A gateway.", "[enad]", "db = unused.db", "max-decisions = 1000000", *TLS, TOKENS]
    config.write_text("\n".join(lines))
    daemon = start_daemon("--config", config)
    assert (
        "needs a token"
        in Enactl(daemon)("status", "--ca", credentials.certificate, expect=1).stderr
    )
    daemon.credentials = credentials
    assert daemon.client.imprint(run("A B"))
    assert not (tmp_path / "unused.db").exists()


def test_every_flag_is_a_key(check, credentials):
    flags = set(re.findall(r"^ +--([a-z-]+)", run_program(ENAD, "--help").stdout, re.MULTILINE))
    lines = [*TLS, TOKENS, "listen = 127.0.0.1:0", "insecure = false", "nats-insecure = false"]
    lines += ["default-rule = outcome", "no-trials = true"]
    given = {line.split()[0] for line in lines} | {
        "db",
        "config",
        "check-config",
        "version",
        "nats",
    }
    assert "max-connections" in flags - given
    result = check(*lines, *(f"{flag} = 100" for flag in flags - given))
    assert result.returncode == 0 and len(result.stdout.splitlines()) == 1, result


def test_the_check_needs_neither_the_port_nor_the_database(daemon):
    result = run_program(ENAD, "--check-config", "--db", daemon.db, "--listen", daemon.address)
    assert result.returncode == 0, result


def test_off_loopback_the_check_wants_tls_and_tokens_or_insecure(check, credentials):
    everywhere = "listen = 0.0.0.0:7433"
    for lines in ([], TLS, [TOKENS], ["insecure = false"]):
        assert_fault(check(everywhere, *lines), "TLS and tokens")
    assert check(everywhere, *TLS, TOKENS).returncode == 0
    assert "open to the network" in check(everywhere, "insecure = true").stderr
    assert check(everywhere, flags=["--insecure"]).returncode == 0
    assert check(everywhere, flags=["--listen", "[::1]:7433"]).returncode == 0


def test_faults_in_the_file_are_named(check, tmp_path):
    for line, cause in [
        ("max-conections = 5", "max-conections"),
        ("max-connections = many", "max-connections"),
        ("max-connections = 0", "max-connections"),
        ("insecure = maybe", "insecure"),
        ("tokens =", "tokens"),
        ("[other]", "[other]"),
        ("just words", "just words"),
    ]:
        assert_fault(check(line), "enad.conf", cause)
    assert_fault(check("listen = 7433"), "HOST:PORT")
    assert_fault(
        run_program(ENAD, "--config", tmp_path / "none.conf", "--check-config"), "none.conf"
    )


def test_faults_in_the_credentials_are_named(check, credentials, tmp_path):
    Credentials(tmp_path / "other")
    certificate, key = TLS
    assert_fault(check(certificate), "tls-key")
    assert_fault(check(certificate, "tls-key = other/key.pem"), "other/key.pem", "mismatch")
    assert_fault(check(certificate, "tls-key = missing"), "missing", "No such file")
    assert_fault(check("tls-cert = credentials/key.pem", key), "tls-cert")
    assert_fault(check("tokens = missing"), "missing", "No such file")
    good = credentials.tokens.read_text()
    entry = good.splitlines()[-1]
    for bad in (entry, "r1 robot", "r1 robot abc", entry.replace("admin admin", "r1 root")):
        credentials.tokens.write_text(good + bad)
        assert_fault(check(TOKENS), "tokens, line 3")
