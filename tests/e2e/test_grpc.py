"""gRPC, through stock clients."""

import contextlib
import json
import shutil
import signal
import socket

import grpc
import pytest
from google.protobuf import descriptor_pb2

from fuzz.frame_seeds import CONVERSATIONS
from harness import PATIENCE_SECONDS, CallError, pb, run_program, wait_until
from harness.grpc_client import METHODS, PLANNER, GrpcClient, HealthResponse, path, request_type
from support import run

Code = grpc.StatusCode
SERVING = HealthResponse.SERVING


@pytest.fixture
def connect():
    with contextlib.ExitStack() as channels:
        yield lambda *arguments: channels.enter_context(GrpcClient(*arguments))


@pytest.fixture
def robot(daemon, connect):
    return connect(daemon)


@contextlib.contextmanager
def failing(code, words=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code() == code, caught.value
    assert words in caught.value.details()


def closed_nodes(watch):
    return [inhibition.node for inhibition in next(watch).inhibitions]


def test_both_framings_share_one_memory_and_give_the_same_answer(robot, client):
    (episode_id,) = robot.call("Imprint", episodes=[run("A B C")]).episode_ids
    request = pb.PlanStepRequest(node="A", goals=["C"], want_route=True)
    answer, plain_answer = robot.call("PlanStep", request), client.call("plan_step", request)
    assert (answer.action, answer.episode_ids) == ("B", [episode_id])
    assert robot.call("Explain", decision_id=plain_answer.decision_id).episode_ids == [episode_id]
    answer.decision_id = plain_answer.decision_id
    assert answer == plain_answer
    assert client.status().connections == 2


def test_every_call_ends_as_it_does_in_a_frame(start_daemon, connect):
    plain, robot = start_daemon().client, connect(start_daemon())
    requests = [each.items() for requests in CONVERSATIONS.values() for each in requests]
    made = set()
    for ((call, fields),) in requests:
        if call == "watch_inhibitions":
            continue
        message = request_type(METHODS[call])(**fields)
        expected = 0
        try:
            plain.call(call, message)
        except CallError as error:
            expected = error.code
        assert robot.start(METHODS[call], message).code().value[0] == expected, call
        made.add(METHODS[call])
    assert made == set(PLANNER.methods_by_name) - {"WatchInhibitions"}


def test_error_codes_are_the_grpc_statuses_of_the_same_meaning():
    statuses = {
        "UNSPECIFIED": Code.OK,
        "OUTCOME_UNKNOWN": Code.UNKNOWN,
        "CONFLICT": Code.ALREADY_EXISTS,
        "LIMIT_EXCEEDED": Code.RESOURCE_EXHAUSTED,
        "UNKNOWN_CALL": Code.UNIMPLEMENTED,
        "STORAGE": Code.UNAVAILABLE,
    }
    for name, number in pb.ErrorCode.items():
        name = name.removeprefix("ERROR_CODE_")
        assert (statuses.get(name) or Code[name]).value[0] == number, name


def test_an_error_keeps_its_text_whatever_the_names(robot, client):
    request = pb.RenameNodeRequest(node="100% Süd\r\ngrpc-status: 0 🤖", new_name="B")
    with pytest.raises(CallError) as plain:
        client.call("rename_node", request)
    assert request.node in plain.value.message
    with failing(Code.NOT_FOUND, plain.value.message):
        robot.call("RenameNode", request)


@pytest.mark.parametrize("method", [path("Fly"), path(""), "/enad.v1.Planners/PlanStep", "/"])
def test_an_unknown_method_is_unimplemented(robot, method):
    with failing(Code.UNIMPLEMENTED, method):
        robot.channel.unary_unary(method)(b"")


def test_compression_is_refused_by_name(robot):
    options = {"compression": grpc.Compression.Gzip}
    with failing(Code.UNIMPLEMENTED, "compress"):
        robot.call("Imprint", episodes=[run("A B " * 500)], options=options)
    assert robot.call("GetStatus").episodes == 0


def test_large_messages_pass_both_ways_side_by_side(secured, connect):
    robot = connect(secured)
    episodes = [{"nodes": [f"{n}{i % 50:0250}" for i in range(12_000)]} for n in range(7)]
    imprints = [robot.start("Imprint", episodes=[episode]) for episode in episodes]
    reads = [robot.start("GetEpisode", episode_id=one.result().episode_ids[0]) for one in imprints]
    assert [read.result().episode.nodes for read in reads] == [each["nodes"] for each in episodes]


def test_a_message_over_the_limit_is_refused_and_the_connection_lives(robot):
    with failing(Code.RESOURCE_EXHAUSTED, str(16 << 20)):
        robot.call("Imprint", episodes=[{"key": "k" * (16 << 20)}])
    assert robot.health() == SERVING


def test_more_calls_than_streams_all_finish(robot):
    imprints = [robot.start("Imprint", episodes=[run(f"A {number}")]) for number in range(300)]
    ids = [imprint.result().episode_ids[0] for imprint in imprints]
    reads = [robot.start("GetEpisode", episode_id=each) for each in ids]
    assert [read.result().episode.nodes[1] for read in reads] == [str(n) for n in range(300)]


def test_several_watches_share_a_connection_and_end_apart(robot, client):
    first, second = (robot.start("WatchInhibitions") for _ in range(2))
    assert closed_nodes(first) == closed_nodes(second) == []
    inhibition_id = robot.call("InhibitNode", node="A").inhibition_id
    assert closed_nodes(first) == closed_nodes(second) == ["A"]
    first.cancel()
    client.call("renew", inhibition_id=inhibition_id, ttl_seconds=0.05)
    wait_until(lambda: closed_nodes(second) == [], "the expiry is sent")


def test_health_knows_the_planner_and_the_whole_server(robot):
    assert robot.health() == robot.health("enad.v1.Planner") == SERVING
    with failing(Code.NOT_FOUND):
        robot.health("other")
    assert next(robot.watch_health("other")).status == HealthResponse.SERVICE_UNKNOWN


def test_a_stop_is_announced_and_ends_the_streams(daemon, robot):
    health, closures = robot.watch_health(), robot.start("WatchInhibitions")
    assert next(health).status == SERVING and closed_nodes(closures) == []
    daemon.process.send_signal(signal.SIGTERM)
    assert next(health).status == HealthResponse.NOT_SERVING
    for stream in health, closures:
        with failing(Code.UNAVAILABLE, "stopping"):
            next(stream)
    assert daemon.process.wait(PATIENCE_SECONDS) == 0


def test_only_health_needs_no_token(secured, connect):
    stranger = connect(secured, None)
    assert stranger.health() == SERVING
    with failing(Code.UNAUTHENTICATED, "authorization: Bearer"):
        stranger.call("GetStatus")
    with failing(Code.UNAUTHENTICATED):
        stranger.reflect({"list_services": ""})
    stranger.call("GetStatus", options={"metadata": stranger.bearer("admin")})
    # The token of an earlier call counts for nothing.
    for metadata in [], [("authorization", "Bearer wrong")], [("authorization", "Basic a")]:
        with failing(Code.UNAUTHENTICATED):
            stranger.call("Imprint", episodes=[run("A B")], options={"metadata": metadata})
    assert secured.client.status().episodes == 0


def test_each_call_has_the_name_and_role_of_its_own_token(secured, credentials, connect):
    credentials.add("amr-7", "robot")
    admin = connect(secured)
    as_robot = {"metadata": admin.bearer("amr-7")}
    assert admin.call("Authenticate").name == "admin"
    assert admin.call("Authenticate", options=as_robot).role == pb.ROLE_ROBOT
    with failing(Code.PERMISSION_DENIED, "robot"):
        admin.call("ForgetEpisodes", everything=True, options=as_robot)
    (episode_id,) = admin.call("Imprint", episodes=[run("A B")], options=as_robot).episode_ids
    assert secured.client.episode(episode_id).author == "amr-7"
    assert admin.call("ForgetEpisodes", everything=True).forgotten == 1


def test_revocation_ends_the_streams_of_that_token_alone(secured, credentials, connect):
    credentials.add("amr-7", "robot")
    admin = connect(secured)
    as_robot = {"metadata": admin.bearer("amr-7")}
    kept, revoked = admin.start("WatchInhibitions"), admin.start("WatchInhibitions", None, as_robot)
    assert closed_nodes(kept) == closed_nodes(revoked) == []
    credentials.revoke("amr-7")
    with failing(Code.UNAUTHENTICATED, "revoked"):
        next(revoked)
    with failing(Code.UNAUTHENTICATED, "revoked"):
        admin.call("GetStatus", options=as_robot)
    admin.call("InhibitNode", node="A")
    assert closed_nodes(kept) == ["A"]


def test_a_stranger_gives_way_and_a_robot_does_not(start_daemon, credentials, connect):
    daemon = start_daemon("--max-connections", 2, credentials=credentials)
    closures = connect(daemon).start("WatchInhibitions")
    assert closed_nodes(closures) == []
    health = connect(daemon, None).watch_health()
    assert next(health).status == SERVING
    daemon.client.inhibit("A")
    assert closed_nodes(closures) == ["A"]
    with failing(Code.UNAVAILABLE):
        next(health)


def test_a_newcomer_finds_the_daemon_unavailable_while_all_places_are_in_use(start_daemon, connect):
    daemon = start_daemon("--max-connections", 1)
    robot = connect(daemon)
    robot.call("GetStatus")
    with failing(Code.UNAVAILABLE):
        connect(daemon).health()
    assert robot.call("GetStatus").episodes == 0


def test_a_client_without_tls_does_not_get_far_enough_to_send_its_token(secured):
    with grpc.insecure_channel(secured.address, [("grpc.enable_http_proxy", 0)]) as channel:
        with failing(Code.UNAVAILABLE, "failed to connect"):
            channel.unary_unary(path("GetStatus"))(b"", timeout=PATIENCE_SECONDS)


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_gives_the_schema(robot, version):
    symbols = ["Planner", "Planner.PlanStep", "Episode", "Episode.nodes", "Rule", "RULE_GUIDED"]
    services, by_name, *by_symbol = robot.reflect(
        {"list_services": ""},
        {"file_by_filename": "enad/v1/enad.proto"},
        *({"file_containing_symbol": f"enad.v1.{symbol}"} for symbol in symbols),
        version=version,
    )
    listed = {service.name for service in services.list_services_response.service}
    assert {"enad.v1.Planner", "grpc.health.v1.Health"} < listed
    assert all(
        each.file_descriptor_response == by_name.file_descriptor_response for each in by_symbol
    )
    (encoded,) = by_name.file_descriptor_response.file_descriptor_proto
    served = descriptor_pb2.FileDescriptorProto.FromString(encoded)
    assert served.name == "enad/v1/enad.proto"
    assert [each.name for each in served.message_type] == list(pb.DESCRIPTOR.message_types_by_name)


def test_reflection_says_what_it_lacks_and_goes_on(robot):
    questions = [
        {"file_by_filename": "enad.proto"},
        {"file_containing_symbol": "enad.v1.Nothing"},
        {"file_containing_extension": {"containing_type": "enad.v1.Episode"}},
        {"all_extension_numbers_of_type": "x" * 2000},
    ]
    # Together they are more than the stream's first window.
    answers = robot.reflect(*questions * 40)
    assert [each.error_response.error_code for each in answers] == [pb.ERROR_CODE_NOT_FOUND] * 160


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not on PATH")
@pytest.mark.parametrize("is_secured", [False, True])
def test_grpcurl_needs_no_proto_file(start_daemon, credentials, is_secured):
    daemon = start_daemon(credentials=credentials if is_secured else None)
    token = f"authorization: Bearer {credentials.token('admin')}"
    access = ["-cacert", credentials.certificate, "-H", token] if is_secured else ["-plaintext"]

    def grpcurl(*words, data=None):
        options = ["-d", json.dumps(data)] if data else []
        return run_program("grpcurl", *access, *options, daemon.address, *words)

    assert "enad.v1.Planner" in grpcurl("list").stdout.split()
    assert "// Chooses the next action" in grpcurl("describe", "enad.v1.Planner").stdout
    assert json.loads(grpcurl("grpc.health.v1.Health/Check").stdout) == {"status": "SERVING"}
    stored = grpcurl("enad.v1.Planner/Imprint", data={"episodes": [{"nodes": ["A", "B"]}]})
    plan = grpcurl("enad.v1.Planner/PlanStep", data={"node": "A", "goals": ["B"]})
    assert json.loads(plan.stdout)["episodeIds"] == json.loads(stored.stdout)["episodeIds"]
    refusal = grpcurl("enad.v1.Planner/PlanStep", data={"node": "A"}).stderr
    assert "InvalidArgument" in refusal and "goals is empty" in refusal


def test_a_browser_is_told_what_this_is(daemon):
    with socket.create_connection(daemon.endpoint, PATIENCE_SECONDS) as browser:
        browser.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        with browser.makefile() as reply:
            text = reply.read()
    assert text.startswith("HTTP/1.1 505 ") and "gRPC" in text
