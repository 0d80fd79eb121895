"""Small helpers that several test files share."""

import contextlib

import pytest

from harness import ENAD, CallError, frame, pb, run_program

INVALID = pb.ERROR_CODE_INVALID_ARGUMENT
NOT_FOUND = pb.ERROR_CODE_NOT_FOUND
TOO_MUCH = pb.ERROR_CODE_LIMIT_EXCEEDED

FORECAST_FIELDS = (
    *("expected_seconds", "median_seconds", "p90_seconds"),
    *("expected_steps", "arrival_chance"),
)

# Python will not serialise bad UTF-8, so bad bytes replace this in the serialised request.
MARK = "~~~~"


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


def assert_each_refused(client, requests, code, mark_bytes=MARK.encode()):
    wrong = []
    for request_id, request in enumerate(requests, 1):
        request.id = request_id
        client.send_bytes(frame(request.SerializeToString().replace(MARK.encode(), mark_bytes)))
        response = client.receive()
        if (response.id, response.error.code) != (request_id, code) or not response.error.message:
            wrong.append(" ".join(f"{request!s:.300} gets {response!s:.200}".split()))
    assert not wrong, "\n".join(wrong)


def assert_same_replies(replies, others):
    """Expectations come from iteration, so their last bits are free. Nothing else is."""
    for reply, other in zip(replies, others, strict=True):
        for name in FORECAST_FIELDS:
            assert getattr(reply, name) == pytest.approx(getattr(other, name), rel=1e-9)
            setattr(reply, name, getattr(other, name))
        reply.decision_id = other.decision_id
        assert reply == other


def times_of(reply):
    """The three times of a plan, a stop, a route or a cell."""
    return [reply.expected_seconds, reply.median_seconds, reply.p90_seconds]


def assert_same_times(*replies):
    for reply in replies[1:]:
        assert times_of(reply) == pytest.approx(times_of(replies[0]))


def names(count):
    return [str(number) for number in range(count)]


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


def assert_does_not_start(*options):
    result = run_program(ENAD, *options)
    assert result.returncode != 0
    assert result.stderr and "listening on" not in result.stderr
    return result.stderr


def assert_refused_untouched(db):
    def files():
        wal = db.with_name(f"{db.name}-wal")
        filled = [each for each in (db, wal) if each.exists() and each.stat().st_size]
        return [(each.read_bytes(), each.stat().st_mtime_ns) for each in filled]

    before = files()
    message = assert_does_not_start("--listen", "127.0.0.1:0", "--db", db)
    assert db.name in message
    assert files() == before
    return message
