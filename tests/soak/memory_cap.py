"""./dev memory-cap: under RLIMIT_AS the daemon must refuse work instead of dying."""

import argparse
import contextlib
import itertools
import random
import resource
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import CallError, Client, Daemon, frame, pb

from .site import any_dock, any_node, job

MIB = 1 << 20
HOSTILE_CLIENTS = 24


@contextlib.contextmanager
def inherited_cap(mebibytes):
    """Processes started in the block keep the cap."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def assert_plans(client, rng):
    """Cold plans, since each avoids another node, and a closure."""
    for _ in range(5):
        reply = client.plan("start", "end", avoid=[any_node(rng)])
        assert reply.action == "end", reply
        client.plan(any_node(rng), any_dock(rng), avoid=[any_node(rng)], want_route=True)
    client.release(client.inhibit("end"))


def fill(client, rng):
    """Imprints ever new nodes until that is refused."""
    for batch in itertools.count():
        stored = client.status().episodes
        started = time.monotonic()
        try:
            client.imprint({"nodes": [f"{batch}/{node:060}" for node in range(20_000)]})
        except CallError as error:
            assert error.code == pb.ERROR_CODE_LIMIT_EXCEEDED, error
            print(
                f"An imprint was refused in {(time.monotonic() - started) * 1000:.0f} ms: {error}"
            )
            assert client.status().episodes == stored
            return
        assert_plans(client, rng)


def hostile_frames(cap_bytes):
    """Frames near the limit that decode to many times their size, and some that never end."""
    for size in 30_000, *(min(16 * MIB, cap_bytes // share) - 16 for share in (128, 64, 32)):
        for call, part in (
            ("imprint", b"\x0a\x00"),
            ("plan_step", b"\x12\x00"),
            ("imprint", b"\x78\x00"),
        ):
            field = pb.Request.DESCRIPTOR.fields_by_name[call].number
            length = bytes(size >> shift & 0x7F | 0x80 for shift in (0, 7, 14, 21)) + b"\0"
            whole = frame(bytes([field << 3 | 2]) + length + part * (size // 2))
            yield whole
        yield whole[:-1]
    yield frame(bytes(16 * MIB))


def pester(endpoint, frames, seed):
    """Counts what became of each frame."""
    outcomes = Counter()
    for data in random.Random(seed).sample(frames, len(frames)):
        with Client(*endpoint) as client:
            with contextlib.suppress(ConnectionError):
                client.send_bytes(data)
            if int.from_bytes(data[:4], "big") > len(data) - 4:
                outcomes["left unfinished"] += 1
            elif reply := client.receive():
                assert reply.HasField("error"), reply
                outcomes[pb.ErrorCode.Name(reply.error.code)] += 1
            else:
                outcomes["closed"] += 1
    return outcomes


def withstand(daemon, frames, rng):
    with ThreadPoolExecutor(HOSTILE_CLIENTS) as pool:
        pests = [
            pool.submit(pester, daemon.endpoint, frames, seed) for seed in range(HOSTILE_CLIENTS)
        ]
        while not all(pest.done() for pest in pests):
            assert_plans(daemon.client, rng)
    print("Hostile frames:", dict(sum((pest.result() for pest in pests), Counter())))


def report(daemon):
    lines = Path(f"/proc/{daemon.process.pid}/status").read_text().splitlines()
    peaks = {line.split()[0]: int(line.split()[1]) >> 10 for line in lines if line[:2] == "Vm"}
    print(
        f"With {daemon.client.status().nodes:,} nodes the peaks were {peaks['VmPeak:']} MiB of "
        f"address space and {peaks['VmHWM:']} MiB resident."
    )


def main():
    parser = argparse.ArgumentParser(prog="./dev memory-cap", description=__doc__)
    parser.add_argument("mebibytes", type=int, nargs="?", default=256)
    cap = parser.parse_args().mebibytes
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as running:
        with inherited_cap(cap):
            daemon = running.enter_context(Daemon(Path(directory) / "site.db"))
        frames = list(hostile_frames(cap * MIB))
        daemon.client.imprint({"nodes": ["start", "end"]}, *(job(rng) for _ in range(500)))
        withstand(daemon, frames, rng)
        fill(daemon.client, rng)
        withstand(daemon, frames, rng)
        report(daemon)
        stored = daemon.client.status().episodes
        daemon.stop()
        del frames
        with inherited_cap(cap):
            daemon.start()
        assert daemon.client.status().episodes == stored
        assert_plans(daemon.client, rng)
        assert daemon.client.call("forget_episodes", everything=True).forgotten == stored
        print("It started again under the same cap, planned and forgot.")


main()
