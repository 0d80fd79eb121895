"""`--default-rule` lets a site run a published rule throughout."""

import pytest

from harness import pb
from support import assert_does_not_start, assert_same_replies, run

RULES = {name[5:].lower().replace("_", "-"): rule for name, rule in pb.Rule.items() if rule}
QUICK = run("A D B", seconds=[10, 10])
# The published rules count these, and also the last, which is on its way back.
POPULAR = [run("A L B", seconds=[50, 50])] * 3 + [run("B L A", seconds=[50, 50])]


@pytest.mark.parametrize("name", RULES)
def test_it_holds_for_requests_that_name_no_rule(start_daemon, name):
    client = start_daemon("--default-rule", name).client
    client.imprint(QUICK, *POPULAR)
    unnamed, named = (
        client.plan("A", "B", rule=rule, want_route=True, depart_us=1) for rule in (0, RULES[name])
    )
    assert unnamed.action == ("D" if name == "guided" else "L")
    assert client.explain(unnamed.decision_id).decision.rule == RULES[name]
    assert_same_replies([unnamed], [named])
    assert client.plan("A", "B", rule=pb.RULE_GUIDED).action == "D"


@pytest.mark.parametrize("first, then", [("outcome", "guided"), ("guided", "outcome")])
def test_a_decision_is_explained_by_its_own_rule_under_another_default(start_daemon, first, then):
    daemon = start_daemon("--default-rule", first)
    daemon.client.imprint(*POPULAR)
    reply = daemon.client.plan("A", "B")
    explanation = daemon.client.explain(reply.decision_id)
    assert len(explanation.episode_ids) == (4 if first == "outcome" else 3)
    daemon.stop()
    later = start_daemon("--default-rule", then, db=daemon.db)
    assert later.client.explain(reply.decision_id) == explanation


def test_an_unknown_rule_is_refused_with_the_choices(tmp_path):
    message = assert_does_not_start("--db", tmp_path / "site.db", "--default-rule", "best")
    assert all(name in message for name in RULES)
