"""gRPC frame by frame: broken clients, deadlines, fairness and back-pressure."""

import contextlib
import signal
import socket
import struct

import pytest

from faults.switchboard import Fault, Operation
from harness import PATIENCE_SECONDS, http2, pb, wait_until
from harness.grpc_client import HEALTH_CHECK, path
from harness.http2 import (
    END_STREAM,
    Http2Client,
    Kind,
    cancel,
    frame,
    headers,
    message,
    number_frame,
)
from support import INVALID, TOO_MUCH, names, run

OK, DEADLINE_EXCEEDED, UNIMPLEMENTED, INTERNAL = 0, 4, 12, 13
MIB = 1 << 20
IMPRINT = pb.ImprintRequest(episodes=[run("X Y")])


@pytest.fixture
def raw(daemon):
    return Http2Client(daemon)


def is_healthy(raw):
    return raw.call(HEALTH_CHECK, b"").messages == [b"\x08\x01"]


def test_a_message_may_be_cut_anywhere(raw, client):
    data = headers(1, path("Imprint"))
    data += b"".join(frame(Kind.DATA, 1, bytes([byte])) for byte in message(IMPRINT))
    for byte in data + frame(Kind.DATA, 1, flags=END_STREAM):
        raw.send(bytes([byte]))
        client.status()
    assert pb.ImprintResponse.FromString(*raw.finish(1).messages).added == 1


def test_a_bad_request_ends_its_stream_and_changes_nothing(daemon, guarded):
    raw, good = Http2Client(daemon), message(IMPRINT)
    for body, extra, status, words in [
        (b"", {}, INTERNAL, "whole message"),
        (good[:3], {}, INTERNAL, "whole message"),
        (good[:-1], {}, INTERNAL, "whole message"),
        (good * 2, {}, INTERNAL, "one message"),
        (message(b"\xff\xff"), {}, INVALID, "ImprintRequest"),
        (good.replace(b"X", b"\0"), {}, INVALID, "NUL"),
        (message(IMPRINT, flag=1), {"grpc-encoding": "gzip"}, UNIMPLEMENTED, "compress"),
        (b"\0\xff\xff\xff\xff", {}, TOO_MUCH, "limit"),
        (good, {"grpc-timeout": "0n"}, DEADLINE_EXCEEDED, "deadline"),
        *(
            (good, {"grpc-timeout": timeout}, INTERNAL, "grpc-timeout")
            for timeout in ["", "5", "S", "-1S", "1x", "1SS", "123456789S"]
        ),
    ]:
        stream_id = raw.new_id()
        raw.send(http2.request(stream_id, path("Imprint"), body, extra))
        stream = raw.finish(stream_id)
        assert (stream.status, words in stream.explanation) == (status, True), (body, extra)
    assert raw.call(path("GetStatus"), b"", {"grpc-timeout": "99999999H"}).status == OK


@pytest.mark.parametrize(
    "extra",
    [{":method": "GET"}, {"content-type": "text/plain"}, {"content-type": "application/grpc+json"}],
)
def test_what_is_not_grpc_gets_an_http_error(raw, client, extra):
    stream = raw.call(path("Imprint"), IMPRINT, extra)
    assert stream.fields[":status"] == "415" and b"gRPC" in stream.data
    assert client.status().episodes == 0


def test_too_much_metadata_ends_only_that_stream(raw):
    padding = {f"x-{number}": "y" for number in range(500)}
    assert raw.call(HEALTH_CHECK, b"", padding).reset == http2.ENHANCE_YOUR_CALM
    assert is_healthy(raw)


def test_a_client_that_is_refused_while_sending_is_told_to_stop(raw):
    raw.send(headers(1, path("Imprint")) + frame(Kind.DATA, 1, b"\0\x7f\0\0\0"))
    raw.read_until(lambda: raw.streams[1].reset is not None)
    assert (raw.streams[1].status, raw.streams[1].reset) == (TOO_MUCH, 0)


@pytest.mark.parametrize(
    "nonsense",
    [
        frame(Kind.DATA, 0, b"x"),
        frame(Kind.HEADERS, 1, b"\xff" * 9, http2.END_HEADERS),
        frame(Kind.SETTINGS, 0, b"x"),
        headers(2, HEALTH_CHECK),
    ],
)
def test_broken_http2_ends_the_connection_with_a_reason(raw, nonsense):
    raw.send(nonsense)
    raw.read_to_end()
    assert raw.goaway_code


def test_streams_beyond_the_limit_are_refused_for_a_retry(raw):
    watches = [raw.start(path("WatchInhibitions"), b"") for _ in range(128)]
    assert raw.call(HEALTH_CHECK, b"").reset == http2.REFUSED_STREAM
    raw.send(cancel(watches[0]))
    assert is_healthy(raw)


def test_the_daemon_itself_ends_a_call_at_its_deadline(raw):
    stalled = raw.new_id()
    raw.send(headers(stalled, path("Imprint"), {"grpc-timeout": "20m"}))
    watch = raw.start(path("WatchInhibitions"), b"", {"grpc-timeout": "50000u"})
    assert raw.finish(stalled).status == raw.finish(watch).status == DEADLINE_EXCEEDED


@pytest.fixture
def long_tour(client):
    """It takes many seconds."""
    aisle = names(100_000)
    client.imprint({"nodes": aisle}, {"nodes": aisle[::-1]}, run("A B", tags=["near"]))
    goals = aisle[1 :: len(aisle) // 255][:256]
    return pb.PlanStepRequest(node="0", goals=goals, visit_all=True, want_route=True)


def plans(client):
    """How many have ended, and how many of those were given up."""
    (metrics,) = (each for each in client.call("get_metrics").calls if each.call == "plan_step")
    given_up = sum(error.count for error in metrics.errors if error.code == pb.ERROR_CODE_CANCELLED)
    return metrics.latency.total_count, given_up


def test_slow_plans_hold_up_nothing_else_and_stop_when_given_up(daemon, client, long_tour):
    raw = Http2Client(daemon)
    # With a departure, its answer stays ready when the minute turns.
    near = pb.PlanStepRequest(node="A", goals=["B"], context={"all": ["near"]}, depart_us=1)
    client.call("plan_step", near)
    tours = [raw.start(path("PlanStep"), long_tour) for _ in range(20)]
    assert is_healthy(raw)
    assert raw.call(path("PlanStep"), near).status == OK
    assert raw.call(path("Imprint"), IMPRINT).status == OK
    # This needs a worker, so the tours have not taken them all.
    assert client.explain(client.call("plan_step", near).decision_id).episode_ids
    assert not any(raw.streams[tour].is_over for tour in tours)

    raw.send(b"".join(cancel(tour) for tour in tours))
    wait_until(lambda: plans(client) == (3 + 2, 2), "the two that had begun are given up")
    assert (
        raw.call(path("PlanStep"), long_tour, {"grpc-timeout": "300m"}).status == DEADLINE_EXCEEDED
    )
    wait_until(lambda: plans(client)[1] == 3, "the deadline has stopped the plan")
    raw.start(path("PlanStep"), long_tour)
    raw.sync()
    raw.socket.shutdown(socket.SHUT_RDWR)
    wait_until(lambda: plans(client)[1] == 4, "leaving has stopped the plan")


def test_a_slow_watcher_skips_to_the_latest_and_holds_up_no_other_call(daemon, client):
    raw = Http2Client(daemon, stream_window=10)
    client.inhibit("first")
    watch = raw.start(path("WatchInhibitions"), b"")
    raw.read_until(lambda: raw.streams[watch].data)
    for node in names(30):
        client.inhibit(node)
    assert is_healthy(raw)
    raw.send(number_frame(Kind.WINDOW_UPDATE, watch, MIB))
    raw.read_until(lambda: len(raw.streams[watch].messages) >= 2)
    replies = map(pb.WatchInhibitionsResponse.FromString, raw.streams[watch].messages)
    assert [len(reply.inhibitions) for reply in replies] == [1, 31]


@pytest.fixture
def small_daemon(start_daemon):
    """A request may take 4 MiB, and all buffers together 16 MiB."""
    return start_daemon("--max-memory-mb", 128, env={"ASAN_OPTIONS": "quarantine_size_mb=0"})


def test_a_client_that_does_not_read_is_paused_and_loses_nothing(small_daemon):
    (episode_id,) = small_daemon.client.imprint({"nodes": ["a" * 250] * 2000})
    raw = Http2Client(small_daemon, stream_window=10)
    request = pb.GetEpisodeRequest(episode_id=episode_id)
    # The replies come to 50 MB.
    reads = [raw.start(path("GetEpisode"), request) for _ in range(100)]
    for _ in range(100):
        small_daemon.client.episode(episode_id)
    assert is_healthy(raw)
    assert 0 < sum(bool(raw.streams[read].data) for read in reads) < 6
    raw.send(frame(Kind.SETTINGS, 0, struct.pack(">HI", 4, MIB)))
    assert all(len(raw.finish(read).data) > 500_000 for read in reads)


def announce(raw, length):
    stream_id = raw.new_id()
    raw.send(headers(stream_id, path("Imprint")))
    raw.send(frame(Kind.DATA, stream_id, struct.pack(">BI", 0, length)))
    raw.sync()
    return stream_id


def test_large_requests_of_one_connection_take_turns(small_daemon):
    raw = Http2Client(small_daemon)
    first, second = announce(raw, 3 * MIB), announce(raw, 3 * MIB)
    assert raw.streams[first].window > 3 * MIB > raw.streams[second].window
    assert raw.call(path("Imprint"), IMPRINT).status == OK
    raw.send(cancel(first))
    raw.read_until(lambda: raw.streams[second].window > 3 * MIB)


def test_unfinished_messages_of_all_clients_together_are_bounded(small_daemon):
    modest = Http2Client(small_daemon)
    for _ in range(10):
        hoarder = Http2Client(small_daemon)
        with contextlib.suppress(ConnectionError):
            hoarder.send_data(announce(hoarder, 3 * MIB), bytes(3 * MIB - 1), flags=0)
    wait_until(lambda: small_daemon.client.status().connections <= 2 + 5, "hoarders are closed")
    assert is_healthy(modest)


def test_calls_that_are_cancelled_at_once_leave_nothing_behind(daemon, raw, client):
    client.imprint(run("A B"))
    decision = pb.ExplainRequest(decision_id=client.plan("A", "B").decision_id)
    for number in range(300):
        method, request = [("Imprint", IMPRINT), ("Explain", decision)][number % 2]
        stream_id = raw.start(path(method), request)
        if number % 3:
            raw.sync()
        raw.send(cancel(stream_id))
    assert raw.call(path("Explain"), decision).status == OK
    raw.socket.shutdown(socket.SHUT_RDWR)
    wait_until(lambda: client.status().connections == 1, "the connection is closed")


def test_a_few_thousand_cancellations_do_not_end_the_connection(raw):
    for _ in range(3000):
        stream_id = raw.new_id()
        raw.send(headers(stream_id, HEALTH_CHECK))
        raw.send(cancel(stream_id))
    assert is_healthy(raw) and raw.goaway_code is None


def test_a_call_that_is_cancelled_before_its_headers_harms_no_other(raw):
    """grpcio does this now and then, against the rules of HTTP/2."""
    raw.send(cancel(raw.new_id()))
    assert is_healthy(raw)


def test_a_write_under_way_at_a_stop_is_still_answered(start_daemon, board):
    daemon = start_daemon(env=board.env)
    raw = Http2Client(daemon)
    board.arm(Operation.SYNC, Fault.SLOW, lasting=False)
    imprint = raw.start(path("Imprint"), IMPRINT)
    wait_until(lambda: board.has_fired, "the commit has begun")
    daemon.process.send_signal(signal.SIGTERM)
    raw.read_to_end()
    assert (raw.streams[imprint].status, raw.goaway_code) == (OK, 0)
    assert daemon.process.wait(PATIENCE_SECONDS) == 0
