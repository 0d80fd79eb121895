"""Two lifts from a dock to a ward. Each walk takes 10 s, and each robot's ride 20 s."""

from advice_support import HOUR_US, MONDAY_US
from support import run

SECOND_US = 10**6
# Long after the history.
NOW_US = MONDAY_US + 30 * HOUR_US


def ride(lift, start_us, ahead=0, **fields):
    nodes = f"dock lift-{lift} top-{lift} ward"
    return run(nodes, seconds=[10, 20 + 20 * ahead, 10], start_time_us=start_us, **fields)


def waves(lifts=(1, 2)):
    """At each lift, six waves of five robots that come a millisecond apart."""
    return [
        ride(lift, MONDAY_US + wave * HOUR_US + robot * 1000, robot)
        for lift in lifts
        for wave in range(6)
        for robot in range(5)
    ]


def ask(client, robot, node="dock", goal="ward", after=0, **fields):
    depart_us = NOW_US + round(after * SECOND_US)
    return client.plan(node, goal, robot=robot, depart_us=depart_us, **fields)


def send(client, count, lift=1, **fields):
    """So many robots to one lift."""
    for number in range(count):
        ask(client, f"to-{lift}-{number}", avoid=[f"lift-{3 - lift}"], **fields)


def trips(client, after=0, **fields):
    """By robot."""
    pages = client.pages("list_trips", at_us=NOW_US + round(after * SECOND_US), **fields)
    return {trip.robot: trip for page in pages for trip in page.trips}


def nodes_of(trip):
    return " ".join([trip.route[0].node, *(step.next_node for step in trip.route)])
