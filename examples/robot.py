"""A simulated robot on a 5 x 5 grid. It wanders until enad knows a way, and prints each trip."""

import random
from itertools import product

import enad

GRID = list(product(range(5), repeat=2))
NEIGHBOURS = {
    f"{x},{y}": [f"{u},{v}" for u, v in GRID if abs(x - u) + abs(y - v) == 1] for x, y in GRID
}
random.seed(1)
here, now = "0,0", 0.0

with enad.Client(robot="python") as client, enad.Recorder(client, clock=lambda: now) as recorder:
    for goal in ["4,4", "0,0"] * 10:
        recorder.arrived(here)
        began = now
        while (step := client.plan(here, goal)).status != enad.pb.STATUS_AT_GOAL:
            knows_way = step.status == enad.pb.STATUS_MOVE
            target = step.next_node if knows_way else random.choice(NEIGHBOURS[here])
            now += 1  # Each try takes a simulated second, and one in ten fails.
            if random.random() < 0.1:
                recorder.failed(target)
            else:
                here = target
                recorder.arrived(here)
        recorder.finish()
        recorder.flush()  # Only so that the very next plan knows of this trip.
        print(f"reached {goal} in {now - began:.0f} tries")
