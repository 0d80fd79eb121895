"""Each decision says what really decided it, and names the runs that did."""

import pytest

from fleet_support import (
    DAY_US,
    HOUR_US,
    MINUTE_US,
    MONDAY_US,
    TWO_WAYS,
    Fleet,
    by_d,
    by_l,
    site_map,
    turned_back_at_d,
)
from harness import pb
from support import run


@pytest.fixture
def fleet(client):
    return Fleet(client, gap_us=2 * MINUTE_US)


def assert_reason(explanation, decided_by, reason, decisive=()):
    """`decisive` is oldest first."""
    assert explanation.decision.reason == reason
    assert pb.DecidedBy.Name(explanation.decision.response.decided_by) == f"DECIDED_BY_{decided_by}"
    assert list(explanation.decisive_episode_ids) == list(decisive)[::-1]


def test_runs_that_failed_at_d_and_went_by_l_are_no_support_for_d(fleet):
    good = fleet.report(*[by_d()] * 20)
    failed = fleet.report(*[turned_back_at_d()] * 3)
    now, later = fleet.explain(), fleet.explain(depart_us=fleet.now_us + 3 * DAY_US)
    reason = "'L' beat 'D', which seems blocked: 'A' to 'D' failed on the last 3 runs"
    assert_reason(now, "FAILURES", reason, failed)
    assert now.episode_ids == failed[::-1]
    assert (later.decision.response.action, later.episode_ids) == ("D", good[::-1])


@pytest.mark.parametrize(
    "closure, words",
    [
        (
            {"node": "aisle-2"},
            "its step from 'hall' leads to 'aisle-2', which is inhibited (spill)",
        ),
        ({"node": "hall", "to_node": "aisle-2"}, "'hall' to 'aisle-2' is inhibited (spill)"),
    ],
    ids=["node", "edge"],
)
@pytest.mark.parametrize("way_back", [[], [run("hall A", seconds=[5])]], ids=["dead end", "loop"])
def test_a_detour_names_the_closure_two_steps_ahead(fleet, closure, words, way_back):
    fleet.report(run("A hall aisle-2 B", seconds=[5, 5, 5]), by_l(), *way_back)
    fleet.client.call("inhibit_node", reason="spill", **closure)
    assert_reason(
        fleet.explain(), "CLOSURE", f"'L' beat 'hall', which is closed further on: {words}"
    )


def test_a_closure_of_a_way_that_would_lose_anyway_is_not_the_reason(fleet):
    fleet.report(by_d(), by_l(), run("A far B", seconds=[90, 90]))
    fleet.client.inhibit("far")
    assert fleet.plan().decided_by == pb.DECIDED_BY_TIMES


def test_an_action_that_is_not_available(fleet):
    fleet.report(by_d(), by_l())
    explanation = fleet.explain(available_actions=["L"])
    assert_reason(explanation, "CLOSURE", "'L' beat 'D', which is not available now")


def test_a_jam(fleet):
    fleet.report(*[by_l(), by_d()] * 20)
    slow = fleet.report(*[by_d(70)] * 6)
    words = "is slow now: 'D' to 'B' took 70 s on the last 6 runs, and usually takes 10 s"
    assert_reason(fleet.explain(), "TIMES", f"'L' beat 'D', which {words}", slow)


@pytest.mark.parametrize("yard_seconds, winner", [(20, "yard"), (90, "D")])
def test_a_closure_of_the_way_round_a_jam(fleet, yard_seconds, winner):
    ways = by_d(), run("A L M B", seconds=[10] * 3), run("A yard B", seconds=[yard_seconds] * 2)
    fleet.report(*ways * 20, *[by_d(70)] * 6)
    fleet.client.inhibit("M", reason="spill")
    words = "is closed further on: its step from 'L' leads to 'M', which is inhibited (spill)"
    assert_reason(fleet.explain(), "CLOSURE", f"'{winner}' beat 'L', which {words}")


def test_a_jam_that_was_seen_in_the_other_direction(fleet):
    fleet.report(*[by_l(), by_d(), run("B D", seconds=[10])] * 20)
    slow = fleet.report(*[run("B D", seconds=[70])] * 4)
    words = "is slow now: 'B' to 'D' took 70 s on the last 4 runs, and usually takes 10 s"
    assert_reason(fleet.explain(), "TIMES", f"'L' beat 'D', which {words}", slow)


@pytest.mark.parametrize(
    "bad_run, decided_by, words",
    [
        (by_d(70), "TIMES", "is slow at this time: 'D' to 'B' takes 56.7 s then, and usually 10 s"),
        (
            turned_back_at_d(),
            "FAILURES",
            "is often blocked at this hour: 'A' to 'D' went badly on 4 runs around it",
        ),
    ],
    ids=["slow", "shut"],
)
def test_a_rush_hour(client, bad_run, decided_by, words):
    fleet = Fleet(client, gap_us=HOUR_US)
    ids = fleet.report(*([by_l()] * 2 + [by_d()] * 6 + [bad_run] + [by_d()] * 15) * 4)
    explanation = fleet.explain(depart_us=MONDAY_US + 4 * DAY_US + 8 * HOUR_US)
    assert_reason(explanation, decided_by, f"'L' beat 'D', which {words}", ids[8::24])


def test_a_door_that_takes_several_tries(fleet):
    fleet.report(*[by_l(), by_d()] * 3)
    slips = fleet.report(*[run("A D D D B", actions="DBBB", seconds=[10] * 4)] * 9)
    words = "is unreliable: 'D' to 'B' failed on 18 of 30 tries"
    assert_reason(fleet.explain(), "FAILURES", f"'L' beat 'D', which {words}", slips)


def test_an_action_that_can_end_in_a_worse_place(fleet):
    fleet.report(*[by_l(), by_d(), by_d()] * 3, *[run("A pit", actions=["D"], seconds=[10])] * 2)
    words = "can end in a worse place than it is meant to"
    assert_reason(fleet.explain(), "FAILURES", f"'L' beat 'D', which {words}")


def test_times_off_a_map(fleet):
    quick = fleet.report(*[by_d()] * 3)
    fleet.report(*[run("A L B", seconds=[12, 18])] * 3)
    words = "takes 30 s to the goal against 20 s, and is longest from 'L' to 'B' (18 s)"
    assert_reason(fleet.explain(), "TIMES", f"'D' beat 'L', which {words}", quick)


def test_a_quicker_way_that_one_run_took(fleet):
    usual = fleet.report(*[by_l()] * 20)
    fleet.report(by_d(17))
    words = "may take 27 s to the goal against 30 s, but too few runs bear that out"
    assert_reason(fleet.explain(), "TIMES", f"'L' beat 'D', which {words}", usual)


def test_an_edge_that_is_slower_than_the_map_suggests(fleet):
    fleet.client.call("load_map", map=site_map(TWO_WAYS, "seconds"))
    fleet.report(by_l())
    slow = fleet.report(*[by_d(40)] * 3)
    words = (
        "takes 50 s to the goal against 30 s: 'D' to 'B' takes 40 s, where the map suggests 10 s"
    )
    assert_reason(fleet.explain(), "TIMES", f"'L' beat 'D', which {words}", slow)


def test_the_map_alone(fleet):
    fleet.client.call("load_map", map=site_map(TWO_WAYS))
    words = "is guessed to take 30 s to the goal against 20 s"
    assert_reason(fleet.explain(), "MAP", f"'D' beat 'L', which {words}")


def test_votes(fleet):
    fleet.report(run("A D B"))
    voters = fleet.report(*[run("A L B")] * 5)
    assert_reason(fleet.explain(), "VOTES", "'L' beat 'D', which has a vote of 1 against 5", voters)


def test_steps(fleet):
    fleet.report(run("A D A L A D B"), run("A L M B"))
    words = "takes 3 steps to the goal against 2"
    assert_reason(fleet.explain(), "STEPS", f"'D' beat 'L', which {words}")


@pytest.mark.parametrize(
    "others, reason",
    [
        ([], "'D' is the only action known here"),
        (["A pit"], "'D' beat 'pit', which has no known way on to the goal"),
        (["A bay A"], "'D' beat 'bay', which only leads back here"),
        (["A E B"], "'D' beat 'E', which is just as good but comes later by name"),
    ],
)
def test_no_alternative(fleet, others, reason):
    fleet.report(*map(run, ["A D B", *others]))
    assert_reason(fleet.explain(), "NO_ALTERNATIVE", reason)


def test_a_trial(fleet):
    fleet.report(by_d(), *[by_d(70)] * 10, *[by_l()] * 90)
    words = "is thought to be better: this is a trial of a way that may have recovered"
    assert_reason(fleet.explain(), "TRIAL", f"'D' beat 'L', which {words}")


def test_the_decisive_episodes_stay_those_of_the_decision(daemon):
    fleet = Fleet(daemon.client)
    fleet.report(*[by_d(), by_l()] * 3)
    explanation = fleet.explain()
    fleet.report(by_d(), by_l())
    daemon.restart()
    assert len(explanation.decisive_episode_ids) == 3
    assert daemon.client.explain(explanation.decision.response.decision_id) == explanation
