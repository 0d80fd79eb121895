"""One wrong clock harms nobody else."""

import time

import pytest

from harness import Enactl, wait_until
from harness.clock import FakeDate
from harness.site import Site, converge
from support import run

MINUTE_US = 60 * 10**6
DAY_US = 24 * 60 * MINUTE_US
YEAR_US = 365 * DAY_US
IN_2099_US = 4_080_000_000 * 10**6
IN_1970_US = 90 * 10**6
IN_2000_US = 946_684_900 * 10**6


def now_us():
    return int(time.time() * 10**6)


def believed(client, start_us, **fields):
    (episode_id,) = client.imprint(run("X Y", start_time_us=start_us, **fields))
    episode = client.episode(episode_id)
    assert episode.start_time_us == start_us
    return episode.believed_start_time_us or start_us


@pytest.fixture(params=[0, -3 * YEAR_US, 30 * DAY_US], ids=["now", "old logs", "simulation"])
def present_us(request):
    return now_us() + request.param


def test_episodes_from_2099_neither_age_the_others_nor_freeze_an_estimate(daemon, present_us):
    def drive(seconds, starts_us):
        daemon.client.imprint(*(run("A B", seconds=[seconds], start_time_us=t) for t in starts_us))

    daemon.client.imprint(run("B C", seconds=[1], start_time_us=present_us))
    drive(10, range(IN_2099_US, IN_2099_US + 64))
    drive(30, (present_us + n * 10 * MINUTE_US for n in range(1, 100)))
    depart_us = present_us + 1000 * MINUTE_US
    for _ in range(2):
        assert daemon.client.route("A", "C", context={"max_age_seconds": 86400}) == list("ABC")
        seconds = daemon.client.plan("A", "B", depart_us=depart_us).expected_seconds
        assert seconds == pytest.approx(30, rel=0.1)
        daemon.restart()
    assert not daemon.client.call("check").damage


def test_an_episode_from_1970_counts_as_recent(client, present_us):
    client.imprint(run("A B", start_time_us=present_us), run("B C", start_time_us=IN_1970_US))
    assert client.route("A", "C", context={"max_age_seconds": 3600}) == list("ABC")


def test_old_logs_and_simulations_keep_their_dates(client):
    weeks_us = [now_us() + week * 7 * DAY_US - week * MINUTE_US for week in range(60)]
    for start_us in [*weeks_us[20::-1], now_us() - 30 * YEAR_US, *weeks_us[21:]]:
        assert believed(client, start_us) == start_us
    assert not client.status().wrong_clocks


def test_a_live_site_doubts_a_clock_that_is_hours_ahead_until_most_agree(start_daemon, tmp_path):
    date = FakeDate(tmp_path)
    daemon = start_daemon(env=date.env)
    for _ in range(3):
        daemon.client.imprint(run("A B"))
    date.set_offset(900)
    daemon.restart()
    ahead_us = now_us() + 180 * MINUTE_US
    for _ in range(3):
        assert believed(daemon.client, ahead_us) < now_us() + 16 * MINUTE_US
    assert believed(daemon.client, ahead_us) == ahead_us


@pytest.mark.parametrize("years", [-50, 70])
def test_a_gateway_with_a_wrong_clock_believes_the_robots(start_daemon, tmp_path, years):
    date = FakeDate(tmp_path)
    daemon = start_daemon(env=date.env)
    daemon.client.imprint(run("A B"))
    date.set_offset(years * YEAR_US // 10**6)
    start_us = now_us() + DAY_US
    assert believed(daemon.client, start_us) == start_us
    (undated,) = daemon.client.imprint(run("B C"))
    assert daemon.client.episode(undated).believed_start_time_us == start_us
    assert [clock.gateway for clock in daemon.client.status().wrong_clocks] == [True]


def test_the_status_and_the_log_name_the_robot_and_dates_find_its_episodes(daemon, client):
    wrong = run("A B", start_time_us=IN_2099_US, robot="r7", author="night-shift")
    client.imprint(run("A B"), wrong, wrong)
    (clock,) = client.status().wrong_clocks
    assert (clock.robot, clock.author, clock.episodes) == ("r7", "night-shift", 2)
    assert daemon.log.count("robot 'r7' with token 'night-shift'") == 1
    assert "robot 'r7' with token 'night-shift'" in str(Enactl(daemon)("status"))
    cited = client.explain(client.plan("A", "B").decision_id).contributors
    assert [each.start_time_us for each in cited].count(IN_2099_US) == 2
    assert len(client.episodes(context={"since_us": IN_2099_US})) == 2
    assert client.call("forget_episodes", context={"since_us": IN_2099_US}).forgotten == 2


@pytest.mark.parametrize("wrong_us", [IN_2099_US, IN_1970_US, IN_2000_US])
def test_retention_by_count_keeps_the_latest_whatever_they_state(start_daemon, wrong_us):
    client = start_daemon("--retain-episodes", 20).client
    starts_us = [wrong_us if n % 20 == 10 else now_us() - DAY_US + n for n in range(500)]
    episode_ids = client.imprint(*(run("A B", start_time_us=each) for each in starts_us))
    wait_until(lambda: client.status().episodes == 20, "retention acts")
    assert [episode.id for episode in client.episodes()] == episode_ids[-20:]


def test_a_log_from_a_wrong_clock_is_recognised_when_it_has_grown(client, enactl):
    client.imprint(run("X Y"))
    log = "robot,time,node\nr1,2099-01-01 10:00:00,A\nr1,2099-01-01 10:00:10,B\n"
    enactl("import", "-", stdin=log)
    enactl("import", "-", stdin=log + "r1,2099-01-01 10:00:20,C\n")
    assert client.status().steps == 3


def test_gateways_agree_on_the_believed_start(tmp_path):
    with Site(tmp_path) as site:
        first = site.add()
        first.client.imprint(run("A B", start_time_us=IN_1970_US), run("A B"))
        believed_us = believed(first.client, IN_2099_US)
        episodes = converge(first, site.add())["episodes"]
        assert sorted(each.believed_start_time_us for each in episodes) == [0, 0, believed_us]


def test_the_backlog_of_one_robot_does_not_outvote_the_fleet(start_daemon, tmp_path):
    date = FakeDate(tmp_path)
    client = start_daemon(env=date.env).client
    for robot in "abc":
        client.imprint(run("A B", robot=robot))
    date.set_offset(900)
    for _ in range(10):
        assert believed(client, now_us() + 90 * DAY_US, robot="bad") < now_us() + 16 * MINUTE_US


@pytest.mark.parametrize("days", [30, 5 * 365, 72 * 365])
def test_a_gateway_that_is_ahead_of_its_site_goes_by_the_broker(tmp_path, days):
    date = FakeDate(tmp_path)
    date.set_offset(days * 86400)
    with Site(tmp_path) as site:
        first = site.add()
        first.client.imprint(run("A B C"))
        wrong = site.add(env=date.env)
        converge(first, wrong)
        wrong.client.imprint(run("X Y"), run("X Y", start_time_us=now_us() + days * DAY_US))
        converge(first, wrong)
        assert first.client.route("A", "C", context={"max_age_seconds": 3600}) == list("ABC")
        assert [clock.gateway for clock in wrong.client.status().wrong_clocks] == [False, True]


def test_a_gateway_learns_from_the_others_that_its_site_is_live(tmp_path):
    date = FakeDate(tmp_path)
    with Site(tmp_path) as site:
        busy, idle = site.add(), site.add(env=date.env)
        busy.client.imprint(run("A B"))
        converge(busy, idle)
        date.set_offset(900)
        assert believed(idle.client, now_us() + 30 * DAY_US) < now_us() + 16 * MINUTE_US
