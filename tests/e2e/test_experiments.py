"""Small versions of the paper's experiments, and checks of the yardsticks that they use."""

import numpy as np
import pytest

from experiments import baselines, codes, cognitive_map, contexts, foraging, graphs, learning
from experiments import maze, maze_geometry, pre_mdps, risk, worlds
from experiments.scores import NO_ACTION, trips_of_policy
from harness import pb


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def assert_default_halves_the_excess(published, default):
    assert default.certain == 1
    assert 0 <= default.excess <= published.excess / 2


def test_fig_2_lands_on_the_papers_figures(rng):
    run = graphs.measure_graph(worlds.fig_2_graph(), 3200, 8, graphs.FIG_2_RULES, rng)
    assert run.optimum == pytest.approx(3.0302, abs=1e-4)
    for name, published in run.published.items():
        # Three of the paper's standard deviations.
        assert published.steps == pytest.approx(graphs.PAPER_BY_EPISODES[name][3200], abs=0.024)
        assert published.arrival == 1
        assert_default_halves_the_excess(published, run.default)


def test_a_directed_graph(rng):
    run = graphs.measure_graph(graphs.directed_graph(rng), 6400, 6, graphs.DIRECTED_RULES, rng)
    for published in run.published.values():
        assert published.arrival > 0.95 and published.excess < 0.2
        assert_default_halves_the_excess(published, run.default)


def test_overlapping_codes_do_as_well_as_names(rng):
    run = codes.measure_codes(worlds.fig_2_graph(), 1000, rng)
    published = run.published["outcome"]
    assert published.arrival == 1
    assert published.excess == pytest.approx(codes.PAPER_EXCESS, abs=0.01)
    assert_default_halves_the_excess(published, run.default)


@pytest.mark.parametrize("rule", [pb.RULE_OUTCOME, pb.RULE_GUIDED], ids=["outcome", "default"])
def test_fig_3(rule):
    assert list(map(str, contexts.measure_contexts(rule))) == list(contexts.PAPER_ROUTES.values())


def test_every_method_nears_value_iteration_on_a_pre_mdp(rng):
    judge = pre_mdps.Judge(worlds.pre_mdp(16, rng), rng)
    curves = pre_mdps.measure_curves(judge, (50, 1000, 10_000), rng)
    for name in "first action", "SR", "VI":
        first, last = curves[name][0], curves[name][-1]
        assert last.score.excess < min(first.score.excess, 0.5) and last.macs > first.macs
    assert_default_halves_the_excess(curves["first action"][-1].score, curves["default"][-1].score)


def test_lopsided_tries_mislead_only_the_published_rule(rng):
    judge = pre_mdps.Judge(worlds.pre_mdp(32, rng), rng)
    published, default = pre_mdps.measure_rules(judge, 3000, 0.8, rng)
    assert published.excess > 0.5
    assert default.certain == 1 and default.excess < 0.05


def test_a_ceiling_keeps_both_rules_from_known_hazards(rng):
    means = np.mean([risk.measure_risk(rng) for _ in range(3)], axis=0)
    for free, capped in zip(*([risk.Exposure(*mean) for mean in pair] for pair in means)):
        assert free.known_hazards > capped.known_hazards == 0
        assert capped.arrival > 0.6


def test_an_explanation_is_the_supporting_episodes(rng):
    cited, supporting = risk.measure_explanation(rng)
    assert cited == supporting != set()


def test_foraging_visits_every_target(rng):
    task = foraging.Task(15, (7, 7), [(12, 5), (10, 12), (4, 3), (3, 10)], 4000, 40)
    tours = foraging.measure_foraging(task, rng)
    assert [tour.arrival for tour in tours.values()] == [1, 1, 1]
    assert sum(tours["default"].legs) <= 1.25 * foraging.shortest_tour(task)


def test_the_maze(rng):
    results, _, _ = maze.measure_maze(maze.Size(starts_per_side=20, poses=200, tasks=20), rng)
    assert all(result.crossing == result.too_near == 0 for result in results.values())
    assert results.pop("published").arrival > 0.25
    for result in results.values():
        assert result.arrival == 1
        assert 0 <= result.excess <= maze.MAX_EXCESS


def test_the_published_rule_learns_from_either_source(rng):
    for before, after in learning.measure_learning((0, 1024), rng):
        assert after.excess < before.excess and after.arrival >= before.arrival


def test_the_cognitive_map_is_the_spherical_pca(rng):
    _, error = cognitive_map.measure_map(worlds.fig_2_graph(), 640, rng)
    assert error <= cognitive_map.MAX_ERROR


def test_a_policy_is_scored_by_its_expected_trips():
    # Node 0 leads to 1 or 2, and 1 leads to 0 or 3.
    successors = np.array([[[1, 2]], [[0, 3]], [[0, 1]], [[0, 1]]])
    world = worlds.World(successors, np.full(successors.shape, 0.5), np.ones(4, int))
    policy = np.zeros((4, 4), int)
    policy[3] = NO_ACTION
    trips = trips_of_policy(world, policy, [(0, 2), (2, 1)])
    assert trips.arrival == pytest.approx([2 / 3, 1])
    assert trips.steps == pytest.approx([5 / 3, 2])
    assert trips.certain.tolist() == [False, True]


def test_macs_are_counted_once(rng):
    walks = worlds.Walks(np.array([[0, 1, 0, 2], [3, 4, 3, 4]]), np.zeros((2, 3), int))
    assert baselines.ena_macs(walks) == (3 + 1) + (2 + 1)
    sweeps = baselines.value_iteration(worlds.pre_mdp(5, rng), [1, 3], rng)
    assert [macs for _, macs in sweeps] == [100, 300]


def test_codes_overlap_as_in_the_paper(rng):
    ones = [set(code) for code in codes.overlapping_codes(32, rng)]
    cosines = [len(a & b) / codes.ONES for a in ones for b in ones if a is not b]
    assert {len(code) for code in ones} == {codes.ONES}
    assert np.mean(cosines) == pytest.approx(codes.MEAN_COSINE, abs=0.002)


def test_the_maze_check_sees_walls(rng):
    through, beside = np.array([[(3.5, 1), (4.5, 1)], [(4.05, 0.5), (4.05, 1.5)]])
    assert maze_geometry.crosses_a_wall(through) and not maze_geometry.crosses_a_wall(beside)
    assert not maze_geometry.keeps_clear(beside)
    path = maze_geometry.shortest_clear_path((0.5, 1.5), (1.5, 1.5))
    assert path[1:-1] == pytest.approx(np.array([(0.9, 0.9), (1.1, 0.9)]))
    assert not any(map(maze_geometry.crosses_a_wall, maze_geometry.explore(10, 100, rng)))
