"""How enactl asks about a departure time, and shows trials, guesses and reasons."""

import json
import re
from datetime import datetime, timezone

from advice_support import HOUR_US, MONDAY_US, learn_a_jam, open_a_trial, trip
from harness import Enactl, pb
from support import run


def at(microseconds):
    return "--at", datetime.fromtimestamp(microseconds / 1e6, timezone.utc).isoformat()


def decide(enactl, *arguments):
    return enactl.json("plan", "A", "B", *arguments)["decision_id"]


def sections(text):
    """The rows of explain's tables as lists of cells, by the first word of their headings."""
    blocks = [block.splitlines() for block in text.split("\n\n")[2:]]
    return {
        lines[0].split()[0]: [re.split(r"  +", line.strip()) for line in lines[2:]]
        for lines in blocks
    }


def test_a_departure_without_a_zone_is_by_the_sites_clocks(client, enactl):
    client.imprint(run("A B"))

    def departure(text):
        return client.explain(int(decide(enactl, "--at", text))).decision.depart_us

    assert departure("2024-03-04 08:00") == MONDAY_US + 8 * HOUR_US
    enactl("time-zone", "Europe/Berlin")
    assert departure("2024-03-04 08:00") == MONDAY_US + 7 * HOUR_US
    assert departure("2024-03-04T08:00Z") == MONDAY_US + 8 * HOUR_US
    assert "not a time" in enactl("plan", "A", "B", "--at", "soon", expect=2).stderr
    assert "only one" in enactl("plan", "A", "B", *at(MONDAY_US) * 2, expect=2).stderr


def test_at_also_names_the_node_of_an_avoided_action(client, enactl):
    client.imprint(run("A B"))

    def asked(*options):
        request = client.explain(
            int(decide(enactl, "--avoid-action", "z", *options))
        ).decision.request
        return request.avoid_actions[0].node, request.depart_us

    assert asked("--at", "1709510400") == ("1709510400", 0)
    assert asked(*at(MONDAY_US)) == ("A", MONDAY_US)
    assert asked(*at(MONDAY_US), "--at", "hall") == ("hall", MONDAY_US)
    assert asked("--at", "hall", *at(MONDAY_US)) == ("hall", MONDAY_US)


def test_explain_shows_a_jam_in_seconds_and_names_its_runs(client, enactl):
    slow, during = learn_a_jam(client)
    assert enactl("route", "A", "B", *at(during + 240 * HOUR_US)).stdout.startswith("A -> D -> B")
    decision = decide(enactl, *at(during))
    text = enactl("explain", decision).stdout
    assert "  departing at 2024-03-05T06:24:00Z\n" in text
    assert (
        f"Decided by measured times.\nReason: {client.explain(int(decision)).decision.reason}\n"
        in text
    )
    tables = sections(text)
    assert tables["Actions"][0][:4] == ["L", "30", "15.0 s", "30.0 s in 2 steps"]
    assert [row[:3] for row in tables["Decisive"]] == [
        [str(slow[i]), f"slow-{i}", "cart7"] for i in (3, 2, 1, 0)
    ]
    assert tables["Decisive"][-1][3] == "2024-03-05T06:00:00Z"
    assert "And 3 more" in enactl("explain", decision, "--limit", 1).stdout


def test_cited_episodes_are_listed_by_key_robot_and_time(client, enactl):
    (episode,) = client.imprint(trip("D", 20, 8, key="job-17", robot="cart7"))
    row = f"  {episode}  job-17  cart7  2024-03-04T08:00:00Z"
    for command in ("plan", "A", "B"), ("route", "A", "B"), ("explain", decide(enactl)):
        assert enactl(*command).stdout.count(row) == 1


def test_a_trial_is_marked_and_can_be_declined(client, enactl):
    when = at(open_a_trial(client))
    order = "order", "A", "B", "--manufacturer", "acme", "--serial", "7", *when
    for command in "plan", "route":
        assert "This is a trial" in enactl(command, "A", "B", *when).stdout
        assert "trial" not in enactl(command, "A", "B", *when, "--no-trial").stdout
    for options, by in ((), "D"), (("--no-trial",), "L"):
        result = enactl(*order, *options)
        assert json.loads(result.stdout)["nodes"][1]["nodeId"] == by
        assert ("a trial" in result.stderr) == (by == "D")
    declined, tried = enactl("decisions", "--limit", 2).stdout.splitlines()[1:3]
    assert tried.endswith("trial") and declined.endswith("go to L")
    assert "Decided by a trial." in enactl("explain", tried.split()[0]).stdout
    assert "declining trials" in enactl("explain", declined.split()[0]).stdout


def test_a_map_with_only_seconds_gives_guesses_that_say_so(client, enactl):
    enactl("map", "load", "-", stdin="from,to,seconds\nA,D,10\nD,B,20\nA,B,45\n")
    assert re.search(r"GUESSED TIME\n.*10 s\n", enactl("map", "show").stdout)
    route = enactl("route", "A", "B").stdout
    assert route.count("only on the map; time guessed") == 2 and "30.0 s to the goal" in route
    explained = enactl("explain", decide(enactl)).stdout
    assert "Decided by the map alone." in explained and "a guess of 45.0 s in 1 step" in explained
    assert "%" not in route + explained

    client.imprint(run("A D", seconds=[12]))
    _, measured, guessed, _ = enactl("map", "export").stdout.splitlines()
    assert measured == '"A","D","D",12.000,yes,1,1.0000,no,no'
    assert guessed == '"D","B","B",20.000,no,0,,no,no'
    client.imprint(run("D B"))
    first, second = enactl("route", "A", "B").stdout.splitlines()[2:4]
    assert "guess" not in first and second.endswith("  time guessed")


def test_the_daemons_default_rule_holds_unless_one_is_named(start_daemon):
    daemon = start_daemon("--default-rule", "outcome")
    enactl = Enactl(daemon)
    daemon.client.imprint(run("A B"))
    assert "under the outcome rule" in enactl("explain", decide(enactl)).stdout
    named = daemon.client.explain(int(decide(enactl, "--rule", "guided")))
    assert named.decision.rule == pb.RULE_GUIDED
