"""Runs enactl against one daemon."""

import json

from .programs import ENACTL, run_program


class Enactl:
    def __init__(self, daemon, name="admin"):
        """If the daemon has credentials, it uses them as the token of this name, unless None."""
        self._daemon = daemon
        secured = daemon.credentials and name
        self._options = daemon.credentials.client_options(name) if secured else []

    @property
    def command(self):
        return [*self._daemon.launcher, ENACTL, "--server", self._daemon.address, *self._options]

    def __call__(self, *arguments, expect=0, **options):
        """Returns the CompletedProcess. `expect` is the exit code, or None for any."""
        result = run_program(*self.command, *arguments, **options)
        assert expect in (None, result.returncode), result
        return result

    def json(self, *arguments, **options):
        return json.loads(self("--json", *arguments, **options).stdout)
