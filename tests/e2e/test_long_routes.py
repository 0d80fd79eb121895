"""Routes far longer than those of the property tests."""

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
