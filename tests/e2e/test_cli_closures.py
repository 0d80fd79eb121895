"""enactl: kinds of closure, watching them, and what a site map adds to answers."""

import contextlib
import getpass
import json
import subprocess
import time

import pytest

from harness import pb
from harness.programs import ENACTL, assert_no_sanitizer_report, environment
from support import run


@pytest.fixture
def site(client):
    client.imprint(run("dock hall lab", seconds=[5, 5]), run("dock aisle lab", seconds=[9, 9]))


def next_node(enactl, *arguments):
    return enactl.json("plan", *arguments)["next_node"]


@pytest.mark.parametrize("edge", ["--to=hall", "--action=hall"])
def test_an_edge(enactl, client, site, edge):
    closure = enactl.json("inhibit", "dock", edge)["inhibition_id"]
    assert client.inhibitions()[0].owner == getpass.getuser()
    answer = enactl.json("plan", "dock", "lab")
    assert answer["next_node"] == "aisle"
    explanation = enactl("explain", answer["decision_id"]).stdout
    assert f"the edge is closed by inhibition {closure}" in explanation
    assert "no such edge" in enactl("inhibit", "lab", edge).stderr


def test_release_says_what_stays_closed(enactl, site):
    first, second = (enactl.json("inhibit", "dock", "--to=hall")["inhibition_id"] for _ in range(2))
    assert "dock -> hall is still closed by 1 other" in enactl("release", first).stdout
    assert "Released the closure of dock -> hall." in enactl("release", second).stdout


def test_no_transit(enactl, site):
    assert "hall (no transit)" in enactl("inhibit", "hall", "--no-transit").stdout
    assert next_node(enactl, "dock", "lab") == "aisle"
    assert next_node(enactl, "dock", "hall") == "hall"


def test_a_scope_and_an_owner(enactl, client, site):
    enactl(*"inhibit hall --for-vehicle tall --for-robot r1 --for-tag wet --owner kim".split())
    scope = pb.Scope(vehicle_types=["tall"], robots=["r1"], tags=["wet"])
    assert client.inhibitions()[0].scope == scope
    listing = enactl("inhibitions").stdout
    assert "vehicle tall, robot r1, tag wet" in listing and "kim" in listing
    assert next_node(enactl, "dock", "lab", "--prefer=wet", "--vehicle=tall") == "aisle"
    assert next_node(enactl, "dock", "lab", "--prefer=wet", "--vehicle=short") == "hall"


def test_renew(enactl, client, site):
    closure = enactl.json("inhibit", "hall", "--ttl", "10min")["inhibition_id"]
    assert client.inhibitions()[0].expires_us / 1e6 == pytest.approx(time.time() + 600, abs=60)
    enactl("renew", closure, "2h")
    assert client.inhibitions()[0].expires_us / 1e6 == pytest.approx(time.time() + 7200, abs=60)
    assert "until it is released" in enactl("renew", closure, "0").stdout


@contextlib.contextmanager
def watching(daemon, count):
    """Yields a function that returns the nodes of the next list."""
    command = [ENACTL, "--server", daemon.address, "--json", "watch", f"--count={count}"]
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    with subprocess.Popen(command, env=environment(), **pipes) as process:
        try:
            yield lambda: [i["node"] for i in json.loads(process.stdout.readline())["inhibitions"]]
            assert process.wait() == 0
            assert_no_sanitizer_report(process.stderr.read())
        finally:
            process.kill()


def test_watch_follows_changes_and_a_restart(daemon, enactl):
    assert "Nothing is closed" in enactl("watch", "--count=1").stdout
    with watching(daemon, 4) as next_list:
        assert next_list() == []
        closure = daemon.client.inhibit("hall")
        assert next_list() == ["hall"]
        daemon.restart(kill=True, same_port=True)
        assert next_list() == ["hall"]
        daemon.client.release(closure)
        assert next_list() == []


def test_answers_with_a_map(enactl, client, site):
    permit = dict(vehicle_type="short", load=pb.LOAD_EMPTY)
    edges = [
        dict(from_node="dock", to_node="hall", permits=[permit]),
        dict(from_node="hall", to_node="yard", length=3),
    ]
    nodes = [dict(name=name) for name in ("dock", "hall", "yard")]
    client.call("load_map", map=dict(nodes=nodes, edges=edges))
    assert "3 nodes, 2 edges" in enactl("status").stdout
    assert "only from the site map" in enactl("plan", "hall", "yard").stdout
    route = enactl("route", "dock", "yard", "--vehicle=short", "--load=empty").stdout
    assert route.count("only on the map") == 1
    refusal = enactl.json("plan", "dock", "yard", "--vehicle=short", "--load-set=box", expect=3)
    explanation = enactl("explain", refusal["decision_id"]).stdout
    for part in ("type short", "loaded with box", "does not permit", "not an edge of the site map"):
        assert part in explanation
