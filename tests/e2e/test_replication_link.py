"""The link to the broker: its failures, what comes over it, its settings and leaf nodes."""

import socket

import pytest

from faults import replication
from harness import ENAD, Credentials, Daemon, Enactl, run_program, wait_until
from harness.broker import Cluster
from harness.nats_accounts import ACCOUNT, Key, Operator
from harness.site import NAME, Site, converge, is_in_step
from replication_support import closed, compile_records, keys
from support import assert_does_not_start, run

MEMORY = f"enad_{NAME}_default_memory"


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def link(gateway):
    return gateway.client.status().replication


def test_three_gateways_under_load_lose_and_double_nothing(tmp_path):
    counts = replication.upsets(tmp_path, len(replication.Campaign.FAULTS))
    assert counts["acknowledged"] and counts["retried runs"] and counts["wipe broker"]


def test_a_gateway_serves_without_its_broker_and_says_so(site):
    site.broker.kill()
    gateway = site.add()
    gateway.client.imprint(run("A B", key="k"))
    gateway.client.inhibit("C")
    wait_until(lambda: "cannot connect" in link(gateway).error, "it has tried")
    assert not link(gateway).connected and link(gateway).lag_seconds > 0
    wait_until(lambda: link(gateway).unsent_changes == 2, "it counts what it owes")
    assert "CUT OFF" in Enactl(gateway)("status").stdout
    site.broker.start()
    known = converge(gateway, site.add())
    assert (keys(known), closed(known)) == (["k"], ["C"])


def test_one_gateway_refills_the_broker_with_the_changes_of_one_that_is_gone(site):
    gone, *others = [site.add() for _ in range(4)]
    gone.client.imprint(*(run("A B", key=str(number)) for number in range(2000)))
    known = converge(gone, *others)
    gone.stop()
    with site.broker.connect() as nats:
        size = nats.api(f"STREAM.INFO.{MEMORY}")["state"]["bytes"]
        nats.api(f"STREAM.PURGE.{MEMORY}")
        wait_until(lambda: all(link(each).stream_losses for each in others), "they have noticed")
        converge(*others)
        assert nats.api(f"STREAM.INFO.{MEMORY}")["state"]["bytes"] < 1.1 * size
    for gateway in others:
        gateway.stop()
    assert converge(site.add()) == known


def test_a_stream_that_lost_its_end_is_noticed_even_after_it_has_grown_again(site):
    first = site.add()
    converge(first)
    old_store = site.broker.copy_store()
    first.client.imprint(run("A B", key="lost"))
    converge(first)
    first.stop()
    site.broker.restart(store=old_store)
    second = site.add()
    second.client.imprint(run("A C", key="in its place"))
    converge(second)
    assert keys(converge(first.start(), second)) == ["in its place", "lost"]


def test_deleting_old_records_does_not_make_a_slow_reader_skip_other_records(site):
    writer, slow = site.add(), site.add()
    converge(writer, slow)
    slow.uplink.freeze()
    ids = writer.client.imprint(*(run("A B", key=f"{number:0200}") for number in range(3000)))
    converge(writer)
    with site.broker.connect() as nats:
        writer.client.call("forget_episodes", episode_ids=ids[-1:])
        state = f"STREAM.INFO.{MEMORY}"
        wait_until(lambda: nats.api(state)["state"].get("num_deleted"), "its page is rewritten")
    slow.uplink.mend()
    assert len(converge(writer, slow)["episodes"]) == 2999


def test_a_stop_does_not_wait_for_a_silent_broker_and_loses_nothing(site):
    gateway = site.add()
    converge(gateway)
    gateway.uplink.freeze()
    gateway.client.imprint(run("A B", key="k"))
    wait_until(lambda: link(gateway).lag_seconds, "it is sending")
    gateway.stop()
    gateway.uplink.cut()
    gateway.uplink.mend()
    assert keys(converge(gateway.start(), site.add())) == ["k"]


def test_bad_records_are_counted_and_skipped(site):
    wire = compile_records()
    gateway = site.add()
    converge(gateway)

    def record(origin=2, changes=None, **fields):
        changes = wire.Changes(**changes or {}).SerializeToString()
        fields = {"format": 1, "site": NAME, "first": 1, "last": 1, **fields}
        return wire.Record(origin=origin, changes=changes, **fields).SerializeToString()

    def shared(position=1, **fields):
        episode = {"id": 5, "start_time_us": 1, "key": "good", "nodes": ["A"], **fields}
        return record(changes={"imprints": [dict(position=position, digest=1, episode=episode)]})

    def mark(stamp=1, **fields):
        return record(changes={"marks": [dict(position=1, stamp=stamp, **fields)]})

    def lease(ttl_us=0, **fields):
        inhibition = {"id": 5, "node": "good", **fields}
        fields = dict(origin=3, position=1, inhibition_id=5, ttl_us=ttl_us, inhibition=inhibition)
        return record(3, {"leases": [fields]})

    bad = {
        "memory": [
            *(b"", b"\xff" * 900_000, record(format=2), record(site="other"), lease()),
            *(record(first=0), record(last=256), record(parts=[10**6]), record(parts=[0])),
            *(
                shared(2),
                shared(nodes=[]),
                shared(id=0),
                shared(seconds=[1]),
                shared(tags=["x" * 256]),
            ),
            *(
                shared(key="a\0b"),
                shared().replace(b"good", b"\xff\n\x1b["),
                shared(start_time_us=0),
            ),
            *(mark(), mark(tag="t"), mark(digest=1, rating=float("nan")), mark(arena={})),
            *(mark(2**63, digest=1, forgotten=True), mark(code={"bits": [2, 1]})),
            mark(map={"edges": [{"from_node": "\x1b[2J\nenad: forged", "to_node": "B"}]}),
            *(mark(rename={"new_name": "B"}), mark(attribute={"node": "A"})),
        ],
        "closures": [shared(), lease(-1), lease(node=""), lease(id=6), lease(created_us=2**62)],
    }
    with site.broker.connect() as nats:
        for lane, good in ("memory", shared()), ("closures", lease()):
            for message in [*bad[lane], good]:
                nats.request(f"enad.{NAME}.default.{lane}.record.2.0", message)
    wait_until(lambda: gateway.client.episodes() and gateway.client.inhibitions(), "it got past")
    known = converge(gateway)
    assert (keys(known), closed(known)) == (["good"], ["good"])
    assert link(gateway).records_refused == sum(map(len, bad.values()))
    assert "is skipped" in gateway.log
    assert "\x1b" not in gateway.log and "\nenad: forged" not in gateway.log


def test_a_stream_that_would_drop_records_is_not_used(site):
    with site.broker.connect() as nats:
        subjects = [f"enad.{NAME}.default.memory.>"]
        nats.api(
            f"STREAM.CREATE.{MEMORY}",
            name=MEMORY,
            subjects=subjects,
            max_msgs=10,
            allow_direct=True,
        )
    gateway = site.add()
    wait_until(lambda: "lift them" in link(gateway).error, "it objects")


def test_on_a_cluster_the_streams_are_on_three_servers(site, tmp_path):
    cluster = site.enter_context(Cluster(tmp_path))
    first = site.add(broker=cluster)
    first.client.imprint(run("A B", key="k"))
    first.client.inhibit("C")
    converge(first)
    known = converge(first, site.add(broker=cluster))
    assert (keys(known), closed(known)) == (["k"], ["C"])
    with cluster.servers[0].connect() as nats:
        for lane in "memory", "closures":
            info = nats.api(f"STREAM.INFO.enad_{NAME}_default_{lane}")
            assert info["config"]["num_replicas"] == 3


def test_sites_on_one_broker_stay_apart_and_a_database_keeps_to_its_own(site):
    ours, theirs = site.add(), site.add(name="plant-2")
    for gateway, key in (ours, "ours"), (theirs, "theirs"):
        gateway.client.imprint(run("A B", key=key))
    assert keys(converge(theirs)) == ["theirs"]
    assert keys(converge(ours, site.add())) == ["ours"]
    ours.stop()
    options = "--listen", "127.0.0.1:0", "--nats", ours.uplink.url, "--db"
    assert f"belongs to the site '{NAME}'" in assert_does_not_start(*options, ours.db, "--site=b")
    assert "--site NAME" in assert_does_not_start(*options, site.directory / "new.db")
    with Daemon(ours.db, "--nats", ours.uplink.url) as remembering:
        assert link(remembering).site == NAME


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("--nats=nats://me:hunter2@127.0.0.1:1", "must not hold a user or a password"),
        ("--nats=hunter2", "must be nats://HOST:PORT"),
        ("--nats=nats://127.0.0.1:1,", "must be nats://HOST:PORT"),
        ("--nats=nats://192.0.2.1:1", "needs tls://"),
        ("--nats=nats://127.0.0.1:1 --site=a.>", "letters, digits and hyphens"),
        ("--nats=nats://127.0.0.1:1 --nats-domains=a,a", "twice"),
        ("--nats=nats://127.0.0.1:1 --nats-user=me", "needs nats-secret"),
        ("--nats=nats://127.0.0.1:1 --nats-creds=missing", "missing: No such file"),
        ("--nats=nats://127.0.0.1:1 --nats-ca=/dev/null", "cannot use the settings"),
    ],
)
def test_bad_settings_are_refused(tmp_path, options, complaint):
    result = run_program(ENAD, "--check-config", "--db", tmp_path / "site.db", *options.split())
    assert result.returncode == 2 and complaint in result.stderr
    assert "hunter2" not in result.stderr


def test_tls_and_a_password_with_the_permissions_of_the_manual(site, tmp_path):
    ours, other = Credentials(tmp_path / "ours"), Credentials(tmp_path / "other")
    misnamed = "req", "-x509", "-subj", "/CN=elsewhere.test", "-key", other.key
    other.certificate.write_text(run_program("openssl", *misnamed).stdout)
    secret, wrong = tmp_path / "secret", tmp_path / "wrong"
    secret.write_text("hunter2\n")
    wrong.write_text("hunter3\n")
    streams = [f"enad_{NAME}_default_{lane}" for lane in ("memory", "closures")]
    calls = "*.*.{}", "*.MSG.*.{}", "CONSUMER.INFO.{}.*", "CONSUMER.MSG.NEXT.{}.*"
    allowed = [f"$JS.API.{call.format(stream)}" for call in calls for stream in streams]
    allowed += [f"enad.{NAME}.>", "$JS.API.INFO"]

    def secured(certificates):
        return site.add_broker(
            f'tls {{ cert_file: "{certificates.certificate}", key_file: "{certificates.key}" }}\n'
            "authorization { users: [{user: me, password: hunter2, "
            f"permissions: {{publish: {allowed}}}}}] }}"
        )

    def add(broker, password, authority):
        trust = ["--nats-ca", authority.certificate] if authority else []
        options = "--nats", f"tls://localhost:{broker.port}", "--site", NAME, "--nats-user", "me"
        db = tmp_path / f"{len(list(tmp_path.glob('*.db')))}.db"
        return site.enter_context(Daemon(db, *options, "--nats-secret", password, *trust))

    broker = secured(ours)
    a, b = add(broker, secret, ours), add(broker, secret, ours)
    a.client.imprint(run("A B", key="k"))
    assert keys(converge(a, b)) == ["k"]
    for gateway, complaint in [
        (add(broker, wrong, ours), "Authorization Violation"),
        (add(broker, secret, None), "self-signed"),
        (add(secured(other), secret, other), "hostname mismatch"),
        (add(site.broker, secret, ours), "Secure"),
    ]:
        wait_until(lambda: "cannot connect" in link(gateway).error, "it is turned away")
        assert complaint.lower() in link(gateway).error.lower()
        assert "hunter" not in f"{link(gateway)}{gateway.log}"


def assert_admitted_only_with(site, url, right, wrong):
    def add(name, options):
        db = site.directory / f"{name}.db"
        return site.enter_context(Daemon(db, "--nats", url, "--site", NAME, *options))

    a, b, stranger = add("a", right), add("b", right), add("stranger", wrong)
    a.client.imprint(run("A B", key="k"))
    assert keys(converge(a, b)) == ["k"]
    wait_until(lambda: "cannot connect" in link(stranger).error, "it is turned away")
    assert not stranger.client.episodes()


def test_a_token(site, tmp_path):
    (tmp_path / "right").write_text("hunter2\n")
    (tmp_path / "wrong").write_text("hunter3\n")
    broker = site.add_broker("authorization { token: hunter2 }")
    options = (["--nats-secret", tmp_path / name] for name in ("right", "wrong"))
    assert_admitted_only_with(site, broker.url, *options)


def test_a_credentials_file(site, tmp_path):
    operator = Operator(tmp_path)
    broker = site.add_broker(operator.settings)
    right = operator.write_credentials("right", operator.account)
    wrong = operator.write_credentials("wrong", Key(tmp_path, ACCOUNT))
    assert_admitted_only_with(site, broker.url, ["--nats-creds", right], ["--nats-creds", wrong])


def test_a_client_certificate(site, tmp_path):
    server = Credentials(tmp_path / "server")

    def options(name):
        certificate, key = tmp_path / f"{name}.pem", tmp_path / f"{name}.key"
        request = "req -x509 -newkey ed25519 -nodes -subj /CN=gateway".split()
        run_program("openssl", *request, "-out", certificate, "-keyout", key)
        return ["--nats-ca", server.certificate, "--nats-cert", certificate, "--nats-key", key]

    right, wrong = options("right"), options("wrong")
    broker = site.add_broker(
        f'tls {{ cert_file: "{server.certificate}", key_file: "{server.key}"\n'
        f'ca_file: "{tmp_path}/right.pem", verify: true }}'
    )
    assert_admitted_only_with(site, f"tls://localhost:{broker.port}", right, wrong)


def test_a_server_that_falls_silent_in_the_tls_handshake_is_given_up(start_daemon):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"tls://127.0.0.1:{server.getsockname()[1]}"
        gateway = start_daemon("--nats", url, "--site", NAME)
        with server.accept()[0] as first, server.accept()[0] as second:
            for connection in first, second:
                connection.sendall(b'INFO {"tls_required":true}\r\n')
            wait_until(lambda: "cannot connect" in gateway.log, "it gives up")


def test_behind_a_leaf_node_a_building_stays_in_step_while_its_uplink_is_down(site):
    hub, leaf = site.add_hub_and_leaf()
    far = site.add(broker=hub)
    bridge, near = site.add("--nats-domains", "hall,hub", broker=leaf), site.add(broker=leaf)
    far.client.imprint(run("A B", key="far"))
    assert keys(converge(far, bridge, near)) == ["far"]

    leaf.uplink.cut()
    near.client.imprint(run("A C", key="near"))
    near.client.inhibit("near")
    far.client.inhibit("far")
    wait_until(lambda: len(bridge.client.episodes()) == 2, "the building has shared the run")
    wait_until(lambda: bridge.client.inhibitions() and is_in_step(near), "and the closure")
    wait_until(lambda: "in hub" in link(bridge).error, "the bridge misses the hub")
    hub.wipe()
    leaf.uplink.mend()
    known = converge(far, bridge, near)
    assert (keys(known), closed(known)) == (["far", "near"], ["far", "near"])

    near.client.call("forget_episodes", everything=True)
    for broker, domain in (leaf, "hall"), (hub, "hub"):
        with broker.connect() as nats:
            stream = f"enad_{NAME}_{domain}_memory"
            wait_until(lambda: b"near" not in b"".join(nats.messages(stream)), "it is erased")
