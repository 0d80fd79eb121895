"""What gateways share, and the rules for changes that they made while apart."""

import gzip
import shutil
import time

import pytest

from faults.switchboard import Fault, Operation
from harness import Daemon, Enactl, FakeDate, wait_until
from harness.site import NAME, Site, apart, converge, knowledge
from replication_support import closed, keys, line_map
from support import NOT_FOUND, names, refused, run, sqlite
from test_schemas import FIXTURES, populate

ARENA = {"bounds": {"max_x": 10, "max_y": 10}, "waypoint_count": 30, "place_cell_count": 30}


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


@pytest.fixture
def pair(site):
    gateways = site.add(), site.add()
    converge(*gateways)
    yield gateways
    for gateway in gateways:
        assert not gateway.process or not gateway.client.call("check").damage


def test_everything_is_shared_also_from_before_the_database_joined(site, daemon):
    populate(daemon.client)
    expected = knowledge(daemon.client)
    assert not daemon.client.status().HasField("replication")
    daemon.stop()
    old, new = site.add(db=daemon.db), site.add()
    assert converge(old, new) == expected
    assert new.client.imprint(run("A B D", key="quick", seconds=[1, 2], tags=["day"])) == [1]
    assert f"site {NAME}, connected" in Enactl(new)("status").stdout


def test_a_retry_at_a_second_gateway_counts_once_and_both_ids_work(pair):
    a, b = pair
    with apart(a, b):
        told = [each.client.imprint(run("A B", key="k", seconds=[3]))[0] for each in pair]
        b.client.call("annotate_episodes", episode_ids=told[1:], add_tags=["wet"])
    (episode,) = converge(a, b)["episodes"]
    assert (episode.id, episode.tags) == (told[0], ["wet"])
    for gateway in pair:
        assert [gateway.client.episode(each) for each in told] == [episode, episode]
        assert gateway.client.imprint(run("A B", key="k", seconds=[3])) == told[:1]
        assert gateway.client.plan("A", "B").episode_ids == told[:1]
    assert a.client.call("annotate_episodes", episode_ids=told, rating=1).changed == 1
    assert b.client.call("forget_episodes", episode_ids=told[1:]).forgotten == 1
    assert not converge(a, b)["episodes"]


def test_different_episodes_under_one_key_or_id_are_both_kept(pair):
    a, b = pair
    with apart(a, b):
        first, _ = a.client.imprint(run("A B", key="k"), run("C D", id=7))
        second, _ = b.client.imprint(run("A C", key="k"), run("E F", id=7))
    episodes = converge(a, b)["episodes"]
    assert sorted("".join(each.nodes) for each in episodes) == ["AB", "AC", "CD", "EF"]
    assert a.client.imprint(run("A B", key="k"), run("A C", key="k")) == [first, second]
    assert len(b.client.episodes(keys=["k"])) == 2
    b.client.imprint(run("C D", id=7))
    assert b.client.status().episodes == 4
    assert b.client.status().replication.conflicts
    assert "both are kept" in b.log


def test_forgetting_beats_a_copy_made_meanwhile_and_leaves_no_trace(site, pair):
    a, b = pair
    secret = run("A B", key="secret")
    a.client.imprint(run("A C", key="kept"), run("A D", key="secret too"))
    converge(a, b)
    with apart(a, b):
        b.client.imprint(secret)
        doomed = a.client.imprint(secret, run("A D", key="secret too"))
        a.client.call("forget_episodes", episode_ids=doomed)
    assert keys(converge(a, b, site.add())) == ["kept"]
    for file in site.directory.glob("gateway*.db*"):
        assert b"secret" not in file.read_bytes()


def test_forgotten_episodes_and_old_maps_are_erased_from_the_broker(site, pair):
    a, b = pair
    a.client.call("load_map", map=line_map("A", "B", source=b"secret" * 100_000))
    ids = a.client.imprint(*(run("A B", key=f"{n % 2 * 'secret'} {n}") for n in range(600)))
    converge(a, b)
    b.client.call("forget_episodes", episode_ids=ids[1::2])
    b.client.call("load_map", map=line_map("A", "B"))
    with site.broker.connect() as nats:
        stream = f"enad_{NAME}_default_memory"
        wait_until(lambda: b"secret" not in b"".join(nats.messages(stream)), "they are deleted")
    files = [each for each in site.broker.store.rglob("*") if each.is_file()]
    assert not any(b"secret" in each.read_bytes() for each in files)
    known = converge(a, b)
    a.stop(), b.stop()
    assert converge(site.add()) == known
    assert len(known["episodes"]) == 300


def test_a_closure_that_is_renewed_for_ever_does_not_fill_the_broker(site, pair):
    a, b = pair
    closure = a.client.inhibit("A")
    for _ in range(520):
        a.client.call("renew", inhibition_id=closure, ttl_seconds=1000)
    with site.broker.connect() as nats:
        info = f"STREAM.INFO.enad_{NAME}_default_closures"
        wait_until(lambda: nats.api(info)["state"]["messages"] < 20, "old renewals are gone")
    assert closed(converge(a, b, site.add())) == ["A"]


def test_the_key_of_a_forgotten_episode_is_free_again(site, pair):
    a, b = pair
    for _ in range(2):
        a.client.imprint(run("A B", key="k"))
        assert keys(converge(a, b)) == ["k"]
        b.client.call("forget_episodes", everything=True)
        assert keys(converge(a, b)) == []


def test_retention_at_one_gateway_holds_for_the_site(site):
    a, b = site.add(), site.add("--retain-episodes", 2)
    a.client.imprint(*(run("A B", key=str(n), start_time_us=n) for n in range(1, 6)))
    wait_until(lambda: keys(converge(a, b)) == ["4", "5"], "the oldest are gone")


def test_changes_to_different_tags_add_up_and_the_later_wins_on_the_same(pair):
    a, b = pair
    ids = a.client.imprint(run("A B", tags=["day", "dry"]), run("A C"))
    converge(a, b)
    with apart(a, b):
        a.client.call("annotate_episodes", episode_ids=ids[:1], add_tags=["slow"], rating=1)
        b.client.call("annotate_episodes", episode_ids=ids[:1], remove_tags=["dry"], rating=2)
        a.client.call("annotate_episodes", episode_ids=ids[1:], add_tags=names(100)[:50])
        b.client.call("annotate_episodes", episode_ids=ids[1:], add_tags=names(100)[50:])
    few, many = converge(a, b)["episodes"]
    assert (few.tags, few.rating) == (["day", "slow"], 2)
    assert many.tags == sorted(names(100))[:64]
    a.client.call("annotate_episodes", episode_ids=ids[1:], remove_tags=["0"])
    assert converge(a, b)["episodes"][1].tags == sorted(names(100))[1:65]


def test_a_closure_in_doubt_stays_closed(pair):
    a, b = pair
    renewed, shortened, released = (a.client.inhibit(node) for node in ("R", "S", "gone"))
    converge(a, b)
    with apart(a, b):
        b.client.call("renew", inhibition_id=renewed, ttl_seconds=1000)
        a.client.release(renewed)
        a.client.call("renew", inhibition_id=shortened, ttl_seconds=5000)
        b.client.call("renew", inhibition_id=shortened, ttl_seconds=0.01)
        b.client.release(released)
    wait_until(lambda: closed(converge(a, b)) == ["R", "S"], "both are closed")
    for gateway in pair:
        gateway.restart(kill=True)
        left = [each.expires_us / 1e6 - time.time() for each in gateway.client.inhibitions()]
        assert left == [pytest.approx(1000, abs=100), pytest.approx(5000, abs=100)]
    a.client.release(renewed)
    b.client.call("renew", inhibition_id=shortened, ttl_seconds=0.01)
    wait_until(lambda: not closed(converge(a, b)), "both are open")


def test_a_gateway_with_a_wrong_clock_honours_closures_and_can_be_overruled(site, tmp_path):
    date = FakeDate(tmp_path)
    date.set_offset(365 * 86400)
    a, b = site.add(), site.add(env=date.env)
    a.client.inhibit("A", ttl_seconds=600)
    b.client.inhibit("B", ttl_seconds=600)
    b.client.call("load_map", map=line_map("A", "B"))
    assert closed(converge(a, b)) == ["A", "B"]
    assert all(each.expires_us / 1e6 < time.time() + 601 for each in a.client.inhibitions())
    a.client.call("load_map", map=line_map("C", "D"), match_by_name=True)
    assert converge(a, b)["map"].map.nodes[0].name == "C"


def test_closures_pass_through_a_gateway_whose_disk_is_full(site, board):
    a, b = site.add(), site.add(env=board.env)
    converge(a, b)
    board.arm(Operation.WRITE, Fault.DISK_FULL)
    a.client.imprint(run("A B", key="waits"))
    a.client.inhibit("A")
    assert b.client.call("inhibit_node", node="B").not_durable
    for gateway in a, b:
        wait_until(lambda: len(gateway.client.inhibitions()) == 2, "both are closed")
    wait_until(lambda: "disk is full" in b.client.status().replication.error, "it says why")
    board.disarm()
    assert keys(converge(a, b)) == ["waits"]
    b.restart(kill=True)
    assert len(b.client.inhibitions()) == 2


def test_the_largest_maps_and_episodes_travel_in_parts(pair):
    a, b = pair
    a.client.call("load_map", map=line_map("A", "B", source=bytes(15 << 20)))
    a.client.imprint(run(" ".join(["A" * 200, "B" * 200] * 10_000)))
    wait_until(lambda: b.client.status().episodes, "the episode has come")
    assert len(converge(a, b)["map"].map.source) == 15 << 20


def test_renamings_that_would_make_a_circle_give_way_to_the_later(pair):
    a, b = pair
    a.client.imprint(run("start A"), run("start B"))
    converge(a, b)
    with apart(a, b):
        a.client.call("rename_node", node="A", new_name="B", merge=True)
        b.client.call("rename_node", node="B", new_name="A", merge=True)
    assert {end for _, _, end, *_ in converge(a, b)["edges"]} == {"A"}
    a.client.call("rename_node", node="B")
    assert {end for _, _, end, *_ in converge(a, b)["edges"]} == {"A", "B"}


def test_trajectories_follow_the_later_arena_or_wait_for_one_that_fits(pair):
    a, b = pair
    near, far = ([{"x": 1, "y": 1}, {"x": x, "y": 3}] for x in (4, 9))
    with apart(a, b):
        a.client.call("define_arena", arena=ARENA)
        a.client.imprint(run("", key="near", poses=near), run("", key="far", poses=far))
        b.client.call("define_arena", arena={**ARENA, "bounds": {"max_x": 5, "max_y": 5}})
    assert keys(converge(a, b)) == ["near"]
    assert [each.client.status().replication.episodes_waiting for each in pair] == [1, 1]
    b.client.call("forget_episodes", episode_ids=[b.client.episodes()[0].id])
    b.client.call("define_arena", arena=ARENA)
    assert keys(converge(a, b)) == ["far"]
    assert [each.client.status().replication.episodes_waiting for each in pair] == [0, 0]


def test_forgetting_everything_includes_trajectories_that_are_kept_aside(pair):
    a, b = pair
    with apart(a, b):
        a.client.call("define_arena", arena=ARENA)
        a.client.imprint(run("", poses=[{"x": 9, "y": 9}]))
        b.client.call("define_arena", arena={**ARENA, "bounds": {"max_x": 5, "max_y": 5}})
    converge(a, b)
    assert b.client.call("forget_episodes", everything=True).forgotten == 1
    b.client.call("define_arena", arena=ARENA)
    assert not converge(a, b)["episodes"]
    assert not a.client.status().replication.episodes_waiting


def test_a_copy_from_before_a_renewal_and_the_joining_opens_nothing(site, daemon, tmp_path):
    closure = daemon.client.inhibit("A", ttl_seconds=1000)
    Enactl(daemon)("backup", tmp_path / "old.db")
    daemon.client.call("renew", inhibition_id=closure, ttl_seconds=5000)
    daemon.stop()
    original = site.add(db=daemon.db)
    converge(original)
    # The old copy's closure has run out.
    sqlite(tmp_path / "old.db", "UPDATE inhibitions SET deadline_us = 1")
    copy = site.add(db=tmp_path / "old.db")
    assert closed(converge(original, copy)) == ["A"]
    assert copy.client.inhibitions()[0].expires_us / 1e6 > time.time() + 4000
    copy.client.release(closure)
    assert not closed(converge(original, copy))


def test_two_copies_of_a_version_1_database_join_as_one(site, tmp_path):
    dbs = [tmp_path / f"{name}.db" for name in ("first", "second", "late")]
    for db in dbs:
        db.write_bytes(gzip.decompress((FIXTURES / "1.db.gz").read_bytes()))
    first = site.add(db=dbs[0])
    expected = knowledge(first.client)
    second = site.add(db=dbs[1])
    assert converge(first, second) == expected
    second.client.release(expected["closures"][0].id)
    second.client.call("forget_episodes", everything=True)
    known = converge(first, second, site.add(db=dbs[2]))
    assert not known["episodes"] and not known["closures"]


def test_a_restored_backup_and_a_cloned_disk_undo_nothing(site, daemon, tmp_path):
    (forgotten,) = daemon.client.imprint(run("A B", key="forgotten"))
    released = daemon.client.inhibit("released")
    daemon.client.call("load_map", map=line_map("old", "map"))
    daemon.stop()
    before_joining = shutil.copy(daemon.db, tmp_path / "before.db")
    first = site.add(db=daemon.db)
    converge(first)
    first.stop()
    after_joining = shutil.copy(daemon.db, tmp_path / "after.db")

    with Daemon(first.db) as without_broker:
        without_broker.client.call("forget_episodes", episode_ids=[forgotten])
        without_broker.client.release(released)
        without_broker.client.call("load_map", map=line_map("new", "map"))
        without_broker.client.imprint(run("A C", key="first"))
    copies = [site.add(db=db) for db in (before_joining, after_joining)]
    for number, copy in enumerate(copies):
        copy.client.imprint(run("A D", key=f"copy {number}"))
    known = converge(first.start(), *copies)
    assert (keys(known), closed(known)) == (["copy 0", "copy 1", "first"], [])
    assert known["map"].map.nodes[0].name == "new"
    with refused(NOT_FOUND):
        copies[0].client.episode(forgotten)
