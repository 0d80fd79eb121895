"""What repeats at an hour of the day is learnt with no tags and no settings."""

import pytest

from fleet_support import DAY_US, HOUR_US, MINUTE_US, MONDAY_US, Fleet, by_d, by_l, turned_back_at_d

WEEK_US = 7 * DAY_US


def is_rush(time_us):
    day, hour = divmod((time_us - MONDAY_US) // HOUR_US % (7 * 24), 24)
    return day < 5 and hour in (8, 9)


@pytest.mark.parametrize("in_the_rush", [by_d(70), turned_back_at_d()], ids=["slow", "shut"])
def test_a_fleet_that_follows_the_advice_learns_the_weekday_rush(client, in_the_rush):
    """Reacting to news alone would lose the first trip of each morning, and those after it."""
    fleet = Fleet(client, gap_us=30 * MINUTE_US)
    fleet.report(by_l(), by_d())
    ways = {}
    while (now_us := fleet.now_us) < MONDAY_US + 3 * WEEK_US:
        ways[now_us] = fleet.trip(in_the_rush if is_rush(now_us) else by_d()).action

    third_week = [time_us for time_us in ways if time_us >= MONDAY_US + 2 * WEEK_US]
    rush = [ways[time_us] for time_us in third_week if is_rush(time_us)]
    calm = [ways[time_us] for time_us in third_week if not is_rush(time_us)]
    # It looks now and then whether the rush is still there. It has learnt that weekends have none.
    assert len(rush) == 20 and rush.count("D") <= 2
    assert calm.count("L") <= 2


def test_a_trip_next_week_is_planned_for_its_own_hour_and_day(client):
    fleet = Fleet(client, gap_us=HOUR_US)
    hours = range(MONDAY_US + HOUR_US, MONDAY_US + WEEK_US, HOUR_US)
    fleet.report(by_l(), *(by_d(70) if is_rush(time_us) else by_d() for time_us in hours))

    def advice(day, hour):
        return fleet.plan(depart_us=MONDAY_US + WEEK_US + day * DAY_US + hour * HOUR_US).action

    assert [advice(1, 3), advice(1, 8), advice(1, 14), advice(6, 8)] == ["D", "L", "D", "D"]


def test_one_bad_morning_makes_no_rhythm(client):
    fleet = Fleet(client, gap_us=10 * MINUTE_US)
    fleet.report(by_l(), *[by_d()] * 47, *[by_d(70)] * 12, *[by_d()] * 84)
    assert fleet.plan(depart_us=MONDAY_US + WEEK_US + 8 * HOUR_US).action == "D"


def test_the_decision_records_its_departure_which_is_now_by_default(client):
    fleet = Fleet(client)
    fleet.report(by_d())
    assert fleet.explain().decision.depart_us == fleet.now_us
    decision = fleet.explain(depart_us=0).decision
    assert abs(decision.depart_us - decision.time_us) < MINUTE_US
    assert decision.request.depart_us == 0
