"""Logs that are imported while they are being written, or after a run was forgotten."""

import itertools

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
    log = "run,time,node\nr1,2024-03-01 10:00:00,A\nr1,2024-03-01 10:00:10,B\n"
    with Site(tmp_path) as site:
        a, b = site.add(), site.add()
        imported(Enactl(a), log)
        a.client.call("forget_episodes", context={"since_us": 1})
        converge(a, b)
        imported(Enactl(b), log + "r1,2024-03-01 10:00:20,C\n")
        assert steps(b.client) == []


NODES = "dock", "hall", "door", "aisle-12", "lab", "bay"
WINDOWED = {
    "visits": ["robot,time,node", *(f"r1,17092872{n}0,{node}" for n, node in enumerate(NODES))],
    "moves": [
        "robot,time,seconds,from,to",
        *(f"r1,17092872{n}0,7,{a},{b}" for n, (a, b) in enumerate(itertools.pairwise(NODES))),
    ],
    "poses": ["time,x,y", *(f"170928720{n},{n}.5,0.5" for n in range(6))],
}


def window(shape, first, end):
    header, *rows = WINDOWED[shape]
    return "\n".join([header, *rows[first:end], ""])


def forget_all(client):
    client.call("forget_episodes", episode_ids=[each.id for each in client.episodes()])


@pytest.mark.parametrize("shape, first", [("visits", n) for n in range(4)] + [("moves", 1)])
def test_a_later_window_puts_a_half_written_line_right(client, enactl, shape, first):
    imported(enactl, window(shape, 0, 6))
    expected = steps(client)
    client.call("forget_episodes", everything=True)
    imported(enactl, window(shape, 0, 4 if shape == "visits" else 3)[:-2])
    for log in window(shape, first, 6), window(shape, 0, 6):
        imported(enactl, log)
        assert steps(client) == expected


def test_a_window_without_a_last_line_end_completes_a_name_too(client, enactl):
    imported(enactl, window("visits", 0, 4)[:-2])
    imported(enactl, window("visits", 1, 4)[:-1])
    assert [each.nodes for each in client.episodes()] == [list(NODES[:4])]


def test_a_window_leaves_a_last_line_that_was_whole(client, enactl):
    imported(enactl, window("visits", 0, 4)[:-1])
    (episode,) = client.episodes()
    imported(enactl, window("visits", 1, 4)[:-2])
    imported(enactl, window("visits", 1, 6))
    assert client.episodes()[0] == episode


@pytest.mark.parametrize("shape", WINDOWED)
def test_a_forgotten_run_stays_out_of_every_window_and_its_neighbours_do_not(client, enactl, shape):
    imported(enactl, window(shape, 0, 6))
    whole = steps(client)
    client.call("forget_episodes", everything=True)
    imported(enactl, window(shape, 1, 4))
    good = [step for step in whole if step not in steps(client)]
    forget_all(client)
    for first, end in (1, 3), (2, 4):
        assert "--restore-forgotten" in imported(enactl, window(shape, first, end)).stderr
        assert steps(client) == []
    for first, end in (2, 6), (0, 3), (0, 6):
        imported(enactl, window(shape, first, end))
    assert steps(client) == good
    imported(enactl, window(shape, 0, 6), "--restore-forgotten")
    assert steps(client) == whole


@pytest.mark.parametrize("shape", ["visits", "moves"])
@pytest.mark.parametrize("old, new", [("r1", "r2"), ("door", "gate")])
def test_other_steps_in_the_time_of_a_forgotten_run_come_in(client, enactl, shape, old, new):
    imported(enactl, window(shape, 0, 6))
    forget_all(client)
    imported(enactl, window(shape, 1, 3 if shape == "moves" else 4).replace(old, new))
    middle = "door".replace(old, new)
    assert [list(each.nodes) for each in client.episodes()] == [["hall", middle, "aisle-12"]]


def test_another_gateway_keeps_out_a_window_and_an_export_with_other_names(tmp_path):
    with Site(tmp_path) as site:
        a, b = site.add(), site.add()
        imported(Enactl(a), window("visits", 0, 4))
        a.client.imprint(run("hall lab"))
        a.client.call("rename_node", node="hall", new_name="lobby")
        export = Enactl(a)("export").stdout
        forget_all(a.client)
        converge(a, b)
        for gateway in a, b:
            imported(Enactl(gateway), export)
            imported(Enactl(gateway), window("visits", 1, 4))
            assert steps(gateway.client) == []
