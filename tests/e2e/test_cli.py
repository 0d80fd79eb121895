"""enactl's commands, apart from import and export."""

import socket

import pytest

from harness import pb
from harness.programs import ENACTL, run_program
from support import run


@pytest.fixture
def site(client):
    return client.imprint(
        run("dock hall packing", seconds=[5, 5], tags=["night"]),
        run("dock aisle packing", seconds=[9, 9], tags=["day"], key="by-day"),
    )


def test_imprint_passes_every_field(enactl, client):
    arguments = "imprint A A B --action B --action B --action C --ends-unknown --seconds 1.5,-,2"
    arguments += " --tag day --tag wet --key k --start 2024-03-14T18:05:09Z --id 77"
    assert enactl.json(*arguments.split(), "--dry-run")["added"] == 1
    assert client.episodes() == []
    assert enactl.json(*arguments.split()) == {"episode_ids": ["77"], "added": 1}
    assert client.episode(77) == run(
        "A A B",
        id=77,
        key="k",
        actions=["B", "B", "C"],
        seconds=[1.5, 0, 2],
        untimed_steps=[1],
        tags=["day", "wet"],
        ends_unknown=True,
        start_time_us=1710439509_000000,
    )
    assert "Already remembered" in enactl(*arguments.split()).stdout


def test_plan_and_route_follow_the_context(enactl, site):
    assert "go to hall" in enactl("plan", "dock", "packing").stdout
    assert "dock -> aisle -> packing" in enactl("route", "dock", "packing", "--all", "day").stdout
    answer = enactl.json("plan", "dock", "packing", "--none", "night")
    assert answer["status"] == "STATUS_MOVE"
    assert answer["episode_ids"] == [str(site[1])]
    assert answer["expected_seconds"] == 18
    assert "Already at the goal" in enactl("plan", "dock", "dock").stdout


def test_plan_passes_every_field(enactl, client, site):
    options = "--all day --any day --none x --prefer y --avoid hall --avoid-action z --at aisle"
    options += " --available aisle --rule outcome --robot r1 --citations 2"
    answer = enactl.json("route", "dock", "packing", "yard", *options.split())
    assert client.explain(int(answer["decision_id"])).decision.request == pb.PlanStepRequest(
        node="dock",
        goals=["packing", "yard"],
        context=dict(all=["day"], any=["day"], none=["x"], prefer=["y"]),
        avoid=["hall"],
        avoid_actions=[dict(node="aisle", name="z")],
        available_actions=["aisle"],
        rule=pb.RULE_OUTCOME,
        robot="r1",
        want_route=True,
        max_episode_ids=2,
    )


@pytest.mark.parametrize("rule", pb.Rule.keys()[1:])
def test_every_rule(enactl, client, site, rule):
    name = rule.removeprefix("RULE_").lower().replace("_", "-")
    decision = enactl.json("plan", "dock", "packing", "--rule", name, "--sum-goals")["decision_id"]
    request = client.explain(int(decision)).decision.request
    assert request.rule == pb.Rule.Value(rule) and request.sum_goals
    assert f"under the {name} rule" in enactl("explain", decision).stdout


def test_the_breakdown_of_an_uncertain_action(enactl, client):
    client.imprint(*[run("A B", actions=["go"])] * 3, run("A pit", actions=["go"]))
    assert "1 step to the goal, with a 75.0% chance" in enactl("plan", "A", "B").stdout


def test_following_episodes(enactl, site):
    for like in (["--like", site[1]], ["--like-tag", "day"]):
        assert "dock -> aisle -> packing" in enactl("route", "dock", *like).stdout
    assert "episode 5 is not" in enactl("plan", "dock", "--like=5", "--like-tag=day").stderr


def test_a_tour(enactl, site):
    shown = enactl("route", "dock", "dock", "packing", "aisle", "--tour").stdout
    assert "dock -> aisle -> packing" in shown
    assert "Still to visit: aisle, packing" in shown


def test_no_route_has_its_own_exit_code_and_suggests_names(enactl, site):
    result = enactl("plan", "dock", "pakcing", "--all", "dya", expect=3)
    assert "No route" in result.stdout
    assert "did you mean 'packing'" in result.stderr
    assert "tag 'dya'" in result.stderr
    answer = enactl.json("route", "packing", "dock", expect=3)
    assert answer["no_route"]["cause"] == "CAUSE_NOTHING_REMEMBERED"


def test_a_closure_from_start_to_end(enactl, site):
    closure = enactl.json("inhibit", "hall", "--ttl", "600", "--reason", "spill")["inhibition_id"]
    assert "spill" in enactl("inhibitions").stdout
    decision = enactl.json("plan", "dock", "packing")["decision_id"]
    assert "Released the closure of hall." in enactl("release", closure).stdout
    assert enactl.json("inhibitions") == {"inhibitions": []}
    explanation = enactl("explain", decision).stdout
    for part in ("go to aisle", f"closed by inhibition {closure}", "spill", str(site[1])):
        assert part in explanation
    assert enactl("release", closure, expect=1).stderr


def test_listings_page(enactl, client):
    ids = {str(id) for id in client.imprint(*[run("A B")] * 30)}
    decision = enactl.json("plan", "A", "B")["decision_id"]
    for command, listed in [
        (["explain", decision], lambda page: page["episode_ids"]),
        (["episodes"], lambda page: [episode["id"] for episode in page["episodes"]]),
    ]:
        assert set(listed(enactl.json(*command))) == ids
        first = enactl.json(*command, "--limit", "7")
        rest = enactl.json(*command, "--page-token", first["next_page_token"])
        assert len(listed(first)) == 7
        assert sorted(listed(first) + listed(rest)) == sorted(ids)
        assert "--page-token" in enactl(*command).stdout


@pytest.mark.parametrize("option", ["--all=day", "--node=aisle", "--key=by-day"])
def test_episodes_filters(enactl, site, option):
    assert [e["id"] for e in enactl.json("episodes", option)["episodes"]] == [str(site[1])]


def test_episodes_by_id_and_status(enactl, site):
    shown = enactl("episodes", *site).stdout
    assert "Key: by-day" in shown and "5.0 s" in shown
    assert "2 episodes, 4 steps, 4 nodes" in enactl("status").stdout
    assert enactl.json("status")["episodes"] == 2


def test_names_cannot_drive_the_terminal(enactl):
    name = "\x1b[2Jé\u202e\n"
    enactl("imprint", "--tag", name, "--", "-A", name, env={"LC_ALL": "C"})
    for command in (["route", "--", "-A", name], ["episodes"]):
        assert "\\x1b[2Jé\\u202e\\x0a" in enactl(*command).stdout
    assert "\x1b" not in enactl("inhibit", name + "x").stderr
    assert enactl.json("episodes")["episodes"][0]["nodes"] == ["-A", name]


def test_the_server_comes_from_either_side_or_the_environment(daemon):
    for arguments, server in [
        (["status", "--json", "--server", daemon.address], "wrong"),
        (["--server", "wrong", "status", "--json", "--server", daemon.address], ""),
        (["--json", "status"], daemon.address),
    ]:
        result = run_program(ENACTL, *arguments, env={"ENAD_SERVER": server})
        assert '"episodes":0' in result.stdout, result


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "frobnicate",
        "plan A",
        "status now",
        "plan A B --rule best",
        "plan A B --colour",
        "plan A B --ceiling risk",
        "plan A B --min-rating nan",
        "plan A B --max-age 0",
        "plan A B --max-age 3fortnights",
        "plan A B --since yesterday",
        "plan A B --load half",
        "plan A B --svg way.svg",
        "plan --poses 1,2 3",
        "plan --poses 1,2 3,4 5,6",
        "plan --codes 1,2 x",
        "plan --codes --poses 1,2 3,4",
        "inhibit",
        "inhibit A --region 0,0,1,1",
        "inhibit A --to=",
        "renew 1 soon",
        "annotate 1",
        "annotate 1 --rating 1 --clear-rating",
        "rename A",
        "attributes set risk high A",
        "arena draw",
        "explain twelve",
        "imprint A B --seconds soon",
        "import - --column colour=x",
        "import - --timezone Mars/Olympus",
        "status --server nowhere",
    ],
)
def test_wrong_usage(enactl, arguments):
    result = enactl(*arguments.split(), expect=2)
    assert "--help" in result.stderr and not result.stdout


def test_a_missing_or_silent_daemon_is_a_failure():
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        command = [ENACTL, "--server", "%s:%d" % server.getsockname(), "--timeout=0.2", "status"]
        refused = run_program(*command)
        server.listen()
        silent = run_program(*command)
    assert refused.returncode == 1 and "cannot connect" in refused.stderr
    assert silent.returncode == 1 and "timed out" in silent.stderr
