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
