"""/metrics is valid, and its values are those of the daemon."""

import signal
import socket
import threading
from types import SimpleNamespace

import pytest

from harness import PATIENCE_SECONDS, frame, pb, run_program, wait_until
from harness.broker import Broker
from harness.inspector import Inspector
from support import NOT_FOUND, refused, run


def scrape(web):
    reply = web.get("/metrics")
    assert reply.status == 200
    assert reply.getheader("Content-Type").startswith("text/plain; version=0.0.4")
    verdict = run_program("promtool", "check", "metrics", stdin=reply.text)
    assert verdict.returncode == 0, verdict.stderr
    lines = [line.rpartition(" ") for line in reply.text.splitlines() if line[0] != "#"]
    samples = {name.removeprefix("enad_"): float(value) for name, _, value in lines}
    assert len(samples) == len(lines)
    return samples


@pytest.fixture
def web(daemon):
    with Inspector(daemon) as inspector:
        yield inspector


def test_the_values_follow_what_was_done(web, client):
    client.imprint(run("A B C"), run("C D"))
    client.inhibit("B")
    for start, goal in "CD", "AC", "AD", "DA", "AZ":
        client.plan(start, goal)
    with refused(NOT_FOUND):
        client.episode(1)

    samples = scrape(web)
    expected = {
        "up": 1,
        "episodes": 2,
        "steps": 3,
        "nodes": 4,
        "closures": 1,
        "decisions": 5,
        "storage_failing": 0,
        'calls_total{call="imprint"}': 1,
        'calls_total{call="plan_step"}': 5,
        'calls_total{call="release"}': 0,
        'call_errors_total{call="get_episode",code="not_found"}': 1,
        'call_duration_seconds_count{call="plan_step"}': 5,
        'call_duration_seconds_bucket{le="+Inf",call="plan_step"}': 5,
        'no_routes_total{cause="cut_off"}': 2,
        'no_routes_total{cause="nothing_remembered"}': 1,
        'no_routes_total{cause="unknown_node"}': 1,
        'no_routes_total{cause="excluded_by_context"}': 0,
    }
    assert {name: samples[name] for name in expected} == expected
    assert samples["commit_duration_seconds_count"] >= 2 and samples["commit_duration_seconds_sum"]
    assert samples["database_bytes"] >= 4096 and samples["resident_memory_bytes"] > 2**20
    assert not [name for name in samples if name.startswith("replication")]

    (plans,) = [one.latency for one in client.call("get_metrics").calls if one.call == "plan_step"]
    bucket = 'call_duration_seconds_bucket{{le="{:g}",call="plan_step"}}'.format
    assert [samples[bucket(bound)] for bound in plans.bound_seconds] == plans.counts
    total = samples['call_duration_seconds_sum{call="plan_step"}']
    assert total == pytest.approx(plans.total_seconds)


def test_a_daemon_that_is_away_or_hung_is_down(web, daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert scrape(web) == {"up": 0}
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    daemon.stop()
    assert scrape(web) == {"up": 0}
    daemon.start(same_port=True)
    assert scrape(web)["up"] == 1


def test_the_link_to_the_broker_is_followed(start_daemon, tmp_path):
    with Broker(tmp_path / "broker") as broker:
        daemon = start_daemon("--nats", broker.url, "--site", "plant")
        daemon.client.imprint(run("A B"))

        def is_in_step():
            link = daemon.client.status().replication
            return link.connected and link.records_sent and not link.lag_seconds

        with Inspector(daemon) as web:
            wait_until(is_in_step, "the episode has been sent")
            samples = scrape(web)
            assert samples['replication_info{site="plant"}'] == 1
            assert samples["replication_connected"] == 1 and samples["replication_sent_bytes_total"]

            broker.kill()
            daemon.client.imprint(run("B C"))
            wait_until(lambda: not daemon.client.status().replication.connected, "it is cut off")
            wait_until(lambda: scrape(web)["replication_lag_seconds"] > 0, "it lags")
            samples = scrape(web)
            assert (samples["replication_connected"], samples["replication_unsent_changes"]) == (
                0,
                1,
            )


def test_a_hostile_label_stays_one_label():
    """enad itself would refuse such a name, so a stand-in gives it."""
    name = 'x"} 1\nenad_episodes 9\\'
    status = {"daemon_version": name, "replication": {"site": name}}
    results = [{"get_status": status}, {"get_metrics": {"calls": [{"call": name, "latency": {}}]}}]

    def answer():
        with listener.accept()[0] as connection, connection.makefile("rb") as requests:
            for result in results:
                requests.read(int.from_bytes(requests.read(4), "big"))
                connection.sendall(frame(pb.Response(**result)))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        stand_in = SimpleNamespace(address=f"127.0.0.1:{listener.getsockname()[1]}", launcher=())
        with Inspector(stand_in) as web:
            # That of the check at the start.
            listener.accept()[0].close()
            threading.Thread(target=answer, daemon=True).start()
            samples = scrape(web)
    assert samples["episodes"] == 0
    for series in "build_info{version=", "replication_info{site=", "calls_total{call=":
        assert series + r'"x\"} 1\nenad_episodes 9\\"}' in samples
