"""Runs the benchmark's C programs."""

import contextlib
import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness import BUILD_DIR, ENACTL, frame, pb, run_program

TOOLS = BUILD_DIR / "tests" / "bench"
BATCH = 2000
LONGEST_SECONDS = 900


class Timings(NamedTuple):
    """In seconds, by the monotonic clock."""

    starts: np.ndarray
    ends: np.ndarray
    replies: list

    @property
    def latencies(self):
        return self.ends - self.starts

    @property
    def seconds(self):
        return self.ends.max() - self.starts.min()


def encode(call, message):
    request = pb.Request(**{call: message})
    getattr(request, call).SetInParent()
    return frame(request)


def convert(runs, path, *arguments):
    with open(runs, "rb") as source, open(path, "wb") as target:
        subprocess.run(
            [TOOLS / "convert", *map(str, arguments)], stdin=source, stdout=target, check=True
        )
    return path


def time_command(daemon, *arguments, repeats=1):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run_program(
            ENACTL, "--server", daemon.address, *arguments, timeout=LONGEST_SECONDS
        )
        seconds.append(time.perf_counter() - start)
        assert result.returncode == 0, result.stderr
    return np.median(seconds)


def read_replies(path):
    data, at, replies = path.read_bytes(), 0, {}
    while at < len(data):
        number, length = struct.unpack_from("<II", data, at)
        replies[number] = pb.Response.FromString(data[at + 8 : at + 8 + length])
        at += 8 + length
    return [replies[number] for number in sorted(replies)]


@contextlib.contextmanager
def driving(server, requests, connections=1, depth=1, rate=0, seconds=LONGEST_SECONDS, keep=False):
    """Drives in the background. The list that it yields gets the Timings at the end.

    `requests` is a list of encoded ones, or the path of a file of them.
    """
    with tempfile.TemporaryDirectory() as directory:
        times, replies = Path(directory, "times"), Path(directory, "replies")
        if not isinstance(requests, Path):
            encoded = b"".join(struct.pack("<I", len(request)) + request for request in requests)
            requests = Path(directory, "requests")
            requests.write_bytes(encoded)
        protocol = getattr(server, "protocol", "enad") + ("+tls" if server.credentials else "")
        settings = [protocol, server.port, connections, depth, rate, seconds, requests, times]
        outcome = []
        with subprocess.Popen([TOOLS / "drive", *map(str, settings + [replies] * keep)]) as process:
            yield outcome
        assert process.returncode == 0, "the driver failed"
        starts, ends = np.fromfile(times, dtype=np.int64).reshape(-1, 2).T / 1e9
        outcome.append(Timings(starts, ends, read_replies(replies) if keep else []))


def drive(server, requests, **settings):
    with driving(server, requests, **settings) as outcome:
        pass
    return outcome[0]


@contextlib.contextmanager
def apart(*servers):
    """Puts the servers' main threads on one core and the driver on another, as a robot is never on
    its gateway's core. Left alone, the scheduler does so in some runs and not in others."""
    cores = os.sched_getaffinity(0)
    pids = [server.process.pid for server in servers]
    try:
        for pid in pids:
            os.sched_setaffinity(pid, {max(cores)})
        os.sched_setaffinity(0, {min(cores)})
        yield
    finally:
        for pid in [0, *pids]:
            os.sched_setaffinity(pid, cores)
