"""Files as each released schema version wrote them. A fixture is never made again."""

import gzip
from pathlib import Path

import pytest

from support import run, sqlite

FIXTURES = Path(__file__).with_name("schemas")
UNRELEASED = "\n## Unreleased\n" in (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
START_US = 1_700_000_000 * 10**6


def populate(client):
    """Puts something in every table."""
    client.call("define_arena", arena={"bounds": {"max_x": 10, "max_y": 10}})
    episodes = [
        run("A B D", key="quick", seconds=[1, 2], tags=["day"], author="robot 1"),
        run("A A C D", actions=["door", "door", ""], seconds=[5, 6, 7], rating=0.5),
        run("A forgotten"),
        run("", codes=[{"bits": [1, 2, 3]}, {"bits": [7, 8, 9]}]),
        run("", poses=[{"x": 1, "y": 1}, {"x": 5, "y": 5}], seconds=[4]),
    ]
    for number, episode in enumerate(episodes, 1):
        episode.id, episode.start_time_us = number, START_US + number
        client.imprint(episode)
    client.call("annotate_episodes", episode_ids=[1], add_tags=["wet"])
    client.call("forget_episodes", episode_ids=[3])
    client.call("rename_node", node="D", new_name="dock")
    client.call("set_node_attributes", set=[{"node": "C", "name": "risk", "value": 2}])
    client.inhibit("B", reason="spill")
    assert client.route("A", "dock") == ["A", "C", "dock"]
    edge = {"from_node": "A", "to_node": "dock", "length": 30}
    client.call("load_map", map={"nodes": [{"name": "A"}, {"name": "dock"}], "edges": [edge]})


def knowledge(client):
    calls = "get_map", "get_arena", "list_node_attributes", "list_edges"
    closures = [(each.node, each.reason) for each in client.inhibitions()]
    return client.episodes(), closures, [client.call(call) for call in calls]


@pytest.mark.skipif(UNRELEASED, reason="the newest schema may change until it is released")
def test_the_present_version_has_a_fixture(daemon):
    populate(daemon.client)
    daemon.stop()
    fixture = FIXTURES / f"{int(sqlite(daemon.db, 'PRAGMA user_version'))}.db.gz"
    assert fixture.exists(), f"make it: gzip -9n < {daemon.db} > {fixture}"


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.db.gz")), ids=lambda path: path.name)
def test_an_old_file_opens_with_all_that_it_held(daemon, start_daemon, tmp_path, fixture):
    populate(daemon.client)
    db = tmp_path / "old.db"
    db.write_bytes(gzip.decompress(fixture.read_bytes()))
    old = start_daemon(db=db)
    assert knowledge(old.client) == knowledge(daemon.client)
    assert not old.client.call("check").damage

    decision_id = int(sqlite(db, "SELECT min(first_id) FROM decisions", "-readonly"))
    explanation = old.client.explain(decision_id)
    assert explanation.decision.response.next_node == "C"
    assert explanation.episode_ids == explanation.decision.response.episode_ids == [2]
    assert [(each.weight, each.rating) for each in explanation.contributors] == [(1, 0.5)]
    assert explanation.decision.reason.startswith("'door' beat 'B', which led episode 1 into 'B'")
    assert not explanation.forgotten_count and not explanation.decisive_episode_ids
    assert [each.node for each in explanation.inhibitions] == ["B"]
    assert old.client.imprint(run("A B D", key="quick", seconds=[1, 2], tags=["day"])) == [1]

    columns = "SELECT t.name, c.* FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1, 2"
    for query in columns, "PRAGMA user_version":
        assert sqlite(db, query, "-readonly") == sqlite(daemon.db, query, "-readonly")
