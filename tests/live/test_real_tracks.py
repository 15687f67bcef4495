"""The detector's targets, on real tracks thinned to a poller's pace."""

from datetime import UTC, datetime

import pytest

from tests.live import accuracy
from tests.live.accuracy import events, keys, matched
from tests.live.tracks import replies

FEEDS = [
    pytest.param({}, id="stale rows listed"),
    pytest.param({"listed_for": 0, "after": 0, "phase": 7}, id="listed only while heard"),
    pytest.param(
        {"true_times": False, "pressure_m": -150, "phase": 28}, id="repeats, high pressure"
    ),
]


def clock(time):
    return f"{datetime.fromtimestamp(time, UTC):%H:%M}"


@pytest.mark.parametrize("feed", FEEDS)
def test_the_labelled_hold_and_landing_at_amsterdam(feed):
    hold, arrival = events("belevingsvlucht", **feed)
    assert (hold.type, arrival.type, arrival.airport) == ("hold", "arrival", "EHAM")
    assert clock(hold.time) <= "15:45" and clock(hold.end_time) >= "15:50"
    assert 9 * 60 <= hold.end_time - hold.time <= 11 * 60


@pytest.mark.parametrize("feed", FEEDS)
def test_the_labelled_landings_and_departures_at_zurich(feed):
    found = events("zurich_airport", **feed)
    assert {(event.type, event.airport) for event in found} == {("arrival", "LSZH")}
    # Of the ten aircraft, two more really land: CAI3208, and SWR5220 on its return.
    assert [event.callsign for event in found] == ["CAI3208", "VJT796", "EDW229", "SWR5220"]
    assert found[-1].time - replies("zurich_airport", callsigns=["SWR5220"])[0]["time"] > 3 * 3600


def test_the_references_are_what_the_docs_say():
    assert len(accuracy.paris_arrivals()) == 89
    airports = [airport for _, airport, _ in accuracy.dips(accuracy.LOW_APPROACH_M)]
    assert (airports.count("EGLL"), airports.count("CYVR")) == (6, 7)


@pytest.mark.parametrize("feed", [*FEEDS, {"pressure_m": 150}, {"every": 5}])
def test_at_least_11_of_the_13_low_approaches(feed):
    scores = accuracy.low_approach_scores(**feed)
    assert scores["low_approaches"] >= 11
    assert scores["not_a_dip"] == 0


@pytest.mark.parametrize("feed", FEEDS)
def test_paris_arrivals_with_no_false_alarm(feed):
    scores = accuracy.paris_scores(**feed)
    assert min(scores["precision"], scores["recall"]) >= 0.97
    assert scores["false_alarms"] == 0


def test_le_bourget_gets_none_of_the_airliners_that_cross_it_on_final():
    found = events("quickstart", ["LFPB"])
    assert len(found) == matched(keys(found, "arrival"), accuracy.paris_arrivals(), 120) == 16
