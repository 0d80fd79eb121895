"""The eight promises, on random sites. `--seeds N` runs a longer campaign."""

import copy
import itertools

import pytest

from harness import pb
from oracle.episode import Action
from oracle.features import FEATURES, Ceilings, Forgetting, Maps, Mix, Ratings
from oracle.published import TERMS
from oracle.sites import RandomSite
from oracle.situation import Situation, outcome_counts
from oracle.tours import check_tour
from oracle.trial import Trial, blaming
from support import assert_same_replies

GUIDED = [pb.RULE_UNSPECIFIED, pb.RULE_GUIDED]
PUBLISHED = list(TERMS)


@pytest.fixture
def site(seed):
    return RandomSite(seed)


@pytest.fixture
def trial(daemon, site):
    return Trial(daemon, site)


def requests_for(site, rules, count):
    return [site.request(site.random.choice(rules)) for _ in range(count)]


@pytest.mark.parametrize("rules", [GUIDED, PUBLISHED], ids=["guided", "published"])
def test_replies_and_explanations_match_the_oracle_through_changes(trial, site, rules):
    trial.interleave(trial.change_something, lambda: site.request(site.random.choice(rules)))


def test_any_mix_of_features_matches_the_oracle_through_changes(trial, site):
    mix = Mix(trial, site.random.sample(FEATURES, site.random.randint(2, len(FEATURES))))
    trial.interleave(mix.change, lambda: mix.request(GUIDED * 5 + PUBLISHED))


def test_drifting_times_and_failures_match_the_oracle(trial, site):
    """Random sites seldom try one action often enough for its recent tries to count."""
    ways = {way: site.random.uniform(8, 12) for way in "abc"}
    start_time_us = itertools.count(10**15)

    def episode(way, failure_chance):
        tries = 1 + site.chance(failure_chance)
        seconds = [round(ways[way] * site.random.uniform(0.8, 1.2), 3) for _ in range(tries + 1)]
        message = site.new_episode(
            nodes=["S"] * tries + [way, "G"],
            actions=[way] * tries + ["G"],
            seconds=seconds if site.chance(site.timed_share) else [],
        )
        message.start_time_us = next(start_time_us)
        return message

    contexts = [{}, {"prefer": ["day"]}, {"none": ["wet"]}]
    for _ in range(4):
        ways[site.random.choice("abc")] *= site.random.choice([0.6, 1.2, 2])
        failure_chances = {way: site.random.choice([0, 0, 0.02, 0.9]) for way in ways}
        batches = [
            [episode(way, failure_chances[way]) for way in site.random.choices("aaabbc", k=15)]
            for _ in range(5)
        ]
        # A late upload must not count as recent.
        site.random.shuffle(batches)
        for batch in batches:
            trial.imprint(batch)
            for context in contexts:
                trial.ask(pb.PlanStepRequest(node="S", goals=["G"], context=context))
        trial.restart(kill=False)
        trial.check_past_decisions()


def test_a_tour_is_offered_exactly_if_it_can_be_finished(trial, site):
    mix = Mix(trial, [Ratings, Ceilings, Maps, Forgetting])
    trial.imprint_random(site.random.choice([30, 100]))
    for _ in range(25):
        mix.change()
        request = mix.request(GUIDED)
        request.ClearField("available_actions")
        request.goals[:] = site.random.sample(site.nodes, site.random.randint(2, 4))
        request.visit_all = request.want_route = True
        with blaming(request):
            check_tour(trial, request)


def test_close_calls_at_the_gate_match_the_oracle(trial, site):
    """Random sites seldom offer ways whose costs differ by about the noise in their times."""
    starts = [f"start {number}" for number in range(30)]
    episodes = []
    for start, way in itertools.product(starts, "abc"):
        usual, spread = site.random.uniform(8, 12), site.random.choice([0.1, 0.4, 1])
        for _ in range(site.random.randint(1, 6)):
            seconds = round(usual * (1 + site.random.uniform(-spread, spread)), 3)
            episodes.append(site.new_episode(nodes=[start, "G"], actions=[way], seconds=[seconds]))
    trial.imprint(episodes)
    for start in starts:
        trial.ask(pb.PlanStepRequest(node=start, goals=["G"]))
    trial.check_past_decisions()


def assert_arrives_from_everywhere(trial, request):
    """Unlike the oracle's exact choice, this rests on no formula of the rule."""
    situation = Situation(trial.memory, request)
    with_a_route = situation.nodes_with_a_route(situation.open_tries)
    next_nodes = {}
    for node in trial.memory.known_nodes - situation.goals:
        request_here = copy.copy(request)
        request_here.node = node
        reply = trial.daemon.client.call("plan_step", request_here)
        assert (reply.status == pb.STATUS_MOVE) == (node in with_a_route), request_here
        if reply.status == pb.STATUS_MOVE:
            tries = situation.open_tries[Action(node, reply.action)]
            assert reply.next_node in outcome_counts(tries), request_here
            next_nodes[node] = reply.next_node
    for node in next_nodes:
        for _ in next_nodes:
            node = next_nodes.get(node, node)
        assert node in situation.goals, request


@pytest.mark.parametrize("features", [[], FEATURES], ids=["plain", "all features"])
def test_following_single_steps_arrives_without_a_cycle(trial, site, features):
    mix = Mix(trial, features)
    trial.imprint_random(site.random.choice([15, 60, 300]))
    for _ in range(12):
        request = mix.request(GUIDED)
        request.ClearField("available_actions")
        if not Situation(trial.memory, request).lacks_models:
            assert_arrives_from_everywhere(trial, request)
        mix.change()


def assert_same_answers(requests, *daemons):
    assert_same_replies(*(daemon.client.pipeline("plan_step", requests) for daemon in daemons))


def test_answers_are_the_same_whatever_the_order_of_arrival(start_daemon, site):
    episodes = [site.episode() for _ in range(80)]
    requests = requests_for(site, GUIDED * 3 + PUBLISHED, 60)

    at_once, piecemeal = start_daemon(), start_daemon()
    at_once.client.imprint(*episodes)
    site.random.shuffle(episodes)
    for first in range(0, len(episodes), 16):
        piecemeal.client.pipeline("plan_step", requests)
        piecemeal.client.imprint(*episodes[first : first + 16])

    assert_same_answers(requests, piecemeal, at_once)
    piecemeal.restart(kill=site.chance(0.5))
    assert_same_answers(requests, piecemeal, at_once)


def test_answers_are_the_same_amid_many_unrelated_episodes(start_daemon):
    """Enough of them that the site's own episodes lie in several segments of W."""
    site = RandomSite(seed=5)
    requests = requests_for(site, GUIDED * 3 + PUBLISHED, 200)
    alone, crowded = start_daemon(), start_daemon()
    unrelated = [pb.Episode(nodes=["somewhere else", "somewhere else again"])] * 28_000
    for _ in range(5):
        episodes = [site.episode() for _ in range(30)]
        alone.client.imprint(*episodes)
        crowded.client.imprint(*unrelated, *episodes)
        assert_same_answers(requests, crowded, alone)
    crowded.restart(kill=True)
    assert crowded.client.status().episodes_replayed < 65_536
    assert_same_answers(requests, crowded, alone)
