"""The guided rule's promise for tours, which rests on reachability alone."""

import copy
import itertools

from harness import pb

from .episode import Action
from .situation import Situation, hops_to, outcome_counts


def can_be_finished(situation, targets):
    leads_to = {target: hops_to({target}, situation.open_tries) for target in targets}
    return any(
        all(
            here in leads_to[there] for here, there in itertools.pairwise((situation.start, *order))
        )
        for order in itertools.permutations(targets)
    )


def check_tour(trial, request):
    situation = Situation(trial.memory, request)
    targets = situation.goals - {situation.start}
    reply = trial.client.call("plan_step", request)
    if not can_be_finished(situation, targets):
        assert reply.status == pb.STATUS_NO_ROUTE
        return
    assert reply.status == pb.STATUS_MOVE
    request = copy.copy(request)
    for step in list(reply.route):
        assert set(reply.goals_left) == targets and targets
        assert (step.node, step.action, step.next_node) == (
            request.node,
            reply.action,
            reply.next_node,
        )
        assert step.next_node in outcome_counts(
            situation.open_tries[Action(step.node, step.action)]
        )
        targets.discard(step.next_node)
        request.node, request.goals[:] = step.next_node, reply.goals_left
        reply = trial.client.call("plan_step", request)
    assert reply.status == pb.STATUS_AT_GOAL and not targets
