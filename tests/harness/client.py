"""A client of the framed protocol that shares no code with the product's."""

import itertools
import socket
import struct

from .programs import PATIENCE_SECONDS
from .schema import pb

HEADER = struct.Struct(">I")

# Few enough that the requests fit in the socket's buffers while the replies are still unread.
PIPELINE_WINDOW = 64


def frame(payload):
    """Frames a message, or any bytes."""
    if not isinstance(payload, bytes):
        payload = payload.SerializeToString()
    return HEADER.pack(len(payload)) + payload


class CallError(Exception):
    def __init__(self, error):
        super().__init__(f"{pb.ErrorCode.Name(error.code)}: {error.message}")
        self.code = error.code
        self.message = error.message


class Client:
    """One connection. Wherever a message is expected, a dict of its fields will do."""

    def __init__(self, host, port, tls=None):
        """`tls` is an ssl.SSLContext."""
        self.socket = socket.create_connection((host, port), timeout=PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=host)
        self._reader = self.socket.makefile("rb")
        self._request_ids = itertools.count(1)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self._reader.close()
        self.socket.close()

    def reset_on_close(self):
        """Makes it vanish as a crashed client does, without a goodbye."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def send_bytes(self, data):
        self.socket.sendall(data)

    def send(self, call, message=None, /, **fields):
        """Sends a request without waiting for the reply, and returns its ID."""
        request = pb.Request(id=next(self._request_ids), **{call: message or fields})
        getattr(request, call).SetInParent()
        self.send_bytes(frame(request))
        return request.id

    def receive(self):
        """The next Response, or None if the daemon has closed the connection."""
        try:
            header = self._reader.read(HEADER.size)
        except ConnectionResetError:
            return None
        if not header:
            return None
        (length,) = HEADER.unpack(header)
        payload = self._reader.read(length)
        assert len(payload) == length, "the reply was cut short"
        return pb.Response.FromString(payload)

    def result(self, call, request_id):
        """Receives the reply to a request sent earlier. An error reply raises CallError."""
        response = self.receive()
        if response is None:
            raise ConnectionError("the daemon closed the connection")
        assert response.id == request_id, response
        if response.HasField("error"):
            raise CallError(response.error)
        assert response.WhichOneof("result") == call, response
        return getattr(response, call)

    def call(self, call, message=None, /, **fields):
        return self.result(call, self.send(call, message, **fields))

    def pipeline(self, call, requests):
        """Makes one call for each request message, many at a time, and returns the results."""
        requests = iter(requests)
        results = []
        while window := list(itertools.islice(requests, PIPELINE_WINDOW)):
            request_ids = [self.send(call, message) for message in window]
            results += [self.result(call, request_id) for request_id in request_ids]
        return results

    def pages(self, call, **fields):
        pages = [self.call(call, **fields)]
        while token := pages[-1].next_page_token:
            pages.append(self.call(call, page_token=token, **fields))
        return pages

    def imprint(self, *episodes):
        """Returns the IDs."""
        return list(self.call("imprint", episodes=episodes).episode_ids)

    def plan(self, node, *goals, **fields):
        return self.call("plan_step", node=node, goals=goals, **fields)

    def route(self, node, *goals, **fields):
        """The nodes of the whole route, or None if there is none."""
        reply = self.plan(node, *goals, want_route=True, **fields)
        if reply.status == pb.STATUS_NO_ROUTE:
            return None
        return [node] + [step.next_node for step in reply.route]

    def inhibit(self, node, **fields):
        """Returns the ID."""
        return self.call("inhibit_node", node=node, **fields).inhibition_id

    def release(self, inhibition_id):
        return self.call("release", inhibition_id=inhibition_id)

    def explain(self, decision_id, **fields):
        return self.call("explain", decision_id=decision_id, **fields)

    def episode(self, episode_id):
        return self.call("get_episode", episode_id=episode_id).episode

    def episodes(self, **filters):
        pages = self.pages("list_episodes", **filters)
        return [episode for page in pages for episode in page.episodes]

    def inhibitions(self):
        return list(self.call("list_inhibitions").inhibitions)

    def status(self):
        return self.call("get_status")
