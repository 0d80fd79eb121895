"""HTTP/2 by hand, for what a stock gRPC client would never send."""

import collections
import ctypes
import dataclasses
import enum
import itertools
import struct
import urllib.parse

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
END_STREAM, ACK, END_HEADERS = 1, 1, 4
MAX_PAYLOAD_BYTES, FIRST_WINDOW_BYTES, LARGEST_WINDOW_BYTES = 16_384, 65_535, 2**31 - 1
CANCEL, REFUSED_STREAM, ENHANCE_YOUR_CALM = 8, 7, 11

Kind = enum.IntEnum(
    "Kind", "DATA HEADERS PRIORITY RST_STREAM SETTINGS PUSH PING GOAWAY WINDOW_UPDATE", start=0
)


def frame(kind, stream_id, payload=b"", flags=0):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream_id) + payload


def number_frame(kind, stream_id, number):
    return frame(kind, stream_id, struct.pack(">I", number))


def cancel(stream_id):
    return number_frame(Kind.RST_STREAM, stream_id, CANCEL)


def opening(stream_window=LARGEST_WINDOW_BYTES):
    """The connection's own window never fills."""
    return (
        PREFACE
        + frame(Kind.SETTINGS, 0, struct.pack(">HI", 4, stream_window))
        + number_frame(Kind.WINDOW_UPDATE, 0, LARGEST_WINDOW_BYTES - FIRST_WINDOW_BYTES)
    )


def literal(text):
    """An HPACK string without Huffman coding."""
    data = text.encode()
    if len(data) < 127:
        return bytes([len(data)]) + data
    rest = len(data) - 127
    return bytes([127, rest & 127 | 128, rest >> 7]) + data


def headers(stream_id, path, extra=None, flags=0):
    fields = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost"}
    fields |= {"content-type": "application/grpc", "te": "trailers", **(extra or {})}
    block = b"".join(b"\0" + literal(name) + literal(value) for name, value in fields.items())
    return frame(Kind.HEADERS, stream_id, block, END_HEADERS | flags)


def message(content, flag=0):
    data = content if isinstance(content, bytes) else content.SerializeToString()
    return struct.pack(">BI", flag, len(data)) + data


def request(stream_id, path, body, extra=None):
    return headers(stream_id, path, extra) + frame(Kind.DATA, stream_id, body, END_STREAM)


class HeaderDecoder:
    """nghttp2's, since Debian's Python has none."""

    class Field(ctypes.Structure):
        _fields_ = [
            *((name, ctypes.c_void_p) for name in ("name", "value")),
            *((name, ctypes.c_size_t) for name in ("name_length", "value_length")),
            ("flags", ctypes.c_uint8),
        ]

    FINAL, EMIT = 1, 2

    def __init__(self):
        self._library, self._state = ctypes.CDLL("libnghttp2.so.14"), ctypes.c_void_p()
        self._library.nghttp2_hd_inflate_new(ctypes.byref(self._state))

    def decode(self, block):
        fields, field, flags = {}, self.Field(), ctypes.c_int()
        while not flags.value & self.FINAL:
            results = ctypes.byref(field), ctypes.byref(flags)
            used = self._library.nghttp2_hd_inflate_hd2(
                self._state, *results, block, ctypes.c_size_t(len(block)), 1
            )
            assert used >= 0
            block = block[used:]
            if flags.value & self.EMIT:
                name = ctypes.string_at(field.name, field.name_length).decode()
                fields[name] = ctypes.string_at(field.value, field.value_length).decode("ascii")
        self._library.nghttp2_hd_inflate_end_headers(self._state)
        return fields


@dataclasses.dataclass
class Stream:
    """What the daemon has sent on it."""

    fields: dict = dataclasses.field(default_factory=dict)
    data: bytearray = dataclasses.field(default_factory=bytearray)
    window: int = FIRST_WINDOW_BYTES
    reset: int | None = None
    is_over: bool = False

    @property
    def status(self):
        return int(self.fields["grpc-status"])

    @property
    def explanation(self):
        return urllib.parse.unquote(self.fields["grpc-message"])

    @property
    def messages(self):
        """Those that have come whole."""
        found, at = [], 5
        while at <= len(self.data) >= (end := at + int.from_bytes(self.data[at - 4 : at], "big")):
            found.append(bytes(self.data[at:end]))
            at = end + 5
        return found


class Http2Client:
    def __init__(self, daemon, stream_window=LARGEST_WINDOW_BYTES):
        self.socket = daemon.connect(None).socket
        self.streams = collections.defaultdict(Stream)
        self.new_id = itertools.count(1, 2).__next__
        self.goaway_code = None
        self.is_closed = False
        self._pings_answered = 0
        self._input = bytearray()
        self._decoder = HeaderDecoder()
        self.send(opening(stream_window))

    def send(self, data):
        self.socket.sendall(data)

    def start(self, path, content, extra=None):
        """Returns the stream's ID."""
        stream_id = self.new_id()
        self.send(request(stream_id, path, message(content), extra))
        return stream_id

    def send_data(self, stream_id, data, flags=END_STREAM):
        """It does not wait for the window."""
        for at in range(0, len(data), MAX_PAYLOAD_BYTES):
            self.send(frame(Kind.DATA, stream_id, data[at : at + MAX_PAYLOAD_BYTES]))
        self.send(frame(Kind.DATA, stream_id, flags=flags))

    def finish(self, stream_id):
        self.read_until(lambda: self.streams[stream_id].is_over)
        return self.streams[stream_id]

    def call(self, path, content, extra=None):
        return self.finish(self.start(path, content, extra))

    def sync(self):
        """Returns once the daemon has read all that was sent, and has had a turn since."""
        for _ in range(2):
            wanted = self._pings_answered + 1
            self.send(frame(Kind.PING, 0, bytes(8)))
            self.read_until(lambda: self._pings_answered >= wanted)

    def read_until(self, condition):
        while not condition():
            assert not self.is_closed, "the daemon closed the connection"
            length = int.from_bytes(self._input[:3], "big")
            if len(self._input) >= 9 + length:
                self._take(*struct.unpack_from(">BBI", self._input, 3), self._input[9 : 9 + length])
                del self._input[: 9 + length]
                continue
            try:
                received = self.socket.recv(1 << 16)
            except ConnectionResetError:
                received = b""
            self._input += received
            self.is_closed = not received

    def read_to_end(self):
        self.read_until(lambda: self.is_closed)

    def _take(self, kind, flags, stream_id, payload):
        stream, number = self.streams[stream_id], int.from_bytes(payload[:4], "big")
        if kind == Kind.HEADERS:
            stream.fields |= self._decoder.decode(bytes(payload))
        elif kind == Kind.DATA:
            stream.data += payload
        elif kind == Kind.RST_STREAM:
            stream.reset, stream.is_over = number, True
        elif kind == Kind.WINDOW_UPDATE:
            stream.window += number
        elif kind == Kind.GOAWAY:
            self.goaway_code = int.from_bytes(payload[4:8], "big")
        self._pings_answered += kind == Kind.PING
        stream.is_over |= kind in (Kind.HEADERS, Kind.DATA) and bool(flags & END_STREAM)
