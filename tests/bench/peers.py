"""What a user might pick instead, each as a competent one would write it."""

import socket
import subprocess

import numpy as np
import redis
from scipy import sparse

from harness import wait_until

from .tools import BATCH, TOOLS
from .workloads import SHIFTS, edge_milliseconds

CITED = 16

VOTE_SCRIPT = f"""
redis.call('BITOP', 'AND', 'state', 'q:' .. ARGV[2], ARGV[3])
local best, utility = '', -1
for _, node in ipairs(redis.call('LRANGE', 'next:' .. ARGV[1], 0, -1)) do
    redis.call('BITOP', 'AND', 'terms', 'state', 'q:' .. node)
    local count = redis.call('BITCOUNT', 'terms')
    if count > utility then
        best, utility = node, count
        redis.call('RENAME', 'terms', 'winner')
    end
end
local reply, from = {{best, utility}}, 0
for _ = 1, math.min(utility, {CITED}) do
    from = redis.call('BITPOS', 'winner', 1, from, -1, 'BIT') + 1
    reply[#reply + 1] = from - 1
end
return reply
"""


class Vote:
    """The published outcome rule over a sparse Q."""

    def __init__(self, workload):
        nodes = np.concatenate([block.ravel() for block in workload.blocks])
        lengths = np.concatenate([np.full(*block.shape) for block in workload.blocks])
        rows = sparse.csr_matrix((np.ones(len(nodes), bool), nodes, np.append(0, lengths.cumsum())))
        self.q = rows.tocsc()
        self.q.sum_duplicates()
        self.contexts = [workload.shifts() == shift for shift in range(SHIFTS)]
        self.neighbours = {}
        for origin, end in workload.edges().tolist():
            self.neighbours.setdefault(origin, []).append(end)
        self._state = np.zeros(workload.episodes, bool)

    def column(self, node):
        return self.q.indices[self.q.indptr[node] : self.q.indptr[node + 1]]

    def choose(self, node, goal, shift):
        visitors = self.column(goal)
        self._state[visitors] = self.contexts[shift][visitors]
        terms = [self.column(end)[self._state[self.column(end)]] for end in self.neighbours[node]]
        self._state[visitors] = False
        winner = max(range(len(terms)), key=lambda index: len(terms[index]))
        return self.neighbours[node][winner], len(terms[winner]), terms[winner][-CITED:]


class Redis:
    protocol = "redis"

    def __init__(self, credentials=None):
        """With `credentials` it speaks TLS."""
        self.credentials = credentials

    def __enter__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        if self.credentials:
            options += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            options += ["--tls-cert-file", self.credentials.certificate]
            options += ["--tls-key-file", self.credentials.key]
        self.process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        self.client = redis.Redis(
            "127.0.0.1",
            self.port,
            ssl=bool(self.credentials),
            ssl_ca_certs=self.credentials and str(self.credentials.certificate),
        )
        wait_until(self._answers, "Redis answers")
        self._script = self.client.script_load(VOTE_SCRIPT)
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait()

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def load(self, vote):
        self.client.flushall()
        for shift, members in enumerate(vote.contexts):
            self.client.set(f"shift{shift}", np.packbits(members).tobytes())
        for node in range(vote.q.shape[1]):
            bits = np.zeros(vote.q.shape[0], bool)
            bits[vote.column(node)] = True
            self.client.set(f"q:{node}", np.packbits(bits).tobytes())
        for node, ends in vote.neighbours.items():
            self.client.rpush(f"next:{node}", *ends)

    def vote_command(self, node, goal, shift):
        return "EVALSHA", self._script, 0, int(node), int(goal), f"shift{shift}"

    @staticmethod
    def encode(*command):
        return b"".join(redis.Connection().pack_command(*command))


def time_igraph(workload, trips, as_matrix=False):
    """The seconds of each search, which stops at its goal; or of all starts to all goals."""
    edges = workload.edges()
    weights = edge_milliseconds(*edges.T) if workload.timed else np.ones(len(edges))
    numbers = [[len(edges), len(trips)], np.column_stack([edges, weights]), np.array(trips)[:, :2]]
    data = b"".join(np.array(part).astype(np.uint32).tobytes() for part in numbers)
    output = subprocess.run(
        [TOOLS / "igraph_peer", *["matrix"] * as_matrix],
        input=data,
        capture_output=True,
        check=True,
    )
    return np.array(output.stdout.split(), dtype=float) / 1e9


def time_sqlite(runs, database):
    with open(runs, "rb") as source:
        return float(
            subprocess.check_output([TOOLS / "sqlite_peer", database, str(BATCH)], stdin=source)
        )
