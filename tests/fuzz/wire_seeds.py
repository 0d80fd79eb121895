"""What a client sends on a connection, after a byte that seeds how it is cut up."""

import contextlib
import ssl

from harness import http2, pb
from harness.grpc_client import HEALTH_CHECK, HEALTH_WATCH, METHODS, ReflectionRequest, path
from harness.http2 import Kind, message, number_frame, request

from .frame_seeds import CONVERSATIONS, frame_seeds

REFLECTION = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
QUESTIONS = [
    {"list_services": ""},
    {"file_containing_symbol": "grpc.health.v1.Health"},
    {"file_by_filename": "enad/v1/enad.proto"},
    {"all_extension_numbers_of_type": "enad.v1.Episode"},
]


def as_grpc(requests):
    data = http2.opening()
    for number, fields in enumerate(requests):
        (call,) = fields
        body = message(getattr(pb.Request(**fields), call))
        data += request(2 * number + 1, path(METHODS[call]), body, {"grpc-timeout": "9S"})
    return data


def streams_with_a_small_window():
    questions = b"".join(message(ReflectionRequest(**question)) for question in QUESTIONS)
    return b"".join(
        [
            http2.opening(stream_window=4),
            request(1, HEALTH_CHECK, message(b""), {"authorization": "Bearer token"}),
            request(3, HEALTH_WATCH, message(b"")),
            request(5, path("WatchInhibitions"), message(b""), {"grpc-timeout": "50u"}),
            request(7, path("WatchInhibitions"), message(b"")),
            request(9, REFLECTION, questions),
            request(11, path("InhibitNode"), message(pb.InhibitNodeRequest(node="A"))),
            http2.headers(13, path("Imprint")) + http2.frame(Kind.DATA, 13, b"\0\0\1\0\0"),
            *(number_frame(Kind.WINDOW_UPDATE, stream, 1 << 20) for stream in (1, 7, 9)),
            http2.cancel(11),
            http2.frame(Kind.PING, 0, bytes(8)),
        ]
    )


def wire_seeds():
    seeds = [*frame_seeds(), *map(as_grpc, CONVERSATIONS.values())]
    seeds += [streams_with_a_small_window()] * 4
    return [bytes([number]) + seed for number, seed in enumerate(seeds)]


def client_hello(version):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.maximum_version = version
    context.set_alpn_protocols(["http/1.1", "h2"])
    sent = ssl.MemoryBIO()
    with contextlib.suppress(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), sent, server_hostname="localhost").do_handshake()
    return sent.read()


def tls_seeds():
    """A first byte that is a multiple of 4 has the rest sent without TLS."""
    hellos = map(client_hello, [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
    return [*wire_seeds(), *(b"\0" + hello for hello in hellos)]
