"""What the import tests compare: the stored episodes, as paths or as steps."""

import itertools
from collections import Counter


def paths(client):
    return sorted(" ".join(episode.nodes) for episode in client.episodes())


def steps(client):
    return Counter(step for e in client.episodes() for step in itertools.pairwise(e.nodes))
