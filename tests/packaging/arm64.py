"""Cross-builds the packages for arm64, then runs tests of that build under qemu-user.

usage: arm64.py [PYTEST_ARGUMENT...]
"""

import shlex
import sys

from builder import build_packages
from roots import APT_INSTALL

BUILD = "/src/enad/obj-aarch64-linux-gnu"
EMULATOR = "qemu-aarch64"
TOOLS = (
    "iproute2 openssl protobuf-compiler python3-matplotlib python3-networkx python3-protobuf "
    "python3-pytest-timeout python3-pytest-xdist python3-scipy python3-selenium python3-yaml "
    "sqlite3"
)
# Tests that preload a library or measure the process would meet the emulator instead of enad.
TOPICS = (
    "arena bad_input cli codes connections database decisions durability episodes "
    "forgetting import inhibitions map_files promises schemas site_map tls tours watch"
)
DEFAULT_TESTS = ["--seeds=2", *(f"tests/e2e/test_{topic}.py" for topic in TOPICS.split())]


def write_launchers(root):
    """Makes a build directory whose programs start the emulator, so the kernel need not know it."""
    for program in "daemon/enad", "client/enactl":
        launcher = root.path / "src/emulated" / program
        launcher.parent.mkdir(parents=True)
        launcher.write_text(f'#!/bin/sh\nexec {EMULATOR} {BUILD}/{program} "$@"\n')
        launcher.chmod(0o755)


def main(tests):
    root = build_packages("arm64")
    write_launchers(root)
    root.run(
        f"""
        {APT_INSTALL} {TOOLS}
        cd {BUILD}
        ninja meson-test-prereq
        suites=$(find tests/unit -type f -executable -name 'test_*' | grep .)
        for suite in $suites; do CK_TIMEOUT_MULTIPLIER=20 {EMULATOR} $suite; done
        cd /src/enad
        ENAD_BUILD_DIR=/src/emulated python3 -m pytest --numprocesses auto {shlex.join(tests)}
        """
    )


if __name__ == "__main__":
    main(sys.argv[1:] or DEFAULT_TESTS)
