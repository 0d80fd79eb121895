"""The site report: its counts, what it takes for a change or a bad hour, and its words."""

import math
import random
import time
from zoneinfo import ZoneInfo

import pytest
from python_support import connect

from harness import pb
from harness.grpc_client import GrpcClient
from oracle import report as oracle
from support import INVALID, NOT_FOUND, TOO_MUCH, refused, run

HOUR_US = 3600 * 10**6
DAY_US = 24 * HOUR_US
# Midnight UTC on a Monday, three weeks before Europe's clocks go forward.
MONDAY_US = 1_710_115_200 * 10**6 - 7 * DAY_US
RING = [f"n{i}" for i in range(30)]


def edges_of(rows):
    return [(row.from_node, row.to_node) for row in rows]


def random_episode(rng, nodes):
    """Tries slip, stray and get lost, and some have no time."""
    visited, actions = [rng.choice(nodes)], []
    for _ in range(rng.randrange(8)):
        here = visited[-1]
        actions.append(nodes[nodes.index(here) - rng.choice([1, 1, 2])])
        visited.append(rng.choices([actions[-1], here, rng.choice(nodes)], [15, 4, 1])[0])
    is_lost = bool(actions) and rng.random() < 0.1
    seconds = [rng.choice([0, 1, 1, 1, 9]) * rng.randrange(1, 999) / 8 for _ in actions]
    return pb.Episode(
        nodes=visited[: len(visited) - is_lost],
        actions=actions,
        seconds=seconds if rng.random() < 0.8 else [],
        ends_unknown=is_lost,
        tags=[rng.choice(["day", "night"])],
        start_time_us=MONDAY_US + rng.randrange(40 * DAY_US),
    )


def test_the_figures_are_those_of_a_naive_count(client, seed):
    rng = random.Random(seed)
    nodes = list("ABCDEFG")
    drawn = [random_episode(rng, nodes) for _ in range(400)]
    episodes = dict(zip(client.imprint(*drawn), drawn))
    forgotten = rng.sample(sorted(episodes), 40)
    client.call("forget_episodes", episode_ids=forgotten)
    names = rng.choice([{}, {"A": "Z"}, {"A": "D"}, {"B": "C"}])
    for old, new in names.items():
        client.call("rename_node", node=old, new_name=new, merge=new in nodes)
    zone = rng.choice(["UTC", "Europe/Berlin", "Asia/Kathmandu"])
    client.call("set_time_zone", name=zone)
    tags, since_us = rng.choice([[], ["day"]]), rng.choice([0, MONDAY_US + 9 * DAY_US])
    rows, cited = rng.choice([3, 100]), rng.choice([1, 7, 1000])

    context = {"all": tags, "since_us": since_us}
    report = client.call("get_report", context=context, max_rows=rows, max_episodes=cited)

    active = {
        key: each
        for key, each in episodes.items()
        if key not in forgotten and set(tags) <= set(each.tags) and each.start_time_us >= since_us
    }
    starts = [each.start_time_us for each in active.values()]
    edges = oracle.passages_by_edge(active, lambda node: names.get(node, node))
    assert report.time_zone == zone
    assert report.period == pb.Period(
        episodes=len(starts), first_us=min(starts), last_us=max(starts)
    )
    weeks_ago = [(max(starts) - start) // (7 * DAY_US) for start in starts]
    assert (report.after.episodes, report.before.episodes) == (
        weeks_ago.count(0),
        weeks_ago.count(1),
    )
    assert report.total == pb.Figures(**oracle.total(edges))
    assert edges_of(report.costliest) == oracle.costliest(edges)[:rows]
    assert edges_of(report.failing) == oracle.failing(edges)[:rows]
    for row in *report.costliest, *report.failing:
        edge = {"from_node": row.from_node, "to_node": row.to_node, "action": row.to_node}
        expected = oracle.row(edges[row.from_node, row.to_node], ZoneInfo(zone), cited)
        assert row == pb.EdgeReport(**edge, **expected)


def ring_site(rng, days, trouble=lambda node, start_us: (1, 0), timed=True):
    """Times scatter by step and by day, tries slip, and most days some edge is blocked for hours.

    `trouble` gives a further factor on the time of the edge from a node, and chance to fail.
    """
    episodes = []
    for day in range(days):
        levels = {node: rng.lognormvariate(0, 0.08) for node in RING}
        blocked, blocked_from = rng.choice(RING), rng.uniform(0, 24)
        for hour in sorted(rng.uniform(0, 24) for _ in range(72)):
            start_us = MONDAY_US + int((24 * day + hour) * HOUR_US)
            at = rng.randrange(len(RING))
            nodes, actions, seconds = [RING[at]], [], []
            for _ in range(12):
                factor, chance = trouble(RING[at], start_us)
                chance += 0.9 if RING[at] == blocked and 0 < hour - blocked_from < 5 else 0.03
                seconds.append(10 * factor * levels[RING[at]] * rng.lognormvariate(0, 0.2))
                actions.append(RING[at - 1])
                at = (at - (rng.random() >= chance)) % len(RING)
                nodes.append(RING[at])
            episode = {"nodes": nodes, "actions": actions, "start_time_us": start_us}
            episodes.append({**episode, "seconds": seconds if timed else []})
    return episodes


def changes_of(report):
    return {(each.from_node, each.time_changed, each.failures_changed) for each in report.changes}


def test_noise_and_passing_blockages_are_no_change_and_no_bad_time(client, seed):
    client.imprint(*ring_site(random.Random(seed), 21))
    report = client.call("get_report")
    assert (report.before.episodes > 400, len(report.costliest)) == (True, 10)
    findings = [*report.changes]
    findings += [bad for row in report.costliest for bad in (*row.bad_hours, *row.bad_weekdays)]
    assert len(findings) <= 1


def test_planted_changes_are_found(client, seed):
    def trouble(node, start_us):
        is_late = start_us >= MONDAY_US + 7 * DAY_US
        planted = {("n3", True): (1.5, 0), ("n9", False): (1.5, 0), ("n20", True): (1, 0.3)}
        return planted.get((node, is_late), (1, 0))

    client.imprint(*ring_site(random.Random(seed), 14, trouble))
    report = client.call("get_report")
    assert changes_of(report) == {("n3", True, False), ("n9", True, False), ("n20", False, True)}
    slower = next(each for each in report.changes if each.from_node == "n3")
    assert slower.after.typical_seconds / slower.before.typical_seconds == pytest.approx(1.5, 0.2)
    # Either side may be the one that is named, and the other the rest.
    middle_us = MONDAY_US + 7 * DAY_US
    early = client.call("get_report", baseline={"before_us": middle_us - DAY_US})
    late = client.call("get_report", context={"since_us": middle_us + DAY_US}, baseline={})
    for each in early, late:
        assert each.before.episodes + each.after.episodes == 14 * 72
        assert changes_of(each) == changes_of(report)


def test_a_report_on_the_last_week_is_held_against_the_week_before(client):
    for day in range(14):
        start_us = MONDAY_US + day * DAY_US
        runs = [run("a b", seconds=[10 + 20 * (day >= 7)], start_time_us=start_us)]
        client.imprint(*runs * 5)
    for context in {"max_age_seconds": 6.5 * 86400}, {"since_us": MONDAY_US + 7 * DAY_US}:
        report = client.call("get_report", context=context)
        assert (report.period.episodes, report.before.episodes) == (35, 35)
        assert changes_of(report) == {("a", True, False)}


def test_one_edge_does_not_make_up_for_the_loss_of_another(client):
    client.imprint(*[run("a b", seconds=[10 if i < 4 else 60]) for i in range(10)])
    client.imprint(run("c c d", actions=["d", "d"], seconds=[60, 10]))
    assert client.call("get_report").total.lost_seconds == 60


def test_work_on_the_spot_is_no_failing_edge(client):
    client.imprint(run("a b b c", actions=["b", "charge", "c"], seconds=[10, 120, 10]))
    total = client.call("get_report").total
    assert (total.tries, total.failures, total.lost_seconds) == (2, 0, 0)


def test_bad_hours_and_days_go_by_the_sites_clocks(daemon, enactl):
    def trouble(node, start_us):
        day, hour = divmod((start_us - MONDAY_US) // HOUR_US + 9, 24)
        is_rush, is_friday = node == "n3" and hour in (8, 9), node == "n9" and day % 7 == 4
        return 3 if is_rush else 1, 0.5 * is_friday

    daemon.client.imprint(*ring_site(random.Random(0), 28, trouble))
    daemon.client.call("set_time_zone", name="Asia/Tokyo")
    rows = daemon.client.call("get_report").costliest
    found = {row.from_node: (list(row.bad_hours), list(row.bad_weekdays)) for row in rows[:2]}
    assert found == {"n3": ([8, 9], []), "n9": ([], [4])}
    text = enactl("report").stdout
    assert "08-10 h" in text and " Fri " in text and "Asia/Tokyo" in text
    text = enactl("report", "n3", "n2", "--episodes=5").stdout
    assert [line.split()[0] for line in text.splitlines() if "worse than" in line] == [
        "08-09",
        "09-10",
    ]
    assert (
        str(daemon.client.call("get_report", node="n3").costliest[0].slowest[2].episode_id) in text
    )


def test_an_untimed_site_has_failures_and_their_changes(daemon, enactl):
    def trouble(node, start_us):
        return 1, 0.5 * (node == "n3" and start_us >= MONDAY_US + 7 * DAY_US)

    daemon.client.imprint(*ring_site(random.Random(0), 14, trouble, timed=False))
    report = daemon.client.call("get_report")
    assert (report.failing[0].from_node, changes_of(report)) == ("n3", {("n3", False, True)})
    assert not report.costliest and not report.HasField("arrivals")
    text = enactl("report").stdout
    assert "No try was timed" in text and "fails more" in text and "TIME LOST" not in text


def test_two_contexts_are_compared(daemon, enactl):
    for tag, seconds in ("day", 10), ("night", 20):
        starts = range(MONDAY_US, MONDAY_US + 30 * HOUR_US, HOUR_US)
        daemon.client.imprint(
            *(run("A B C", seconds=[seconds, 5], tags=[tag], start_time_us=t) for t in starts)
        )
    text = enactl("report", "--all=night", "--baseline-all=day").stdout
    assert "A B slower typically 10.0 s typically 20.0 s" in " ".join(text.split())
    assert len(enactl.json("report", "--all=night", "--baseline-all=day")["changes"]) == 1
    assert "tag 'dya'" in enactl("report", "--baseline-all=dya").stderr


def test_a_map_decides_what_is_an_edge_and_a_failure(client):
    client.imprint(
        run("A B", actions=["go"]), run("A C", actions=["go"]), run("B B C", actions="CC")
    )
    assert edges_of(client.call("get_report").failing) == [("B", "C")]
    edges = [{"from_node": "A", "to_node": "B", "name": "go"}]
    client.call("load_map", map={"nodes": [{"name": name} for name in "ABC"], "edges": edges})
    rows = client.call("get_report").failing
    assert [(*edge, row.off_map) for edge, row in zip(edges_of(rows), rows)] == [
        ("A", "B", False),
        ("B", "C", True),
    ]


def test_a_step_between_merged_nodes_has_not_failed(client):
    client.imprint(run("A B C D", actions=["e1", "C", "e3"]))
    for node in "BC":
        client.call("rename_node", node=node, new_name="A", merge=True)
    total = client.call("get_report").total
    assert (total.tries, total.failures) == (1, 0)


def test_a_wrong_clock_does_not_move_the_report(client):
    now_us = int(time.time() * 10**6)
    client.imprint(*(run("A B", start_time_us=now_us - days * DAY_US) for days in (0, 1, 8)))
    (wrong,) = client.imprint(run("A A", actions=["B"], start_time_us=now_us + 20_000 * DAY_US))
    believed_us = client.episode(wrong).believed_start_time_us
    report = client.call("get_report")
    assert (report.period.last_us, report.failing[0].failed[0].time_us) == (believed_us,) * 2
    assert (report.before.episodes, report.after.episodes) == (1, 3)


def test_a_busy_edges_loss_is_exact_where_times_are_sampled(client):
    """With so many edges, the first look keeps a hundred times of each."""
    rng = random.Random(0)
    client.imprint({"nodes": [f"x{i}" for i in range(20_000)]})
    seconds = [rng.randrange(5000, 15_000) / 1000 + 30 * (rng.random() < 0.05) for _ in range(4000)]
    client.imprint({"nodes": ["A", "B"] * 2000 + ["A"], "seconds": seconds})
    for row in client.call("get_report", max_rows=2).costliest:
        times = sorted(seconds[row.from_node == "B" :: 2])
        assert row.figures.typical_seconds == pytest.approx(times[999])
        assert row.figures.lost_seconds == pytest.approx(sum(times) - 2000 * times[999])
        assert [each.seconds for each in row.slowest] == pytest.approx(times[:-4:-1])


def line_trips(rng, count, slowness=lambda i: 1):
    return [
        run(
            "A B C D E",
            seconds=[10 * slowness(i) * rng.lognormvariate(0, 0.2) for _ in range(4)],
            start_time_us=MONDAY_US + i * HOUR_US // 6,
        )
        for i in range(count)
    ]


def test_arrival_times_are_those_that_plans_gave_before_each_trip(daemon, enactl, seed):
    client, given = daemon.client, []
    trips = line_trips(random.Random(seed), 120, lambda i: 2 if 100 < i < 110 else 1)
    client.imprint(*trips[:90])
    for trip in trips[90:]:
        plan = client.plan("A", "E", depart_us=trip.start_time_us, no_trial=True)
        given.append((sum(trip.seconds), plan.median_seconds, plan.p90_seconds))
        client.imprint(trip)
    check = client.call("get_report").arrivals
    assert (check.trips, check.since_us) == (30, trips[90].start_time_us)
    assert check.within_median == sum(taken <= median for taken, median, _ in given)
    assert check.within_p90 == sum(taken <= p90 for taken, _, p90 in given) < 30
    errors = sorted(abs(median - taken) / taken for taken, median, _ in given)
    assert check.typical_error == pytest.approx(errors[14], abs=1e-3)
    assert f"{check.within_p90 / 30:.0%} arrived by the 90th percentile" in enactl("report").stdout


def test_arrival_times_do_not_learn_from_trips_still_under_way(client):
    client.imprint(*line_trips(random.Random(0), 60))
    starts = range(MONDAY_US + DAY_US, MONDAY_US + DAY_US + 20)
    client.imprint(*(run("A B C D E", seconds=[100] * 4, start_time_us=t) for t in starts))
    check = client.call("get_report").arrivals
    assert (check.trips, check.within_p90) == (20, 0)
    assert check.typical_error == pytest.approx(0.9, abs=0.02)


def test_every_client_gets_the_same_answers(daemon):
    daemon.client.imprint(*line_trips(random.Random(0), 20), run("A A", actions=["B"]))
    report = daemon.client.call("get_report")
    preview = daemon.client.call("preview_inhibition", inhibition={"node": "C"})
    assert (edges_of(report.failing), preview.cut_off_trips) == ([("A", "B")], 20)
    with GrpcClient(daemon) as grpc, connect(daemon) as python:
        assert grpc.call("GetReport") == report
        assert grpc.call("PreviewInhibition", inhibition={"node": "C"}) == preview
        assert python.report().SerializeToString() == report.SerializeToString()
        assert python.preview_inhibition("C").SerializeToString() == preview.SerializeToString()


def test_plans_go_on_while_reports_wait_and_their_clients_leave(daemon):
    daemon.client.imprint(*ring_site(random.Random(0), 14))
    expected = daemon.client.call("get_report")
    leavers = [daemon.connect() for _ in range(8)]
    for leaver in leavers:
        leaver.send("get_report")
        leaver.send("preview_inhibition", inhibition={"node": "n3"})
    assert daemon.client.route("n2", "n0") == ["n2", "n1", "n0"]
    for leaver in leavers:
        leaver.reset_on_close()
        leaver.close()
    assert daemon.client.call("get_report") == expected


def test_an_empty_site_and_bad_requests(client, enactl):
    assert client.call("get_report").total == pb.Figures()
    assert "Nothing to report" in enactl("report").stdout
    for code, request in [
        (NOT_FOUND, {"node": "A"}),
        (INVALID, {"to_node": "A"}),
        (INVALID, {"period_seconds": math.nan}),
        (INVALID, {"baseline": {"all": [""]}}),
        (TOO_MUCH, {"max_rows": 101}),
        (TOO_MUCH, {"max_episodes": 1001}),
    ]:
        with refused(code):
            client.call("get_report", **request)
    for option in "--rows=0", "--episodes=many", "--period=0", "--baseline-since=soon":
        assert option.split("=")[0] in enactl("report", option, expect=2).stderr
