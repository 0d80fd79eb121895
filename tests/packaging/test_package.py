"""The life of the Debian packages on a running machine."""

import json

from builder import build_packages, copy_packages
from machine import Machine
from roots import APT_INSTALL

CONFIG = "/etc/enad/enad.conf"
LAST_VERSION, LAST_COMMIT = "0.2.1", "7bf6d84"


def repack(gateway, version):
    """Makes the same packages in /next, under a later version."""
    gateway(
        f"""
        mkdir /next
        old=$(dpkg-query -W -f '${{Version}}' enad)
        for name in enad enactl; do
            dpkg-deb --raw-extract /debs/$name.deb $name
            sed -i -e "s/^Version: .*/Version: {version}/" -e "s/(= $old)/(= {version})/" \
                $name/DEBIAN/control
            dpkg-deb -Znone --build $name /next/$name.deb
        done
        """
    )


def test_it_serves_at_once_on_loopback_alone_and_keeps_its_files_private(gateway):
    gateway.learn()
    assert gateway.remembers()
    listening = gateway("""cat /proc/net/tcp* | awk '$4 == "0A" {print $2}'""")
    assert listening == f"0100007F:{7433:04X}"
    assert gateway(f"stat -c %U /proc/{gateway.service('MainPID')}") == "enad"
    assert gateway("find /var/lib/enad -perm /077") == ""
    assert gateway("systemctl is-enabled enad.service enad.socket") == "enabled\ndisabled"
    gateway("ls /usr/share/man/man{1/enactl.1,5/enad.conf.5,8/enad.8}.gz")
    gateway("ls /usr/share/bash-completion/completions/{enad,enactl}")


def test_an_upgrade_restarts_it_and_keeps_memory_and_settings(gateway):
    gateway.learn()
    gateway(f"echo cache-mb=17 >> {CONFIG}")
    before = gateway.service("MainPID")
    repack(gateway, "999")
    gateway(f"{APT_INSTALL} /next/*.deb")
    assert gateway("dpkg-query -W -f '${Version}' enad") == "999"
    assert gateway.service("MainPID") not in (before, "0")
    assert gateway.remembers()
    assert "cache-mb=17" in gateway(f"cat {CONFIG}")


def test_an_upgrade_from_the_last_release_keeps_all_that_it_stored(root):
    copy_packages(build_packages(commit=LAST_COMMIT), root.path / "old")
    with Machine(root) as gateway:
        gateway(f"{APT_INSTALL} /old/enad.deb /old/enactl.deb")
        assert gateway("dpkg-query -W -f '${Version}' enad") == LAST_VERSION
        gateway.learn()
        gateway(
            f"""
            echo cache-mb=17 >> {CONFIG}
            echo robot,time,node > log.csv
            printf 'r1,2026-03-02 %s\\n' 08:00,lab 08:01,ward >> log.csv
            enactl import log.csv
            enactl inhibit ward --reason spill
            """
        )
        decision = json.loads(gateway("enactl --json plan dock lab"))["decision_id"]
        before = gateway.service("MainPID")

        # The sample settings have changed too, so dpkg would ask whose to keep.
        keep_settings = "-o Dpkg::Options::=--force-confold"
        gateway(f"{APT_INSTALL} {keep_settings} /debs/enad.deb /debs/enactl.deb")
        assert gateway.service("MainPID") not in (before, "0")
        assert LAST_VERSION not in gateway("enactl status")
        assert gateway.remembers()
        assert "cache-mb=17" in gateway(f"cat {CONFIG}")
        assert "spill" in gateway("enactl inhibitions")
        assert "go to hall" in gateway(f"enactl explain {decision}")
        gateway("enactl import log.csv; enactl check; enactl report")
        assert int(json.loads(gateway("enactl --json status"))["episodes"]) == 3


def test_removing_and_purging_stop_it_and_keep_the_memory(gateway):
    gateway.learn()
    for removal, config_stays in ("remove", True), ("purge", False):
        gateway(f"apt-get {removal} -qq enad")
        assert not gateway.remembers()
        assert gateway.succeeds(f"test -e {CONFIG}") == config_stays
        gateway(f"{APT_INSTALL} /debs/enad.deb")
        assert gateway.remembers()


def test_an_upgrade_and_a_removal_respect_the_socket_unit(gateway):
    gateway.learn()
    gateway("systemctl stop enad; systemctl enable --now enad.socket")
    repack(gateway, "999")
    gateway(f"{APT_INSTALL} /next/*.deb")
    assert gateway("systemctl is-active enad.socket") == "active"
    assert gateway.remembers()
    gateway("apt-get remove -qq enad")
    assert not gateway.succeeds("systemctl is-active enad.socket")


def test_the_library_packages_build_the_documented_example(root, gateway):
    root.run(f"{APT_INSTALL} gcc libc6-dev pkg-config /debs/libenad0.deb /debs/libenad-dev.deb")
    gateway(
        """
        sed -n '/^#include <enad.h>/,/^}/p' /usr/share/doc/enad/reference/interfaces.md > robot.c
        cc robot.c -o robot $(pkg-config --cflags --libs enad)
        enactl imprint dock hall packing
        """
    )
    assert gateway("./robot") == "go to hall"
