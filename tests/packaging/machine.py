"""A Debian root booted under its own systemd, with no network but its own loopback."""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from roots import ENVIRONMENT, SHELL

PATIENCE_SECONDS = 120
# These would reach past the namespaces.
WITHHELD_CAPABILITIES = "-audit_control,-audit_read,-sys_module,-sys_rawio,-sys_time,-syslog"


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.1)


def new_cgroup():
    """A child of this process's own, so that its limits still hold."""
    find_mount = ["findmnt", "--first-only", "--noheadings", "--types=cgroup2", "--output=TARGET"]
    mount = subprocess.check_output(find_mount, text=True).strip()
    own = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip()
    return Path(tempfile.mkdtemp(prefix="enad-test-", dir=mount + own))


class Machine:
    def __init__(self, root):
        self.root = root
        self._unshare = self._cgroup = self._init = None

    def __enter__(self):
        self.boot()
        return self

    def __exit__(self, *exception):
        self.cut_power()

    def boot(self):
        self._cgroup = new_cgroup()
        self._cgroup.chmod(0o755)
        init = f"""
            mount -t cgroup2 cgroup2 /sys/fs/cgroup
            exec setpriv --bounding-set {WITHHELD_CAPABILITIES} \
                /lib/systemd/systemd --unit=multi-user.target systemd.mask=getty.target
        """
        self._unshare = subprocess.Popen(
            [*self.root.entrance("--net", "--cgroup"), *SHELL, init],
            env={**ENVIRONMENT, "container": "enad-test"},
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: (self._cgroup / "cgroup.procs").write_text("0"),
        )
        try:
            wait_until(self._has_booted, "systemd has booted")
        except BaseException:
            self.cut_power()
            raise

    def cut_power(self):
        if self._unshare.poll() is None:
            os.kill(int(self._init or self._unshare.pid), signal.SIGKILL)
        self._unshare.wait()
        self._init = None
        wait_until(lambda: "populated 0" in (self._cgroup / "cgroup.events").read_text(), "it ends")
        for directory, _, _ in os.walk(self._cgroup, topdown=False):
            os.rmdir(directory)

    def attempt(self, script):
        """Returns the CompletedProcess, with both outputs in `stdout`."""
        return subprocess.run(
            ["nsenter", "--all", "--target", self._init, *SHELL, f"cd\n{script}"],
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def __call__(self, script):
        """Returns the output of a script that must succeed."""
        result = self.attempt(script)
        assert result.returncode == 0, result.stdout + self.attempt("journalctl -n 30").stdout
        return result.stdout.strip()

    def succeeds(self, script):
        return self.attempt(script).returncode == 0

    def service(self, name):
        """A property of enad.service."""
        return self(f"systemctl show --value --property {name} enad")

    def learn(self):
        self("enactl imprint dock hall; enactl imprint hall lab")

    def remembers(self):
        """Whether the daemon answers from what it was given by `learn`."""
        return self.succeeds("""enactl --json plan dock lab | grep 'next_node": *"hall'""")

    def _has_booted(self):
        assert self._unshare.poll() is None, "systemd has exited"
        pid = self._unshare.pid
        self._init = Path(f"/proc/{pid}/task/{pid}/children").read_text().strip()
        if not self._init or Path(f"/proc/{self._init}/comm").read_text() != "systemd\n":
            return False
        return self.attempt("systemctl is-system-running").stdout.strip() in ("running", "degraded")
