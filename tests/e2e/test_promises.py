"""The eight promises, on random sites. `--seeds N` runs a longer campaign."""

import copy
import itertools

import pytest

from harness import pb
from oracle.memory import Action
from oracle.published import TERMS
from oracle.sites import RandomSite
from oracle.situation import Situation, outcome_counts
from oracle.trial import Trial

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


def change_something(trial):
    site = trial.site
    if site.chance(0.65):
        trial.imprint_random(site.random.choice([1, 1, 2, 5, 25]))
    elif len(trial.memory.inhibitions) > site.random.randrange(2):
        trial.release_random()
    else:
        trial.inhibit_random()


@pytest.mark.parametrize("rules", [GUIDED, PUBLISHED], ids=["guided", "published"])
def test_replies_and_explanations_match_the_oracle_through_changes(trial, site, rules):
    # Asking the same things after every change exposes a stale cache.
    standing_requests = requests_for(site, rules, 8)
    trial.imprint_random(site.random.choice([0, 1, 3]) * len(site.nodes) + 1)
    for _ in range(3):
        for _ in range(6):
            change_something(trial)
            for request in standing_requests + requests_for(site, rules, 3):
                if site.chance(0.8):
                    trial.ask(request)
        if site.chance(0.6):
            trial.restart(kill=False)
        change_something(trial)
        trial.check_past_decisions()
        if site.chance(0.4):
            trial.restart(kill=True)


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
    for node in situation.known_nodes - situation.goals:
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


def test_following_single_steps_arrives_without_a_cycle(trial, site):
    trial.imprint_random(site.random.choice([15, 60, 300]))
    for request in requests_for(site, GUIDED, 15):
        request.ClearField("available_actions")
        assert_arrives_from_everywhere(trial, request)
        change_something(trial)


def assert_same_answers(requests, *daemons):
    """Expectations come from iteration, so their last bits are free. Nothing else is."""
    replies = [daemon.client.pipeline("plan_step", requests) for daemon in daemons]
    for reply, other in zip(*replies):
        for name in "expected_seconds", "expected_steps", "arrival_chance":
            assert getattr(reply, name) == pytest.approx(getattr(other, name), rel=1e-9)
            setattr(reply, name, getattr(other, name))
        reply.decision_id = other.decision_id
        assert str(reply) == str(other)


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
