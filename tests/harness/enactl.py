"""Runs enactl against one daemon."""

import json

from .programs import ENACTL, run_program


class Enactl:
    def __init__(self, daemon):
        self._daemon = daemon

    def __call__(self, *arguments, expect=0, **options):
        """Returns the CompletedProcess. `expect` is the exit code, or None for any."""
        result = run_program(ENACTL, "--server", self._daemon.address, *arguments, **options)
        assert expect in (None, result.returncode), result
        return result

    def json(self, *arguments, **options):
        return json.loads(self("--json", *arguments, **options).stdout)
