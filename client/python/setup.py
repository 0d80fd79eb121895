"""Compiles the schema at every build, so that the package cannot fall behind enad.proto."""

import subprocess
import sys

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithSchema(build_py):
    def run(self) -> None:
        subprocess.run([sys.executable, "compile_schema.py"], check=True)
        super().run()


setup(cmdclass={"build_py": BuildWithSchema})
