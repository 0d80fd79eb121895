"""The simulated robots, and the Python package as pip installs it."""

import re
import shutil
import sys
from importlib import metadata

import pytest
from python_support import run_python

from harness import BUILD_DIR, ENAD, SOURCE_DIR, pb, run_program
from harness.python_client import INSTALLED_DIR, LEFTOVERS, PROJECT_DIR, enad, pip_install

EXAMPLES = SOURCE_DIR / "examples"


@pytest.mark.parametrize(
    "command, goals, shortest, slack",
    [
        ([sys.executable, EXAMPLES / "robot.py"], ["4,4", "0,0"], 8, 4),
        ([BUILD_DIR / "examples" / "robot"], ["4", "0"], 4, 2),
    ],
    ids=["python", "c"],
)
def test_a_robot_learns_its_way(daemon, command, goals, shortest, slack):
    printed = run_python(*command, env={"ENAD_SERVER": daemon.address})
    trips = re.findall(r"reached (\S+) in (\d+) tries", printed)
    assert [goal for goal, _ in trips] == goals * 10
    tries = [int(count) for _, count in trips]
    assert [len(run.nodes) - 1 for run in daemon.client.episodes()] == tries
    assert all(run.key for run in daemon.client.episodes())
    assert shortest <= sum(tries[10:]) / 10 <= shortest + slack < sum(tries[:2]) / 2


@pytest.mark.parametrize("name", ["robot.py", "robot.c"])
def test_a_robot_is_as_short_as_the_docs_say(name):
    assert len((EXAMPLES / name).read_text().splitlines()) <= 30


def test_the_manual_prints_what_it_says(daemon):
    manual = (PROJECT_DIR / "README.md").read_text()
    program = "".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    printed = run_python(sys.executable, "-c", program, env={"ENAD_SERVER": daemon.address})
    assert printed.splitlines() == re.findall(r"print\(.*  # (.*)", program) != []


def test_the_package_has_this_version_and_schema_and_needs_only_protobuf():
    (package,) = metadata.distributions(path=[str(INSTALLED_DIR)])
    assert package.version == run_program(ENAD, "--version").stdout.split()[1]
    needed = [each for each in package.requires if "extra ==" not in each]
    assert [re.match(r"\w+", each)[0] for each in needed] == ["protobuf"]
    assert {"py.typed", "pb.pyi"} <= {each.name for each in package.files}
    assert list(enad.pb.Request.DESCRIPTOR.fields_by_name) == list(
        pb.Request.DESCRIPTOR.fields_by_name
    )


def test_a_source_archive_stands_alone_and_follows_the_schema(tmp_path):
    project = tmp_path / "client" / "python"
    shutil.copytree(PROJECT_DIR, project, symlinks=True, ignore=LEFTOVERS)
    shutil.copytree(SOURCE_DIR / "proto", tmp_path / "proto")
    shutil.copy(SOURCE_DIR / "LICENSE", tmp_path)
    with (tmp_path / "proto/enad/v1/enad.proto").open("a") as schema:
        schema.write("message Novelty { string name = 1; }\n")
    build = "from setuptools import build_meta; build_meta.build_sdist('dist')"
    assert run_program(sys.executable, "-c", build, cwd=project).returncode == 0
    shutil.rmtree(tmp_path / "proto")
    target = tmp_path / "installed"
    pip_install(next(project.glob("dist/*.tar.gz")), target)
    program = "import enad; print(enad.pb.Novelty(name='new').name)"
    assert run_python(sys.executable, "-c", program, env={"PYTHONPATH": str(target)}) == "new\n"
    assert "class Novelty" in (target / "enad/pb.pyi").read_text()
