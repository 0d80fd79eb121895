"""Writes the schema's descriptors and type stubs into the package. Every build runs this."""

import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
PACKAGE = Path("src/enad")

if __name__ == "__main__":
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "--proto_path=."]
    outputs = [f"--descriptor_set_out={PACKAGE}/schema.binpb", f"--mypy_out=quiet:{PACKAGE}"]
    subprocess.run([*protoc, *outputs, "enad.proto"], cwd=PROJECT, check=True)
    (PROJECT / PACKAGE / "enad_pb2.pyi").replace(PROJECT / PACKAGE / "pb.pyi")
