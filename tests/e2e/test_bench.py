"""The benchmark runs to the end on tiny inputs. Its own checks hold, and speed is not judged."""

import sys

from harness import BUILD_DIR, SOURCE_DIR, run_program


def test_a_trial_run_prints_the_table():
    parts = "plans clients paper storing fleet disturbances trips tls calls".split()
    options = ["--scale", 0.002, "--workload", "even, timed", "--parts", *parts]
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
    for measure in "Known goal", "New goal", "200 robots", "The same by gRPC", "Forget one", "List":
        assert f"| {measure}" in result.stdout
