"""The fuzz targets, their seeds, and the daemons that the log readers compare files with."""

from harness import BUILD_DIR, Enactl

from .frame_seeds import ARENA, SITE_MAP, frame_seeds
from .reader_seeds import EPISODES, MOVES, UNDATED, reader_seeds
from .wire_seeds import tls_seeds, wire_seeds

SEEDS = {"frames": frame_seeds(), "wire": wire_seeds(), "tls": tls_seeds(), **reader_seeds()}


def program(target):
    return BUILD_DIR / "tests/fuzz" / (target if target in ("frames", "wire", "tls") else "readers")


def settings(target, daemons):
    mapped, unmapped = daemons
    daemon = unmapped if target == "poses-cells" else mapped
    return {"ENAD_FUZZ_READER": target.partition("-")[0], "ENAD_FUZZ_SERVER": daemon.address}


def write_seeds(target, directory):
    directory.mkdir(parents=True, exist_ok=True)
    paths = [directory / f"seed-{number}" for number in range(len(SEEDS[target]))]
    for path, seed in zip(paths, SEEDS[target]):
        path.write_bytes(seed)
    return paths


def furnished_daemons(start_daemon):
    """One with a map and one without. They hold some of the seeds, which mutants then overlap."""
    mapped, unmapped = start_daemon(), start_daemon()
    mapped.client.call("define_arena", arena=ARENA)
    mapped.client.call("load_map", map=SITE_MAP)
    for log in MOVES, EPISODES, UNDATED:
        Enactl(mapped)("import", "-", stdin=log)
    return mapped, unmapped
