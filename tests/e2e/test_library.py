"""libenad as a user gets it: installed, and found through pkg-config."""

import contextlib
import json
import socket
import subprocess
import threading

import pytest

from harness import Credentials
from harness.programs import BUILD_DIR, SOURCE_DIR, environment, run_program


def output_of(*command, **options):
    result = run_program(*command, **options)
    assert result.returncode == 0, result
    return result.stdout


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("installed")
    output_of("meson", "install", "-C", BUILD_DIR, "--no-rebuild", "--destdir", root)
    return next(root.rglob("libenad.so"))


@pytest.fixture(scope="module")
def program(library):
    package = library.parent / "pkgconfig" / "enad.pc"
    prefix = next(parent for parent in library.parents if (parent / "include").is_dir())
    flags = output_of(
        "pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", package
    ).split()
    options = json.loads((BUILD_DIR / "meson-info" / "intro-buildoptions.json").read_text())
    sanitizers = next(option["value"] for option in options if option["name"] == "b_sanitize")
    if sanitizers != "none":
        flags.append(f"-fsanitize={sanitizers}")
    path = prefix / "library_user"
    source = SOURCE_DIR / "tests" / "unit" / "client" / "library_user.c"
    strict = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
    output_of("cc", *strict, source, "-o", path, *flags, f"-Wl,-rpath,{library.parent}")
    return path


@contextlib.contextmanager
def session(program, *arguments):
    """Yields a function that runs one of library_user's commands and returns its outcome."""
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
    with subprocess.Popen([program, *arguments], env=environment(), **pipes) as process:

        def ask(command):
            print(command, file=process.stdin)
            return process.stdout.readline().strip()

        yield ask
    assert process.returncode == 0


def reach(daemon, name="admin"):
    """library_user's arguments."""
    if not daemon.credentials:
        return [daemon.address]
    return [daemon.address, daemon.credentials.certificate, daemon.credentials.token_file(name)]


@pytest.fixture(params=["plain", "TLS"])
def daemon(request, start_daemon):
    return request.getfixturevalue("secured") if request.param == "TLS" else start_daemon()


@contextlib.contextmanager
def faulty_server(reply):
    """Answers each request with these bytes and hangs up. Yields its address and the requests."""
    requests = []

    def serve():
        with contextlib.suppress(OSError):
            while True:
                with server.accept()[0] as connection:
                    requests.append(connection.recv(4096))
                    connection.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield "%s:%d" % server.getsockname(), requests
        finally:
            server.shutdown(socket.SHUT_RDWR)
            thread.join()


def test_only_the_api_is_exported(library):
    symbols = output_of("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    assert {"enad_call", "enad__v1__episode__descriptor"} <= set(symbols)
    assert all(symbol.startswith("enad_") for symbol in symbols)


def test_calls_outlive_a_restart(program, daemon):
    with session(program, *reach(daemon)) as ask:
        assert ask("unkeyed") == "ok"
        daemon.restart(kill=True, same_port=True)
        assert ask("unkeyed") == "ok"
        assert ask("invalid") == "refused"
        assert ask("read") == "ok"
    assert daemon.client.status().episodes == 2


def test_a_subscription_runs_beside_calls_and_outlives_a_restart(program, daemon):
    with session(program, *reach(daemon)) as ask:
        assert ask("subscribe") == "misuse"
        assert ask("peek") == "0 ok"
        assert ask("peek") == "unchanged"
        daemon.client.inhibit("A")
        assert ask("read") == "ok"
        assert ask("poll") == "1 ok"
        daemon.restart(kill=True, same_port=True)
        daemon.client.inhibit("B")
        assert ask("watch") == "2 ok"
        assert ask("unwatch") == "ok"
        assert ask("peek") == "2 ok"


def test_a_pipeline_longer_than_the_buffers_does_not_stall(program, daemon):
    with session(program, *reach(daemon)) as ask:
        assert ask("pipeline") == "ok"
        assert ask("receive") == "misuse"


def test_a_revoked_token_is_told_apart_and_its_file_can_be_replaced(program, secured, credentials):
    credentials.add("r1", "robot")
    with session(program, *reach(secured, "r1")) as ask:
        assert ask("forget") == "refused"
        assert ask("watch") == "0 ok"
        credentials.revoke("r1")
        assert ask("watch") == "unauthenticated"
        assert ask("unkeyed") == "unauthenticated"
        credentials.token_file("r1").unlink()
        assert ask("unkeyed") == "misuse"
        credentials.add("r1", "robot")
        assert ask("unkeyed") == "ok"
        assert ask("watch") == "0 ok"
    assert secured.client.status().episodes == 1


def test_the_server_is_verified_again_at_each_connection(program, secured, tmp_path):
    with session(program, *reach(secured)) as ask:
        assert ask("read") == "ok"
        assert ask("watch") == "0 ok"
        secured.options = Credentials(tmp_path / "other").daemon_options
        secured.restart(same_port=True)
        assert [ask(each) for each in ("unkeyed", "pipeline", "watch")] == ["untrusted"] * 3


@pytest.mark.parametrize(
    "command, sends", [("read", 2), ("keyed", 2), ("unkeyed", 1), ("count", 2), ("forget", 1)]
)
def test_only_what_is_safe_is_resent(program, command, sends):
    with faulty_server(b"") as (address, requests), session(program, address) as ask:
        assert ask(command) == "disconnected"
        assert len(requests) == sends


def test_a_closed_peer_raises_no_signal(program):
    with faulty_server(b"") as (address, _), session(program, address) as ask:
        assert ask("pipeline") == "disconnected"


@pytest.mark.parametrize("reply", [b"HTTP/1.1 400 Bad Request\r\n", b"\0\0\0\0"])
def test_another_kind_of_server(program, reply):
    with faulty_server(reply) as (address, _), session(program, address) as ask:
        assert ask("read") == "bad reply"
        assert ask("watch") == "bad reply"


def test_a_plan_takes_stops_and_extra_seconds(program, daemon):
    daemon.client.imprint({"nodes": "ABA", "seconds": [2, 3]})
    with session(program, *reach(daemon)) as ask:
        assert ask("via") == "62 65 ok"


def test_a_route_and_a_matrix_are_estimated(program, daemon):
    with session(program, *reach(daemon)) as ask:
        assert ask("keyed") == "ok"
        assert ask("estimate") == "1 0 1 inf 0 ok"
