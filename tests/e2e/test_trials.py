"""Now and then a robot is sent along a way that may have recovered."""

from fleet_support import HOUR_US, Fleet, by_d, by_l
from harness import pb


def fleet_that_shuns_d(client):
    """D has been slow for so long that only a trial can find it quick."""
    fleet = Fleet(client)
    for episodes in [by_d()] * 5, [by_d(70)] * 60, *[[by_l()]] * 137:
        fleet.report(*episodes)
    assert client.status().episodes == 2 * 101
    return fleet


def test_trials_are_marked_and_take_under_one_trip_in_a_hundred(client):
    fleet = fleet_that_shuns_d(client)
    fleet.report(by_l())
    replies = [fleet.trip(by_d(70)) for _ in range(700)]
    trials = [reply for reply in replies if reply.trial]
    assert 0 < len(trials) < len(replies) / 100
    assert trials == [reply for reply in replies if reply.action == "D"]
    for reply in trials:
        assert reply.decided_by == pb.DECIDED_BY_TRIAL
        assert reply.expected_seconds > 60


def test_a_trial_finds_a_way_that_has_recovered(client):
    assert fleet_that_shuns_d(client).settles_on_d(trips=0)


def test_a_request_can_decline_a_trial(client):
    fleet = fleet_that_shuns_d(client)
    replies = [fleet.plan(no_trial=declines) for declines in (False, True, False)]
    assert [(r.action, r.trial) for r in replies] == [("D", True), ("L", False), ("D", True)]


def test_trials_can_be_switched_off(start_daemon):
    reply = fleet_that_shuns_d(start_daemon("--no-trials").client).plan()
    assert (reply.action, reply.trial) == ("L", False)


def test_a_memory_that_is_no_longer_fed_does_not_stay_on_trial(client):
    fleet = fleet_that_shuns_d(client)
    assert not fleet.plan(depart_us=fleet.now_us + 3 * HOUR_US).trial


def test_a_trial_opens_nothing_that_is_closed(client):
    fleet = fleet_that_shuns_d(client)
    client.inhibit("D")
    assert (fleet.plan().action, fleet.plan().trial) == ("L", False)


def test_robots_that_ask_while_a_trial_is_under_way_are_not_all_sent_on_it(client):
    """Twenty robots are always on the road, so each report comes twenty requests late."""
    fleet = fleet_that_shuns_d(client)
    fleet.report(by_l())
    replies = []
    for _ in range(600):
        replies.append(fleet.plan())
        if len(replies) > 20:
            fleet.report(by_d(70) if replies[-21].action == "D" else by_l())
    assert 0 < sum(reply.trial for reply in replies) < len(replies) / 100
