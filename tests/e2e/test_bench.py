"""The benchmark runs to the end on tiny inputs. Its own checks hold, and speed is not judged."""

import sys

from harness import BUILD_DIR, SOURCE_DIR, run_program


def test_a_trial_run_prints_the_tables():
    parts = "round-trips peers new-goals storing fleet disturbances tls clients calls".split()
    options = ["--scale", 0.002, "--workload", "docks, timed", "--parts", *parts]
    result = run_program(
        sys.executable,
        "-m",
        "bench",
        *options,
        cwd=SOURCE_DIR / "tests",
        timeout=170,
        env={"ENAD_BUILD_DIR": str(BUILD_DIR)},
    )
    assert result.returncode == 0, result.stderr
    for title in "Goal seen before", "New goal", "200 robots", "gRPC from Python", "Other calls":
        assert f"### {title}" in result.stdout
