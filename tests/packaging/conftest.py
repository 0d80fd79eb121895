import pytest

from builder import build_packages, copy_packages
from machine import Machine
from roots import APT_INSTALL, Root


@pytest.fixture(scope="session")
def image():
    """A root with systemd, where the packages and what they declare are ready to install."""
    root = Root("image")
    copy_packages(build_packages(), root.path / "debs")
    root.run(
        f"""
        {APT_INSTALL} systemd
        {APT_INSTALL} --download-only /debs/enad.deb /debs/enactl.deb
        """
    )
    yield root
    root.delete()


@pytest.fixture
def root(image):
    root = Root("gateway", origin=image)
    yield root
    root.delete()


@pytest.fixture
def gateway(root):
    """A running machine on which the packages have just been installed."""
    with Machine(root) as machine:
        machine(f"{APT_INSTALL} /debs/enad.deb /debs/enactl.deb")
        yield machine
