"""The site's time zone: stored, shared, and the clock of the rhythms."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from harness import Enactl, pb
from harness.site import Site, apart, converge
from support import INVALID, refused, run

BERLIN = ZoneInfo("Europe/Berlin")
# Berlin's clocks went forward on Sunday, 31 March 2024.
FIRST_MONDAY = datetime(2024, 3, 18, tzinfo=BERLIN)


def microseconds(day, hour):
    return int((FIRST_MONDAY + timedelta(days=day, hours=hour)).timestamp()) * 10**6


def learn_a_rush_hour(client, days):
    """By D takes 20 s, but 80 s from 8 to 9 by Berlin's clocks. By L always takes 30 s."""
    client.imprint(
        *(
            run(f"A {by} B", seconds=[seconds / 2] * 2, start_time_us=microseconds(day, hour + 0.5))
            for day in range(days)
            for hour in range(5, 13)
            for by, seconds in (("D", 80 if hour == 8 else 20), ("L", 30))
        )
    )


def hours_avoided(client, day):
    def choice(hour):
        return client.plan("A", "B", depart_us=microseconds(day, hour + 0.5), no_trial=True).action

    return [hour for hour in range(5, 13) if choice(hour) == "L"]


@pytest.mark.parametrize("days, day_asked", [(12, 15), (19, 22)], ids=["before", "across"])
def test_a_rush_hour_keeps_its_local_hour_when_the_clocks_change(daemon, days, day_asked):
    learn_a_rush_hour(daemon.client, days)
    assert 9 in hours_avoided(daemon.client, day_asked), "by UTC it moves with the clocks"
    daemon.client.call("set_time_zone", name="Europe/Berlin")
    assert hours_avoided(daemon.client, day_asked) == [8]
    daemon.restart(kill=True)
    assert hours_avoided(daemon.client, day_asked) == [8]


def test_it_is_shown_and_backed_up(enactl, start_daemon, tmp_path):
    assert enactl("time-zone").stdout == "The site's time zone is UTC.\n"
    for name in "+05:30", "Etc/GMT+2", "America/Argentina/Buenos_Aires":
        assert enactl.json("time-zone", name) == {"name": name}
    assert f"Time zone:    {name}\n" in enactl("status").stdout
    enactl("backup", tmp_path / "copy.db")
    restored = start_daemon(db=tmp_path / "copy.db").client
    assert restored.status().time_zone == name and not restored.call("check").damage


def test_what_is_no_zone_is_refused_and_changes_nothing(client, enactl):
    client.call("set_time_zone", name="Asia/Tokyo")
    version = client.status().memory_version
    unknown = "Europe/Atlantis", "europe/berlin", "Europe", "CEST", "UTC+2", "+25:00", "UTC\n", ""
    files = "localtime", "leapseconds", "Europe/../Asia/Tokyo", "/usr/share/zoneinfo/UTC"
    for name in *unknown, *files:
        with refused(INVALID):
            client.call("set_time_zone", name=name)
    assert "'Berlin' is not a time zone" in enactl("time-zone", "Berlin", expect=1).stderr
    assert (client.status().time_zone, client.status().memory_version) == ("Asia/Tokyo", version)


def test_a_machine_without_the_zone_serves_and_says_so(daemon, start_daemon, tmp_path):
    daemon.client.call("set_time_zone", name="Europe/Berlin")
    daemon.client.imprint(run("A B"))
    daemon.stop()
    bare = start_daemon(db=daemon.db, env={"TZDIR": str(tmp_path)})
    assert "install or update tzdata" in bare.log
    assert "Europe/Berlin, but the daemon's tzdata lacks it" in Enactl(bare)("status").stdout
    assert bare.client.plan("A", "B").status == pb.STATUS_MOVE
    bare.stop()
    assert not daemon.start().client.status().time_zone_missing


def test_gateways_share_it_and_the_later_word_wins(daemon, tmp_path):
    daemon.client.call("set_time_zone", name="Asia/Tokyo")
    daemon.stop()
    with Site(tmp_path) as site:
        a, b = site.add(db=daemon.db), site.add()
        learn_a_rush_hour(a.client, 12)
        assert converge(a, b)["time_zone"] == "Asia/Tokyo"
        assert hours_avoided(b.client, 15) != [8]
        with apart(a, b):
            b.client.call("set_time_zone", name="UTC")
            a.client.call("set_time_zone", name="Europe/Berlin")
        assert converge(a, b)["time_zone"] == "Europe/Berlin"
        assert hours_avoided(b.client, 15) == [8]
