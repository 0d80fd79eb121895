"""Imports, resident memory and restarts."""

import time

from harness import Daemon

from .peers import time_sqlite
from .planning import plan_request
from .report import duration, ratio
from .tools import BATCH, convert, drive, time_command
from .workloads import Workload

SQLITE_EPISODES = 200_000
BULK_DEPTH = 4


def imprint(bench, daemon, workload):
    """Returns the seconds from the first byte sent to the last acknowledgement."""
    frames = convert(workload.write(bench.path("runs")), bench.path("frames"), "frames", BATCH)
    bench.settle()
    return drive(daemon, frames, depth=BULK_DEPTH).seconds


def time_enactl_import(bench):
    log = convert(bench.path("runs"), bench.path("log.jsonl"), "jsonl")
    with Daemon(bench.fresh_database("import")) as daemon:
        bench.settle()
        return time_command(daemon, "import", log)


def measure_bulk(bench, workload, seconds):
    """SQLite gets only the first part, which flatters it: it slows as its index grows."""
    whole = time_enactl_import(bench)
    part = Workload(workload.name, [workload.blocks[0][:SQLITE_EPISODES]], workload.timed)
    part = part if len(workload.blocks) == 1 else workload
    runs = part.write(bench.path("runs"))
    bench.settle()
    theirs = part.episodes / time_sqlite(runs, bench.fresh_database("peer"))
    ours = workload.episodes / seconds
    text = f"{duration(seconds)}, {ratio(ours / theirs)}"
    met = ours >= 10 * theirs if workload.is_fleet else None
    bench.report.note("Bulk imprint, times faster than SQLite (10x)", workload, text, met)
    bench.report.note("enactl import of the same", workload, duration(whole))


def measure_memory(bench, daemon, workload):
    resident = daemon.client.status().resident_bytes
    text = f"{resident / 1e6:.0f} MB" + f", {resident / workload.steps:.1f}" * workload.is_fleet
    met = resident <= 12 * workload.steps if workload.is_fleet else None
    bench.report.note("Resident memory, and bytes a step (12)", workload, text, met)


def measure_restart(bench, daemon, workload, nodes):
    daemon.stop()
    start = time.monotonic()
    daemon.start()
    end = drive(daemon, [plan_request(nodes[0], nodes[-1], 0)]).ends[0]
    bench.report.note("Restart, to the first answer", workload, duration(end - start))
