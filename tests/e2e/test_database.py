"""The database as docs/internals/storage.md describes it to a person with the sqlite3 shell."""

import re

from harness import SOURCE_DIR, wait_until
from support import run, sqlite


def rows(daemon, sql):
    return sqlite(daemon.db, sql, "-readonly").splitlines()


def test_steps_and_tags_can_be_queried_while_the_daemon_runs(daemon):
    episode = run("A A B", key="k", actions=["door", "", "lift"], tags=["wet"], ends_unknown=True)
    episode.seconds.extend([1.5, 0, 2])
    episode.untimed_steps.append(1)
    (episode_id,) = daemon.client.imprint(episode)

    assert rows(daemon, "SELECT id, key FROM episodes") == [f"{episode_id}|k"]
    assert rows(daemon, "SELECT episode_id, tag FROM episode_tags") == [f"{episode_id}|wet"]
    steps = "SELECT node, action, next_node, seconds FROM episode_steps ORDER BY position"
    assert rows(daemon, steps) == ["A|door|A|1.5", "A|B|B|", "B|lift||2.0"]


def test_a_long_log_is_moved_into_the_file_without_a_further_write(daemon):
    daemon.client.imprint(*[run("A B " * 500, seconds=[99.5] * 999)] * 800)
    wait_until(lambda: daemon.db.stat().st_size > 8e6, "the file has the episodes")


def test_the_query_in_the_manual(daemon):
    daemon.client.imprint(
        run("A B C", seconds=[10, 3], tags=["night"]),
        run("A B", seconds=[20], tags=["night", "wet"]),
        run("A B", seconds=[99], tags=["day"]),
    )
    manual = (SOURCE_DIR / "docs/internals/storage.md").read_text()
    query = re.search(r"```sql\n--.*?\n(.*?)```", manual, re.DOTALL)[1]
    assert rows(daemon, query) == ["A|B|2|15.0", "B|C|1|3.0"]


def test_deleted_weights_are_rebuilt_from_the_episodes(daemon):
    daemon.client.imprint(run("A B C", seconds=[1, 2]), run("A A C", actions=["C", "C"]))
    explanation = daemon.client.explain(daemon.client.plan("A", "C").decision_id)
    daemon.stop()
    sqlite(daemon.db, "DELETE FROM w_segments")
    client = daemon.start().client

    assert client.status().episodes_replayed == 2
    assert client.explain(explanation.decision.response.decision_id) == explanation
    afresh = client.explain(client.plan("A", "C").decision_id)
    assert afresh.decision.candidates == explanation.decision.candidates
    assert afresh.contributors == explanation.contributors
