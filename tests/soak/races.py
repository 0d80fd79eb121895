"""./dev races: the mixed load under ThreadSanitizer, on a lone gateway and on two that share."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD_DIR, Daemon, wait_until
from harness.grpc_client import GrpcClient
from harness.programs import environment
from harness.site import Site, converge

from .load import DAEMON_OPTIONS, any_plan, mixed_load
from .site import any_node, job

ANNOTATED = {"LD_PRELOAD": str(BUILD_DIR / "tests/soak/libglib_annotations.so")}


def is_reported(mistake):
    command = [BUILD_DIR / "tests/soak/planted_race", mistake]
    result = subprocess.run(command, env=environment(ANNOTATED), capture_output=True, text=True)
    return "ThreadSanitizer: data race" in result.stderr


def call_over_grpc(daemon, load, seconds):
    rng, end = random.Random(0), time.monotonic() + seconds
    with GrpcClient(daemon) as client:
        while time.monotonic() < end and not load.ended.wait(0.05):
            watch = client.start("WatchInhibitions")
            next(watch)
            client.call("Imprint", episodes=[job(rng)])
            client.call("InhibitNode", node=any_node(rng), ttl_seconds=0.3)
            client.call("PlanStep", **any_plan(rng))
            client.start("PlanStep", avoid=[any_node(rng)], **any_plan(rng)).cancel()
            client.call("GetStatus")
            watch.cancel()
            load.rounds["call_over_grpc"] += 1


def main():
    parser = argparse.ArgumentParser(prog="./dev races", description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=120)
    seconds = parser.parse_args().seconds
    if is_reported("none") or not is_reported("wrong-lock"):
        sys.exit("ThreadSanitizer cannot tell the planted race from the correct program.")
    print("The planted race is detected.", flush=True)
    # A small cache, so that threads also meet in evictions.
    options = *DAEMON_OPTIONS, "--cache-mb", 8
    with tempfile.TemporaryDirectory() as directory:
        with Daemon(Path(directory) / "site.db", *options, env=ANNOTATED) as daemon:
            with mixed_load(daemon) as load:
                call_over_grpc(daemon, load, seconds / 2)
        print(f"No race in a lone gateway. Rounds: {load}", flush=True)
        with Site(directory) as site:
            loaded, other = site.add(*options, env=ANNOTATED), site.add(env=ANNOTATED)
            with mixed_load(loaded) as load:
                for upset in site.broker.restart, site.broker.wipe, other.restart:
                    call_over_grpc(other, load, seconds / 6)
                    upset()
            wait_until(lambda: not loaded.client.inhibitions(), "the closures have run out")
            converge(loaded, other)
        print(f"No race in two gateways that share. Rounds: {load}")


main()
