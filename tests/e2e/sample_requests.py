"""Valid requests, for a test to spoil with fields of its own."""

from harness import pb
from support import run


def imprinting(**fields):
    """A batch whose good first episode must not be stored either."""
    return pb.Request(imprint={"episodes": [run("X Y"), {"nodes": ["A", "B"], **fields}]})


def planning(**fields):
    return pb.Request(plan_step={"node": "A", "goals": ["B"], **fields})


def inhibiting(**fields):
    return pb.Request(inhibit_node={"node": "A", **fields})


def loading(**fields):
    return pb.Request(load_map={"map": {"nodes": [{"name": "A"}, {"name": "B"}], **fields}})


def loading_edge(**fields):
    return loading(edges=[{"from_node": "A", "to_node": "B", **fields}])
