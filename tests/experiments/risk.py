"""Fig 4F-L: a ceiling on the risk of accidents, and the episodes behind a choice."""

from typing import NamedTuple

import numpy as np

from harness import pb

from . import worlds
from .report import percent
from .robot import Robot
from .scores import HORIZON, NO_ACTION, transitions, trips_of_policy

NODES = 12
WALK_STEPS = 3
RUNS = 30
CEILING = 0.008
RISKY_NODES = [2, 8]
RISK_TASK = (1, 3)
EXPLAINED_TASK = (8, 4)


class Exposure(NamedTuple):
    """Expectations for one trip."""

    arrival: float
    certain: float
    risky_entries: float
    accidents: float
    # Tries of an action that some walk saw end in a risky node. Only these can be foreseen.
    known_hazards: float

    def __str__(self):
        return f"{self.risky_entries:.3f} risky entries"


def exposure(world, policy, risks, hazards):
    start, goal = RISK_TASK
    chain = transitions(world, policy)[goal :: world.size, goal :: world.size].toarray()
    place, entries = np.eye(world.size)[start], np.zeros(world.size)
    for _ in range(HORIZON):
        place = place @ chain
        entries += place
    visits = entries + np.eye(world.size)[start]
    actions = policy[:, goal]
    known_hazards = visits @ (hazards[np.arange(world.size), actions] & (actions != NO_ACTION))
    _, (arrival,), (certain,) = trips_of_policy(world, policy, [RISK_TASK])
    return Exposure(
        arrival, certain, entries[risks > CEILING].sum(), entries @ risks, known_hazards
    )


def remembered_hazards(world, walks, risks):
    hazards = np.zeros(world.successors.shape[:2], bool)
    ends_risky = risks[walks.nodes[:, 1:]] > CEILING
    hazards[walks.nodes[:, :-1][ends_risky], walks.actions[ends_risky]] = True
    return hazards


def has_safe_policy(world, risks):
    """Whether some policy on the true model is sure to arrive without entering a risky node."""
    start, goal = RISK_TASK
    allowed = risks <= CEILING
    while True:
        keeps_inside = allowed[world.successors].all(axis=2)
        leads_on = np.arange(world.size) == goal
        for _ in range(world.size):
            leads_on |= (keeps_inside & leads_on[world.successors].any(axis=2)).any(axis=1)
        if (leads_on >= allowed).all():
            return leads_on[start]
        allowed &= leads_on


def solvable_task(rng):
    """Like the paper's, the world has a safe way. With two actions a node, many have none."""
    while True:
        world = worlds.pre_mdp(NODES, rng)
        risks = 0.001 + 0.009 * rng.beta(1.2, 8, NODES)
        risks[RISKY_NODES] = 0.01
        if has_safe_policy(world, risks):
            return world, risks


def measure_risk(rng):
    """Exposures without and with the ceiling, each for the published rule and the default."""
    world, risks = solvable_task(rng)
    goal = RISK_TASK[1]
    tasks = [(node, goal) for node in range(NODES) if node != goal]
    walks = world.walk_from_any(1000, WALK_STEPS, rng)
    hazards = remembered_hazards(world, walks, risks)
    with Robot.with_new_daemon(world) as robot:
        robot.imprint(walks)
        values = [{"node": n, "name": "risk", "value": r} for n, r in zip(robot.names, risks)]
        robot.client.call("set_node_attributes", set=values)
        return [
            [
                exposure(world, guessing_policy(robot, tasks, ceilings, rng), risks, hazards),
                exposure(world, robot.policy(tasks, ceilings=ceilings), risks, hazards),
            ]
            for ceilings in ([], [{"attribute": "risk", "max": CEILING}])
        ]


def guessing_policy(robot, tasks, ceilings, rng):
    """The first-action rule. With no evidence it draws among the actions that have no veto."""
    policy = np.full((NODES, NODES), NO_ACTION)
    for task in tasks:
        request = {**robot.describe_task(*task), "ceilings": ceilings}
        reply = robot.client.call("plan_step", rule=pb.RULE_FIRST_ACTION, **request)
        candidates = robot.client.explain(reply.decision_id).decision.candidates
        votes = {c.action: c.vote for c in candidates if not c.HasField("veto")}
        if best := sorted(name for name in votes if votes[name] == max(votes.values())):
            policy[task] = robot.action_names(task[0]).index(rng.choice(best))
    return policy


def measure_explanation(rng):
    """The IDs that explain gives, and those of the episodes that support the action by the paper.

    Worlds are drawn until the daemon has evidence, as it has in the paper's example.
    """
    start, goal = EXPLAINED_TASK
    while True:
        world = worlds.pre_mdp(NODES, rng)
        walks = world.walk_from_any(20, WALK_STEPS, rng)
        supports = (walks.nodes[:, 0] == start) & (walks.nodes == goal).any(axis=1)
        if supports.any():
            break
    with Robot.with_new_daemon(world) as robot:
        ids = np.array(robot.imprint(walks), object)
        task = robot.describe_task(start, goal)
        reply = robot.client.call("plan_step", rule=pb.RULE_FIRST_ACTION, **task)
        supports &= robot.labels[walks.actions[:, 0]] == reply.action
        return set(robot.client.explain(reply.decision_id).episode_ids), set(ids[supports])


def report_risk(report, rng):
    means = np.mean([measure_risk(rng) for _ in range(RUNS)], axis=0)
    free, capped = ([Exposure(*mean) for mean in pair] for pair in means)
    report.row("Fig 4G, no ceiling", "enters risky nodes", *free, "")
    report.row("Fig 4H, ceiling 0.8%", "avoids them", *capped, "")
    for name, before, after in zip(("first action", "default"), free, capped):
        report.target(
            after.known_hazards == 0,
            f"Fig 4H, {name}: takes no action known to end above the ceiling; expected accidents"
            f" per trip go from {before.accidents:.4f} to {after.accidents:.4f}",
        )
    certain = capped[1].certain
    report.target(certain == 1, f"Fig 4H: the default always arrives ({percent(certain)})")
    explanations = [measure_explanation(rng) for _ in range(RUNS)]
    exact = sum(cited == supporting != set() for cited, supporting in explanations)
    report.target(exact == RUNS, f"Fig 4L: {exact} of {RUNS} explanations are the supporting set")
