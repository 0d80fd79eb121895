"""What the tests of replication share."""

import importlib
import subprocess
import sys
import tempfile

from harness import SOURCE_DIR


def compile_records():
    """The messages of record.proto. The harness has already loaded those that they import."""
    with tempfile.TemporaryDirectory() as directory:
        paths = [f"-I{SOURCE_DIR / path}" for path in ("storage/sharing", "proto/enad/v1")]
        subprocess.run(["protoc", *paths, f"--python_out={directory}", "record.proto"], check=True)
        sys.path.insert(0, directory)
        try:
            return importlib.import_module("record_pb2")
        finally:
            sys.path.remove(directory)


def keys(known):
    return sorted(episode.key for episode in known["episodes"])


def closed(known):
    return sorted(closure.node for closure in known["closures"])


def line_map(*nodes, **fields):
    edges = [{"from_node": a, "to_node": b, "length": 1} for a, b in zip(nodes, nodes[1:])]
    return {"nodes": [{"name": name} for name in nodes], "edges": edges, **fields}
