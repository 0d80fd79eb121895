"""Old names, for clients that draw episodes and decisions from before a renaming."""

from support import run


def test_the_list_of_edges_gives_the_final_name_of_each_renamed_node(client):
    def renamings():
        return {each.node: each.new_name for each in client.call("list_edges").renamings}

    client.imprint(run("A B C"))
    assert renamings() == {}
    client.call("rename_node", node="B", new_name="hall")
    client.call("rename_node", node="hall", new_name="C", merge=True)
    assert renamings() == {"B": "C", "hall": "C"}
    client.call("rename_node", node="hall")
    assert renamings() == {"B": "hall"}


def test_a_forgotten_episode_has_no_say_in_what_an_action_is_called(start_daemon):
    def action_after_renaming(client):
        client.imprint(run("A C", actions=["B"]), run("B C"))
        client.call("rename_node", node="B", new_name="hall")
        return client.plan("A", "C").action

    forgetful = start_daemon().client
    forgetful.call("forget_episodes", episode_ids=forgetful.imprint(run("A B")))
    assert action_after_renaming(forgetful) == action_after_renaming(start_daemon().client) == "B"
