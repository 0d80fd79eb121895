"""The lint that keeps includes pointing down."""

import sys

import pytest

from harness.programs import SOURCE_DIR, run_program


@pytest.fixture
def check(tmp_path):
    """Takes what each file includes, and returns the faults."""

    def check_files(files):
        for name, included in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("".join(f'#include "{one}"\n' for one in included.split()))
        result = run_program(sys.executable, SOURCE_DIR / "tools/check_includes.py", tmp_path)
        assert result.returncode == bool(result.stderr)
        return result.stderr.splitlines()

    return check_files


def test_includes_that_point_down_pass(check):
    files = {
        "daemon/main.c": "daemon/net/grpc/a.h generated.h",
        "daemon/net/grpc/a.c": "daemon/net/grpc/a.h daemon/net/b.h storage/c.h",
        "daemon/net/b.h": "daemon/base/d.h",
        "storage/tables/e.c": "storage/c.h proto/contract.h",
        "client/cli/main.c": "client/lib/enad.h proto/contract.h",
    }
    assert check(files) == []


@pytest.mark.parametrize(
    "user, used",
    [
        ("daemon/cost/a.c", "daemon/route/b.h"),
        ("daemon/cost/deep/a.h", "daemon/options.h"),
        ("storage/a.c", "daemon/base/b.h"),
        ("client/lib/a.c", "client/common/b.h"),
        ("client/import/log/a.c", "client/import/import.h"),
        ("client/cli/main.c", "storage/b.h"),
        ("daemon/main.c", "client/lib/enad.h"),
    ],
)
def test_an_include_that_points_up_or_across_fails(check, user, used):
    (fault,) = check({user: used})
    assert fault.startswith(f"{user}:1: {used} is not below")


def test_a_relative_path_is_followed(check):
    (fault,) = check({"daemon/base/a.c": "../net/b.h", "daemon/net/b.h": ""})
    assert "daemon/net/b.h is not below daemon/base" in fault


def test_each_circle_between_modules_is_named(check):
    files = {"a.c": "b.h", "b.h": "c.h", "c.c": "a.h", "d.c": "e.h", "e.c": "d.h"}
    assert check({f"storage/{user}": f"storage/{used}" for user, used in files.items()}) == [
        "a circle of includes: storage/a -> storage/b -> storage/c -> storage/a",
        "a circle of includes: storage/d -> storage/e -> storage/d",
    ]


def test_a_new_folder_needs_a_place(check):
    (fault,) = check({"daemon/extra/a.c": ""})
    assert "has no place" in fault
