"""Small helpers that several test files share."""

import contextlib

import pytest

from harness import CallError, pb, run_program


def run(nodes, **fields):
    """An episode through the nodes of a space-separated list."""
    return pb.Episode(nodes=nodes.split(), **fields)


@contextlib.contextmanager
def refused(*codes):
    """The block must end in an error reply with a message and one of these codes."""
    with pytest.raises(CallError) as caught:
        yield caught
    assert caught.value.code in codes, caught.value
    assert caught.value.message


def sqlite(db, sql, *options):
    """What the sqlite3 shell prints."""
    result = run_program("sqlite3", *options, db, sql)
    assert result.returncode == 0, result.stderr
    return result.stdout


def contents(client):
    """Everything that a write could change."""
    status = client.status()
    counts = status.memory_version, status.episodes, status.steps, status.nodes, status.actions
    return counts, client.episodes(), client.inhibitions()
