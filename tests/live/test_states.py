"""From OpenSky's replies to messages; the airports, their boxes, and the credits."""

from dataclasses import replace

import pytest

from flight_delays.errors import UserError
from flight_delays.live.airports import find_airports
from flight_delays.live.detection import find_events
from flight_delays.live.messages import Poll, Position
from flight_delays.live.opensky.boxes import cheapest_boxes, surroundings
from flight_delays.live.opensky.credits import DAY_SECONDS, pause_seconds
from flight_delays.live.opensky.rows import Reply, read_reply, read_row
from flight_delays.live.opensky.states import Feed
from flight_delays.live.settings import load_live_settings
from tests.live.sky import JFK, NEW_YORK, START, Flight, as_replies, row

CODES = ["KEWR", "KJFK", "KLGA"]
ROW = [
    *("A1B2C3", "DAL12   ", "United States", START - 2, START - 1, -74, 40.5, 900, False),
    *(80.5, 45, -3.25, None, 930.5, "1200", False, 0),
]


def edited(index, value):
    return [*ROW[:index], value, *ROW[index + 1 :]]


def test_a_row_becomes_a_position():
    times, motion = (START, START - 2, START - 1), (80.5, 45, -3.25)
    position = Position("a1b2c3", *times, "DAL12", -74, 40.5, 900, 930.5, False, *motion, 3)
    assert read_row([*ROW, 3], START) == position
    assert read_row(ROW, START).category is None


@pytest.mark.parametrize("callsign", [None, "", "        ", "A\0B", "X" * 99])
def test_a_missing_or_garbled_callsign_is_null(callsign):
    assert read_row(edited(1, callsign), START).callsign is None


@pytest.mark.parametrize("altitude", [None, float("nan"), float("inf"), 10**400, "high", True])
def test_an_impossible_measurement_is_null(altitude):
    assert read_row(edited(7, altitude), START).baro_altitude_m is None


def test_dropped_rows_are_counted_by_reason():
    malformed = [None, ROW[:9], edited(0, "nope"), edited(6, 91), edited(3, START + 999)]
    rows = [edited(3, START - 9), ROW, edited(5, None), edited(6, 50), [*ROW, 17], *malformed]
    poll, [position] = Feed(NEW_YORK).read(Reply(START, rows), 77)
    dropped = {"repeated": 1, "no_position": 1, "out_of_range": 1, "not_an_aircraft": 1}
    assert poll == Poll(START, CODES, 10, {**dropped, "malformed": 5}, 77)
    assert position.time_position == START - 2


def test_an_aircraft_that_is_no_longer_listed_is_reported_for_five_minutes():
    feed = Feed(NEW_YORK)
    feed.read(Reply(START, [ROW]))
    sent = [p for t in range(30, 900, 30) for p in feed.read(Reply(START + t, []))[1]]
    assert sent == [Position("a1b2c3", START + t) for t in range(30, 301, 30)]
    assert feed.memory.listed_at == {}


def test_a_reply_that_is_not_newer_gives_nothing():
    feed = Feed(NEW_YORK)
    feed.read(Reply(START, [ROW]))
    assert feed.read(Reply(START, [ROW])) == feed.read(Reply(START - 30, [])) == (None, [])


@pytest.mark.parametrize("is_frozen", [True, False], ids=["frozen", "empty"])
def test_a_failed_feed_is_an_outage_and_lands_nobody(is_frozen):
    crowd = [Flight(icao24=f"a0000{i}").descend(150).positions() for i in range(6)]
    replies = [read_reply(reply) for reply in as_replies(*crowd)]
    last = replies[-1]
    replies += [Reply(last.time + t, last.rows * is_frozen) for t in range(30, 200, 30)]
    cruising = Flight(0, 9_000, icao24="b00000").fly(300).positions(start=last.time + 210)
    replies += [Reply(p.polled_at, [row(p)]) for p in cruising]

    feed = Feed(NEW_YORK)
    watched = [bool(feed.read(reply)[0].airports) for reply in replies]
    assert watched == [True] * 6 + [False] * 6 + [True] * 10
    assert find_events(replies, NEW_YORK).events == []


def test_a_crowd_lands_in_silence_while_anyone_else_is_heard():
    crowd = [Flight(icao24=f"a0000{i}").descend(150).positions() for i in range(6)]
    cruising = Flight(0, 9_000, icao24="b00000").fly(400).positions()
    assert len(find_events(map(read_reply, as_replies(*crowd, cruising)), NEW_YORK).events) == 6


def test_airports_by_either_code():
    assert find_airports([" jfk", "KJFK", "lga", "EWR"]) == NEW_YORK
    assert (round(JFK.latitude, 2), round(JFK.longitude, 2), JFK.elevation_m) == (40.64, -73.78, 4)
    with pytest.raises(UserError, match="No airport has the code 'KJFX1'"):
        find_airports(["KJFK", "KJFX1"])


def test_settings_hold_icao_codes(home):
    assert load_live_settings(home, airports="lga, CDG KLGA").airports == ("KLGA", "LFPG")


@pytest.mark.parametrize(
    "wrong", [{"contact": "a\nb"}, {"nws_url": "weather"}, {"poll_seconds": "inf"}]
)
def test_wrong_settings_are_named(home, wrong):
    with pytest.raises(UserError, match=next(iter(wrong))):
        load_live_settings(home, **wrong)


@pytest.mark.parametrize(
    ("codes", "requests", "credits"),
    [
        ("JFK LGA EWR", 1, 1),
        ("JFK BOS DCA", 1, 2),
        ("JFK LGA LAX", 2, 2),
        ("JFK LAX ORD ATL SEA DEN", 1, 4),
        ("NFNM", 2, 2),
    ],
)
def test_boxes_cover_the_airports_for_few_credits(codes, requests, credits):
    airports = find_airports(codes.split())
    boxes = cheapest_boxes(airports)
    assert (len(boxes), sum(box.credits for box in boxes)) == (requests, credits)
    for wanted in surroundings(airports):
        assert any(box.holds(*wanted[:2]) and box.holds(*wanted[2:]) for box in boxes)


def test_a_box_at_the_pole_stays_on_the_globe():
    [box] = cheapest_boxes([replace(JFK, latitude=-90, longitude=0)])
    assert box == (-90, -180, -88.65, 180)


def test_the_governor_leaves_plenty_alone_and_stretches_the_rest():
    assert [pause_seconds(0.01, 1, left) for left in (None, 4_000, 360)] == [0.01] * 3
    assert [pause_seconds(30, 1, left) for left in (360, 180, 36, 0)] == [30, 60, 300, 900]


@pytest.mark.parametrize(("seconds", "cost"), [(30, 1), (30, 2), (60, 4)])
def test_the_standard_allowance_lasts_the_day(seconds, cost):
    left, clock = 4_000, 0
    while clock < DAY_SECONDS:
        left -= cost
        clock += pause_seconds(seconds, cost, left)
    assert left > 0
