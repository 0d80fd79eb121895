"""./dev races: the mixed load on a daemon built with ThreadSanitizer."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BUILD_DIR, Daemon
from harness.programs import environment

from .load import DAEMON_OPTIONS, mixed_load

ANNOTATED = {"LD_PRELOAD": str(BUILD_DIR / "tests/soak/libglib_annotations.so")}


def is_reported(mistake):
    command = [BUILD_DIR / "tests/soak/planted_race", mistake]
    result = subprocess.run(command, env=environment(ANNOTATED), capture_output=True, text=True)
    return "ThreadSanitizer: data race" in result.stderr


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
                load.ended.wait(seconds)
    print(f"No race in enad. Rounds: {load}")


main()
