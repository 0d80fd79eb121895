"""Plan-step from Python: over gRPC, and through the Python client."""

import time

import numpy as np

from harness import PATIENCE_SECONDS, pb
from harness.grpc_client import HEALTH_CHECK, GrpcClient, HealthRequest, HealthResponse, path
from harness.python_client import enad

from . import planning
from .report import against
from .tools import apart

ROUNDS, CALLS_PER_ROUND = 10, 500


def time_each(call, questions):
    seconds, replies = [], []
    for question in questions:
        start = time.perf_counter()
        reply = call(*question)
        seconds.append(time.perf_counter() - start)
        replies.append(reply)
    return seconds, replies


def compare(bench, plan, baseline, nodes, goals):
    """The calls take turns, so that both see the same machine."""
    plans, baselines = [], []
    for _ in range(ROUNDS):
        trips = planning.random_trips(nodes, goals, bench.size(CALLS_PER_ROUND), bench.rng)
        questions = [(f"n{node}", f"n{goal}", f"shift{shift}") for node, goal, shift in trips]
        seconds, replies = time_each(baseline, [()] * len(questions))
        assert all(replies)
        baselines += seconds
        seconds, replies = time_each(plan, questions)
        assert all(reply.status == pb.STATUS_MOVE and reply.episode_ids for reply in replies)
        plans += seconds
    return against(np.median(plans), np.median(baselines))


def measure_grpc(bench, daemon, workload, nodes, goals):
    with apart(daemon), GrpcClient(daemon) as client:
        plan_step = client.stub("unary_unary", path("PlanStep"), pb.PlanStepResponse)
        check = client.stub("unary_unary", HEALTH_CHECK, HealthResponse)

        def plan(node, goal, shift):
            request = pb.PlanStepRequest(node=node, goals=[goal], context={"all": [shift]})
            return plan_step(request, timeout=PATIENCE_SECONDS)

        def is_healthy():
            return check(HealthRequest(), timeout=PATIENCE_SECONDS).status == HealthResponse.SERVING

        text = compare(bench, plan, is_healthy, nodes, goals)
        bench.report.note("The same by gRPC from Python, in health checks", workload, text)


def measure_python_client(bench, daemon, workload, nodes, goals):
    with apart(daemon, bench.redis), enad.Client(daemon.address) as client:

        def plan(node, goal, shift):
            return client.plan(node, goal, context=enad.pb.Context(all=[shift]))

        text = compare(bench, plan, bench.redis.client.ping, nodes, goals)
        bench.report.note("The same by the Python client, in redis-py's PINGs", workload, text)
