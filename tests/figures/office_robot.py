"""A real robot's log: whether it gives a route between all connected nodes, and its replay."""

import csv
import json
from pathlib import Path
from typing import NamedTuple

import networkx

from harness import ENACTL, Enactl, run_program

from .robot import drive

LOG = "tsc_y3_nav_stats.csv"


class Result(NamedTuple):
    attempts: int
    steps_stored: int
    episodes: int
    connected_pairs: int
    arrived: int
    cited_routes: int


def end_point(row):
    """A success ends at its target and a failure at its final node, which may be unknown."""
    end = row["target"] if row["status"] == "success" else row["final_node"]
    return None if end == "none" else end


def measure_office_robot(daemon, directory):
    log = directory / LOG
    Enactl(daemon)("import", log)

    # Which pairs are connected is read from the file, so that the importer is measured too.
    with open(log, encoding="utf-8") as file:
        moves = [(row["origin"], end_point(row)) for row in csv.DictReader(file)]
    site = networkx.DiGraph(move for move in moves if move[1])
    pairs = [(start, goal) for start in site for goal in networkx.descendants(site, start)]

    client = daemon.client
    requests = ({"node": start, "goals": [goal], "want_route": True} for start, goal in pairs)
    routes = [reply.route for reply in client.pipeline("plan_step", requests)]
    status = client.status()
    return Result(
        attempts=len(moves),
        steps_stored=status.steps,
        episodes=status.episodes,
        connected_pairs=len(pairs),
        arrived=sum(map(bool, drive(client, pairs))),
        cited_routes=sum(all(step.episode_ids for step in route) for route in routes if route),
    )


def replay_office_robot(directory: Path) -> dict:
    result = run_program(ENACTL, "replay", "--json", directory / LOG, timeout=300)
    assert result.returncode == 0, result
    return json.loads(result.stdout)
