"""Plan-step from Python: over gRPC, and through the Python client."""

import time

import numpy as np

from harness import PATIENCE_SECONDS, Credentials, Daemon, pb
from harness.grpc_client import HEALTH_CHECK, GrpcClient, HealthRequest, HealthResponse, path
from harness.python_client import enad

from . import planning, storing, workloads
from .peers import Redis
from .report import duration, ratio
from .tools import apart
from .workloads import Workload

ROUNDS, CALLS_PER_ROUND = 20, 500
GRPC_TARGET = 1.3


def time_each(call, questions):
    seconds, replies = [], []
    for question in questions:
        start = time.perf_counter()
        reply = call(*question)
        seconds.append(time.perf_counter() - start)
        replies.append(reply)
    return seconds, replies


def question_mixes(bench, nodes, goals):
    """Yields a name and a function that makes one round's questions, as planning.py mixes them."""

    def from_anywhere(count):
        trips = planning.random_trips(nodes, goals, count, bench.rng)
        return [(f"n{node}", f"n{goal}", f"shift{shift}") for node, goal, shift in trips]

    count, recurring = bench.size(CALLS_PER_ROUND), from_anywhere(planning.RECURRING_QUESTIONS)
    yield "recurring", lambda: bench.rng.choice(recurring, count).tolist()
    yield "any start", lambda: from_anywhere(count)


def compare(bench, plan, baseline, nodes, goals, prepare=lambda question: question):
    """Yields each mix with both medians. The calls take turns, so that both see the same machine.

    The times include all but `prepare`: making the request, and decoding the reply.
    """
    for mix, make_questions in question_mixes(bench, nodes, goals):
        plans, baselines = [], []
        for _ in range(ROUNDS):
            questions = [prepare(question) for question in make_questions()]
            seconds, replies = time_each(baseline, [()] * len(questions))
            assert all(replies)
            baselines += seconds
            seconds, replies = time_each(plan, questions)
            assert all(reply.status == pb.STATUS_MOVE and reply.episode_ids for reply in replies)
            plans += seconds
        yield mix, np.median(plans), np.median(baselines)


def row(name, mix, ours, heading, baseline):
    return {
        "Workload": name,
        "Questions": mix,
        "Plan-step": duration(ours),
        heading: duration(baseline),
        "Ratio": ratio(ours / baseline),
    }


def measure_grpc(bench, daemon, name, nodes, goals):
    """Both calls have a deadline and, under TLS, the token."""
    with apart(daemon), GrpcClient(daemon) as client:
        plan_step = client.stub("unary_unary", path("PlanStep"), pb.PlanStepResponse)
        check = client.stub("unary_unary", HEALTH_CHECK, HealthResponse)
        options = {"timeout": PATIENCE_SECONDS, "metadata": client.metadata}

        def make(node, goal, shift):
            return pb.PlanStepRequest(node=node, goals=[goal], context={"all": [shift]})

        def plan(node, goal, shift):
            return plan_step(make(node, goal, shift), **options)

        def send(request):
            return plan_step(request, **options)

        def is_healthy():
            return check(HealthRequest(), **options).status == HealthResponse.SERVING

        title = f"gRPC from Python: at most {GRPC_TARGET}x its health check"
        for mix, ours, health in compare(bench, plan, is_healthy, nodes, goals):
            cells = row(name, mix, ours, "Health check", health)
            bench.report.add(title, cells, ours <= GRPC_TARGET * health)
        ready = compare(bench, send, is_healthy, nodes, goals, lambda each: [make(*each)])
        for mix, ours, health in ready:
            cells = row(name, mix, ours, "Health check", health)
            bench.report.add("gRPC from Python, given a request object", cells)


def measure_python_client(bench, daemon, name, nodes, goals):
    credentials, access = daemon.credentials, {}
    if credentials:
        access = {"ca": credentials.certificate, "token_file": credentials.token_file("admin")}
    with (
        Redis(credentials) as server,
        apart(daemon, server),
        enad.Client(daemon.address, **access) as client,
    ):

        def plan(node, goal, shift):
            return client.plan(node, goal, context=enad.pb.Context(all=[shift]))

        for mix, ours, ping in compare(bench, plan, server.client.ping, nodes, goals):
            bench.report.add("The Python client", row(name, mix, ours, "redis-py PING", ping))


def measure_clients(bench, fleet_shape, fleet_episodes):
    credentials = Credentials(bench.path("client-credentials"))
    for name, generate, shape, episodes in [
        ("site", workloads.even, (10, 20), 100_000),
        ("fleet, docks", workloads.docked, bench.shape(fleet_shape), fleet_episodes),
    ]:
        workload = Workload(name, generate(shape, bench.size(episodes), bench.rng), timed=True)
        nodes = workload.connected_nodes()
        goals = planning.choose_goals(workload, nodes, bench.rng)
        with Daemon(bench.fresh_database("site")) as daemon:
            storing.imprint(bench, daemon, workload)
        for label, secured in (str(workload), None), (f"{workload}, TLS", credentials):
            with Daemon(daemon.db, credentials=secured) as daemon:
                planning.warm_up(daemon, nodes, goals, bench.rng)
                bench.settle()
                measure_grpc(bench, daemon, label, nodes, goals)
                measure_python_client(bench, daemon, label, nodes, goals)
