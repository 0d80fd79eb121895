"""Robots, operators and bad clients, all at once. An unexpected reply ends the load."""

import contextlib
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import Client, frame, pb

from .site import ARENA, SHIFTS, any_dock, any_node, any_pose, job, site_map

RETAINED_EPISODES = 5000
DAEMON_OPTIONS = ["--retain-episodes", RETAINED_EPISODES, "--max-decisions", 10_000]


def any_plan(rng):
    context = rng.choice([{}, {"all": [rng.choice(SHIFTS)]}, {"prefer": [rng.choice(SHIFTS)]}])
    return {"node": any_node(rng), "goals": [any_dock(rng)], "context": context}


def plan(client, rng):
    client.pipeline("plan_step", [any_plan(rng) for _ in range(8)])


def plan_and_explain(client, rng):
    unusual = [
        {"want_route": True},
        {"avoid": [any_node(rng)]},
        {"rule": rng.choice(pb.Rule.values())},
        {"goals": [any_dock(rng) for _ in range(3)], "visit_all": True},
        {"via": [any_dock(rng)]},
        {"extra_seconds": [{"node": any_node(rng), "seconds": 30}], "max_alternatives": 2},
        {"ceilings": [{"attribute": "risk", "max": 0.9}]},
    ]
    client.explain(client.call("plan_step", any_plan(rng) | rng.choice(unusual)).decision_id)


def imprint(client, rng):
    # The largest batch is decoded on a worker.
    client.imprint(*(job(rng) for _ in range(rng.choice([1, 1, 1, 5, 80]))))


def drive_in_the_arena(client, rng):
    client.imprint({"poses": [any_pose(rng) for _ in range(5)]})
    client.call("plan_step", pose=any_pose(rng), goal_pose=any_pose(rng), want_route=True)


def close_and_reopen(client, rng):
    client.inhibit(any_node(rng), ttl_seconds=0.3)
    inhibition_id = client.inhibit(any_node(rng))
    client.call("renew", inhibition_id=inhibition_id, ttl_seconds=600)
    client.inhibitions()
    client.release(inhibition_id)


def curate(client, rng):
    kept, forgotten = client.imprint(job(rng), job(rng))
    client.call("annotate_episodes", episode_ids=[kept], add_tags=["checked"], rating=1)
    client.call("forget_episodes", episode_ids=[forgotten])
    risk = {"node": any_dock(rng), "name": "risk", "value": rng.random()}
    client.call("set_node_attributes", set=[risk])
    client.call("list_episodes", node=any_node(rng))
    client.status()


def survey(client, rng):
    client.call("load_map", map=rng.choice([site_map(rng), {}]))
    client.pages("list_edges")
    client.call("get_report")
    client.call("preview_inhibition", inhibition={"node": any_node(rng)})
    client.call("get_cognitive_map", context={"all": ["checked"]})


def back_up_and_check(client, rng):
    part = client.call("backup")
    while not part.total_bytes:
        part = client.call("backup", backup_id=part.backup_id)
    assert client.call("check").damage == ""


def visit_and_vanish(client, rng):
    """A short connection that leaves while its last request is under way."""
    with Client(*client.socket.getpeername()) as visitor:
        visitor.call("watch_inhibitions")
        visitor.reset_on_close()
        cold = frame(pb.Request(plan_step=any_plan(rng) | {"avoid": [any_node(rng)]}))
        write = frame(pb.Request(imprint={"episodes": [job(rng)]}))
        visitor.send_bytes(rng.choice([cold, write + cold, write[:-1], frame(rng.randbytes(50))]))


# Each has a connection and a thread, and pauses for so many seconds between its rounds.
ACTORS = [
    (plan, 0.02),
    (plan, 0.02),
    (plan_and_explain, 0.05),
    (imprint, 0.1),
    (drive_in_the_arena, 0.2),
    (close_and_reopen, 0.5),
    (curate, 0.3),
    (survey, 10),
    (back_up_and_check, 15),
    (visit_and_vanish, 0.05),
]


def fill(client):
    """Brings the memory to its retention limit."""
    rng = random.Random(0)
    client.call("define_arena", arena=ARENA)
    for _ in range(RETAINED_EPISODES // 500):
        client.imprint(*(job(rng) for _ in range(500)))


class Load:
    def __init__(self):
        self.ended = threading.Event()
        self.rounds = Counter()

    def act(self, client, seed, actor, pause):
        rng, rounds = random.Random(seed), 0
        try:
            while not self.ended.is_set():
                actor(client, rng)
                rounds += 1
                self.ended.wait(pause * rng.uniform(0, 2))
        finally:
            self.ended.set()
        return {actor.__name__: rounds}

    def __str__(self):
        return ", ".join(f"{actor} {count:,}" for actor, count in self.rounds.items())


@contextlib.contextmanager
def mixed_load(daemon):
    """Runs during the block. The load's `ended` is set early if an actor fails."""
    fill(daemon.client)
    load = Load()
    with ThreadPoolExecutor(len(ACTORS)) as pool:
        actors = [
            pool.submit(load.act, daemon.connect(), seed, *actor)
            for seed, actor in enumerate(ACTORS, 1)
        ]
        try:
            yield load
        finally:
            load.ended.set()
    for actor in actors:
        load.rounds.update(actor.result())
