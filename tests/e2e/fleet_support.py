"""A fleet that follows the advice from A to B, which takes 20 s by D and 30 s by L."""

from advice_support import HOUR_US, MONDAY_US
from harness import pb
from support import run

MINUTE_US = HOUR_US // 60
DAY_US = 24 * HOUR_US
TWO_WAYS = {"A D": 10, "D B": 10, "A L": 15, "L B": 15}


def by_d(seconds=10):
    """The time is that from D to B."""
    return run("A D B", seconds=[10, seconds])


def by_l():
    return run("A L B", seconds=[15, 15])


def turned_back_at_d():
    return run("A A L B", actions=["D", "L", "B"], seconds=[30, 15, 15])


def lost_at_d():
    return run("A", actions=["D"], ends_unknown=True, seconds=[60])


def site_map(edges, field="length"):
    """From a dict such as {"A B": 70}."""
    pairs = [(*pair.split(), value) for pair, value in edges.items()]
    return pb.SiteMap(
        nodes=[{"name": name} for name in sorted({name for pair in pairs for name in pair[:2]})],
        edges=[{"from_node": a, "to_node": b, field: value} for a, b, value in pairs],
    )


class Fleet:
    """With a gap of 0, episodes and requests carry no date and follow each other at once."""

    def __init__(self, client, gap_us=6 * MINUTE_US):
        self.client = client
        self.gap_us = gap_us
        self.now_us = MONDAY_US if gap_us else 0

    def report(self, *episodes):
        """Returns the IDs."""
        dated = []
        for episode in episodes:
            dated.append(pb.Episode(start_time_us=self.now_us))
            dated[-1].MergeFrom(episode)
            self.now_us += self.gap_us
        return self.client.imprint(*dated)

    def plan(self, **fields):
        return self.client.plan("A", "B", **{"depart_us": self.now_us, **fields})

    def explain(self, **fields):
        return self.client.explain(self.plan(**fields).decision_id)

    def trip(self, run_by_d=None, **fields):
        """Returns the advice that it followed."""
        reply = self.plan(**fields)
        self.report((run_by_d or by_d()) if reply.action == "D" else by_l())
        return reply

    def settles_on_d(self, trips):
        """Whether, after at most so many trips, ten in a row go by D."""
        ways = ""
        while not ways.endswith("D" * 10) and len(ways) < trips + 10:
            ways += self.trip().action
        return ways.endswith("D" * 10)
