"""Several gateways that share one memory through a broker."""

import contextlib
import itertools
from pathlib import Path

from .broker import Broker, Uplink
from .client import CallError
from .daemon import HOST, Daemon
from .programs import wait_until

NAME = "plant-1"


def knowledge(client):
    """All that the gateways of a site must agree on, but for the dates at which closures end."""

    def document(call):
        with contextlib.suppress(CallError):
            return client.call(call)

    closures = client.inhibitions()
    for closure in closures:
        closure.expires_us = bool(closure.expires_us)
    return {
        "closures": closures,
        "episodes": sorted(client.episodes(page_size=10_000), key=lambda episode: episode.id),
        "map": document("get_map"),
        "time_zone": client.status().time_zone,
        "arena": document("get_arena"),
        "attributes": client.pages("list_node_attributes"),
        # Their times and chances change by the minute.
        "edges": sorted(
            (edge.from_node, edge.action, edge.to_node, edge.tries, edge.measured)
            for page in client.pages("list_edges")
            for edge in page.edges
        ),
    }


def is_in_step(gateway):
    link = gateway.client.status().replication
    return link.connected and not link.unsent_changes and not link.lag_seconds


def converge(*gateways):
    """Waits until all are in step and know the same, and returns that."""

    def agreed():
        if not all(map(is_in_step, gateways)):
            return None
        first, *others = [knowledge(gateway.client) for gateway in gateways]
        return all(other == first for other in others) and all(map(is_in_step, gateways)) and first

    try:
        return wait_until(agreed, "the gateways agree")
    except TimeoutError as error:
        known = [knowledge(gateway.client) for gateway in gateways]
        differing = [part for part in known[0] if any(k[part] != known[0][part] for k in known)]
        reports = [f"{each.client.status().replication}{each.log}" for each in gateways]
        raise AssertionError("\n".join([f"they differ in {differing}", *reports])) from error


class Site(contextlib.ExitStack):
    """As a context manager it starts the broker, and demands a clean exit of each gateway."""

    def __init__(self, directory):
        super().__init__()
        self.directory = Path(directory)
        self._numbers = itertools.count(1)

    def __enter__(self):
        self.broker = self.add_broker()
        return self

    def add_broker(self, *settings):
        return self.enter_context(Broker(self.directory / f"nats{next(self._numbers)}", *settings))

    def add_hub_and_leaf(self, **uplink_settings):
        """As in the manual: the domains are hub and hall. The leaf has an `uplink`."""
        hub = self.add_broker(f'leafnodes {{ listen: "{HOST}:-1" }}', "domain: hub")
        uplink = self.enter_context(Uplink(lambda: hub.leaf_port, **uplink_settings))
        remote = f'leafnodes {{ remotes: [{{url: "nats-leaf://{HOST}:{uplink.port}"}}] }}'
        leaf = self.add_broker(remote, "domain: hall")
        leaf.uplink = uplink
        return hub, leaf

    def add(self, *options, db=None, broker=None, name=NAME, **settings):
        """Starts a gateway with an `uplink` of its own."""
        broker = broker or self.broker
        uplink = self.enter_context(Uplink(lambda: broker.port))
        db = db or self.directory / f"gateway{next(self._numbers)}.db"
        gateway = Daemon(db, "--nats", uplink.url, "--site", name, *options, **settings)
        gateway.uplink = uplink
        return self.enter_context(gateway)


@contextlib.contextmanager
def apart(*gateways):
    """None of them hears of anything that happens in the block until its end."""
    for gateway in gateways:
        gateway.uplink.freeze()
    yield
    for gateway in gateways:
        gateway.uplink.mend()
