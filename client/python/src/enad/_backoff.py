"""Pauses between tries, spread out so that a fleet does not come back all at once."""

import random
from collections.abc import Iterator

FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 2.0


def growing_pauses() -> Iterator[float]:
    limit = FIRST_PAUSE_SECONDS
    while True:
        # Not the module's shared generator, which a simulation may have seeded.
        yield random.SystemRandom().uniform(limit / 2, limit)
        limit = min(2 * limit, LONGEST_PAUSE_SECONDS)
