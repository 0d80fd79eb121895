"""Continuous space, in the maze of the paper's Fig 6 and in a room with one wall."""

import numpy
import pytest

from experiments import maze_geometry as maze
from experiments.maze import FLOOR_PLAN, poses
from harness import pb
from support import INVALID, refused

ROOM = {"bounds": {"max_x": 6, "max_y": 6}, "walls": [{"x0": 3, "y0": 2, "x1": 3, "y1": 4}]}
WEST, EAST = (1, 3), (5, 3)
NORTH_GAP = {"min_x": 2.5, "min_y": 4, "max_x": 3.5, "max_y": 6}
SOUTH_GAP = {"min_x": 2.5, "min_y": 0, "max_x": 3.5, "max_y": 2}


def points(messages):
    return numpy.array([(pose.x, pose.y) for pose in messages])


def steer(client, here, goal, **fields):
    pose, goal_pose = poses(numpy.array([here, goal], float))
    return client.call("plan_step", pose=pose, goal_pose=goal_pose, **fields)


def whole_path(client, here, goal, **fields):
    reply = steer(client, here, goal, want_route=True, **fields)
    assert reply.status == pb.STATUS_MOVE, reply
    path = points(reply.path)
    assert path[[0, -1]] == pytest.approx(numpy.array([here, goal]))
    return path


def path_by_asking(client, here, goal, **fields):
    path = [here]
    while (reply := steer(client, path[-1], goal, **fields)).status == pb.STATUS_MOVE:
        path.append((reply.next_pose.x, reply.next_pose.y))
        assert len(path) < 100, f"no arrival: {path}"
    assert reply.status == pb.STATUS_AT_GOAL, (path, reply)
    assert numpy.linalg.norm(numpy.subtract(path[-1], goal)) <= 0.03
    return numpy.array(path, float)


def densely(corners, per_line=50):
    return numpy.linspace(corners[:-1], corners[1:], per_line, axis=1).reshape(-1, 2)


def distance_from(region, path):
    """By the larger coordinate, since the clearance grows a region into a box."""
    low, high = ((region[f"{end}_x"], region[f"{end}_y"]) for end in ("min", "max"))
    return abs(densely(path) - densely(path).clip(low, high)).max(axis=1).min()


def explore_maze(client, rng, **settings):
    client.call("define_arena", arena=FLOOR_PLAN | settings)
    tracks = maze.explore(12, 150, rng)
    return tracks, client.imprint(*({"poses": poses(track)} for track in tracks))


@pytest.fixture
def detours(client):
    """The IDs of two trajectories from west to east, by the tag that says on which side."""
    client.call("define_arena", arena=ROOM)
    sides = {"north": 5, "south": 0.5}
    tracks = {tag: densely(numpy.array([WEST, (3, y), EAST])) for tag, y in sides.items()}
    return {tag: client.imprint({"poses": poses(tracks[tag]), "tags": [tag]}) for tag in sides}


def test_paths_in_the_maze_arrive_and_keep_clear(client):
    rng = numpy.random.default_rng(0)
    explore_maze(client, rng)
    for here, goal in maze.clear_points(60, rng).reshape(-1, 2, 2):
        assert maze.keeps_clear(whole_path(client, here, goal))
        assert maze.keeps_clear(path_by_asking(client, here, goal))


def test_a_robot_that_hugs_a_wall_leaves_it_on_its_own_side(client):
    explore_maze(client, numpy.random.default_rng(1))
    for here in (2.5, 1.99), (2.5, 2.01), (3.97, 1.97), (0.01, 0.01):
        for follow in whole_path, path_by_asking:
            assert not maze.crosses_a_wall(follow(client, here, (3.5, 4.5)))


def test_published_utilities_are_products_of_place_cell_states(client):
    rng = numpy.random.default_rng(2)
    cells, waypoints = rng.uniform(0, maze.SIDE, (150, 2)), maze.clear_points(80, rng)
    settings = {"place_cells": poses(cells), "waypoints": poses(waypoints), "field_scale": 0.4}
    tracks, episode_ids = explore_maze(client, rng, **settings)

    def activities(places):
        activity = numpy.exp(-numpy.linalg.norm(places[:, None] - cells, axis=-1) / 0.4)
        place, cell = numpy.nonzero(activity >= 0.1)
        seen = numpy.zeros_like(activity)
        seen[place, cell] = ~maze.touches(places[place], cells[cell], 0)
        return activity * seen

    q = numpy.array([activities(track).max(axis=0) for track in tracks])
    states = activities(waypoints) @ q.T
    tasks = maze.clear_points(60, rng).reshape(-1, 2, 2)
    explained = 0
    for here, goal in tasks[~maze.is_clear(tasks[:, 0], tasks[:, 1])]:
        in_sight = numpy.flatnonzero(maze.is_clear(here, waypoints))
        nearest = in_sight[numpy.linalg.norm(waypoints[in_sight] - here, axis=1).argmin()]
        candidates = in_sight[maze.is_clear(waypoints[nearest], waypoints[in_sight])]
        terms = states * (q @ activities(goal[None])[0])
        winner = max(set(candidates) - {nearest}, key=lambda each: terms[each].sum())

        reply = steer(client, here, goal, rule=pb.RULE_OUTCOME)
        assert reply.utility == pytest.approx(terms[winner].sum(), rel=1e-4)
        if reply.utility:
            assert points([reply.next_pose])[0] == pytest.approx((here + waypoints[winner]) / 2)
            cited = {c.episode_id: c.weight for c in client.explain(reply.decision_id).contributors}
            expected = {each: term for each, term in zip(episode_ids, terms[winner]) if term}
            assert cited == pytest.approx(expected, rel=1e-4)
            explained += 1
    assert explained >= 5


@pytest.mark.parametrize("follow", [whole_path, path_by_asking])
def test_a_context_keeps_the_robot_on_the_ground_that_it_knows(client, detours, follow):
    for tag, gap in ("north", NORTH_GAP), ("south", SOUTH_GAP):
        context = {"all": [tag]}
        assert distance_from(gap, follow(client, WEST, EAST, context=context)) == 0
        assert steer(client, WEST, EAST, context=context).episode_ids == detours[tag]
    assert steer(client, EAST, WEST).status == pb.STATUS_NO_ROUTE


@pytest.mark.parametrize("follow", [whole_path, path_by_asking])
def test_closed_regions_are_kept_clear_of(client, detours, follow):
    assert distance_from(NORTH_GAP, follow(client, WEST, EAST)) == 0
    assert distance_from(NORTH_GAP, follow(client, WEST, EAST, avoid_regions=[NORTH_GAP])) > 0.0999
    closure = client.inhibit("", region=NORTH_GAP)
    assert distance_from(NORTH_GAP, follow(client, WEST, EAST)) > 0.0999
    cut_off = steer(client, WEST, EAST, avoid_regions=[SOUTH_GAP])
    assert cut_off.no_route.cause == pb.CAUSE_CUT_OFF
    client.release(closure)
    assert distance_from(NORTH_GAP, follow(client, WEST, EAST)) == 0


def test_a_strip_thinner_than_the_waypoints_spacing_still_closes_the_way(client, detours):
    client.inhibit("", region={"min_x": 2, "max_x": 2.001, "max_y": 6})
    assert steer(client, WEST, EAST).no_route.cause == pb.CAUSE_CUT_OFF


def test_a_robot_is_led_out_of_a_closed_region_but_not_into_it(client, detours):
    client.inhibit("", region=NORTH_GAP)
    assert path_by_asking(client, (3, 5), EAST)[-1] == pytest.approx(EAST)
    for rule in pb.RULE_GUIDED, pb.RULE_OUTCOME:
        assert (
            steer(client, (2, 4), (3, 5), rule=rule, want_route=True).status == pb.STATUS_NO_ROUTE
        )


def test_a_scoped_region_closes_only_for_its_vehicles(client, detours):
    client.inhibit("", region=NORTH_GAP, scope={"vehicle_types": ["tall"]})
    for vehicle, side in ("tall", "south"), ("short", "north"):
        assert steer(client, WEST, EAST, vehicle={"type": vehicle}).episode_ids == detours[side]


@pytest.mark.parametrize("rule", [pb.RULE_GUIDED, pb.RULE_OUTCOME], ids=pb.Rule.Name)
def test_the_arena_and_its_decisions_outlast_changes_and_restarts(daemon, detours, rule):
    def state():
        reply = steer(daemon.client, WEST, EAST, rule=rule)
        reply.decision_id = 0
        return reply, daemon.client.call("get_arena"), daemon.client.episodes()

    before = state()
    daemon.restart(kill=True)
    assert state() == before
    decision = steer(daemon.client, WEST, EAST, rule=rule)
    explanation = daemon.client.explain(decision.decision_id)
    assert sum(c.weight for c in explanation.contributors) == pytest.approx(decision.utility)
    assert decision.utility > 0

    daemon.client.inhibit("", region=NORTH_GAP)
    daemon.client.imprint({"poses": before[2][0].poses})
    daemon.restart()
    assert daemon.client.explain(decision.decision_id) == explanation


def test_forgotten_trajectories_leave_the_others_intact(daemon, detours):
    south = daemon.client.episode(*detours["south"])
    only_south = steer(daemon.client, WEST, EAST, rule=pb.RULE_OUTCOME, context={"all": ["south"]})
    daemon.client.call("forget_episodes", episode_ids=detours["north"])
    for _ in range(2):
        assert daemon.client.episodes() == [south]
        assert steer(daemon.client, WEST, EAST).episode_ids == detours["south"]
        assert steer(daemon.client, WEST, EAST, rule=pb.RULE_OUTCOME).utility == only_south.utility
        daemon.restart(kill=True)


def test_an_arena_shows_its_defaults_and_is_fixed_by_the_first_trajectory(client):
    client.call("define_arena", arena={"bounds": {"max_x": 1, "max_y": 1}})
    arena = client.call("define_arena", arena=ROOM).arena
    assert (arena.clearance, arena.goal_tolerance, arena.field_threshold) == (0.1, 0.03, 0.1)
    assert arena.field_scale == pytest.approx(0.18)

    track = [pb.Pose(x=1 / 3, y=2), pb.Pose(x=1 / 3, y=2), pb.Pose(x=0.7, y=2.1)]
    episode = client.episode(*client.imprint({"poses": track, "seconds": [1, 2]}))
    assert (list(episode.poses), episode.seconds, episode.nodes) == (track, [1, 2], [])
    for same in ROOM, arena:
        assert client.call("define_arena", arena=same).arena == arena
    with refused(INVALID, pb.ERROR_CODE_CONFLICT):
        client.call("define_arena", arena={**ROOM, "clearance": 0.2})


def test_the_published_vote_counts_just_the_trajectories_that_forgetting_left(daemon):
    tracks, ids = explore_maze(daemon.client, numpy.random.default_rng(0))

    def votes():
        ends = [(track[0], track[-1]) for track in tracks]
        replies = [steer(daemon.client, *pair, rule=pb.RULE_OUTCOME) for pair in ends]
        return [(reply.utility, list(reply.episode_ids)) for reply in replies]

    daemon.client.call("forget_episodes", episode_ids=ids[::2])
    added = daemon.client.imprint({"poses": poses(tracks[0])})
    before_restart = votes()
    assert {each for _, cited in before_restart for each in cited} == {*ids[1::2], *added}
    daemon.restart()
    assert votes() == before_restart
