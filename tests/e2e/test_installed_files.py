"""What `meson install` puts beside the programs. tests/packaging tries it under systemd."""

import re
import shlex

import pytest

from harness import BUILD_DIR, ENACTL, ENAD, SOURCE_DIR, run_program

COMPLETE = """
    source /usr/share/bash-completion/bash_completion
    source "$1"
    COMP_LINE=$2 COMP_POINT=${#2}
    COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3))
    _enad
    printf '%s\\n' "${COMPREPLY[@]}"
"""


def succeed(*command, **options):
    result = run_program(*command, **options)
    assert result.returncode == 0, result
    return result


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Finds the one installed file whose path ends so."""
    root = tmp_path_factory.mktemp("installed")
    succeed("meson", "install", "-C", BUILD_DIR, "--no-rebuild", "--destdir", root)

    def find(ending):
        (path,) = root.rglob(ending)
        return path

    return find


def options_of(*command):
    return set(re.findall(r"^  --([\w-]+)", succeed(*command, "--help").stdout, re.MULTILINE))


def man(page):
    result = succeed("man", "--warnings", "--nh", "--local-file", page, env={"MANWIDTH": "200"})
    assert result.stderr == ""
    return result.stdout


def test_the_units_are_valid_and_hardened(installed, tmp_path):
    service = tmp_path / "enad.service"
    # `verify` insists that the program exists, which also checks the path that meson filled in.
    text = installed("system/enad.service").read_text()
    program = re.search(r"^ExecStart=/(\S+)", text, re.MULTILINE)[1]
    service.write_text(text.replace(f"/{program}", str(installed(program))))
    socket = tmp_path / "enad.socket"
    socket.write_text(installed("system/enad.socket").read_text())

    assert "enad." not in succeed("systemd-analyze", "verify", "--man=no", service, socket).stderr
    succeed("systemd-analyze", "security", "--offline=true", "--threshold=15", service)


def test_the_sample_configuration_is_valid_and_has_every_setting(installed):
    sample = installed("share/enad/enad.conf")
    succeed(ENAD, "--config", sample, "--check-config")
    keys = set(re.findall(r"^#?([a-z-]+)=", sample.read_text(), re.MULTILINE))
    assert keys == options_of(ENAD) - {"config", "check-config", "version"}
    page = man(installed("man5/enad.conf.5"))
    assert keys == set(re.findall(r"^ +([a-z-]+)=\S+$", page, re.MULTILINE))


def test_the_man_pages_have_the_options_and_every_command(installed):
    assert options_of(ENAD) <= set(re.findall(r"--([\w-]+)", man(installed("man8/enad.8"))))
    page = man(installed("man1/enactl.1"))
    forms = re.findall(r"^  ([a-z].*?)  ", succeed(ENACTL, "--help").stdout, re.MULTILINE)
    assert "plan FROM [GOAL...]" in forms
    assert [form for form in forms if not re.search(rf"^ +{re.escape(form)}\s", page, re.M)] == []
    assert options_of(ENACTL, "map", "load") <= set(re.findall(r"--([\w-]+)", page))


@pytest.mark.parametrize(
    "typed, expected",
    [
        ("enactl inh", "inhibit inhibitions"),
        ("enactl --server gateway:7433 ro", "route"),
        ("enactl map ", "clear export load show"),
        ("enactl map load --dry", "--dry-run"),
        ("enactl map load si", "site.csv"),
        ("enactl import si", "site.csv"),
        ("enactl plan map --avoid-a", "--avoid-action"),
        ("enactl plan --svg si", "site.csv"),
        ("enactl plan --robot si", ""),
        ("enactl plan si", ""),
        ("enad --tls", "--tls-cert --tls-key"),
        ("enad --config si", "site.csv"),
    ],
)
def test_completion(typed, expected, tmp_path):
    (tmp_path / "site.csv").touch()
    name, *words = typed.split(" ")
    program = str({"enad": ENAD, "enactl": ENACTL}[name])
    line = " ".join([shlex.quote(program), *words])
    script = SOURCE_DIR / "completion/enad.bash"
    result = succeed("bash", "-c", COMPLETE, "bash", script, line, program, *words, cwd=tmp_path)
    assert sorted(result.stdout.split()) == expected.split()


def test_the_changelogs_have_this_version():
    version = succeed(ENAD, "--version").stdout.split()[1]
    assert (SOURCE_DIR / "debian/changelog").read_text().startswith(f"enad ({version})")
    assert f"\n## {version}\n" in (SOURCE_DIR / "CHANGELOG.md").read_text()
