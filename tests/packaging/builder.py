"""Builds the Debian packages in a root that has only their build dependencies.

usage: builder.py [ARCHITECTURE]
"""

import shutil
import subprocess
import sys

from roots import APT_INSTALL, BUILD_DIR, Root

NATIVE = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()


def build_packages(architecture=NATIVE, commit="HEAD"):
    """Returns the root. The packages are in its /src, and the build in /src/enad/obj-*."""
    root = Root(f"build-{architecture}", reuse=True)
    root.clone_source(commit)
    target, toolchain, options = "", "build-essential", ""
    if architecture != NATIVE:
        target = f"-a {architecture} -Pcross"
        toolchain = f"crossbuild-essential-{architecture}"
        # Not the profile of that name: arm64.py needs libcheck, and runs the suites itself.
        options = "nocheck"
    root.run(
        f"""
        dpkg --add-architecture {architecture}
        apt-get update -qq
        {APT_INSTALL} {toolchain}
        cd /src/enad
        apt-get build-dep -qq --no-install-recommends {target} .
        DEB_BUILD_OPTIONS={options} dpkg-buildpackage -b --no-sign {target}
        """
    )
    return root


def copy_packages(root, directory):
    """Leaves the version and the architecture out of their names."""
    directory.mkdir()
    for package in root.path.glob("src/*_*.deb"):
        shutil.copy(package, directory / f"{package.name.split('_')[0]}.deb")


if __name__ == "__main__":
    for package in sorted(build_packages(*sys.argv[1:]).path.glob("src/*.deb")):
        print(shutil.copy(package, BUILD_DIR / "deb"))
