"""/metrics is valid, and its values are those of the daemon."""

import signal

import pytest

from harness import run_program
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
