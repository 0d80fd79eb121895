"""./dev fuzz: runs each target under libFuzzer, and keeps its corpus in the build directory."""

import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from harness import BUILD_DIR, temporary_daemon
from harness.programs import environment

from .targets import SEEDS, furnished_daemons, program, settings, write_seeds

LAST_WORDS = re.compile(r"#(\d+)\s+DONE\s+cov: (\d+)")


def fuzz(target, seconds, daemons):
    """Prints a line, and returns whether nothing was found."""
    home = BUILD_DIR / "fuzz" / target
    write_seeds(target, home / "corpus")
    command = [
        program(target),
        home / "corpus",
        f"-max_total_time={seconds}",
        f"-artifact_prefix={home}/",
        "-max_len=8192",
        "-timeout=25",
        # Their service outlives each input, so leaks are sought once, at the end.
        f"-detect_leaks={int(target not in ('wire', 'tls'))}",
    ]
    # In memory, since the frames target makes a database for each input.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, open(home / "log", "w") as log:
        env = environment({**settings(target, daemons), "TMPDIR": scratch})
        failed = subprocess.run(command, env=env, stdout=log, stderr=log).returncode
    if failed:
        print(f"{target:20} FAILED: see {home / 'log'}", flush=True)
    else:
        runs, edges = map(int, LAST_WORDS.search((home / "log").read_text("latin-1")).groups())
        print(f"{target:20} {runs:10,} inputs, {edges:6,} edges covered", flush=True)
    return not failed


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("seconds", type=int, nargs="?", default=60, help="for each target")
    parser.add_argument("--only", nargs="+", choices=SEEDS, default=SEEDS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with contextlib.ExitStack() as running, ThreadPoolExecutor(options.jobs) as pool:
        daemons = furnished_daemons(lambda: running.enter_context(temporary_daemon()))
        runs = [pool.submit(fuzz, target, options.seconds, daemons) for target in options.only]
    sys.exit(0 if all(run.result() for run in runs) else 1)


main()
