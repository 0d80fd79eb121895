"""What keeps enad usable on Ubuntu 22.04. `./dev floors` tries it with the old libraries."""

import json
import re
import shlex
from importlib import metadata
from pathlib import Path

import pytest

from harness import ENACTL, SOURCE_DIR, run_program
from harness.python_client import INSTALLED_DIR, PROJECT_DIR


@pytest.fixture(scope="module")
def client_build(tmp_path_factory):
    """Set up, but not compiled. Meson warns of any feature that is newer than its floor."""
    build = tmp_path_factory.mktemp("build")
    options = "-Ddaemon=false", "--werror", "--fatal-meson-warnings"
    result = run_program("meson", "setup", *options, build, SOURCE_DIR)
    assert result.returncode == 0, result.stdout
    return build


def test_the_client_is_built_without_the_daemons_libraries(client_build):
    def introspect(part):
        return json.loads((client_build / f"meson-info/intro-{part}.json").read_text())

    needed = {dependency["name"] for dependency in introspect("dependencies")}
    assert not needed & {"sqlite3", "libuv", "libsystemd", "libnats", "libmicrohttpd", "arpack"}
    installed = {Path(path).name for path in introspect("installed").values()}
    assert {"enactl", "enactl.1", "libenad.so", "enad.h", "enad.pc"} <= installed
    assert not installed & {"enad.8", "enad-web", "enad.service"}


@pytest.mark.parametrize("function, is_allowed", [("g_memdup2", True), ("g_idle_add_once", False)])
def test_a_function_of_a_newer_glib_fails_the_build(client_build, tmp_path, function, is_allowed):
    commands = json.loads((client_build / "compile_commands.json").read_text())
    command = next(one for one in commands if one["file"].endswith("lib/client.c"))
    source = tmp_path / "user.c"
    source.write_text(f"#include <glib.h>\nvoid *used = {function};\n")
    words = shlex.split(command["command"].replace(command["file"], str(source)))
    (client_build / command["output"]).parent.mkdir(parents=True, exist_ok=True)
    assert (run_program(*words, cwd=client_build).returncode == 0) == is_allowed


def test_no_unit_has_the_specifier_that_came_with_systemd_251():
    for path in *(SOURCE_DIR / "systemd").iterdir(), *(SOURCE_DIR / "docs").rglob("*.md"):
        assert not re.search(r"^\w+=.*%d", path.read_text(), re.MULTILINE), path


def test_the_unit_with_credentials_runs_one_command_as_an_older_systemd_needs():
    unit = (SOURCE_DIR / "systemd/enad.service.in").read_text()
    assert re.findall(r"^Exec\w+", unit, re.MULTILINE) == ["ExecStart"]


def test_the_python_package_has_its_name_from_where_setuptools_59_looks():
    assert "[project" not in (PROJECT_DIR / "pyproject.toml").read_text()
    (package,) = metadata.distributions(path=[str(INSTALLED_DIR)])
    assert [package.name, package.version] == [
        "enad",
        run_program(ENACTL, "--version").stdout.split()[1],
    ]
