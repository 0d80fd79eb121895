"""Keeping decisions, and explaining them later."""

import time

from harness import pb, wait_until
from support import refused, run, sqlite

PLAN = {"node": "A", "goals": ["B"]}


def test_pages_hold_all_contributors_as_of_the_decision(daemon):
    episodes = [run("A B", start_time_us=number + 1) for number in range(2500)]
    newest_first = daemon.client.imprint(*episodes)[::-1]
    reply = daemon.client.plan("A", "B")
    assert (reply.episode_ids, reply.episode_count) == (newest_first[:16], 2500)
    first = daemon.client.explain(reply.decision_id)

    daemon.client.imprint(run("A B"), run("A B", start_time_us=1200))
    daemon.client.inhibit("B")
    daemon.restart()

    second = daemon.client.explain(reply.decision_id, page_token=first.next_page_token)
    last = daemon.client.explain(reply.decision_id, page_token=second.next_page_token)
    assert [len(page.episode_ids) for page in (first, second, last)] == [1000, 1000, 500]
    assert [*first.episode_ids, *second.episode_ids, *last.episode_ids] == newest_first
    assert not last.next_page_token
    assert daemon.client.explain(reply.decision_id) == first


def test_the_reason_names_the_winner_and_the_runner_up(client):
    client.imprint(*[run("A left G")] * 2, run("A right G"), run("A far farther farthest G"))
    decision = client.explain(client.plan("A", "G", robot="r7").decision_id).decision
    assert [candidate.action for candidate in decision.candidates] == ["left", "right", "far"]
    assert "left" in decision.reason and "right" in decision.reason
    assert decision.request.robot == "r7"
    assert decision.memory.version == client.status().memory_version


def test_only_the_newest_decisions_are_kept(start_daemon):
    daemon = start_daemon("--max-decisions", 50)
    daemon.client.imprint(run("A B"))
    replies = daemon.client.pipeline("plan_step", [PLAN] * 300)
    daemon.restart()
    assert daemon.client.status().decisions == 50
    for reply in replies[-50:]:
        assert daemon.client.explain(reply.decision_id).decision.response == reply
    for reply in replies[0], replies[-51]:
        with refused(pb.ERROR_CODE_NOT_FOUND):
            daemon.client.explain(reply.decision_id)


def test_decisions_reach_the_disk_without_being_asked_for(daemon):
    daemon.client.imprint(run("A B"))
    reply = daemon.client.plan("A", "B")
    wait_until(lambda: sqlite(daemon.db, "SELECT 1 FROM decisions", "-readonly"), "it is written")
    daemon.restart(kill=True)
    assert daemon.client.explain(reply.decision_id).decision.response == reply


def test_a_crash_never_leads_to_a_reused_decision_id(daemon):
    decision_ids = []
    for _ in range(4):
        replies = daemon.client.pipeline("plan_step", [PLAN] * 100)
        decision_ids += [reply.decision_id for reply in replies]
        daemon.restart(kill=True)
    assert len(set(decision_ids)) == 400


def test_steady_plans_share_a_commit_and_a_hub_makes_no_large_record(daemon, client):
    def stored(column):
        return int(
            sqlite(daemon.db, f"SELECT ifnull(sum({column}), 0) FROM decisions", "-readonly")
        )

    client.imprint(*({"nodes": ["hub", f"spoke {number}"]} for number in range(3000)))
    client.plan("hub", "spoke 7")
    wait_until(lambda: stored("count") == 1, "the first decision is stored")
    for _ in range(3):
        decision = client.explain(client.plan("hub", "spoke 7").decision_id).decision
        time.sleep(0.3)
    assert (len(decision.candidates), decision.omitted_candidates) == (32, 2968)
    assert stored("count") == 1
    daemon.restart()
    assert stored("count") == 4 and stored("length(records)") < 4 * 4000


def test_long_lists_make_no_large_record_and_are_explained_all_the_same(daemon, client):
    names = [f"spoke {number}" for number in range(3000)]
    ids = client.imprint(*({"nodes": ["start", "hub", name, "goal"]} for name in names))
    goals = ["goal"] + [f"unknown {number}" for number in range(5000)]
    plans = [
        client.plan("start", *goals, avoid=names[:first] + names[first + 2 :])
        for first in range(0, 40, 2)
    ]
    daemon.restart()
    for first, plan in zip(range(0, 40, 2), plans):
        explained = daemon.client.explain(plan.decision_id)
        assert sorted(explained.episode_ids) == sorted(ids[first : first + 2])
        decision = explained.decision
        kept = len(decision.request.goals) + len(decision.request.avoid)
        kept += len(decision.response.unknown_nodes)
        assert kept + decision.omitted_entries == 5001 + 2998 + len(plan.unknown_nodes)
    assert daemon.client.call("list_decisions").decisions[0].goal_count == 5001
    size = "SELECT sum(length(records) + length(move_sets)) FROM decisions"
    assert int(sqlite(daemon.db, size, "-readonly")) < 20 * 16_000
