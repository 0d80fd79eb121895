"""Runs the full campaigns."""

import argparse
import tempfile
import time
from pathlib import Path

from . import campaigns, replication
from .switchboard import Operation

PARTS = ["kills", "power", "countdown", "replication", "cluster"]


def report(title, campaign, *arguments):
    begun = time.monotonic()
    with tempfile.TemporaryDirectory() as directory:
        counts = campaign(Path(directory), *arguments)
    figures = ", ".join(f"{count:,} {what}" for what, count in counts.items())
    print(f"{title}: nothing lost. {figures} ({time.monotonic() - begun:.0f} s)", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="./dev faults", description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--crashes", type=int, default=1000, help="kills, and power cuts")
    parser.add_argument("--stride", type=int, default=1, help="fail only every Nth allocation")
    parser.add_argument("--upsets", type=int, default=280, help="faults among three gateways")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    parts = [options.only] if options.only else PARTS
    if "kills" in parts:
        report("Kills", campaigns.kills, options.crashes, options.seed)
    if "power" in parts:
        report("Power cuts at creation", campaigns.power_cuts_at_creation)
        report("Power cuts", campaigns.power_cuts, options.crashes, options.seed)
    for operation, fault, lasting in campaigns.COUNTDOWNS if "countdown" in parts else []:
        title = f"{operation.name} {fault.name} {'lasting' if lasting else 'once'}"
        stride = options.stride if operation == Operation.ALLOCATION else 1
        report(title.capitalize(), campaigns.countdown, operation, fault, lasting, stride)
    if "replication" in parts:
        report("Three gateways", replication.upsets, options.upsets, options.seed)
    if "cluster" in parts:
        report("A cluster of three servers", replication.server_losses, options.seed)


main()
