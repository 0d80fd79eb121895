"""enad-web over HTTP: what it passes on to the daemon, and whom it answers."""

import base64
import contextlib
import json
import select
import socket
import xml.etree.ElementTree

import pytest

from harness import PATIENCE_SECONDS, SOURCE_DIR, pb, run_program, wait_until
from harness.clock import FakeDate
from harness.daemon import temporary_daemon
from harness.inspector import ENAD_WEB, Inspector
from harness.network import ADDRESS, private_network
from support import contents, run

PASSWORD = "0123456789abcdef"
READING_CALLS = {
    *("explain", "get_arena", "get_cognitive_map", "get_episode", "get_map", "get_status"),
    *("list_decisions", "list_edges", "list_inhibitions", "list_tags", "list_trips", "plan_step"),
    *("get_report", "preview_inhibition"),
}


@pytest.fixture(scope="module")
def site():
    with temporary_daemon() as daemon:
        daemon.client.imprint(run("A B C", tags=["day"], rating=2, start_time_us=10**15))
        yield daemon


@pytest.fixture(scope="module")
def web(site):
    with Inspector(site, "--host", "gateway.example") as inspector:
        yield inspector


@pytest.fixture
def password_file(tmp_path):
    (tmp_path / "password").write_text(PASSWORD + "\n")
    return tmp_path / "password"


def basic(password):
    return {"Authorization": "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()}


def test_every_file_of_the_page_is_built_in(web):
    folder = SOURCE_DIR / "client/web"
    paths = (path for path in (folder / "page").rglob("*.*") if path.suffix != ".ts")
    files = {str(path.relative_to(folder / "page")): path for path in paths}
    listed = xml.etree.ElementTree.parse(folder / "page.gresource.xml").iter("file")
    assert {entry.text for entry in listed} == set(files)
    for name, path in files.items():
        assert web.get(f"/{name}").text == path.read_text()
    assert web.get("/").getheader("Content-Type") == "text/html; charset=utf-8"
    for path in "/missing.js", "/../page/main.js", "/%2e%2e/main.js", "/%ff.js", "/page/":
        assert web.get(path).status == 404


def test_only_reading_calls_are_passed_on(web, site):
    before = contents(site.client)
    calls = {field.name for field in pb.Request.DESCRIPTOR.fields}
    body = '{"everything": true}'
    assert {call for call in calls if web.post(call, body).status != 403} == READING_CALLS
    assert web.get("/api/get_status").status == 400
    assert contents(site.client) == before


def test_a_plan_is_never_logged(web, site):
    plan = web.call("plan_step", node="A", goals=["C"], dry_run=False)
    assert (plan["action"], plan["decision_id"], plan["candidates"][0]["vote"]) == ("B", "0", 1)
    assert site.client.status().decisions == 0


def test_every_kind_of_field_reaches_the_daemon(web, site):
    def status(**context):
        fields = {"node": "A", "goals": ["C"], "rule": "RULE_OUTCOME", "want_route": True}
        return web.call("plan_step", context=context, **fields)["status"]

    assert status(all=["day"], min_rating=2, since_us=10**15) == "STATUS_MOVE"
    for context in {"none": ["day"]}, {"min_rating": 2.5}, {"since_us": 10**15 + 1}:
        assert status(**context) == "STATUS_NO_ROUTE"
    (episode,) = site.client.episodes()
    assert web.call("get_episode", episode_id=str(episode.id))["episode"]["id"] == str(episode.id)
    assert str(2**64 - 1) in web.post("get_episode", json.dumps({"episode_id": 2**64 - 1})).text


@pytest.mark.parametrize(
    "body, complaint",
    [
        ("", "not JSON"),
        ("[]", "must be an object"),
        ('{"nod": "A"}', "'nod' is none of: node, goals"),
        ('{"node": "A", "node": "B"}', "given twice"),
        ('{"node": "A\\u0000B"}', "NUL"),
        ('{"node": "\\ud800"}', "surrogate"),
        (b'{"node": "\xff"}', "not JSON"),
        ('{"goals": "C"}', "goals must be a list"),
        ('{"goals": [[], "C"]}', "single value"),
        ('{"rule": "BEST"}', "rule cannot be 'BEST'"),
        ('{"want_route": 7}', "not true or false"),
        ('{"max_episode_ids": -1}', "must be a count"),
        ('{"context": {"since_us": 1.5}}', "whole number"),
        ('{"ceilings": [null, {}]}', "an entry of ceilings must hold"),
        ('{"goal_episodes": {"ids": ["18446744073709551616"]}}', "64 bits"),
        pytest.param('{"goals": ' + "[" * 100_000, "nested", id="deep"),
        ("{}", "goals is empty"),
    ],
)
def test_a_bad_request_is_told_why(web, body, complaint):
    reply = web.post("plan_step", body)
    assert reply.status == 400
    assert complaint in json.loads(reply.text)["message"]


def test_sizes_are_bounded(web):
    assert web.post("get_status", "{}".ljust(2**20)).status == 200
    assert web.post("get_status", None, {"Content-Length": 2**20 + 1}).status == 413
    assert web.post("get_status", None, {"Transfer-Encoding": "chunked"}).status == 411
    with contextlib.suppress(ConnectionError):
        assert web.get("/", {"Cookie": "x" * 40_000}).status == 431


def test_connections_are_bounded(site):
    with Inspector(site) as web:
        with contextlib.ExitStack() as held:
            for _ in range(128):
                held.enter_context(socket.create_connection(("127.0.0.1", web.port)))
            with socket.create_connection(("127.0.0.1", web.port), PATIENCE_SECONDS) as extra:
                extra.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
                with contextlib.suppress(ConnectionError):
                    assert extra.recv(1) == b""

        def serves():
            with contextlib.suppress(ConnectionError):
                return web.get("/").status == 200

        wait_until(serves, "it serves again")


@pytest.mark.parametrize(
    "start",
    [
        b"GET / HTTP/1.1\r\nCookie: ",
        b"POST /api/get_status HTTP/1.1\r\nHost: localhost\r\n"
        b"Content-Type: application/json\r\nContent-Length: 99999\r\n\r\n",
    ],
    ids=["headers", "body"],
)
@pytest.mark.parametrize("is_first_request", [True, False])
def test_a_client_that_drips_bytes_is_dropped(site, tmp_path, start, is_first_request):
    clock = FakeDate(tmp_path)
    with Inspector(site, env={**clock.env, "FAKETIME_DONT_FAKE_MONOTONIC": "0"}) as web:
        with contextlib.closing(web.connect()) as slow:
            slow.connect()
            if not is_first_request:
                slow.request("GET", "/")
                slow.getresponse().read()
            slow.sock.sendall(start)
            for seconds in range(2, 200, 2):
                clock.set_offset(seconds)
                # Another visitor is served meanwhile, which also has enad-web read its clock.
                assert web.get("/").status == 200
                if select.select([slow.sock], [], [], 0)[0]:
                    break
                with contextlib.suppress(ConnectionError):
                    slow.sock.sendall(b" ")
            assert 30 <= seconds < 198


@pytest.mark.parametrize(
    "host, status",
    [
        ("localhost:8000", 200),
        ("[::1]:7434", 200),
        ("GATEWAY.example", 200),
        ("rebound.example:7434", 421),
        ("localhost.rebound.example", 421),
        ("127.0.0.1.rebound.example", 421),
        ("", 421),
    ],
)
def test_it_answers_only_to_its_own_names(web, host, status):
    headers = {"Host": host}
    replies = web.get("/", headers), web.get("/metrics", headers)
    assert {reply.status for reply in (*replies, web.post("get_status", "{}", headers))} == {status}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_other_origins_are_refused(web, headers):
    replies = [web.get(path, headers) for path in ("/", "/metrics", "/main.js")]
    replies += [web.post("get_status", "{}", headers), web.request("OPTIONS", "/", None, headers)]
    assert {reply.status for reply in replies} == {403}


def test_a_link_from_elsewhere_opens_only_the_page(web):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert (web.get("/", link).status, web.get("/metrics", link).status) == (200, 403)
    assert web.post("get_status", "{}", {"Content-Type": "text/plain"}).status == 415


def test_every_reply_has_the_protective_headers(web):
    for reply in web.get("/"), web.get("/metrics"), web.get("/none"), web.post("get_status"):
        policy = reply.getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert reply.getheader("X-Content-Type-Options") == "nosniff"
        assert not [name for name, _ in reply.getheaders() if name.startswith("Access-Control")]


def test_https_and_a_password_in_front_of_a_secured_daemon(secured, credentials, password_file):
    credentials.add("web", "robot")
    options = [*credentials.client_options("web"), *credentials.tls_options]
    options += ["--password-file", password_file]
    with Inspector(secured, *options, trusting=credentials.certificate) as web:
        for headers in {}, basic(""), basic(PASSWORD[:-1]), basic(PASSWORD + "0"):
            replies = web.get("/metrics", headers), web.post("get_status", "{}", headers)
            assert {reply.status for reply in replies} == {401}
        assert web.get("/").getheader("WWW-Authenticate").startswith("Basic")
        assert "enad_up 1" in web.get("/metrics", basic(PASSWORD)).text
        assert web.post("get_cognitive_map", "{}", basic(PASSWORD)).status == 403

        credentials.revoke("web")
        wait_until(lambda: web.post("get_status", "{}", basic(PASSWORD)).status == 502, "revoked")
        assert credentials.token("web") not in web.log + web.get("/metrics", basic(PASSWORD)).text


def test_beyond_loopback_it_needs_https_and_a_password(start_daemon, credentials, password_file):
    with contextlib.ExitStack() as stack:
        try:
            inside = stack.enter_context(private_network())
        except PermissionError as barred:
            pytest.skip(str(barred))
        daemon = start_daemon(launcher=inside)
        password = ["--password-file", password_file]
        for host, options in (
            ("0.0.0.0", []),
            (ADDRESS, password),
            ("[::]", credentials.tls_options),
        ):
            addresses = ["--server", daemon.address, "--listen", f"{host}:0"]
            result = run_program(*inside, ENAD_WEB, *addresses, *options)
            assert result.returncode == 2 and "not loopback" in result.stderr
        with Inspector(daemon, *password, *credentials.tls_options, host=ADDRESS) as web:
            assert web.url.startswith(f"https://{ADDRESS}:") and "open to" not in web.log
        with Inspector(daemon, "--insecure", host=ADDRESS) as web:
            assert "open to the network without a password" in web.log


def test_faults_in_the_options_are_named(site, web, tmp_path):
    (tmp_path / "short").write_text("secret")
    for options, code, complaint in [
        (["--password-file", "short"], 2, "at least 16"),
        (["--password-file", "missing"], 2, "missing"),
        (["--token-file", "missing"], 2, "missing"),
        (["--tls-cert", "short"], 2, "go together"),
        (["--tls-cert", "short", "--tls-key", "short"], 1, "PEM"),
        (["--host", "gateway:7434"], 2, "bare name"),
        (["--timeout", "-1"], 2, "--timeout"),
        (["extra"], 2, "'extra'"),
    ]:
        addresses = ["--server", site.address, "--listen", "127.0.0.1:0"]
        result = run_program(ENAD_WEB, *addresses, *options, cwd=tmp_path)
        assert result.returncode == code and complaint in result.stderr, result
    result = run_program(ENAD_WEB, "--server", site.address, "--listen", f"127.0.0.1:{web.port}")
    assert result.returncode == 1 and "in use" in result.stderr
