"""Who drove an episode: every way in and out, and no part in telling repeats."""

import json

import pytest

from harness import Enactl
from harness.site import Site, converge
from support import INVALID, TOO_MUCH, refused, run

LOGS = {
    "episodes": "robot,time,nodes\nr1,2024-03-04 08:00,A B\n7.0,2024-03-04 08:00,A C\n",
    "undated episodes": "robot,nodes\nr1,A B\n7.0,A C\n",
    "keyed episodes": "robot,key,nodes\nr1,one,A B\n7.0,two,A C\n",
    "moves": "robot,time,from,to\nr1,2024-03-04 08:00,A,B\n7.0,2024-03-04 08:00,A,C\n",
    "visits": "vehicle,node\nr1,A\n7.0,A\nr1,B\n7.0,C\n",
}


def robots(client):
    return {episode.nodes[-1]: episode.robot for episode in client.episodes()}


def test_it_is_stored_and_listed_and_a_repeat_need_not_name_it(daemon, enactl):
    enactl("imprint", "A", "B", "--robot", "r1", "--key", "first-run")
    daemon.restart(kill=True)
    (stored,) = daemon.client.episodes()
    assert stored.robot == "r1"
    assert daemon.client.imprint(run("A B", key="first-run")) == [stored.id]
    row = enactl("episodes").stdout.splitlines()[1]
    assert row.split()[:3] == [str(stored.id), "first-run", "r1"]
    assert "Robot: r1\n" in enactl("episodes", stored.id).stdout
    with refused(INVALID, TOO_MUCH):
        daemon.client.imprint(run("A B", robot="r" * 256))


def test_episodes_are_listed_by_id(client):
    first, _, third, forgotten = client.imprint(*[run("A B")] * 4)
    client.call("forget_episodes", episode_ids=[forgotten])
    listed = client.episodes(episode_ids=[third, forgotten, first, third, 0, 2**64 - 1])
    assert [episode.id for episode in listed] == [first, third]
    with refused(INVALID):
        client.episodes(episode_ids=[first], keys=["k"])


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_import_reads_it_and_knows_runs_that_were_stored_without(client, enactl, log):
    enactl("import", "-", stdin=log)
    assert robots(client) == {"B": "r1", "C": "7"}
    episodes = client.episodes()
    client.call("forget_episodes", everything=True)
    for episode in episodes:
        episode.robot = ""
    client.imprint(*episodes)
    enactl("import", "-", stdin=log)
    assert client.episodes() == episodes


@pytest.mark.parametrize("shape", ["episodes", "moves"])
def test_import_takes_a_placeholder_for_no_robot(client, enactl, shape):
    enactl("import", "-", stdin=LOGS[shape].replace("7.0", "n/a"))
    assert robots(client) == {"B": "r1", "C": ""}


def test_import_names_the_row_whose_robot_is_too_long(enactl):
    for log in LOGS.values():
        result = enactl("import", "-", stdin=log.replace("7.0", "r" * 256), expect=1)
        assert "line 3" in result.stderr and "robot" in result.stderr


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_carries_the_exact_name(client, enactl, start_daemon, form):
    names = "7.0", "=1+1", "n/a", '["x"]', " r 1 ", ""
    client.imprint(*(run(f"A n{i}", robot=name) for i, name in enumerate(names)))
    other = start_daemon()
    Enactl(other)("import", "-", stdin=enactl("export", "--format", form).stdout)
    assert robots(other.client) == robots(client)
    assert json.loads(enactl("export").stdout.splitlines()[0])["robot"] == "7.0"


def test_gateways_share_it(tmp_path):
    with Site(tmp_path) as site:
        a, b = site.add(), site.add()
        a.client.imprint(run("A B", robot="r1"))
        converge(a, b)
        assert robots(b.client) == {"B": "r1"}
