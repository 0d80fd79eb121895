"""The units under a real systemd. The commands are those of docs/guide/operations.md."""

import json

from machine import wait_until

SECURE = """
    enactl credentials init /etc/enad --host gateway.example
    sed -i -E 's/^#(tls-cert|tls-key|tokens)=/\\1=/; s/^listen=.*/listen=0.0.0.0:7433/' \
        /etc/enad/enad.conf
    enad --config /etc/enad/enad.conf --check-config
    systemctl restart enad
"""
RESTORE = """
    systemctl stop enad.socket enad
    mv /var/lib/enad/site.db* "$(mktemp -d /var/lib/enad/old-XXXX)"
    install -m 600 site-backup.db /var/lib/enad/site.db
    systemctl start enad
    enactl check
"""


def override(gateway, unit, settings):
    directory = f"/etc/systemd/system/{unit}.d"
    gateway(f"mkdir {directory}; echo '{settings}' > {directory}/a.conf; systemctl daemon-reload")


def journal(gateway):
    lines = gateway("journalctl --sync; journalctl --output json --identifier enad").splitlines()
    return [(int(entry["PRIORITY"]), entry["MESSAGE"]) for entry in map(json.loads, lines)]


def test_it_scores_as_hardened(gateway):
    print(gateway("systemd-analyze security --threshold=15 enad").splitlines()[-1])


def test_it_comes_back_after_a_crash_and_a_power_cut(gateway):
    gateway.learn()
    gateway("systemctl kill --signal KILL enad")
    wait_until(lambda: gateway.service("NRestarts") == "1", "it restarts")
    wait_until(gateway.remembers, "it serves")
    gateway.cut_power()
    gateway.boot()
    assert gateway.remembers()


def test_the_watchdog_replaces_it_only_when_it_hangs(gateway):
    gateway.learn()
    override(gateway, "enad.service", "[Service]\nWatchdogSec=5\nTimeoutAbortSec=1")
    gateway("systemctl restart enad")
    pings = set()
    wait_until(
        lambda: pings.add(gateway.service("WatchdogTimestampMonotonic")) or len(pings) > 4,
        "it has outlived the watchdog's period",
    )
    assert gateway.service("NRestarts") == "0"
    gateway("systemctl kill --signal STOP enad")
    wait_until(lambda: gateway.service("NRestarts") == "1", "it restarts")
    wait_until(gateway.remembers, "it serves")
    assert "Watchdog timeout" in gateway("journalctl --unit enad")


def test_the_socket_starts_it(gateway):
    gateway.learn()
    gateway("systemctl stop enad; systemctl start enad.socket")
    for _ in range(2):
        assert gateway.service("ActiveState") == "inactive"
        assert gateway.remembers()
        gateway("systemctl stop enad")


def test_a_public_socket_is_refused_without_credentials(gateway):
    override(gateway, "enad.socket", "[Socket]\nListenStream=\nListenStream=0.0.0.0:7433")
    gateway("systemctl stop enad; systemctl start enad.socket")
    assert not gateway.succeeds("systemctl start enad")
    assert "TLS and tokens" in journal(gateway)[-1][1]


def test_a_bad_setting_is_logged_as_an_error_and_not_retried(gateway):
    assert journal(gateway) == [(6, "listening on 127.0.0.1:7433")]
    gateway("echo cash-mb=1 >> /etc/enad/enad.conf")
    assert not gateway.succeeds("systemctl restart enad")
    assert gateway.service("ActiveState") == "failed"
    priority, message = journal(gateway)[-1]
    assert priority == 3 and "cash-mb" in message


def test_tokens_are_added_and_revoked_without_a_restart(gateway):
    gateway(SECURE)
    process = gateway.service("MainPID")
    assert not gateway.succeeds("enactl status")
    status = "enactl --ca /etc/enad/cert.pem status --token-file"

    gateway("enactl token add amr-7 --role robot")
    wait_until(lambda: gateway.succeeds(f"{status} amr-7.token"), "the token is admitted")
    gateway("enactl token revoke amr-7")
    wait_until(lambda: not gateway.succeeds(f"{status} amr-7.token"), "the token is refused")

    gateway(f"{status} /etc/enad/admin.token")
    assert gateway.service("MainPID") == process
    assert gateway("cat amr-7.token") not in gateway("journalctl")
    find_as_enad = "cd /etc/enad; setpriv --reuid enad --regid enad --clear-groups find"
    assert gateway(f"{find_as_enad} -type f -readable | sort") == "./enad.conf\n./tokens"
    assert gateway(f"{find_as_enad} -writable") == ""


def test_a_backup_is_restored(gateway):
    gateway.learn()
    gateway("enactl check && enactl backup site-backup.db; enactl forget --everything")
    assert not gateway.remembers()
    gateway(RESTORE)
    assert gateway.remembers()
    gateway("enactl imprint lab dock")


def test_the_sandbox_leaves_the_boot_id_readable(gateway):
    inside = f"nsenter --mount --target {gateway.service('MainPID')}"
    read = "cat /proc/sys/kernel/random/boot_id"
    assert gateway(f"{inside} {read}") == gateway(read)


def test_the_sandbox_leaves_the_time_zones_readable(gateway):
    gateway("enactl time-zone Europe/Berlin; systemctl restart enad")
    assert gateway("enactl time-zone").strip() == "The site's time zone is Europe/Berlin."
