"""The Python client as the module `enad`, installed by pip on import so that it is never stale.

Its messages are of other classes than the harness's `pb`, and the two do not mix.
"""

import importlib
import shutil
import sys
import tempfile
from pathlib import Path

from .programs import SOURCE_DIR, run_program

PROJECT_DIR = SOURCE_DIR / "client" / "python"
LEFTOVERS = shutil.ignore_patterns("build", "dist", "*.egg-info", "pb.pyi", "schema.binpb", ".*")


def pip_install(project, target):
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir"]
    result = run_program(sys.executable, "-m", "pip", "install", *offline, "-t", target, project)
    assert result.returncode == 0, result.stdout + result.stderr


_scratch = tempfile.TemporaryDirectory()
# For PYTHONPATH.
INSTALLED_DIR = Path(_scratch.name) / "installed"

# pip builds in the source directory, which parallel tests must not share.
_copy = shutil.copytree(PROJECT_DIR, Path(_scratch.name) / "source", ignore=LEFTOVERS)
pip_install(_copy, INSTALLED_DIR)
sys.path.insert(0, str(INSTALLED_DIR))
enad = importlib.import_module("enad")
