"""A network namespace with no way out, in which an address other than loopback is safe to use."""

import contextlib
import subprocess

ADDRESS = "192.0.2.1"

SET_UP = f"PATH=$PATH:/usr/sbin; ip link set lo up && ip address add {ADDRESS} dev lo && echo up"


@contextlib.contextmanager
def private_network():
    """Yields the words that run a command inside it. Raises PermissionError where it is barred."""
    command = ["unshare", "--map-root-user", "--net", "sh", "-c", f"{SET_UP} && cat"]
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    with subprocess.Popen(command, text=True, **pipes) as holder:
        if (line := holder.stdout.readline().strip()) != "up":
            raise (PermissionError if line.startswith("unshare:") else RuntimeError)(line)
        yield ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
