"""What a rule expects of the daemon. The dicts hold fields of the message they are named after."""

import math
from dataclasses import dataclass, field

from harness import pb

from .episode import Action

DEFAULT_CITATIONS = 16


def nearly_equal(left, right):
    return math.isclose(left, right, rel_tol=1e-9)


def smallest(items, measure):
    """All the items that tie for the least measure."""
    least = min(map(measure, items))
    return [item for item in items if nearly_equal(measure(item), least)]


@dataclass
class Move:
    action: Action
    next_node: str
    # Weight by episode, for the non-zero terms of the utility.
    terms: dict
    subgoal: str = ""
    prefer_fell_back: bool = False
    map_only: bool = False

    @property
    def utility(self):
        return float(sum(self.terms.values()))

    def ranking(self):
        """For each place, the IDs that may hold it: the strongest first, then the newest.

        Rounding may split fractional weights that are equal on paper, so their order is free.
        """
        ranked = sorted(self.terms, key=lambda each: (self.terms[each], each.recency), reverse=True)

        def interchangeable(episode):
            weight = self.terms[episode]
            if weight % 1 == 0:
                return {episode.id}
            return {other.id for other in ranked if nearly_equal(self.terms[other], weight)}

        return [interchangeable(episode) for episode in ranked]

    def fields(self, request):
        """Those that PlanStepResponse and RouteStep share."""
        return {
            "action": self.action.name,
            "next_node": self.next_node,
            "subgoal": self.subgoal,
            "utility": self.utility,
            "episode_count": len(self.terms),
            "episode_ids": self.ranking()[: request.max_episode_ids or DEFAULT_CITATIONS],
            "prefer_fell_back": self.prefer_fell_back,
            "map_only": self.map_only,
        }


@dataclass
class Answer:
    response: dict
    move: Move = None
    route_steps: list = field(default_factory=list)
    # By action name. None where the rule did not get as far as weighing actions.
    candidates: dict = None


def no_route(cause, **more):
    response = {"status": pb.STATUS_NO_ROUTE, "no_route": {"cause": cause}, "action": ""}
    return Answer({**response, "episode_ids": []}, **more)


def moving(move, request, **fields):
    return {"status": pb.STATUS_MOVE, **move.fields(request), **fields}
