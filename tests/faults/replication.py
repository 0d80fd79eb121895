"""Three gateways under write load, while they, the broker and the ways between them fail."""

import contextlib
import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from harness import CallError, wait_until
from harness.broker import Cluster
from harness.site import Site, converge, is_in_step

from .switchboard import Fault, Operation, Switchboard
from .writers import ClosureWriter, EpisodeWriter, MapWriter

LONGEST_CALM_SECONDS = 0.6
UPSETS_BETWEEN_CHECKS = 14
PAUSE_SECONDS = 0.01
DISK_FAULTS = [(Operation.WRITE, Fault.DISK_FULL), (Operation.SYNC, Fault.ERROR)]


class Roamer:
    """A robot that sends each run to two gateways, as if the first reply had been lost."""

    def __init__(self):
        self.numbers = itertools.count()
        self.told = {}

    def write(self, clients, chance):
        key = f"roamer {next(self.numbers)}"
        episode = {"key": key, "nodes": ["roamer", "end"], "tags": ["roamer"]}
        for client in chance.sample(clients, 2):
            with contextlib.suppress(ConnectionError, CallError):
                (episode_id,) = client.imprint(episode)
                self.told[episode_id] = key

    def verify(self, client):
        keys = [each.key for each in client.episodes(context={"all": ["roamer"]})]
        assert len(keys) == len(set(keys)), "a retry was counted twice"
        replies = client.pipeline("get_episode", ({"episode_id": each} for each in self.told))
        assert [reply.episode.key for reply in replies] == list(self.told.values())


def write_or_look(writer, client):
    if not writer.write_at_random(client):
        writer.verify(client)


class Campaign:
    def __init__(self, site, seed):
        self.broker, self.chance = site.broker, random.Random(seed)
        self.board = Switchboard(site.directory)
        self.gateways = [site.add(env=self.board.env), site.add(), site.add()]
        self.writers = {
            gateway: [EpisodeWriter(f"robot {n}", seed), ClosureWriter(f"closures {n}", seed)]
            for n, gateway in enumerate(self.gateways)
        }
        self.writers[self.gateways[0]].append(MapWriter("map", seed))
        self.roamer = Roamer()
        self.old_store = None

    def kill_broker(self):
        self.broker.restart()

    def wipe_broker(self):
        self.broker.wipe()

    def rewind_broker(self):
        self.broker.restart(store=self.old_store)

    def kill_gateway(self):
        self.chance.choice(self.gateways).process.kill()

    def fail_disk(self):
        operation, fault = self.chance.choice(DISK_FAULTS)
        self.board.arm(operation, fault, self.chance.randrange(20), self.chance.random() < 0.5)

    def cut_uplink(self):
        self.chance.choice(self.gateways).uplink.cut()

    def freeze_uplink(self):
        self.chance.choice(self.gateways).uplink.freeze()

    def mend_uplinks(self):
        for gateway in self.gateways:
            gateway.uplink.mend()

    FAULTS = [kill_broker, wipe_broker, rewind_broker, kill_gateway, fail_disk]
    FAULTS += [cut_uplink, freeze_uplink]

    def suffer(self, fault):
        done, chance = Event(), random.Random(self.chance.random())

        def keep_writing(write, *arguments):
            with contextlib.suppress(ConnectionError):
                while not done.wait(PAUSE_SECONDS):
                    write(*arguments)

        loads = [
            (write_or_look, writer, gateway.connect())
            for gateway, writers in self.writers.items()
            for writer in writers
        ]
        roaming = [gateway.connect() for gateway in self.gateways]
        with ThreadPoolExecutor(len(loads) + 1) as pool:
            running = [pool.submit(keep_writing, *load) for load in loads]
            running.append(pool.submit(keep_writing, self.roamer.write, roaming, chance))
            try:
                time.sleep(self.chance.uniform(0, LONGEST_CALM_SECONDS))
                fault(self)
                time.sleep(self.chance.uniform(0.05, LONGEST_CALM_SECONDS / 2))
            finally:
                done.set()
        for load in running:
            load.result()
        for client in [*roaming, *(client for *_, client in loads)]:
            client.close()
        self.revive()

    def revive(self):
        self.board.disarm()
        for gateway, writers in self.writers.items():
            try:
                gateway.client.status()
            except ConnectionError:
                gateway.restart(kill=True)
                for writer in writers:
                    writer.verify(gateway.client)
            wait_until(lambda: not gateway.client.status().inhibitions_not_durable, "all is stored")

    def verify(self, *gateways):
        converge(*gateways)
        for gateway in gateways:
            for writer in itertools.chain(*self.writers.values()):
                writer.verify(gateway.client)
            self.roamer.verify(gateway.client)
            status = gateway.client.status().replication
            assert (status.conflicts, gateway.client.call("check").damage) == (0, ""), gateway.log

    def outcomes(self):
        writers = itertools.chain(*self.writers.values())
        retried = Counter({"retried runs": len(set(self.roamer.told.values()))})
        return sum((writer.outcomes for writer in writers), Counter()) + retried


def upsets(directory, count, seed=0):
    """At the end, a new gateway must get everything from the broker alone."""
    with Site(directory) as site:
        campaign, counts = Campaign(site, seed), Counter()
        campaign.old_store = site.broker.copy_store()
        rounds = (
            campaign.chance.sample(Campaign.FAULTS, len(Campaign.FAULTS)) for _ in itertools.count()
        )
        for number, fault in zip(range(1, count + 1), itertools.chain.from_iterable(rounds)):
            campaign.suffer(fault)
            counts[fault.__name__.replace("_", " ")] += 1
            if campaign.chance.random() < 0.5:
                campaign.mend_uplinks()
            if number % UPSETS_BETWEEN_CHECKS == 0 or number == count:
                campaign.mend_uplinks()
                campaign.verify(*campaign.gateways)
            if number % UPSETS_BETWEEN_CHECKS == UPSETS_BETWEEN_CHECKS // 2:
                campaign.old_store = site.broker.copy_store()
        campaign.verify(*campaign.gateways)
        for gateway in campaign.gateways:
            gateway.stop()
        campaign.verify(site.add())
    return counts + campaign.outcomes()


def recover(campaign):
    """Returns the seconds. A request for episodes that an election swallows takes a minute."""
    begun = time.monotonic()
    with contextlib.suppress(TimeoutError):
        wait_until(lambda: all(map(is_in_step, campaign.gateways)), "they are in step")
    campaign.verify(*campaign.gateways)
    return time.monotonic() - begun


def server_losses(directory, seed=0):
    """Each server of a cluster is killed in turn, and the gateways must agree before it is back."""
    with Site(directory) as site:
        cluster = site.broker = site.enter_context(Cluster(directory))
        campaign, slowest = Campaign(site, seed), 0
        converge(*campaign.gateways)
        for server in cluster.servers:
            for upset in server.kill, server.start:
                campaign.suffer(lambda _: upset())
                slowest = max(slowest, recover(campaign))
        campaign.verify(*campaign.gateways, site.add())
    return campaign.outcomes() + Counter({"seconds at most to agree again": round(slowest)})
