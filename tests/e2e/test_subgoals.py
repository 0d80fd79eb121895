"""Subgoals on routes that the property tests seldom or never make."""

import random


def test_the_subgoal_is_the_farthest_node_reached_on_a_long_route(client, seed):
    rng = random.Random(seed)
    line = [f"n{place}" for place in range(rng.choice([255, 256, 257, 700, 70_000]))]
    spans = [(0, len(line) // 2), (len(line) // 2, len(line) - 1)]
    spans += [(0, len(line) // 2 + rng.randint(-3, 3)) for _ in range(4)]
    spans += [sorted(rng.sample(range(len(line) - 1), 2)) for _ in range(4)]
    ids = client.imprint(*({"nodes": line[first : last + 1]} for first, last in spans))
    for start in [0, *(rng.randrange(len(line) - 1) for _ in range(20))]:
        ends = {each: last for each, (first, last) in zip(ids, spans) if first <= start < last}
        farthest = max(ends.values())
        reply = client.plan(line[start], line[-1])
        assert (reply.subgoal or line[-1]) == line[farthest]
        assert set(reply.episode_ids) == {each for each in ends if ends[each] == farthest}
        assert reply.expected_steps == len(line) - 1 - start


def test_a_route_back_through_the_start_has_it_as_subgoal_only_if_an_episode_returned(client):
    out, _, _ = client.imprint({"nodes": ["A", "B"]}, {"nodes": ["B", "A"]}, {"nodes": ["A", "G"]})
    reply = client.plan("A", "G", available_actions=["B"])
    assert (reply.action, reply.subgoal, reply.episode_ids) == ("B", "B", [out])
    loops = client.imprint({"nodes": ["A", "B", "A"]}, {"nodes": ["A", "B", "A", "B"]})
    reply = client.plan("A", "G", available_actions=["B"])
    assert (reply.subgoal, set(reply.episode_ids)) == ("A", set(loops))
