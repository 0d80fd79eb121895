"""Imports, resident memory and restarts."""

import time

from harness import ENACTL, Daemon, run_program

from .peers import time_sqlite
from .planning import plan_request
from .report import duration, ratio
from .tools import BATCH, LONGEST_SECONDS, convert, drive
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
        start = time.perf_counter()
        result = run_program(
            ENACTL, "--server", daemon.address, "import", log, timeout=LONGEST_SECONDS
        )
        assert result.returncode == 0, result
        return time.perf_counter() - start


def measure_bulk(bench, workload, seconds):
    """SQLite gets only the first part, which flatters it: it slows as its index grows."""
    whole = time_enactl_import(bench)
    part = Workload(workload.name, [workload.blocks[0][:SQLITE_EPISODES]], workload.timed)
    part = part if len(workload.blocks) == 1 else workload
    runs = part.write(bench.path("runs"))
    bench.settle()
    theirs = part.episodes / time_sqlite(runs, bench.fresh_database("peer"))
    ours = workload.episodes / seconds
    cells = {
        "Workload": str(workload),
        "Episodes/s": f"{ours:,.0f}",
        "Row per visit": f"{theirs:,.0f}",
        "Ratio": ratio(ours / theirs),
    }
    bench.report.add("Durable bulk imprint: at least 10x SQLite", cells, ours >= 10 * theirs)
    cells = {
        "Workload": str(workload),
        "enactl import": duration(whole),
        "Bulk imprint": duration(seconds),
        "Ratio": ratio(whole / seconds),
    }
    bench.report.add("Import of JSON Lines", cells)


def measure_empty(bench, daemon):
    megabytes = daemon.client.status().resident_bytes / 1e6
    cells = {"Workload": "empty", "Resident": f"{megabytes:.1f} MB"}
    bench.report.add(MEMORY_TITLE, cells, megabytes < 12)


MEMORY_TITLE = "Memory: under 12 MB when empty, and at fleet size at most 10 bytes a step"


def measure_memory(bench, daemon, workload):
    resident = daemon.client.status().resident_bytes
    cells = {
        "Workload": str(workload),
        "Resident": f"{resident / 1e6:.0f} MB",
        "Steps": f"{workload.steps:,}",
        "Bytes a step": f"{resident / workload.steps:.1f}",
    }
    met = resident <= 10 * workload.steps if workload.name.startswith("fleet") else None
    bench.report.add(MEMORY_TITLE, cells, met)


def time_restart(daemon, nodes):
    daemon.stop()
    start = time.monotonic()
    daemon.start()
    return drive(daemon, [plan_request(nodes[0], nodes[-1], 0)]).ends[0] - start


def measure_restart(bench, daemon, workload, nodes, import_seconds):
    seconds = time_restart(daemon, nodes)
    cells = {
        "Workload": str(workload),
        "First answer": duration(seconds),
        "Bulk imprint": duration(import_seconds),
        "Share": f"{seconds / import_seconds:.1%}",
    }
    bench.report.add(
        "Restart: at most a tenth of the import", cells, seconds <= import_seconds / 10
    )
