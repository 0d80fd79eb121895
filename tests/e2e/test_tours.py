"""The order in which tours visit their targets."""

import itertools
import random

import pytest

from figures.tours import load_warehouse, nearest_first
from harness import pb
from support import run


def tour(client, start, targets, **fields):
    return " ".join(client.route(start, *targets.split(), visit_all=True, **fields))


def test_expectations_cover_all_legs(client):
    client.imprint(run("S far S near S", seconds=[9, 9, 2, 2]))
    assert tour(client, "S", "far near") == "S near S far"
    reply = client.plan("S", "far", "near", "S", visit_all=True)
    assert sorted(reply.goals_left) == ["far", "near"]
    assert (reply.expected_seconds, reply.expected_steps) == pytest.approx((13, 3))


def test_the_nearest_target_waits_if_that_is_quicker(client):
    client.imprint(*[run("W S A B A S W", seconds=[3, 2, 9, 9, 2, 3])] * 3)
    assert tour(client, "S", "A B W") == "S W S A B"


def test_a_small_tour_is_the_quickest_of_all_orders(client, seed):
    chance = random.Random(seed)
    seconds = load_warehouse(client, chance, 9)
    start, *stops = chance.sample(sorted(seconds), 8)
    quickest = min(
        sum(seconds[one][other] for one, other in itertools.pairwise((start, *order)))
        for order in itertools.permutations(stops)
    )
    assert client.plan(start, *stops, visit_all=True).expected_seconds == pytest.approx(quickest)


@pytest.mark.parametrize("keeps_own_order", [False, True])
def test_a_large_tour_beats_nearest_first_and_a_robot_gets_through_it(client, keeps_own_order):
    chance = random.Random(1)
    seconds = load_warehouse(client, chance, 9)
    here, *stops = chance.sample(sorted(seconds), 41)
    reply = client.plan(here, *stops, visit_all=True)
    assert reply.expected_seconds < nearest_first(seconds, here, stops)
    while reply.status == pb.STATUS_MOVE:
        before = reply
        stops = sorted(reply.goals_left) if keeps_own_order else reply.goals_left
        reply = client.plan(before.next_node, *stops, visit_all=True)
        if not keeps_own_order or len(reply.goals_left) == len(before.goals_left):
            assert reply.expected_seconds < before.expected_seconds
    assert reply.status == pb.STATUS_AT_GOAL


def test_a_large_tour_takes_one_way_sections_in_their_only_order(client):
    rooms = [[f"{room}{place}" for place in range(5)] for room in "DCBA"]
    client.imprint(*(run(" ".join(room * 2), seconds=[9] * 9) for room in rooms))
    client.imprint(run("D0 C0 B0 A0", seconds=[1] * 3))
    reply = client.plan("D0", *sorted(sum(rooms, [])), visit_all=True)
    assert [stop.name for stop in reply.stops] == sum(rooms, [])[1:]


def test_a_target_with_no_way_back_is_left_for_last(client):
    client.imprint(run("S far S pit", seconds=[9, 9, 1]))
    assert tour(client, "S", "pit far") == "S far S pit"


@pytest.mark.parametrize("sum_goals, first", [(False, "popular"), (True, "rich")])
def test_a_published_tour_follows_the_union_or_the_sum(client, sum_goals, first):
    client.imprint(*[run("S popular X")] * 3, *[run("S rich X Y")] * 2)
    route = tour(client, "S", "X Y", rule=pb.RULE_OUTCOME, sum_goals=sum_goals)
    assert route == f"S {first} X Y"
