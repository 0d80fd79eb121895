"""Each campaign raises if a write is lost, and returns counts of what it did."""

import contextlib
import copy
import itertools
import random
import shutil
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import PATIENCE_SECONDS, Daemon

from .switchboard import Fault, Operation, Switchboard
from .writers import Fleet

LONGEST_LIFE_SECONDS = 0.08
# The check after each crash reads the whole log.
SHORT_LOG = "--max-decisions", 20_000
# Enough for several commits and, now and then, a checkpoint.
MOST_OPERATIONS_BEFORE_CUT = 1500
# Only a clean stop stores the W of so few episodes, so some lives begin or end with one.
STOP_CHANCE = 0.25


def keep_going(action, client):
    with contextlib.suppress(ConnectionError):
        while True:
            action(client)


def plan(client):
    client.plan("robot 1", "end")


@contextlib.contextmanager
def under_load(daemon, fleet):
    """The daemon must be dead by the end of the block."""
    actions = [plan, *(writer.write_at_random for writer in fleet.writers)]
    clients = [daemon.connect() for _ in actions]
    with ThreadPoolExecutor(len(actions)) as pool:
        loads = [pool.submit(keep_going, *pair) for pair in zip(actions, clients)]
        try:
            yield
        finally:
            daemon.process.kill()
    for load in loads:
        load.result()
    for client in clients:
        client.close()


def crash_repeatedly(daemon, count, seed, crash):
    fleet, chance, counts = Fleet(seed), random.Random(seed), Counter()
    with daemon:
        while counts["crashes"] < count:
            if chance.random() < STOP_CHANCE:
                daemon.restart()
            with under_load(daemon, fleet):
                crash(chance)
            if daemon.process.wait() == 0:
                daemon.stop()
            else:
                daemon.kill()
                counts["crashes"] += 1
            check = fleet.verify(daemon.start().client)
            counts["checks of a stored W"] += check.w_segments > 0
    return counts + fleet.outcomes


def kills(directory, count, seed=0):
    daemon = Daemon(directory / "killed.db", *SHORT_LOG)

    def kill_at_random(chance):
        time.sleep(chance.uniform(0, LONGEST_LIFE_SECONDS))
        if chance.random() < STOP_CHANCE:
            daemon.process.terminate()
            time.sleep(chance.uniform(0, LONGEST_LIFE_SECONDS / 5))

    return crash_repeatedly(daemon, count, seed, kill_at_random)


def power_cuts(directory, count, seed=0, sync_lies=False):
    board = Switchboard(directory)
    board.switches.sync_lies = sync_lies
    daemon = Daemon(directory / "cut.db", *SHORT_LOG, env=board.env)

    def cut_at_random(chance):
        board.switches.seed = chance.getrandbits(32)
        # Just before a sync the most is at stake.
        operations, most = chance.choice(
            [(Operation.WRITE, MOST_OPERATIONS_BEFORE_CUT), (Operation.SYNC, 60)]
        )
        stops = chance.random() < STOP_CHANCE
        board.arm(operations, Fault.POWER_CUT, chance.randrange(most // 15 if stops else most))
        if stops:
            daemon.process.terminate()
        daemon.process.wait(PATIENCE_SECONDS)
        board.disarm()

    return crash_repeatedly(daemon, count, seed, cut_at_random)


def power_cuts_at_creation(directory, stride=1):
    """Cuts the power at each write and sync of a first start."""
    board = Switchboard(directory)
    for after in itertools.count(0, stride):
        daemon = Daemon(directory / f"new{after}.db", env=board.env)
        board.switches.seed = after
        board.arm(Operation.WRITE | Operation.SYNC, Fault.POWER_CUT, after)
        try:
            daemon.start()
        except AssertionError:
            assert board.has_fired, daemon.log
        else:
            daemon.kill()
            return Counter(crashes=after // stride)
        board.disarm()
        with daemon:
            Fleet(0).verify(daemon.client)


def empty_cache(daemon):
    """A start reads all of a small file. SQLite drops what it read when another writer commits."""
    with contextlib.closing(sqlite3.connect(daemon.db)) as other:
        other.execute("PRAGMA wal_autocheckpoint = 0")
        other.execute(f"PRAGMA user_version = {other.execute('PRAGMA user_version').fetchone()[0]}")


def countdown(directory, operation, fault, lasting, stride=1):
    """Fails the first operation of a round of changes, then the second, until none is left."""
    board, original, counts = Switchboard(directory), Fleet(0), Counter()
    with Daemon(directory / "original.db") as template:
        for _ in range(3):
            original.make_each_change(template.client)
    for after in itertools.count(0, stride):
        fleet = copy.deepcopy(original)
        with Daemon(shutil.copy(template.db, directory / "failing.db"), env=board.env) as daemon:
            if operation == Operation.READ:
                empty_cache(daemon)
            board.arm(operation, fault, after, lasting)
            fleet.make_each_change(daemon.client)
            plan(daemon.client)
            daemon.kill()
            board.disarm()
            fleet.verify(daemon.start().client)
        if not board.has_fired:
            return counts
        counts += fleet.outcomes - original.outcomes + Counter(faults=1)


COUNTDOWNS = [
    (operation, fault, lasting)
    for operation, fault in [
        (Operation.WRITE, Fault.DISK_FULL),
        (Operation.WRITE, Fault.ERROR),
        (Operation.SYNC, Fault.ERROR),
        (Operation.READ, Fault.ERROR),
        (Operation.ALLOCATION, Fault.ERROR),
    ]
    for lasting in (False, True)
]
