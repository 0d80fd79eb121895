"""Renewing inhibitions, and their expiry across restarts and jumps of the date."""

import contextlib
import time

import pytest

from harness import CallError, FakeDate, wait_until
from support import NOT_FOUND, refused, run, sqlite

HOUR = 3600
YEAR = 365 * 24 * HOUR


@pytest.fixture
def date(tmp_path):
    return FakeDate(tmp_path)


def renew(client, inhibition_id, ttl_seconds):
    return client.call("renew", inhibition_id=inhibition_id, ttl_seconds=ttl_seconds).expires_us


def wait_for_expiry(client, inhibition_id):
    wait_until(
        lambda: inhibition_id not in [each.id for each in client.inhibitions()], "it expires"
    )


def test_a_renewal_counts_from_now_and_survives_a_crash(daemon):
    inhibition_id = daemon.client.inhibit("B", ttl_seconds=HOUR, owner="ops", reason="spill")
    (expected,) = daemon.client.inhibitions()
    earliest = time.time()
    expected.expires_us = renew(daemon.client, inhibition_id, 2 * HOUR)
    expected.renewed = True
    assert earliest - 0.001 <= expected.expires_us / 1e6 - 2 * HOUR <= time.time()
    daemon.restart(kill=True)
    assert daemon.client.inhibitions() == [expected] and expected.owner == "ops"

    assert renew(daemon.client, inhibition_id, 0) == 0
    daemon.restart(kill=True)
    assert daemon.client.inhibitions()[0].expires_us == 0


def test_a_renewal_can_shorten_but_not_revive(client):
    inhibition_id = client.inhibit("B")
    renew(client, inhibition_id, 0.05)
    wait_for_expiry(client, inhibition_id)
    with refused(NOT_FOUND):
        renew(client, inhibition_id, HOUR)


def test_a_renewed_inhibition_outlives_its_first_deadline(client):
    # On a busy machine a short time may be up before the renewal arrives.
    for ttl_seconds in 0.2, 2, 20:
        renewed = client.inhibit("B", ttl_seconds=ttl_seconds)
        with contextlib.suppress(CallError):
            renew(client, renewed, HOUR)
            break
    wait_for_expiry(client, client.inhibit("witness", ttl_seconds=ttl_seconds))
    assert [each.id for each in client.inhibitions()] == [renewed]


def test_explain_shows_the_expiry_that_held_at_the_decision(daemon):
    daemon.client.imprint(run("A B"))
    inhibition_id = daemon.client.inhibit("B", ttl_seconds=HOUR)
    decision_id = daemon.client.plan("A", "B").decision_id
    explanation = daemon.client.explain(decision_id)
    renew(daemon.client, inhibition_id, 2 * HOUR)
    daemon.restart()
    assert daemon.client.explain(decision_id) == explanation


@pytest.mark.parametrize("jump", [YEAR, -YEAR], ids=["forward", "back"])
@pytest.mark.parametrize("restart", [False, True], ids=["running", "across a crash"])
def test_setting_the_date_neither_shortens_nor_stretches(start_daemon, date, jump, restart):
    daemon = start_daemon(env=date.env)
    lasting = daemon.client.call("inhibit_node", node="A", ttl_seconds=HOUR)
    begun = time.monotonic()
    brief = daemon.client.inhibit("B", ttl_seconds=0.5)
    date.set_offset(jump)
    if restart:
        daemon.restart(kill=True)
    wait_for_expiry(daemon.client, brief)
    assert time.monotonic() - begun >= 0.5

    def is_corrected():
        (inhibition,) = daemon.client.inhibitions()
        return abs((inhibition.expires_us - lasting.expires_us) / 1e6 - jump) < 1

    wait_until(is_corrected, "the expiry is shown by the new date")


@pytest.mark.parametrize(
    "jump, left", [(600, HOUR - 600), (2 * HOUR, None), (-YEAR, HOUR)], ids=["soon", "late", "back"]
)
def test_after_a_reboot_the_date_decides_up_to_the_full_time(start_daemon, date, jump, left):
    daemon = start_daemon(env=date.env)
    begun = time.time()
    daemon.client.inhibit("A", ttl_seconds=HOUR)
    daemon.stop()
    sqlite(daemon.db, "UPDATE inhibitions SET boot = 'an earlier one', deadline_us = 1")
    date.set_offset(jump)
    client = daemon.start().client
    client.release(client.inhibit("a write that waits for those before it"))
    origins = [each.expires_us / 1e6 - jump - left for each in client.inhibitions()]
    assert len(origins) == (left is not None)
    assert all(begun - 0.01 <= each <= time.time() for each in origins)


def test_episodes_stamped_by_a_wrong_clock_do_not_make_the_others_old(start_daemon, date):
    daemon = start_daemon("--retain-days", 30, env=date.env)
    daemon.client.imprint(*[run("A B")] * 100)
    date.set_offset(YEAR)
    daemon.client.imprint(*[run("A B")] * 5)
    daemon.restart()
    assert daemon.client.status().episodes == 105
    assert "check the clock" in daemon.log


def test_a_date_far_ahead_does_not_make_retention_wipe_the_memory(start_daemon, date):
    daemon = start_daemon("--retain-days", 7, env=date.env)
    daemon.client.imprint(run("A B"), run("B C"))
    date.set_offset(10 * YEAR)
    daemon.restart()
    assert daemon.client.route("A", "C") == ["A", "B", "C"]
