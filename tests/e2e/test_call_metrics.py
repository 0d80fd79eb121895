"""What the daemon counts, and the plans that only look."""

from harness import frame, pb
from support import NOT_FOUND, refused, run


def calls(client):
    return {each.call: each for each in client.call("get_metrics").calls}


def no_routes(client):
    return {each.cause: each.count for each in client.call("get_metrics").no_routes if each.count}


def test_calls_and_errors_are_counted(client):
    client.imprint(run("A B C"))
    for _ in range(3):
        client.plan("A", "C")
    with refused(NOT_FOUND):
        client.release(1)
    client.send_bytes(frame(b"\xff\xff"))
    assert client.receive().HasField("error")
    counted = calls(client)
    totals = {name: each.latency.total_count for name, each in counted.items()}
    made = {"imprint": 1, "plan_step": 3, "release": 1, "unknown": 1}
    assert {name: total for name, total in totals.items() if total} == made
    assert [(each.code, each.count) for each in counted["release"].errors] == [(NOT_FOUND, 1)]
    assert not counted["plan_step"].errors
    latency = counted["imprint"].latency
    assert list(latency.counts) == [latency.total_seconds <= top for top in latency.bound_seconds]
    assert client.call("get_metrics").commits.total_count >= 1


def test_no_route_answers_are_counted_by_cause_even_when_cached(client):
    client.imprint(run("A B C"))
    for start, goal in ["AC", "CA", "CA", "AZ"]:
        client.plan(start, goal)
    assert no_routes(client) == {pb.CAUSE_NOTHING_REMEMBERED: 2, pb.CAUSE_UNKNOWN_NODE: 1}


def test_a_dry_run_shows_the_same_decision_and_leaves_no_trace(client):
    client.imprint(run("A B D"), run("A B D"), run("A C D"))
    client.inhibit("C")
    look = client.plan("A", "D", dry_run=True)
    assert client.plan("D", "A", dry_run=True).status == pb.STATUS_NO_ROUTE
    assert (look.decision_id, client.status().decisions, no_routes(client)) == (0, 0, {})
    real = client.plan("A", "D")
    decision = client.explain(real.decision_id).decision
    assert (look.action, look.episode_ids) == (real.action, real.episode_ids)
    assert (look.candidates, look.reason) == (decision.candidates, decision.reason)
    assert len(look.candidates) == 2 and not real.candidates


def test_tags_in_use_are_listed_with_their_episodes(client):
    many = [run("A B", tags=[f"t{n}-{k}" for k in range(60)]) for n in range(200)]
    gone, *_ = client.imprint(
        run("A B", tags=["wet", "day"]), run("A B", tags=["day"]), run("B C", tags=["day"]), *many
    )
    client.call("forget_episodes", episode_ids=[gone])
    pages = client.pages("list_tags")
    listed = {each.tag: each.episodes for page in pages for each in page.tags}
    assert len(pages) == 2
    assert listed == {"day": 2, **{tag: 1 for episode in many for tag in episode.tags}}
