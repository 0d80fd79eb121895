"""Imprinting episodes and reading them back."""

import time

from harness import pb
from support import contents, refused, run


def test_an_episode_comes_back_as_it_went_in(daemon):
    episode = pb.Episode(
        key="κλειδί",
        nodes=["A", "A", "A", "x" * 255, " \"'\n;--門"],
        actions=["door", "", "door", "", "lift"],
        seconds=[0, 0.000001, 12.345678, 0, 1_000_000],
        untimed_steps=[3],
        ends_unknown=True,
        tags=["day", "loaded"],
        start_time_us=-5,
    )
    (episode.id,) = daemon.client.imprint(episode)
    assert daemon.client.episode(episode.id) == episode
    daemon.restart()
    assert daemon.client.episodes() == [episode]


def test_the_start_time_defaults_to_the_time_of_the_imprint(client):
    before = time.time_ns() // 1000
    (episode_id,) = client.imprint(run("A B"))
    assert before <= client.episode(episode_id).start_time_us <= time.time_ns() // 1000


def test_status_counts_the_memory(client):
    client.imprint(run("A B C"), run("A B"), run("D"))
    client.inhibit("elsewhere")
    status = client.status()
    assert (status.episodes, status.steps, status.nodes, status.actions) == (3, 3, 4, 2)
    assert status.inhibitions == 1


def test_separate_runs_along_one_route_all_count(client):
    episode_ids = client.imprint(run("A B"), run("A B")) + client.imprint(run("A B"))
    assert len(set(episode_ids)) == client.plan("A", "B").episode_count == 3


def test_a_repeated_key_returns_the_first_id(daemon):
    episode = run("A B", key="k", tags=["day", "wet"])
    first, repeat = daemon.client.imprint(episode, episode)
    assert first == repeat
    daemon.restart(kill=True)
    before = contents(daemon.client)
    reply = daemon.client.call("imprint", episodes=[run("A B", key="k", tags=["wet", "day"])])
    assert (reply.episode_ids, reply.added) == ([first], 0)
    assert contents(daemon.client) == before


def test_a_key_sent_by_many_clients_at_once_is_stored_once(daemon):
    clients = [daemon.connect() for _ in range(20)]
    sent = [client.send("imprint", episodes=[run("A B", key="k")]) for client in clients]
    replies = [client.result("imprint", each) for client, each in zip(clients, sent)]
    assert len({reply.episode_ids[0] for reply in replies}) == 1
    assert sum(reply.added for reply in replies) == 1


def test_a_key_or_id_with_other_content_refuses_the_whole_batch(client):
    original = {"key": "k", "nodes": ["A", "B"], "seconds": [1], "tags": ["t"], "start_time_us": 1}
    (episode_id,) = client.imprint(original)
    before = contents(client)
    for change in [
        {"nodes": ["A", "C"]},
        {"actions": ["door"]},
        {"seconds": [1.000001]},
        {"untimed_steps": [0]},
        {"tags": []},
        {"start_time_us": 2},
        {"key": "other", "id": episode_id, "nodes": ["B", "A"]},
    ]:
        with refused(pb.ERROR_CODE_CONFLICT):
            client.imprint(run("X Y", key="new"), {**original, **change})
    with refused(pb.ERROR_CODE_CONFLICT):
        client.imprint(run("X Y", key="new"), run("Y X", key="new"))
    assert contents(client) == before
    assert client.plan("X", "Y").no_route.cause == pb.CAUSE_UNKNOWN_NODE


def test_a_refused_batch_does_not_spoil_its_neighbours_in_a_commit(daemon):
    daemon.client.imprint(run("A B", key="k"))
    pairs = [(daemon.connect(), daemon.connect()) for _ in range(10)]
    for good, bad in pairs:
        good.send("imprint", episodes=[run("B C")])
        bad.send("imprint", episodes=[run("X Y"), run("B A", key="k")])
    for good, bad in pairs:
        assert good.receive().imprint.added == 1
        assert bad.receive().error.code == pb.ERROR_CODE_CONFLICT
    daemon.restart()
    assert [each.nodes for each in daemon.client.episodes()] == [["A", "B"]] + [["B", "C"]] * 10


def test_a_dry_run_finds_conflicts_and_stores_nothing(client):
    (episode_id,) = client.imprint(run("A B", key="k"))
    before = contents(client)
    reply = client.call("imprint", episodes=[run("A B", key="k"), run("X Y")], dry_run=True)
    assert (reply.episode_ids, reply.added) == ([episode_id, 0], 1)
    with refused(pb.ERROR_CODE_CONFLICT):
        client.call("imprint", episodes=[run("B A", key="k")], dry_run=True)
    assert contents(client) == before


def test_episodes_carried_to_another_database_keep_their_identity(client, start_daemon):
    episode_ids = client.imprint(run("A B"), run("B C", key="k"))
    other = start_daemon().client
    assert other.imprint(*client.episodes()) == other.imprint(*client.episodes()) == episode_ids
    assert other.episodes() == client.episodes()


def test_pages_list_each_episode_once_while_more_arrive(client):
    episode_ids = client.imprint(*[run("A B")] * 250)
    page = client.call("list_episodes")
    assert len(page.episodes) == 100
    episode_ids += client.imprint(run("B C"))
    listed = list(page.episodes)
    while page.next_page_token:
        page = client.call("list_episodes", page_token=page.next_page_token, page_size=7)
        assert len(page.episodes) <= 7
        listed += page.episodes
    assert [episode.id for episode in listed] == episode_ids


def test_pages_of_large_episodes_fit_in_a_frame(client):
    large = pb.Episode(nodes=["n" * 250] * 24_000)
    episode_ids = [client.imprint(large)[0] for _ in range(3)]
    pages = client.pages("list_episodes")
    assert all(page.ByteSize() < 16 << 20 for page in pages)
    assert [episode.id for page in pages for episode in page.episodes] == episode_ids


def test_list_filters(client):
    day, night, both = client.imprint(
        run("A B", key="day", tags=["day"]),
        run("B C", key="night", tags=["night"]),
        run("C A", key="both", tags=["day", "night"]),
    )

    def listed(**filters):
        return [episode.id for episode in client.episodes(page_size=1, **filters)]

    assert listed(context={"all": ["day", "night"]}) == [both]
    assert listed(context={"any": ["night", "dusk"]}) == [night, both]
    assert listed(context={"none": ["night"], "prefer": ["night"]}) == [day]
    assert listed(node="B") == [day, night]
    assert listed(node="Z") == []
    assert listed(keys=["both", "day", "missing", "day"]) == [day, both]
    assert listed(keys=["both", "day"], node="C", context={"all": ["day"]}) == [both]
    assert client.call("list_episodes", context={"all": ["dya"]}).unknown_tags == ["dya"]
