"""The messages of enad.proto as the module `pb`, compiled on import so that it is never stale."""

import importlib
import subprocess
import sys
import tempfile

from .programs import SOURCE_DIR


def compile_schema():
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run(
            ["protoc", f"--python_out={directory}", "enad.proto"],
            cwd=SOURCE_DIR / "proto/enad/v1",
            check=True,
        )
        sys.path.insert(0, directory)
        try:
            return importlib.import_module("enad_pb2")
        finally:
            sys.path.remove(directory)


pb = compile_schema()
