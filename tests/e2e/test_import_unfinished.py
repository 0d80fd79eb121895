"""Logs that are imported while they are being written, or after a run was forgotten."""

import pytest

from harness import Enactl
from harness.site import Site, converge
from support import run

LOGS = {
    "dated visits": "robot,time,node\n"
    "r1,2024-03-01 10:00:00,dock\nr12,2024-03-01 10:00:05,dock\nr12,2024-03-01 10:00:10,hall\n"
    "r1,2024-03-01 10:00:10,hall\nr12,2024-03-01 10:00:25,aisle-12\n",
    "visits with the robot last": "time,node,robot\n"
    "1709287200,dock,r1\n1709287205,dock,r12\n1709287210,hall,r1\n1709287225,lab,r12\n",
    "undated visits": "node\ndock\nhall\naisle-12\n",
    "moves": "run,from,to,seconds\n1,dock,hall,5\n1,hall,aisle-12,125\n",
    "episodes": "run,nodes\n1,dock>hall\n2,dock>aisle-12>lab\n",
    "poses": "time,x,y\n1709287200,0.5,0.5\n1709287201,1.5,0.5\n1709287202,1.5,12.5\n",
}


def steps(client):
    return sorted(
        (each.nodes[n], each.nodes[n + 1], list(each.seconds[n : n + 1]))
        for each in client.episodes()
        for n in range(len(each.nodes) - 1)
    )


def imported(enactl, log, *options, **settings):
    cells = ["--cell-size", "1"] if log.startswith("time,x,y") else []
    return enactl("import", *cells, *options, "-", stdin=log, **settings)


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_the_next_import_puts_a_half_written_line_right(client, enactl, log):
    imported(enactl, log)
    expected = steps(client)
    for missing in range(1, 8):
        client.call("forget_episodes", everything=True)
        imported(enactl, log[:-missing], expect=None)
        assert missing > 1 or steps(client) == expected
        imported(enactl, log, "--dry-run")
        imported(enactl, log)
        assert steps(client) == expected, missing


def test_a_robot_withdraws_only_its_own_episodes(start_daemon, credentials):
    credentials.add("robot", "robot")
    secured = start_daemon(credentials=credentials)
    admin, robot = secured.client, secured.connect("robot")
    line = {"log_bytes": 1, "digest": 1}
    episode_ids = [
        *admin.call("imprint", episodes=[run("A B")], unfinished_line=line).episode_ids,
        *robot.imprint(run("A C")),
        *robot.call("imprint", episodes=[run("A D")], unfinished_line=line).episode_ids,
    ]
    robot.call("imprint", withdrawn_ids=episode_ids)
    assert [each.id for each in admin.episodes()] == episode_ids[:1]


def test_a_late_visit_replaces_only_the_importers_own_episode(start_daemon, credentials):
    for name in "first", "second":
        credentials.add(name, "robot")
    secured = start_daemon(credentials=credentials)
    log = "node,time\nA,1710439200\nC,1710439220\n"
    imported(Enactl(secured, "first"), log)
    late = log + "B,1710439210\n"
    assert "which stays" in imported(Enactl(secured, "second"), late).stderr
    assert ["A", "C"] in [each.nodes for each in secured.client.episodes()]
    imported(Enactl(secured, "first"), late)
    assert [each.nodes for each in secured.client.episodes()] == [["A", "B", "C"]]


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_a_forgotten_run_stays_out_unless_asked(daemon, enactl, log):
    imported(enactl, log)
    whole = steps(daemon.client)
    daemon.client.call("forget_episodes", episode_ids=[daemon.client.episodes()[-1].id])
    rest = steps(daemon.client)
    daemon.restart()
    assert "--restore-forgotten" in imported(enactl, log, "--dry-run").stderr
    imported(enactl, log)
    assert steps(daemon.client) == rest
    imported(enactl, log, "--restore-forgotten")
    assert steps(daemon.client) == whole


def test_a_forgotten_run_stays_out_at_another_gateway_when_it_has_grown(tmp_path):
    log = "robot,time,node\nr1,2024-03-01 10:00:00,A\nr1,2024-03-01 10:00:10,B\n"
    with Site(tmp_path) as site:
        a, b = site.add(), site.add()
        imported(Enactl(a), log)
        a.client.call("forget_episodes", context={"since_us": 1})
        converge(a, b)
        imported(Enactl(b), log + "r1,2024-03-01 10:00:20,C\n")
        assert steps(b.client) == []
