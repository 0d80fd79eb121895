"""enactl: rating, re-tagging, forgetting, renaming and node attributes."""

import time

import pytest

from support import run

YEAR_2020_US = 1577836800_000000


@pytest.fixture
def site(client):
    """An old run by night, and two by day."""
    now_us = int(time.time() * 1e6)
    return client.imprint(
        run("dock hall packing", seconds=[5, 5], tags=["night"], start_time_us=YEAR_2020_US),
        run("dock aisle packing", seconds=[9, 9], tags=["day"], start_time_us=now_us - 3600_000000),
        run("yard dock", tags=["day"], start_time_us=now_us - 3600_000000),
    )


def listed(enactl, *options):
    return [int(episode["id"]) for episode in enactl.json("episodes", *options)["episodes"]]


def attributes(enactl):
    found = enactl.json("attributes")["attributes"]
    return {(one["node"], one["name"]): one["value"] for one in found}


def test_ratings_and_tags_steer_the_plan(enactl, client, site):
    changes = "--rating 4.5 --tag good --untag day".split()
    assert "Changed 1 of 1" in enactl("annotate", site[1], *changes).stdout
    assert client.episode(site[1]).tags == ["good"]
    assert "Rating: 4.5" in enactl("episodes", site[1]).stdout
    answer = enactl.json("plan", "dock", "packing", "--min-rating", "4")
    assert answer["next_node"] == "aisle"
    explanation = enactl("explain", answer["decision_id"]).stdout
    assert "rating of at least 4" in explanation and "4.5" in explanation
    assert listed(enactl, "--min-rating", "5", "--admit-unrated") == [site[0], site[2]]
    enactl("annotate", site[1], "--clear-rating")
    assert listed(enactl, "--min-rating", "0") == []


def test_a_rating_of_zero_is_a_rating(enactl, site):
    (rated,) = enactl.json("imprint", "A", "B", "--rating", "0")["episode_ids"]
    assert listed(enactl, "--min-rating", "0") == [int(rated)]


def test_limits_on_age(enactl, site):
    assert listed(enactl, "--before", "2021-01-01") == site[:1]
    assert listed(enactl, "--since", "2021-01-01") == site[1:]
    assert listed(enactl, "--before", "1970-01-01") == []
    assert "go to aisle" in enactl("plan", "dock", "packing", "--max-age", "30d").stdout


@pytest.mark.parametrize("choice", ["--all=night", "--older-than=30d", "--before=2021-01-01", None])
def test_forget(enactl, site, choice):
    decision = enactl.json("plan", "dock", "packing")["decision_id"]
    assert "Would forget 1 episode." in enactl("forget", choice or site[0], "--dry-run").stdout
    assert listed(enactl) == site
    assert "Forgot 1 episode." in enactl("forget", choice or site[0]).stdout
    assert listed(enactl) == site[1:]
    assert f"{site[0]} (forgotten)" in enactl("explain", decision).stdout


def test_nothing_forgets_everything_by_accident(enactl, site):
    for slip in ([], ["--max-age=30d"], ["--admit-unrated"], [""]):
        enactl("forget", *slip, expect=2)
    for slip in (["--older-than=90"], ["--any=day", "--any=night"]):
        assert "--everything" in enactl("forget", *slip, expect=1).stderr
    enactl("forget", "--none=dya", expect=1)
    assert "tag 'dya'" in enactl("forget", "--all=dya").stderr
    assert listed(enactl) == site
    assert enactl.json("forget", "--everything")["forgotten"] == 3


def test_rename_merge_and_undo(enactl, client, site):
    enactl("rename", "hall", "lobby")
    assert client.route("dock", "packing") == ["dock", "lobby", "packing"]
    assert "merge" in enactl("rename", "yard", "packing", expect=1).stderr
    enactl("rename", "yard", "packing", "--merge")
    assert client.route("packing", "dock") == ["packing", "dock"]
    enactl("rename", "yard", "", expect=2)
    enactl("rename", "yard", "--undo")
    assert client.route("packing", "dock") is None


def test_a_ceiling_on_an_attribute(enactl, site):
    result = enactl("attributes", "set", "a=b", "0.75", "hall", "hal")
    assert "did you mean 'hall'" in result.stderr
    assert "0.75" in enactl("attributes").stdout
    answer = enactl.json("plan", "dock", "packing", "--ceiling", "a=b=0.5")
    assert answer["next_node"] == "aisle"
    assert "above the ceiling with a=b 0.75" in enactl("explain", answer["decision_id"]).stdout
    assert "attribute 'rsk'" in enactl("plan", "dock", "packing", "--ceiling=rsk=1").stderr
    enactl("attributes", "unset", "a=b", "hall")
    assert attributes(enactl) == {("hal", "a=b"): 0.75}


@pytest.mark.parametrize(
    "table, arguments",
    [
        ("node,attribute,value\n007,risk,0.25\nB,slope,-1.5\nB,risk,\n", ""),
        ("\ufeffSurvey\r\n\r\nNode;Risk;Slope\r\n007;25%;\r\n;;\r\nB;n/a;-1,5\r\n", "risk slope"),
        ('{"at":"007","risk":0.25}\n{"at":"B","slope":-1.5}\n', "risk slope --column node=at"),
    ],
)
def test_attributes_from_a_table(enactl, table, arguments):
    enactl("attributes", "load", "-", *arguments.split(), stdin=table)
    assert attributes(enactl) == {("007", "risk"): 0.25, ("B", "slope"): -1.5}


@pytest.mark.parametrize(
    "table, names, cause",
    [
        ("node,risk\nA,1\n", [], "name those after the file"),
        ("node,risk\nA,1\n", ["risk", "slope"], "'slope'"),
        ("node,risk\nA,1\nB,high\n", ["risk"], "line 3: 'high' is not a number"),
        ("node,risk\nA,1\nA,2\n", ["risk"], "line 3: risk of 'A' is 2 here, but 1 above"),
        ('node,risk\nA,"1,234"\n', ["risk"], "--decimal"),
        ("node,risk\n,1\n", ["risk"], "line 2: the node"),
        ("node,risk\n", ["risk"], "no values"),
    ],
)
def test_a_bad_table_sets_nothing(enactl, table, names, cause):
    assert cause in enactl("attributes", "load", "-", *names, stdin=table, expect=1).stderr
    assert attributes(enactl) == {}


def test_attributes_beyond_one_page(enactl):
    rows = "".join(f"n{number},{number}\n" for number in range(10_001))
    enactl("attributes", "load", "-", "risk", stdin="node,risk\n" + rows)
    assert len(attributes(enactl)) == 10_001
