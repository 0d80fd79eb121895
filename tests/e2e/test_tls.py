"""TLS between the built programs, and the rules for addresses other than loopback."""

import contextlib
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ENACTL, ENAD, PATIENCE_SECONDS, Client, Credentials, Enactl, run_program
from harness.network import ADDRESS, private_network
from support import run


@pytest.fixture(scope="module")
def network():
    with contextlib.ExitStack() as stack:
        try:
            launcher = stack.enter_context(private_network())
        except PermissionError as error:
            pytest.skip(str(error))
        yield launcher


def make_certificate(directory, name, *options):
    """Returns the certificate and its key."""
    paths = directory / f"{name}.pem", directory / f"{name}.key"
    result = run_program(
        *"openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(),
        *("-subj", f"/CN={name}", "-out", paths[0], "-keyout", paths[1], *options),
    )
    assert result.returncode == 0, result
    return paths


def heard_by_server(certificate, key, *enactl_options):
    """Runs enactl against Python's TLS server. Returns what that could read, and the complaint."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    def serve():
        with contextlib.suppress(ssl.SSLError), server.accept()[0] as connection:
            with context.wrap_socket(connection, server_side=True) as session:
                return session.recv(4096)
        return b""

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as pool:
        server.settimeout(PATIENCE_SECONDS)
        heard = pool.submit(serve)
        address = "%s:%d" % server.getsockname()
        result = run_program(ENACTL, "--server", address, *enactl_options, "status")
        return heard.result(), result.stderr


def test_each_mismatch_is_named(secured, daemon, credentials, tmp_path):
    bare = Enactl(secured, None)
    ca, token = ["--ca", credentials.certificate], ["--token-file", credentials.token_file("admin")]
    other = Credentials(tmp_path / "other")
    for options, cause in [
        ([], "speaks only TLS"),
        (token, "speaks only TLS"),
        (ca, "needs a token"),
        ([*ca, "--token-file", other.token_file("admin")], "not known"),
        (["--ca", other.certificate, *token], f"not vouched for by {other.certificate}"),
        (["--tls", *token], "not vouched for by the system's CAs"),
        (["--ca", tmp_path / "missing", *token], "No such file"),
        (["--ca", credentials.key, *token], "cannot read a PEM certificate"),
        (["--ca", "", *token], "cannot read a PEM certificate"),
        ([*ca, "--token-file", credentials.key], "not a token file"),
        ([*ca, "--token-file", "/dev/null"], "empty"),
        ([*ca, "--token-file", tmp_path], "Is a directory"),
    ]:
        assert cause in bare("imprint", "A", "B", *options, expect=1).stderr
    assert "does not speak TLS" in Enactl(daemon)("status", *ca, expect=1).stderr
    assert secured.client.status().episodes == 0


def test_a_large_first_request_still_learns_the_cause(secured, credentials):
    nodes = [f"{number:0200}" for number in range(5000)]
    bare = Enactl(secured, None)
    assert "speaks only TLS" in bare("imprint", *nodes, expect=1).stderr
    assert "token" in bare("imprint", "--ca", credentials.certificate, *nodes, expect=1).stderr


def test_the_token_goes_only_to_a_verified_server(credentials, tmp_path):
    token = credentials.token("admin").encode()
    heard, _ = heard_by_server(
        credentials.certificate, credentials.key, *credentials.client_options()
    )
    assert token in heard
    lookalike = make_certificate(tmp_path, "lookalike", "-addext", "subjectAltName=IP:127.0.0.1")
    heard, complaint = heard_by_server(*lookalike, *credentials.client_options())
    assert not heard and "cannot trust" in complaint


def test_a_certificate_from_a_ca_must_name_the_host(start_daemon, tmp_path):
    ca, ca_key = make_certificate(tmp_path, "ca")
    for names, good, bad in [
        ("DNS:localhost", "localhost", "127.0.0.1"),
        ("IP:127.0.0.1,DNS:other.example", "127.0.0.1", "localhost"),
    ]:
        signed = ["-CA", ca, "-CAkey", ca_key, "-addext", f"subjectAltName={names}"]
        certificate, key = make_certificate(tmp_path, "localhost", *signed)
        daemon = start_daemon("--tls-cert", certificate, "--tls-key", key)
        enactl = Enactl(daemon)
        right, wrong = (["status", "--server", f"{host}:{daemon.port}"] for host in (good, bad))
        enactl(*right, "--ca", ca)
        enactl(*right, "--ca", certificate)
        enactl(*right, env={"ENAD_TLS": "1", "SSL_CERT_FILE": str(ca)})
        assert f"not made for '{bad}'" in enactl(*wrong, "--ca", ca, expect=1).stderr


def test_an_expired_certificate_is_refused(start_daemon, credentials, tmp_path):
    expired = tmp_path / "expired.pem"
    sign = ["x509", "-in", credentials.certificate, "-key", credentials.key, "-days", "-1"]
    assert run_program("openssl", *sign, "-out", expired).returncode == 0
    daemon = start_daemon("--tls-cert", expired, "--tls-key", credentials.key)
    assert "expired" in daemon.log
    assert "has expired" in Enactl(daemon)("status", "--ca", expired, expect=1).stderr


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_versions_from_1_2_on_are_served(secured, credentials):
    def connect(version):
        context = credentials.client_context()
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.minimum_version = context.maximum_version = version
        return Client(*secured.endpoint, context)

    for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
        with connect(version) as client:
            assert client.call("authenticate", token=credentials.token("admin")).name == "admin"
    with pytest.raises(ssl.SSLError, match="PROTOCOL_VERSION"):
        connect(ssl.TLSVersion.TLSv1_1)


def test_calls_may_be_pipelined_behind_the_token(secured, credentials):
    client = secured.connect(None)
    first = client.send("authenticate", token=credentials.token("admin"))
    large = client.send("imprint", episodes=[run("A B " * 20000 + "C")])
    plans = [client.send("plan_step", node="B", goals=["C"]) for _ in range(50)]
    assert client.result("authenticate", first).name == "admin"
    assert client.result("imprint", large).added == 1
    assert {client.result("plan_step", each).next_node for each in plans} == {"C"}


def test_frames_of_megabytes_pass_both_ways(secured):
    nodes = [f"{number % 977:0250}" for number in range(12000)]
    enactl = Enactl(secured)
    enactl("import", "-", stdin='{"nodes": ["%s"]}\n' % '", "'.join(nodes))
    assert enactl.json("episodes")["episodes"][0]["nodes"] == nodes
    assert secured.client.episodes()[0].nodes == nodes


def test_off_loopback_it_starts_only_with_tls_and_tokens(network, credentials, tmp_path):
    db = tmp_path / "site.db"
    for host in (ADDRESS, "0.0.0.0", "[::]"):
        for options in ([], credentials.tls_options, ["--tokens", credentials.tokens]):
            result = run_program(*network, ENAD, "--db", db, "--listen", f"{host}:0", *options)
            assert result.returncode == 2
            assert "enactl credentials init" in result.stderr and "--insecure" in result.stderr
    assert not db.exists()


def test_the_safe_way_works_off_loopback(network, start_daemon, tmp_path):
    credentials = Credentials(tmp_path / "credentials", ADDRESS)
    daemon = start_daemon(credentials=credentials, launcher=network, host=ADDRESS)
    assert Enactl(daemon).json("whoami") == {"name": "admin", "role": "admin"}
    assert "open to the network" not in daemon.log


def test_a_token_crosses_a_network_in_clear_only_on_request(network, start_daemon, credentials):
    options = ["--insecure", "--tokens", credentials.tokens]
    daemon = start_daemon(*options, launcher=network, host="0.0.0.0")
    assert "without TLS" in daemon.log
    env = {"ENAD_TOKEN": credentials.token("admin")}
    far, near = (["whoami", f"--server={host}:{daemon.port}"] for host in (ADDRESS, "127.0.0.1"))
    enactl = Enactl(daemon)
    assert "will not send the token" in enactl(*far, env=env, expect=1).stderr
    assert "admin" in enactl(*far, "--cleartext-token", env=env).stdout
    assert "admin" in enactl(*near, env=env).stdout
