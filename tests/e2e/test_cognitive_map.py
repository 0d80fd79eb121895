"""The cognitive map, against a dense singular value decomposition."""

import itertools
import random

import numpy
import pytest

from support import run


def assert_is_spherical_pca(reply, walks):
    nodes = sorted({node for walk in walks for node in walk})
    assert [point.node for point in reply.points] == nodes
    assert reply.episode_count == len(walks)
    links = [(nodes[a], nodes[b]) for a, b in zip(reply.links[::2], reply.links[1::2])]
    assert sorted(links) == sorted({move for walk in walks for move in itertools.pairwise(walk)})

    columns = numpy.array([[node in walk for walk in walks] for node in nodes], float)
    directions, extents, _ = numpy.linalg.svd(columns - columns.mean(axis=0), full_matrices=False)
    shares = numpy.pad(extents**2 / max(sum(extents**2), 1e-9), (0, 3))[:3]
    assert list(reply.explained_variance) == pytest.approx(list(shares), abs=1e-6)

    projected = directions[:, :3] * extents[:3]
    lengths = numpy.linalg.norm(projected, axis=1, keepdims=True)
    expected = projected / numpy.where(lengths > 1e-9, lengths, numpy.inf)
    points = numpy.array([(point.x, point.y, point.z) for point in reply.points])
    # Angles, unlike coordinates, do not depend on how axes of equal variance are chosen.
    assert points @ points.T == pytest.approx(expected @ expected.T, abs=1e-4)
    return points, projected


def random_walks(node_count, count, rng):
    starts = (rng.randrange(node_count) for _ in range(count))
    strides = [[rng.choice([-1, 1, 2]) for _ in range(5)] for _ in range(count)]
    return [
        [f"n{place}" for place in itertools.accumulate(steps, initial=start)]
        for start, steps in zip(starts, strides)
    ]


@pytest.mark.parametrize("node_count", [3, 30, 150])
def test_random_sites_and_the_signs_of_their_axes(client, node_count):
    walks = random_walks(node_count, 300, random.Random(node_count))
    client.imprint(*({"nodes": walk} for walk in walks))
    points, projected = assert_is_spherical_pca(client.call("get_cognitive_map"), walks)
    assert all(points[abs(projected).argmax(axis=0), range(3)] > 0)


@pytest.mark.parametrize(
    "site",
    [
        "A",
        "A B",
        "A B C D E F G H",
        "A, B",
        "A B, B C",
        "A, B, C, D",
        "A B C, A B C, D E F",
        "A B, B C, C D, D A",
        "A B C D E F G H I J K L, L M N O P Q R S T U V W X Y Z",
    ],
)
def test_tiny_and_degenerate_sites(client, site):
    walks = [nodes.split() for nodes in site.split(",")]
    client.imprint(*({"nodes": walk} for walk in walks))
    assert_is_spherical_pca(client.call("get_cognitive_map"), walks)


def test_no_episode_gives_no_point(client):
    assert not client.call("get_cognitive_map").points
    client.imprint(run("A B"))
    reply = client.call("get_cognitive_map", context={"all": ["typo"]})
    assert (list(reply.points), reply.episode_count, reply.unknown_tags) == ([], 0, ["typo"])


def test_contexts_and_closures_silence_whole_episodes(daemon):
    walks = random_walks(30, 300, random.Random(0))
    daemon.client.imprint(*({"nodes": walk, "tags": ["day"]} for walk in walks[:200]))
    daemon.client.imprint(*({"nodes": walk} for walk in walks[200:]))
    daemon.client.inhibit("n3")
    daemon.client.call("set_node_attributes", set=[{"node": "n20", "name": "risk", "value": 1}])
    request = {"context": {"all": ["day"]}, "avoid": ["n9"], "ceilings": [{"attribute": "risk"}]}
    reply = daemon.client.call("get_cognitive_map", request)
    assert_is_spherical_pca(reply, [w for w in walks[:200] if not {"n3", "n9", "n20"} & set(w)])
    daemon.restart(kill=True)
    assert daemon.client.call("get_cognitive_map", request) == reply


def test_maps_for_many_clients_at_once_are_the_same(daemon):
    daemon.client.imprint(*({"nodes": walk} for walk in random_walks(100, 300, random.Random(1))))
    alone = daemon.client.call("get_cognitive_map")
    waiting = [(c, c.send("get_cognitive_map")) for c in (daemon.connect() for _ in range(6))]
    assert [c.result("get_cognitive_map", request_id) for c, request_id in waiting] == [alone] * 6
