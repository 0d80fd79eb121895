"""The promises, on random sites. `--seeds N` runs a longer campaign."""

import copy

import pytest

from harness import pb
from oracle.corridors import Corridors
from oracle.episode import Action
from oracle.features import BULKY_FEATURES, FEATURES, Ceilings, ExtraSeconds, Forgetting
from oracle.features import Maps, Mix, NarrowClosures, Ratings
from oracle.itineraries import check_alternatives, check_edge_position, check_itinerary
from oracle.prediction import TRIAL_PERIOD
from oracle.published import TERMS
from oracle.random_maps import STATION
from oracle.sites import RandomSite
from oracle.situation import Situation, outcome_counts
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


def test_trials_long_episodes_and_outgrown_strays_match_the_oracle(trial, site):
    mix = Mix(trial, site.random.sample(FEATURES, 2))
    trial.imprint_random(2 * len(site.nodes))
    for feature in site.random.sample(BULKY_FEATURES, len(BULKY_FEATURES)):
        mix.change()
        feature = feature(trial)
        feature.change()
        for _ in range(12):
            request = mix.request(GUIDED * 10 + PUBLISHED)
            feature.add_to(request)
            trial.ask(request)
    trial.check_past_decisions()


def test_weeks_of_troubles_on_busy_ways_match_the_oracle(trial, site):
    """Random sites seldom try one action often enough for spells, rhythms and thinned samples."""
    corridors = Corridors(site)
    if site.chance(0.5):
        trial.load_map(corridors.site_map())
    for _ in range(3):
        batches = [corridors.next_runs(TRIAL_PERIOD) for _ in range(3)]
        # A late upload must not count as recent.
        site.random.shuffle(batches)
        for batch in batches:
            trial.imprint(batch)
            for request in corridors.requests():
                trial.ask(request)
        if site.chance(0.3):
            trial.change_time_zone()
        if site.chance(0.3):
            trial.restart(kill=False)
        trial.check_past_decisions()


def dispatch_requests(trial, site, count):
    mix = Mix(trial, [Ratings, Ceilings, Maps, Forgetting, NarrowClosures, ExtraSeconds])
    trial.imprint_random(site.random.choice([30, 100]))
    for _ in range(count):
        mix.change()
        request = mix.request(GUIDED)
        request.want_route = request.no_trial = True
        # A named robot would be led by where it has been.
        request.robot = ""
        if request.node in trial.memory.known_nodes:
            yield request


def test_stops_are_made_in_the_cheapest_way_if_there_is_any(trial, site):
    for request in dispatch_requests(trial, site, 20):
        request.ClearField("available_actions")
        request.visit_all = site.chance(0.6)
        stops = site.random.sample([*site.nodes, STATION], site.random.randint(2, 4))
        (request.goals if request.visit_all else request.via)[:] = stops
        with blaming(request):
            check_itinerary(trial, request)


def test_a_robot_on_an_edge_takes_an_open_way_to_an_end(trial, site):
    for request in dispatch_requests(trial, site, 40):
        request.ClearField("available_actions")
        actions = Situation(trial.memory, request).closures.known_actions
        names = sorted(each.name for each in actions if each.node == request.node)
        request.on_edge.action = site.name(names)
        request.on_edge.progress = site.random.choice([0, 0.1, 0.9, 1])
        request.on_edge.may_turn_back = site.chance(0.5)
        with blaming(request):
            check_edge_position(trial, request)


def test_alternatives_are_open_routes_with_true_times_and_evidence(trial, site):
    for request in dispatch_requests(trial, site, 30):
        request.max_alternatives = site.random.randint(1, 3)
        with blaming(request):
            check_alternatives(trial, request)


def assert_arrives_from_everywhere(trial, request):
    """Unlike the oracle's exact choice, this rests on no formula of the rule."""
    situation = Situation(trial.memory, request)
    with_a_route = situation.nodes_with_a_route(situation.open_tries)
    next_nodes = {}
    for node in trial.memory.known_nodes - situation.goals:
        request_here = copy.copy(request)
        # A robot that is asked about from everywhere is on no trip.
        request_here.node, request_here.dry_run = node, bool(request.robot)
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
    unrelated = [pb.Episode(nodes=["somewhere else"], start_time_us=10**15)] * 28_000
    for _ in range(5):
        episodes = [site.episode() for _ in range(30)]
        alone.client.imprint(*episodes)
        crowded.client.imprint(*unrelated, *episodes)
        assert_same_answers(requests, crowded, alone)
    crowded.restart(kill=True)
    assert crowded.client.status().episodes_replayed < 65_536
    assert_same_answers(requests, crowded, alone)
