"""A certificate and tokens, made as an operator would make them."""

import ssl
from pathlib import Path

from .programs import ENACTL, run_program


def enactl_offline(*arguments, expect=0, **options):
    """Runs a command that needs no daemon."""
    result = run_program(ENACTL, *arguments, **options)
    assert result.returncode == expect, result
    return result


class Credentials:
    """It starts with one token, named admin."""

    def __init__(self, directory, *hosts):
        self.directory = Path(directory)
        self.certificate = self.directory / "cert.pem"
        self.key = self.directory / "key.pem"
        self.tokens = self.directory / "tokens"
        options = [f"--host={host}" for host in hosts or ["localhost"]]
        self.advice = enactl_offline("credentials", "init", directory, *options).stdout

    @property
    def tls_options(self):
        return ["--tls-cert", self.certificate, "--tls-key", self.key]

    @property
    def daemon_options(self):
        return [*self.tls_options, "--tokens", self.tokens]

    def client_options(self, name="admin"):
        return ["--ca", self.certificate, "--token-file", self.token_file(name)]

    def client_context(self):
        return ssl.create_default_context(cafile=self.certificate)

    def token_file(self, name):
        return self.directory / f"{name}.token"

    def token(self, name):
        return self.token_file(name).read_text().strip()

    def command(self, *arguments, **options):
        """Runs `enactl token` on these tokens."""
        return enactl_offline(
            "token", *arguments, "--tokens", self.tokens, cwd=self.directory, **options
        )

    def add(self, name, role):
        self.command("add", name, "--role", role)

    def revoke(self, name):
        self.command("revoke", name)
