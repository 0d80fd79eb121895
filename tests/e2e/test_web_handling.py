"""The inspector in a browser: typing, keys, Back, small screens and other scripts."""

import itertools

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from harness import wait_until
from web_support import TRIP, along

PHONE = 390, 800

# The texts that run over more than one line, or out of their box.
BROKEN = """
    const isBroken = (one) => {
        const range = document.createRange();
        range.selectNodeContents(one);
        const { right } = one.closest(".details").getBoundingClientRect();
        return range.getClientRects().length > 1 || one.getBoundingClientRect().right > right;
    };
    return [...document.querySelectorAll(args[0])].filter(isBroken).map((one) => one.innerText);
"""
# Where each part of the reason begins.
LEFT_EDGES = """
    return [...document.querySelector(".reason span").childNodes].map((part) => {
        const range = document.createRange();
        range.selectNodeContents(part);
        const { top, left } = range.getClientRects()[0];
        return [Math.round(top / 12), left];
    });
"""


def test_after_a_typed_start_a_click_gives_the_goal(two_shifts, page):
    page.open(view="route")
    for start, ending, goal in ("dock", "", "hall"), ("yard", Keys.ENTER, "ramp"):
        page.overwrite("#from", start + ending)
        page.drag(page.settle().pixel_of(goal))
        assert (page.choices["from"], page.choices["to"]) == ([start], [goal])


def test_times_are_the_sites_until_a_zone_is_picked(page, client):
    client.call("set_time_zone", name="Asia/Kolkata")
    page.open(view="decisions").type("#since", "2020-10-25 08:30")
    assert page.choices["since"] == ["2020-10-25T03:00:00Z"]


@pytest.mark.firefox
def test_a_typed_time_is_used_or_refused_and_the_zone_is_remembered(page, client):
    client.plan("A", "B")
    page.open(view="decisions")
    Select(page.find("#zone")).select_by_visible_text("Europe/Berlin")
    page.open(view="decisions")
    # On 25 October the hour from two to three comes twice.
    for field, typed, instant in [
        ("since", "2020-10-25", "2020-10-24T22:00:00Z"),
        ("since", "2020-10-25 2:14", "2020-10-25T00:14:00Z"),
        ("before", "2020-10-25 02:15", "2020-10-25T01:15:00Z"),
    ]:
        page.type(f"#{field}", typed)
        assert page.choices[field] == [instant]
    assert "No decision" in page.text("#decisions")
    for typed, problem in ("2030-04-31", "is not a time"), ("2020-01-01", "must be earlier"):
        page.type("#before", typed)
        assert problem in page.text("#decisions") and page.texts("#decisions a") == []
    page.open(TRIP, **{"a.rating": "high"})
    assert "'high' is not a number" in page.text(".details")


def test_decisions_are_filtered_and_the_list_keeps_its_place_after_back(two_shifts, page, client):
    client.plan("packing", "nowhere")
    client.pipeline("plan_step", [{"node": "dock", "goals": ["packing"]}] * 70)
    page.open(view="decisions")
    assert len(page.texts("#decisions a")) == 50
    page.click("#decisions button", "Older")
    wait_until(lambda: len(page.texts("#decisions a")) == 71, "all are listed")
    page.click("#decisions a", "no route")
    page.click("nav a", "Routes")
    page.driver.back()
    assert page.settle().is_in_view("#decisions a[aria-current]")
    page.click("#refused")
    assert ["no route" in text for text in page.texts("#decisions a")] == [True]


def test_the_address_carries_the_zoom(two_shifts, page):
    whole = page.open(TRIP).pixel_of("yard")
    page.drag((400, 200), (440, 230))
    page.press("+")
    zoomed = page.pixel_of("yard")
    page.click("nav a", "Report")
    page.click("nav a", "Routes")
    assert page.open(page.choices).pixel_of("yard") == pytest.approx(zoomed, abs=1) != whole


def test_enter_leaves_the_focus_where_it_was(two_shifts, page):
    page.open(TRIP)
    for selector, text, key in [
        ("#context-a button", "day", "a.all"),
        (".steps tr", "aisle-2\tpacking", "at"),
        (".episodes tbody tr", "", "episode"),
        (".tools button", "Time", "edges"),
        ("nav a", "Past decisions", "view"),
    ]:
        before = page.choices.get(key)
        page.find(selector, text).send_keys(Keys.ENTER)
        assert page.settle().choices[key] != before
        assert text in page.texts(f"{selector}:focus")[0]


def test_an_answer_comes_into_view(page, client):
    client.imprint({"nodes": [f"n{i}" for i in range(60)]})
    client.pipeline("plan_step", [{"node": "n0", "goals": ["n59"]}] * 30)
    page.open({"from": "n0", "to": "n59"}).click(".steps tr", "n57\tn58")
    assert "n57" in page.text(".why h3") and page.is_in_view(".why")
    with page.window(*PHONE):
        page.open(view="decisions").click("#decisions a:nth-child(20)")
        assert page.is_in_view(".verdict")
        page.driver.back()
        assert page.settle().is_in_view("#decisions a:nth-child(20)")


@pytest.mark.parametrize("size", [(1024, 768), PHONE], ids=["tablet", "phone"])
def test_a_small_screen_keeps_names_whole_and_gives_an_edges_numbers(page, client, size):
    nodes = ["ChargingPoint1", "CorpLockOutside", "SuppLocker-13"]
    tags = ["afternoon", "loaded-with-pallets"]
    client.imprint({"nodes": nodes, "seconds": [20, 30], "tags": tags, "robot": "cart-7"})
    with page.window(*size):
        page.open({"from": nodes[0], "to": nodes[-1], "compare": 1})
        assert len(page.texts("td .tag")) == 4 and page.run(BROKEN, "td bdi, td .id") == []
        assert page.run("return document.documentElement.scrollWidth <= innerWidth")
        page.run("document.querySelector('.stage').scrollIntoView()")
        page.drag(along(page, *nodes[1:], 0.5), pointer="touch")
        assert page.is_in_view(".place") and "1 try, 30 s expected" in page.text(".place")


def test_long_names_and_a_narrow_window_leave_the_answer_in_view(page, client):
    start, tag, robot = (letter * 255 for letter in "WTB")
    client.imprint({"nodes": [start, "Z"], "tags": [tag]})
    decision = client.plan(start, "Z", robot=robot).decision_id

    def box(selector):
        return page.find(selector).rect

    page.open(view="decisions", decision=decision)
    assert page.text(".pane > h2").startswith("As it stood at")
    assert box("#decisions a")["height"] < 100 and box(".why h3")["height"] < 30
    with page.window(800, 700):
        page.open({"from": start, "to": "Z", "compare": 1})
        assert box(".chips button")["height"] < 30
        assert box(".verdict")["y"] < 700 and box(".stage")["width"] > 400


def test_a_sentence_that_begins_with_an_arabic_name_reads_from_the_left(page, client):
    quick, slow = "رصيف 1", "ممر 2"
    client.imprint(
        *({"nodes": ["A", by, "Z"], "seconds": [s, s]} for by, s in [(quick, 5), (slow, 50)])
    )
    page.open({"from": "A", "to": "Z"})
    assert page.texts(".reason bdi")[:2] == [quick, slow]
    for (line, left), (next_line, next_left) in itertools.pairwise(page.run(LEFT_EDGES)[:5]):
        assert next_line > line or next_left > left
