"""A fresh clone on bare Debian. `./dev` alone must install what it needs."""

import pytest

from machine import Machine
from roots import APT_INSTALL, Root


@pytest.fixture(scope="module")
def checkout():
    root = Root("checkout")
    root.clone_source()
    root.run("/src/enad/dev demo")
    yield root
    root.delete()


def test_the_demo_installs_no_test_tool(checkout):
    checkout.run('test -z "$(type -P clang-tidy mosquitto pytest-3 redis-server)"')


def test_meson_installs_a_service_and_keeps_its_settings(checkout):
    root = Root("installed", origin=checkout)
    root.run(f"{APT_INSTALL} systemd")
    with Machine(root) as machine:
        machine("meson install -C /src/enad/build; echo cache-mb=17 >> /etc/enad/enad.conf")
        machine("meson install -C /src/enad/build; rm -r /src; systemctl enable --now enad")
        machine.learn()
        assert machine.remembers()
        assert "cache-mb=17" in machine("cat /etc/enad/enad.conf")
    root.delete()


def test_the_tests_pass_and_leave_no_server_enabled(checkout):
    checkout.run("/src/enad/dev test")
    with Machine(checkout) as machine:
        for server in "mosquitto", "nats-server", "prometheus", "redis-server":
            assert machine.attempt(f"systemctl is-enabled {server}").stdout == "disabled\n"
            assert not machine.succeeds(f"systemctl is-active {server}")
