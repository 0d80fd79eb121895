"""Fails on an include that points up, and on a circle of includes between modules.

A module is a .c file with the .h file of the same name. The parts of one of the daemon's folders
may call each other back, so there only headers count. Usage: check_includes.py ROOT
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

# Each list runs from the top down, and a folder may include only itself and those after it.
# Subfolders that are not listed belong to their parent, unless a sibling of theirs is listed.
ORDERS = [
    """
    daemon daemon/net daemon/rpc daemon/sync daemon/writer daemon/report daemon/plan
    daemon/paper daemon/evidence daemon/route daemon/cost daemon/memory daemon/site daemon/names
    daemon/base
    storage
    proto
    """.split(),
    """
    client/web
    client/cli client/cli/commands client/cli/drawings client/cli/options client/cli/output
    client/cli/arguments
    client/replay client/vda5050
    client/import client/import/episode_log client/import/step_log client/import/store
    client/import/log client/import/episode
    client/maps/export client/maps/readers client/maps
    client/credentials
    client/formats/messages client/formats/documents client/formats/tables client/formats/values
    client/formats/files
    client/common client/lib
    proto
    """.split(),
]
FOLDERS = {folder for order in ORDERS for folder in order}
PARENTS = {str(parent) for folder in FOLDERS for parent in PurePath(folder).parents}
TREES = sorted({PurePath(folder).parts[0] for folder in FOLDERS})
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def folder_of(path: PurePath) -> str | None:
    for parent in path.parents:
        if str(parent) in FOLDERS and (parent == path.parent or str(parent) not in PARENTS):
            return str(parent)
    return None


def may_include(user: str, used: str | None) -> bool:
    return any(used in order[order.index(user) :] for order in ORDERS if user in order)


def includes(root: Path, source: PurePath) -> Iterator[tuple[int, PurePath]]:
    """The project's own files that `source` includes, each with its line."""
    for number, line in enumerate((root / source).read_text("utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            beside = PurePath(os.path.normpath(source.parent / match[1]))
            target = beside if (root / beside).is_file() else PurePath(match[1])
            if target.parts[0] in TREES:
                yield number, target


def circles(uses: dict[str, set[str]]) -> Iterator[list[str]]:
    """Cuts each circle that it finds, so that the next one shows."""
    while True:
        try:
            graphlib.TopologicalSorter({user: sorted(uses[user]) for user in uses}).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            uses[circle[0]].remove(circle[1])
            yield circle


def faults(root: Path) -> Iterator[str]:
    uses: dict[str, set[str]] = {}
    for path in sorted(path for tree in TREES for path in (root / tree).rglob("*.[ch]")):
        source = path.relative_to(root)
        folder = folder_of(source)
        if not folder:
            yield f"{source}: its folder has no place in ORDERS of {Path(__file__).name}"
        for line, target in includes(root, source):
            if folder and not may_include(folder, folder_of(target)):
                yield f"{source}:{line}: {target} is not below {folder}"
            user, used = str(source.with_suffix("")), str(target.with_suffix(""))
            if user != used and (source.suffix == ".h" or source.parts[0] != "daemon"):
                uses.setdefault(user, set()).add(used)
    for circle in circles(uses):
        yield "a circle of includes: " + " -> ".join(circle)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
