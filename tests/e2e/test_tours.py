"""The order in which tours visit their targets."""

import pytest

from harness import pb
from support import run


def tour(client, start, targets, **fields):
    return " ".join(client.route(start, *targets.split(), visit_all=True, **fields))


def test_the_nearest_target_comes_first_and_expectations_cover_all_legs(client):
    client.imprint(run("S far S near S", seconds=[9, 9, 2, 2]))
    assert tour(client, "S", "far near") == "S near S far"
    reply = client.plan("S", "far", "near", "S", visit_all=True)
    assert sorted(reply.goals_left) == ["far", "near"]
    assert (reply.expected_seconds, reply.expected_steps) == pytest.approx((13, 3))


def test_a_target_with_no_way_back_is_left_for_last(client):
    client.imprint(run("S far S pit", seconds=[9, 9, 1]))
    assert tour(client, "S", "pit far") == "S far S pit"


@pytest.mark.parametrize("sum_goals, first", [(False, "popular"), (True, "rich")])
def test_a_published_tour_follows_the_union_or_the_sum(client, sum_goals, first):
    client.imprint(*[run("S popular X")] * 3, *[run("S rich X Y")] * 2)
    route = tour(client, "S", "X Y", rule=pb.RULE_OUTCOME, sum_goals=sum_goals)
    assert route == f"S {first} X Y"
