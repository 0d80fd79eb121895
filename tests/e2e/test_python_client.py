"""The Python client's calls, failures and credentials."""

import concurrent.futures
import math
import os
import signal
import socket
import sys
import threading
import time
from datetime import datetime, timezone

import pytest
from python_support import no_outside_settings  # noqa: F401
from python_support import Relay, connect, delay, episode, lose, run_python

from advice_support import open_a_trial
from harness import PATIENCE_SECONDS, Credentials, frame, wait_until
from harness import pb as wire
from harness.network import ADDRESS, private_network
from harness.python_client import enad

pb = enad.pb
STATUS = pb.Request(get_status={})


@pytest.fixture(params=["plain", "TLS"])
def either(request):
    return request.getfixturevalue("secured" if request.param == "TLS" else "daemon")


def test_large_requests_and_every_page_of_an_explanation(either):
    with connect(either, robot="r7") as client:
        runs = [episode("A B", start_time_us=n + 1, tags=["x" * 200]) for n in range(10_050)]
        ids = client.imprint(*runs)
        explanation = client.explain(client.plan("A", "B").decision_id)
    assert list(explanation.episode_ids) == ids[::-1]
    assert [each.episode_id for each in explanation.contributors] == ids[::-1]
    assert (explanation.decision.request.robot, explanation.next_page_token) == ("r7", "")


def test_a_departure_a_declined_trial_and_the_time_zone(daemon):
    client = connect(daemon)
    depart_us = open_a_trial(daemon.client)
    depart = datetime.fromtimestamp(depart_us / 1e6, timezone.utc)
    for ask in client.plan, client.route:
        tried, declined = (ask("A", "B", depart=depart, no_trial=no) for no in (False, True))
        assert [(each.action, each.trial) for each in (tried, declined)] == [
            ("D", True),
            ("L", False),
        ]
        assert client.explain(tried.decision_id).decision.depart_us == depart_us
    with pytest.raises(enad.Misuse, match="time zone"):
        client.plan("A", "B", depart=datetime(2024, 3, 4))
    assert client.time_zone() == "UTC"
    client.set_time_zone("Asia/Tokyo")
    with pytest.raises(enad.Refused, match="not a time zone"):
        client.set_time_zone("Tokyo")
    assert client.time_zone() == "Asia/Tokyo"


def test_episodes_get_the_clients_robot_unless_they_name_one(daemon):
    client = connect(daemon, robot="r7")
    client.imprint(episode("A B"), episode("A B", robot="other"))
    with enad.Recorder(client) as recorder:
        recorder.arrived("A")
        recorder.arrived("B")
    assert [each.robot for each in daemon.client.episodes()] == ["r7", "other", "r7"]


def test_stops_extra_seconds_and_alternatives(daemon):
    client = connect(daemon)
    client.imprint(episode("A B G", seconds=[1, 1]), episode("A C G", seconds=[2, 2]))
    assert client.plan("A", "G", via=["C"]).via_left == ["C"]
    for place in "B", ("B", "G"):
        assert client.route("A", "G", extra_seconds={place: 9}).next_node == "C"
    (other,) = client.route("A", "G", alternatives=3).alternatives
    assert other.expected_seconds == 4
    with pytest.raises(enad.Misuse, match="list of names"):
        client.plan("A", "G", via="C")


def test_a_map_and_all_pages_of_its_edges(daemon):
    client = connect(daemon)
    nodes = [{"name": str(number)} for number in range(10_002)]
    edges = [{"from_node": str(n), "to_node": str(n + 1), "seconds": 2} for n in range(10_001)]
    site_map = enad.pb.SiteMap(nodes=nodes, edges=edges)
    assert client.load_map(site_map, dry_run=True).added_edges.count == 10_001
    assert client.site_map() is None
    client.load_map(site_map)
    assert client.site_map() == site_map
    client.imprint(episode("0 1", seconds=[7], tags=["wet"]))
    assert sorted(edge.map_index for edge in client.edges()) == list(range(10_001))
    assert not any(edge.tries for edge in client.edges(enad.pb.Context(none=["wet"])))
    client.load_map(enad.pb.SiteMap())
    assert [(edge.to_node, edge.seconds) for edge in client.edges()] == [("1", 7)]


def test_a_route_obeys_every_part_of_its_request(daemon):
    client = connect(daemon)
    client.imprint(episode("A B G"), episode("A C D G", tags=["wet"]), episode("A E F H G"))

    def way(**request):
        return "".join(step.next_node for step in client.route("A", "X", "G", **request).route)

    assert way() == "BG"
    assert way(avoid=iter(["B"])) == "CDG"
    assert way(avoid=["B"], context=pb.Context(none=["wet"])) == "EFHG"
    assert way(avoid=["B"], options=pb.PlanStepRequest(avoid=["C"])) == "EFHG"


def test_mistakes_are_named_and_leave_the_client_usable(daemon):
    client = connect(daemon)
    for mistake, words in [
        (lambda: client.plan("A", "B", avoid="hall"), "list of names"),
        (lambda: client.plan("A", "B", timeout=0), "timeout"),
        (lambda: client.plan("A", "B", timeout=math.nan), "timeout"),
        (lambda: client.call(pb.Request()), "no call"),
        (lambda: client.call(pb.Request(watch_inhibitions={})), "subscribe"),
        (lambda: client.imprint(episode("x" * (17 << 20))), "16 MiB"),
        (lambda: enad.Client("gateway"), "HOST:PORT"),
        (lambda: enad.Client(""), "HOST:PORT"),
        (lambda: enad.Client("127.0.0.1:70000"), "HOST:PORT"),
    ]:
        with pytest.raises(enad.Misuse, match=words):
            mistake()
    with pytest.raises(enad.Refused, match="12345") as caught:
        client.explain(12345)
    assert caught.value.code == pb.ERROR_CODE_NOT_FOUND
    assert client.call(STATUS, timeout=math.inf).get_status.episodes == 0


def test_any_call_outlives_a_restart(either):
    client = connect(either)
    client.call(STATUS)
    either.restart(kill=True, same_port=True)
    client.call(pb.Request(inhibit_node={"node": "A"}))
    assert len(either.client.inhibitions()) == 1
    either.stop()
    with pytest.raises(enad.Unreachable, match=either.address):
        client.call(STATUS, timeout=0.2)


def test_an_imprint_whose_replies_are_lost_is_stored_once(daemon):
    run = episode("A B")
    with Relay(daemon, imprint=[lose] * 3) as relay:
        client = connect(relay)
        with pytest.raises(enad.Disconnected):
            client.imprint(run)
        ids = client.imprint(run)
        assert relay.calls == ["imprint"] * 4
    (stored,) = daemon.client.episodes()
    assert ([stored.id], stored.key, stored.start_time_us) == (ids, run.key, run.start_time_us)


def test_a_key_of_the_callers_own_can_be_repeated_by_another_process(daemon):
    first, again = (connect(daemon).imprint(episode("A B", key="job")) for _ in range(2))
    assert first == again


def test_a_failed_resend_does_not_claim_that_nothing_was_done(daemon):
    def refuse(connection, reply):
        error = {"code": wire.ERROR_CODE_STORAGE, "message": "full"}
        connection.sendall(frame(wire.Response(error=error)))

    with Relay(daemon, imprint=[lose, refuse]) as relay, pytest.raises(enad.NoReply, match="full"):
        connect(relay).imprint(episode("A B"))


@pytest.mark.parametrize(
    "call, fields, sends",
    [
        ("plan_step", {"node": "A", "goals": ["B"]}, 2),
        ("list_decisions", {}, 2),
        ("forget_episodes", {"everything": True, "dry_run": True}, 2),
        ("forget_episodes", {"everything": True}, 1),
        ("imprint", {"episodes": [{"nodes": ["A"], "key": "k"}, {"nodes": ["A"]}]}, 1),
    ],
)
def test_only_what_is_safe_is_resent(daemon, call, fields, sends):
    with Relay(daemon, **{call: [lose] * 3}) as relay, pytest.raises(enad.Disconnected):
        connect(relay).call(pb.Request(**{call: fields}))
    assert relay.calls == [call] * sends


def test_a_late_reply_is_not_taken_for_the_next(daemon):
    def interrupt(connection, reply):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        delay(connection, reply)

    daemon.client.imprint({"nodes": ["A", "B", "C"]})
    with Relay(daemon, plan_step=[interrupt]) as relay:
        client = connect(relay)
        previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            client.plan("A", "C")
        signal.signal(signal.SIGUSR1, previous)
        assert client.plan("B", "C").next_node == "C"
        relay.faults["plan_step"] = [delay]
        with pytest.raises(enad.Timeout):
            client.plan("A", "C", timeout=0.5)
        wait_until(lambda: not relay.faults["plan_step"], "the reply is held back")
        assert client.plan("B", "C").next_node == "C"


def test_the_timeout_bounds_a_reply_that_drips(daemon):
    def drip(connection, reply):
        connection.sendall((1 << 20).to_bytes(4, "big"))
        while True:
            connection.sendall(b"\0")
            time.sleep(0.01)

    with Relay(daemon, get_status=[drip]) as relay, pytest.raises(enad.Timeout):
        connect(relay).call(STATUS, timeout=0.3)


def test_the_timeout_bounds_sending_the_handshake_and_the_look_up(credentials, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        address = "%s:%d" % deaf.getsockname()
        with pytest.raises(enad.Timeout):
            enad.Client(address).imprint(episode("x" * (15 << 20)), timeout=0.5)
        with pytest.raises(enad.Unreachable, match="handshake"):
            enad.Client(address, ca=credentials.certificate).call(STATUS, timeout=0.5)

        def hang(host, port, family, kind, protocol, flags):
            done.wait(0 if flags else PATIENCE_SECONDS)
            raise socket.gaierror("gave up")

        done = threading.Event()
        monkeypatch.setattr(socket, "getaddrinfo", hang)
        with pytest.raises(enad.Unreachable, match="resolve .* timed out"):
            enad.Client(address).call(STATUS, timeout=0.1)
        done.set()


@pytest.mark.parametrize(
    "reply",
    [b"HTTP/1.1 400 No\r\n", frame(b""), frame(b"\xff"), frame(wire.Response(id=9, get_status={}))],
)
def test_another_kind_of_server(daemon, reply):
    with Relay(daemon, get_status=[lambda connection, _: connection.sendall(reply)]) as relay:
        with pytest.raises(enad.BadReply):
            connect(relay).call(STATUS)


def test_threads_and_a_forked_child_get_their_own_replies(either):
    client = connect(either)
    client.imprint(*[episode(f"A {goal}") for goal in "01234"])

    def answers(goal):
        return {client.plan("A", goal).next_node for _ in range(100)}

    if (child := os.fork()) == 0:
        try:
            os._exit(answers("4") != {"4"})
        finally:
            os._exit(1)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, "0123")) == [{goal} for goal in "0123"]
    assert os.waitpid(child, 0)[1] == 0


def test_settings_come_from_the_environment(secured, credentials, monkeypatch):
    credentials.add("r1", "robot")
    secured.restart()
    monkeypatch.setenv("ENAD_SERVER", f"localhost:{secured.port}")
    with pytest.raises(enad.Unauthenticated, match="TLS"):
        enad.Client().call(STATUS)
    monkeypatch.setenv("ENAD_TLS", "1")
    with pytest.raises(enad.Untrusted):
        enad.Client().call(STATUS)
    monkeypatch.setenv("ENAD_CA", str(credentials.certificate))
    with pytest.raises(enad.Unauthenticated):
        enad.Client().call(STATUS)
    monkeypatch.setenv("ENAD_TOKEN", credentials.token("admin"))
    enad.Client().imprint(episode("A"))
    monkeypatch.setenv("ENAD_TOKEN_FILE", str(credentials.token_file("r1")))
    enad.Client().imprint(episode("B"))
    enad.Client(token=credentials.token("admin")).imprint(episode("C"))
    assert [each.author for each in secured.client.episodes()] == ["admin", "r1", "admin"]


def test_unusable_credentials_are_named_without_showing_the_token(daemon, credentials, tmp_path):
    token = credentials.token("admin")
    for settings, words in [
        ({"token_file": token}, "in place of"),
        ({"token_file": tmp_path / "none"}, "cannot read"),
        ({"token_file": credentials.key}, "one word"),
        ({"token": ""}, "one word"),
        ({"ca": credentials.token_file("admin")}, "PEM"),
    ]:
        with pytest.raises(enad.Misuse, match=words) as caught:
            connect(daemon, **settings).call(STATUS)
        assert token not in f"{caught.value} {caught.value.__cause__}"
    with pytest.raises(enad.Untrusted, match="speak TLS"):
        connect(daemon, ca=credentials.certificate).call(STATUS)


def test_the_server_is_verified_by_name_and_at_each_connection(
    start_daemon, secured, credentials, tmp_path
):
    with pytest.raises(enad.Untrusted, match="127.0.0.2"):
        connect(start_daemon(credentials=credentials, host="127.0.0.2")).call(STATUS)
    client = connect(secured)
    client.call(STATUS)
    secured.options = Credentials(tmp_path / "other").daemon_options
    secured.restart(same_port=True)
    with pytest.raises(enad.Untrusted):
        client.call(STATUS)


def test_a_token_crosses_a_network_in_clear_only_on_request(start_daemon, credentials):
    program = """
import enad, sys
for host, allowed in (sys.argv[1], False), (sys.argv[1], True), ("127.0.0.1", False):
    try:
        enad.Client(f"{host}:{sys.argv[2]}", cleartext_token=allowed).plan("A", "B")
        print("sent")
    except enad.Misuse:
        print("kept")
"""
    try:
        with private_network() as network:
            options = ["--insecure", "--tokens", credentials.tokens]
            port = start_daemon(*options, launcher=network, host="0.0.0.0").port
            env = {"ENAD_TOKEN": credentials.token("admin")}
            printed = run_python(*network, sys.executable, "-c", program, ADDRESS, port, env=env)
    except PermissionError as error:
        pytest.skip(str(error))
    assert printed.split() == ["kept", "sent", "sent"]
