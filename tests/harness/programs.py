"""Where the built programs are, and how to run them so that a sanitizer report is a failure."""

import os
import re
import subprocess
import time
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("ENAD_BUILD_DIR", SOURCE_DIR / "build")).resolve()
ENAD = BUILD_DIR / "daemon" / "enad"
ENACTL = BUILD_DIR / "client" / "enactl"

# Only a hang should reach this, even on a busy machine.
PATIENCE_SECONDS = 60

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: |-CRITICAL \*\*")

# A developer's own daemon and token must play no part.
OUTSIDE_SETTINGS = {
    "ENAD_CA",
    "ENAD_SERVER",
    "ENAD_TLS",
    "ENAD_TOKEN",
    "ENAD_TOKEN_FILE",
    "ENAD_TOKENS",
    "NOTIFY_SOCKET",
}


def environment(extra=None):
    inherited = {name: value for name, value in os.environ.items() if name not in OUTSIDE_SETTINGS}
    return {
        **inherited,
        "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
        "G_DEBUG": "fatal-criticals",
        # GLib's own allocator would hide leaks and overruns.
        "G_SLICE": "always-malloc",
        **(extra or {}),
    }


def assert_no_sanitizer_report(stderr):
    assert not SANITIZER_REPORT.search(stderr), stderr


def run_program(*command, stdin="", env=None, cwd=None, timeout=PATIENCE_SECONDS):
    """Runs to the end and returns the CompletedProcess. A crash or a sanitizer report raises."""
    result = subprocess.run(
        [str(word) for word in command],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env=environment(env),
        cwd=cwd,
        timeout=timeout,
    )
    assert_no_sanitizer_report(result.stderr)
    assert result.returncode >= 0, f"killed by signal {-result.returncode}:\n{result.stderr}"
    return result


def descriptor_count(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def wait_until(condition, what):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.005)
    return value
