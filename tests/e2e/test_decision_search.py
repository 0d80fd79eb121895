"""Searching past decisions, through the call and through enactl."""

import datetime
import json
import random
import re

import pytest

from harness import Enactl, FakeDate, pb
from support import INVALID, TOO_MUCH, refused, run

# Some are parts of others, and robots share names with nodes.
NAMES = ["7", "77", "A", "AB"]


def search(client, **filters):
    return [each for page in client.pages("list_decisions", **filters) for each in page.decisions]


def ids(decisions):
    return [each.decision_id for each in decisions]


def iso(time_us):
    return (datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=time_us)).isoformat()


@pytest.mark.parametrize("kept", [1, 130, 10_000])
def test_any_search_agrees_with_filtering_the_whole_log(start_daemon, tmp_path, kept):
    chance, date, made = random.Random(kept), FakeDate(tmp_path), []
    daemon = start_daemon("--max-decisions", kept, env=date.env)
    daemon.client.imprint(run("7 77 A AB"))
    for offset, restarts in (0, False), (3600, True), (-3600, False), (60, False):
        date.set_offset(offset)
        requests = [
            {"robot": chance.choice(["", *NAMES]), "node": chance.choice(NAMES), "goals": ["A"]}
            for _ in range(chance.randrange(50, 200))
        ]
        made += zip(requests, daemon.client.pipeline("plan_step", requests))
        daemon.client.plan("7", "A", dry_run=True)
        if restarts:
            daemon.restart()

    log = search(daemon.client)
    assert [
        (each.decision_id, each.robot, each.node, each.status, each.action) for each in log
    ] == [
        (reply.decision_id, request["robot"], request["node"], reply.status, reply.action)
        for request, reply in made[::-1][:kept]
    ]
    assert daemon.client.explain(log[-1].decision_id).decision.time_us == log[-1].time_us
    for _ in range(40):
        robot, node = (chance.choice(["", "", *NAMES]) for _ in range(2))
        since, before = (chance.choice([0, chance.choice(log).time_us]) for _ in range(2))
        status = chance.choice([0, 0, *pb.Status.values()])
        filters = dict(robot=robot, node=node, since_us=since, before_us=before, status=status)
        assert search(daemon.client, page_size=chance.choice([0, 3, 1000]), **filters) == [
            each
            for each in log
            if robot in ("", each.robot) and node in ("", each.node) and status in (0, each.status)
            if since <= each.time_us < (before or 2**63)
        ], filters


def test_a_node_is_found_by_every_name_that_it_has_had(client):
    client.imprint(run("old G"), run("twin G"), run("other G"))
    made = [client.plan(node, "G").decision_id for node in ("other", "twin", "old")]
    for node, new_name in ("old", "mid"), ("mid", "new"):
        client.call("rename_node", node=node, new_name=new_name)
        made.append(client.plan(new_name, "G").decision_id)
    client.call("rename_node", node="twin", new_name="new", merge=True)
    for name in "old", "mid", "new", "twin":
        assert ids(search(client, node=name)) == made[:0:-1]
    client.call("rename_node", node="twin")
    assert ids(search(client, node="twin")) == [made[1]]


def test_no_id_is_a_json_number(client, enactl):
    episodes = client.imprint(run("A B"), run("A C"))
    client.inhibit("C")
    decision = client.call("plan_step", node="A", goal_episodes={"ids": episodes}).decision_id
    assert min(episodes) > 2**53
    numbers = []
    printed = enactl("--json", "explain", decision).stdout
    explanation = json.loads(printed, parse_int=lambda digits: numbers.append(int(digits)))
    assert explanation["decision"]["request"]["goal_episodes"]["ids"] == list(map(str, episodes))
    assert max(numbers) < 2**53


def test_a_page_token_outlives_new_decisions_a_restart_and_pruning(start_daemon):
    daemon = start_daemon("--max-decisions", 50)

    def plan(count):
        return ids(daemon.client.pipeline("plan_step", [{"node": "A", "goals": ["B"]}] * count))

    def rest():
        return ids(daemon.client.call("list_decisions", page_token=token).decisions)

    newest_first = plan(40)[::-1]
    token = daemon.client.call("list_decisions", page_size=10).next_page_token
    plan(5)
    daemon.restart()
    assert rest() == newest_first[10:]
    plan(20)
    assert rest() == newest_first[10:25]
    plan(50)
    assert rest() == []


def test_bad_searches_are_refused(client, enactl):
    for fields in {"page_token": "x"}, {"page_size": 1001}, {"robot": "r" * 256}:
        with refused(INVALID, TOO_MUCH):
            client.call("list_decisions", **fields)
    assert "not a time" in enactl("decisions", "--since", "02:14", expect=2).stderr
    backwards = ["--since", "2026-03-10", "--before", "2026-03-09"]
    assert "earlier" in enactl("decisions", *backwards, expect=2).stderr
    assert enactl("decisions").stdout == "No decisions.\n"


def test_why_did_robot_7_turn_left(secured):
    client, enactl = secured.client, Enactl(secured)
    client.imprint(run("fork aisle G", actions=["left", ""]), run("fork ramp G"))
    client.plan("fork", "G", robot="7")
    spill = client.inhibit("ramp", reason="spill")
    turn = client.plan("fork", "G", robot="7").decision_id
    client.plan("fork", "G", robot="8")
    client.release(spill)
    client.plan("fork", "G", robot="7")
    secured.restart()

    times = [each.time_us for each in search(secured.client)]
    window = ["--since", iso(times[2]), "--before", iso(times[0])]
    heading, row = enactl("decisions", "--robot", "7", *window).stdout.splitlines()
    assert heading.split() == ["DECISION", "TIME", "ROBOT", "AT", "GOALS", "ANSWER"]
    when = iso(times[2])[:19] + "Z"
    assert re.split("  +", row.strip()) == [str(turn), when, "7", "fork", "G", "take left to aisle"]
    assert "spill" in enactl("explain", row.split()[0]).stdout


def test_each_kind_of_answer_is_worded_and_names_stay_text(client, enactl):
    hostile = "r\x1b[2J\n\u202e"
    client.imprint(run("A B"))
    client.plan("A", "B", robot=hostile)
    client.plan("B", "B")
    client.plan("B", "A", *"cdefghijk")
    rows = enactl("decisions").stdout.splitlines()[1:]
    answers = [row.split("  ")[-1].strip() for row in rows]
    assert answers == ["no route: nothing remembered", "at the goal", "go to B"]
    assert "A, c, d, e, f, g, h, i and 2 more" in rows[0]
    assert all(row.isprintable() for row in rows) and r"r\x1b[2J" in rows[2]
    assert enactl("decisions", "--no-route").stdout.splitlines()[1].split() == rows[0].split()
    assert len(enactl.json("decisions", "--no-route")["decisions"]) == 1
    (found,) = enactl.json("decisions", "--node", "A")["decisions"]
    assert (found["robot"], found["status"]) == (hostile, pb.Status.Name(pb.STATUS_MOVE))


def test_enactl_pages(client, enactl):
    replies = client.pipeline("plan_step", [{"node": "A", "goals": ["B"]}] * 2100)
    expected = [str(reply.decision_id) for reply in reversed(replies)]
    assert [each["decision_id"] for each in enactl.json("decisions")["decisions"]] == expected
    _, *rows, advice = enactl("decisions").stdout.splitlines()
    assert [row.split()[0] for row in rows] == expected[:20]
    token = re.search(r"--page-token (\S+)", advice)[1]
    more = enactl.json("decisions", "--page-token", token, "--limit", 1500)
    assert [each["decision_id"] for each in more["decisions"]] == expected[20:1520]
    assert more["next_page_token"]
