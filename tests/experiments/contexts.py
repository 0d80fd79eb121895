"""Fig 3: rating episodes after the fact changes the route, and so does blocking a node."""

from typing import NamedTuple

from harness import pb, temporary_daemon

FIRST_TEN = """11-6-3-12 6-11-2-9 8-1-6-11 10-7-8-9 12-2-9-8
               6-1-8-7 6-11-2-12 7-8-1-6 11-6-1-8 4-2-12-3"""
SECOND_TEN = """1-8-7-10 8-9-2-11 4-2-11-6 5-4-2-9 1-8-7-10
                7-8-9-2 2-9-8-7 9-8-7-10 12-2-11-6 5-4-2-11"""
GOAL = "2"
PAPER_ROUTES = {
    "first ten episodes": "1-6-11-2",
    "second ten, rated higher": "1-8-9-2",
    "all episodes": "6-11-2",
    "node 11 blocked": "6-3-12-2",
}


class Route(NamedTuple):
    nodes: list

    @property
    def arrival(self):
        return self.nodes[-1:] == [GOAL]

    def __str__(self):
        return "-".join(self.nodes) or "no route"


def measure_contexts(rule):
    """The routes for the cases of PAPER_ROUTES."""
    with temporary_daemon() as daemon:
        client = daemon.client

        def route(start, **context):
            return Route(client.route(start, GOAL, rule=rule, context=context) or [])

        first, second = (
            client.imprint(*({"nodes": episode.split("-")} for episode in episodes.split()))
            for episodes in (FIRST_TEN, SECOND_TEN)
        )
        client.call("annotate_episodes", episode_ids=first, add_tags=["first"], rating=1)
        client.call("annotate_episodes", episode_ids=second, rating=5)
        routes = [route("1", all=["first"]), route("1", min_rating=3), route("6")]
        client.inhibit("11")
        return [*routes, route("6")]


def report_contexts(report, rng):
    routes = zip(measure_contexts(pb.RULE_OUTCOME), measure_contexts(pb.RULE_GUIDED))
    for (case, paper), (published, default) in zip(PAPER_ROUTES.items(), routes):
        report.row(f"Fig 3, {case}", paper, published, default, "")
        report.target(str(published) == paper, f"Fig 3, {case}: {published} is the paper's route")
