"""The site report in a browser."""

import random

import pytest

from advice_support import HOUR_US, MONDAY_US
from support import run
from web_support import along

DAYS = 14


@pytest.fixture
def site(client):
    """A to B is slow from 8 to 9. In the second week B to C needs two tries."""
    chance = random.Random(1)

    def episode(day, hour):
        seconds = [(60 if hour == 8 else 10) * chance.uniform(0.9, 1.1), 20]
        start_us = MONDAY_US + (24 * day + hour) * HOUR_US
        if day < DAYS / 2:
            return run("A B C", seconds=seconds, start_time_us=start_us, tags=["first"])
        return run("A B B C", actions=list("BCC"), seconds=[*seconds, 20], start_time_us=start_us)

    client.imprint(*(episode(day, hour) for day in range(DAYS) for hour in range(6, 14)))
    client.imprint(run("A D E C", seconds=[40] * 3, start_time_us=MONDAY_US))


@pytest.mark.firefox
def test_the_page_opens_with_the_report_whose_rows_lead_to_episodes(site, page, client):
    page.open()
    assert "56 of 283 tries failed" in page.text(".verdict")
    door, rush = page.rows(".costliest")[:2]
    assert door == ["B → C", "18.7 min", "56 of 168", "20 s", "20 s", ""]
    assert (rush[0], rush[-1]) == ("A → B", "08:00–09:00")
    assert [row[:3] for row in page.rows(".failing")] == [["B → C", "56 of 168", "56 of 112"]]
    assert page.rows(".changes") == [["B → C", "20 s → 20 s", "0 of 56 → 56 of 56"]]
    arrivals = client.call("get_report").arrivals
    assert f"Of {arrivals.trips} trips" in page.text(".arrivals")

    page.click(".costliest tr", "A → B")
    assert page.is_in_view(".place") and "Bad beyond noise: 08:00–09:00" in page.text(".place")
    assert page.texts("figure > div:has(.bad)") == ["08"]
    slowest = client.call("get_report", node="A", to_node="B").costliest[0].slowest[0]
    page.click(".passages tbody tr")
    assert str(slowest.episode_id) in page.text(".episode h3")
    assert page.rows(".episode")[0][-1] == f"{slowest.seconds:.3g} s"


def test_edges_nodes_and_contexts_narrow_the_report(site, page):
    page.open().drag(along(page, "B", "C", 0.5))
    assert "168 tries, 56 failed" in page.text(".place")
    page.drag(page.pixel_of("D"))
    assert {row[0] for row in page.rows(".place")} == {"A → D", "D → E"}

    page.open({"a.all": "first", "compare": 1, "b.none": "first"})
    assert page.text(".pane > h2") == "Site report: first, against not first"
    assert page.rows(".failing") == [] and page.rows(".changes")[0][-1] == "56 of 56 → 0 of 56"


def test_closing_a_place_is_previewed_and_closes_nothing(site, page, client):
    page.open(place=["B", "C"]).click(".place a", "What if")
    assert page.is_in_view(".closing") and "112 trips went this way" in page.text(".closing")
    ((trip, count, _, closed),) = page.rows(".closing")
    assert (trip, count, closed) == ("A → C", "112", "2 min")
    assert client.status().inhibitions == 0
