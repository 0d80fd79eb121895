"""Re-tagging and node attributes, beyond what the oracle checks."""

from harness import pb
from support import names, refused, run


def test_an_episode_repeats_with_its_first_tags_or_its_present_ones(daemon):
    (episode_id,) = daemon.client.imprint(run("A B", key="k", tags=["first"]))
    change = {"add_tags": ["now"], "remove_tags": ["first"], "rating": 0}
    daemon.client.call("annotate_episodes", episode_ids=[episode_id], **change)
    daemon.restart(kill=True)
    present = daemon.client.episode(episode_id)
    assert present.tags == ["now"] and present.HasField("rating")
    for repeat in run("A B", key="k", tags=["first"]), present:
        assert daemon.client.imprint(repeat) == [episode_id]
    with refused(pb.ERROR_CODE_CONFLICT):
        daemon.client.imprint(run("A B", key="k", tags=["other"]))
    assert daemon.client.episodes() == [present]


def test_attributes_are_listed_by_name_and_then_node_across_pages(daemon):
    attributes = [
        pb.NodeAttribute(node=node, name=name, value=float(node))
        for name in ("risk", "slope")
        for node in sorted(names(5100))
    ]
    daemon.client.imprint(run("0 1"))
    unknown = daemon.client.call("set_node_attributes", set=attributes[::-1]).unknown_nodes
    assert len(unknown) == 16 and not {"0", "1"} & {node.name for node in unknown}
    daemon.client.call("set_node_attributes", remove=attributes[:3])
    daemon.restart(kill=True)
    pages = daemon.client.pages("list_node_attributes")
    assert [each for page in pages for each in page.attributes] == attributes[3:]


def test_a_ceilings_veto_names_the_value(client):
    risk = pb.NodeAttribute(node="B", name="risk", value=0.01)
    client.imprint(run("A B C"))
    client.call("set_node_attributes", set=[risk])
    (veto,) = client.plan("A", "C", ceilings=[{"attribute": "risk", "max": 0.008}]).no_route.vetoes
    assert (veto.kind, veto.attribute) == (pb.VETO_KIND_OVER_CEILING, risk)
