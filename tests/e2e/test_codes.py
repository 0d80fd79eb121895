"""Sparse observation codes in place of node names."""

import itertools
import random

import numpy
import pytest

from harness import pb

ONES = 16


def code(bits):
    return pb.Code(bits=sorted(bits))


def block(number):
    """Codes of different numbers share no bit."""
    return code(range(number * ONES, (number + 1) * ONES))


def ask(client, here, goal, **fields):
    return client.call("plan_step", node_code=here, goal_codes=[goal], **fields)


def test_codes_survive_a_crash_and_can_be_imprinted_back(daemon):
    codes = [block(0), code([0, 2**32 - 1]), block(2), block(0)]
    (episode_id,) = daemon.client.imprint({"codes": codes})
    daemon.restart(kill=True)
    episode = daemon.client.episode(episode_id)
    assert list(episode.codes) == codes
    assert len(set(episode.nodes)) == 3 and all(n.startswith("code/") for n in episode.nodes)
    assert daemon.client.call("imprint", episodes=[episode]).added == 0

    reply = ask(daemon.client, codes[0], codes[2])
    assert (reply.next_code, reply.next_node) == (codes[1], episode.nodes[1])
    assert daemon.client.explain(reply.decision_id).episode_ids == [episode_id]
    daemon.client.inhibit(episode.nodes[1])
    assert ask(daemon.client, codes[0], codes[2]).no_route.cause == pb.CAUSE_CUT_OFF


@pytest.mark.parametrize("kept, is_matched", [(12, True), (11, False), (0, False)])
def test_a_noisy_code_matches_from_a_cosine_of_three_quarters(client, kept, is_matched):
    client.imprint({"codes": [block(0), block(1)]})

    def noisy(clean):
        return code(clean.bits[:kept] + block(9).bits[kept:])

    for reply in ask(client, noisy(block(0)), block(1)), ask(client, block(0), noisy(block(1))):
        assert (reply.status == pb.STATUS_MOVE) == is_matched
        assert (reply.no_route.cause == pb.CAUSE_UNKNOWN_NODE) != is_matched
        assert len(reply.unknown_nodes) == (not is_matched)


def test_a_code_as_near_to_two_known_ones_is_unknown(client):
    shared = list(block(0).bits)
    client.imprint(*({"codes": [code(shared + [extra]), block(1)]} for extra in (100, 101)))
    assert ask(client, code(shared), block(1)).no_route.cause == pb.CAUSE_UNKNOWN_NODE
    assert ask(client, code(shared + [100]), block(1)).episode_count == 1


def test_lesser_episodes_never_stand_in_for_forgotten_ones_in_an_explanation(client):
    half_the_goal = code(block(2).bits[: ONES // 2] + block(9).bits[: ONES // 2])
    best, _ = client.imprint(
        {"codes": [block(0), block(1), block(2)]}, {"codes": [block(0), block(1), half_the_goal]}
    )
    reply = ask(client, block(0), block(2), rule=pb.RULE_OUTCOME)
    assert reply.episode_ids == [best]
    client.call("forget_episodes", episode_ids=[best])
    explanation = client.explain(reply.decision_id)
    assert (explanation.episode_ids, explanation.forgotten_episode_ids) == ([], [best])


def state(observed, walks):
    """What stands in for the code's column of Q."""
    overlaps = numpy.array([len(observed & frozenset().union(*walk)) for walk in walks])
    return overlaps * (overlaps == overlaps.max())


WEIGHTS = {
    pb.RULE_OUTCOME: lambda move, walks: state(move[1], walks),
    pb.RULE_ACTION_OCCURRED: lambda move, walks: [move in itertools.pairwise(w) for w in walks],
    pb.RULE_FIRST_ACTION: lambda move, walks: [move == tuple(walk[:2]) for walk in walks],
}


@pytest.mark.parametrize("rule", WEIGHTS, ids=pb.Rule.Name)
def test_published_utilities_use_the_papers_thresholded_state(client, rule):
    rng = random.Random(rule)
    # They overlap so much that an episode can hold all of a code's ones without visiting it.
    codes = [frozenset(rng.sample(range(18), 6)) for _ in range(10)]
    walks = [rng.sample(codes, 5) for _ in range(80)]
    episode_ids = client.imprint(*({"codes": map(code, walk)} for walk in walks))
    moves = {move for walk in walks for move in itertools.pairwise(walk)}
    for here, goal in itertools.permutations(codes, 2):
        terms = {
            move[1]: state(goal, walks) * WEIGHTS[rule](move, walks)
            for move in moves
            if move[0] == here
        }
        reply = ask(client, code(here), code(goal), rule=rule, max_episode_ids=len(walks))
        assert reply.utility == max(map(sum, terms.values()))
        winners_terms = terms.get(frozenset(reply.next_code.bits), [])
        assert set(reply.episode_ids) == set(itertools.compress(episode_ids, winners_terms))
