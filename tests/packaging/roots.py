"""Bare Debian 12 roots, in which commands run in namespaces of their own."""

import os
import shutil
import subprocess
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("ENAD_BUILD_DIR", SOURCE_DIR / "build")).resolve()
ROOTS_DIR = BUILD_DIR.with_name(f"{BUILD_DIR.name}-roots")
ENVIRONMENT = {
    "DEBIAN_FRONTEND": "noninteractive",
    "HOME": "/root",
    "LANG": "C.UTF-8",
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
}
SHELL = ["bash", "-euo", "pipefail", "-c"]
APT_INSTALL = "apt-get install -qq --no-install-recommends"


def bare_debian():
    """The root from which the others are copied. It is made once."""
    path = ROOTS_DIR / "bare"
    if not path.exists():
        draft = path.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        ROOTS_DIR.mkdir(mode=0o700, exist_ok=True)
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", draft], check=True)
        (draft / "etc/dpkg/dpkg.cfg.d/throwaway").write_text("force-unsafe-io\n")
        # Debian's installer writes this, and debootstrap does not.
        (draft / "etc/hosts").write_text("127.0.0.1 localhost\n")
        draft.rename(path)
    return path


class Root:
    """A fresh copy of `origin` or of bare Debian, or with `reuse` what an earlier run left."""

    def __init__(self, name, origin=None, reuse=False):
        self.path = ROOTS_DIR / name
        if not reuse:
            self.delete()
        if not self.path.exists():
            original = origin.path if origin else bare_debian()
            subprocess.run(["cp", "-a", original, self.path], check=True)

    def delete(self):
        shutil.rmtree(self.path, ignore_errors=True)

    def entrance(self, *more_namespaces):
        """The words that go before a command."""
        unshare = ["unshare", "--mount", "--pid", "--ipc", "--uts", "--kill-child"]
        return [*unshare, *more_namespaces, Path(__file__).with_name("enter"), self.path]

    def run(self, script):
        """Runs without systemd, on the host's network."""
        command = [*self.entrance(), *SHELL, script]
        environment = dict(ENVIRONMENT)
        # That network may reach npm through a cache, whose certificate the host trusts.
        if certificates := os.environ.get("NODE_EXTRA_CA_CERTS"):
            shutil.copyfile(certificates, self.path / "etc/host-certificates.pem")
            environment["NODE_EXTRA_CA_CERTS"] = "/etc/host-certificates.pem"
        subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True)

    def clone_source(self, commit="HEAD"):
        """Puts a fresh clone of the commit in /src/enad."""
        shutil.rmtree(self.path / "src", ignore_errors=True)
        trusting = f"--upload-pack=git -c safe.directory='{SOURCE_DIR}/.git' upload-pack"
        clone = ["git", "clone", "--quiet", trusting, SOURCE_DIR.as_uri(), self.path / "src/enad"]
        subprocess.run(clone, check=True)
        checkout = ["git", "-C", self.path / "src/enad", "checkout", "--quiet", commit]
        subprocess.run(checkout, check=True)
