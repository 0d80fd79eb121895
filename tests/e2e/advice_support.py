"""Small histories in which time decides. A to B takes 20 s by D and 30 s by L."""

from support import run

HOUR_US = 3600 * 10**6
# Monday, 4 March 2024, in UTC.
MONDAY_US = 1_709_510_400 * 10**6


def trip(by, seconds, hour, **fields):
    start = MONDAY_US + int(hour * HOUR_US)
    return run(f"A {by} B", seconds=[seconds / 2] * 2, start_time_us=start, **fields)


def learn_a_jam(client):
    """Returns the IDs of the runs that met it, and a departure time while it lasts."""
    client.imprint(*(trip(by, s, hour) for hour in range(30) for by, s in (("D", 20), ("L", 30))))
    slow = (trip("D", 140, 30 + i / 10, key=f"slow-{i}", robot="cart7") for i in range(4))
    return client.imprint(*slow), MONDAY_US + int(30.4 * HOUR_US)


def open_a_trial(client):
    """D became slow and has been avoided since. Returns a departure time that tries it again."""
    ways = [("D", 20)] * 5 + [("D", 60)] * 26 + [("L", 30)] * 70
    client.imprint(*(trip(by, seconds, 5 * i) for i, (by, seconds) in enumerate(ways)))
    return MONDAY_US + 5 * 100 * HOUR_US
