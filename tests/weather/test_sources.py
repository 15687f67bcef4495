from datetime import UTC, date, datetime

import pytest

from flight_delays.errors import UserError
from flight_delays.periods import period_of
from flight_delays.reference import find_airport
from flight_delays.settings import IEM_URL, load_settings
from flight_delays.weather import sources
from flight_delays.weather.sources import Iem
from flight_delays.weather.stations import iem_id, stations_of
from tests.reports import hourly, report


def fetch(iem, folder, stations=("KJFK",), source=None):
    replies = (source or Iem(iem.url, None)).fetch("2019-02", stations, folder)
    return [line.split(",")[:2] for r in replies for line in r.read_text().splitlines()[1:]]


def test_stations_go_in_batches_within_the_throttle(iem, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "STATIONS_PER_REQUEST", 2)
    monkeypatch.setattr(sources, "PAUSE_SECONDS", 0.2)
    iem.throttle_seconds = 0.2
    iem.reports = [r for s in ("JFK", "LAX", "PHNL", "ORD") for r in hourly(s, "2019-01-30", 33)]
    iem.reports += [report("2019-02-02 00:05", type="1"), report("2019-02-02 00:17", type="4")]
    rows = fetch(iem, tmp_path, ["KJFK", "KLAX", "PHNL"])
    assert [query["station"] for query in iem.requests] == [["KJFK", "KLAX"], ["PHNL"]]
    assert iem.throttled == 0
    assert len(rows) == 3 * 29 * 24 + 1
    assert ["JFK", "2019-02-02 00:17"] in rows
    # The last report of February in Honolulu.
    assert ["PHNL", "2019-03-01 09:51"] in rows


@pytest.mark.parametrize("faults", [[429, 503], ["cut"], ["cut_line"], ["cut_line", 503, "cut"]])
def test_a_busy_server_and_a_cut_reply_are_tried_again(iem, tmp_path, faults):
    iem.reports, iem.faults = hourly("JFK", "2019-01-30", 33), list(faults)
    assert len(fetch(iem, tmp_path)) == 29 * 24
    assert len(iem.requests) == len(faults) + 1


def test_a_station_that_fell_silent_is_believed_the_second_time(iem, tmp_path):
    iem.reports = hourly("JFK", "2019-02-01", 2)
    assert (len(fetch(iem, tmp_path)), len(iem.requests)) == (48, 2)


@pytest.mark.parametrize(
    ("fault", "said"),
    [(422, "HTTP 422"), (404, "not found"), ("html", "Maintenance"), ("cut", "cut its reply")],
)
def test_what_will_not_mend_is_named(iem, tmp_path, fault, said):
    iem.reports, iem.faults = hourly("JFK", "2019-01-30", 33), [fault] * 9
    with pytest.raises(UserError, match=said):
        fetch(iem, tmp_path)


def test_a_server_that_is_down_is_not_asked_for_every_month(iem, tmp_path):
    iem.faults, source = [503] * 99, Iem(iem.url, None)
    for _ in range(5):
        with pytest.raises(UserError, match="HTTP 503"):
            fetch(iem, tmp_path, source=source)
    assert len(iem.requests) == 2 * 3


def test_only_a_month_that_has_ended_is_complete(iem):
    source = Iem(iem.url, None)
    assert source.validator("2019-02")
    assert source.validator(period_of(datetime.now(UTC).date())) is None


@pytest.mark.parametrize(
    ("code", "ids"),
    [
        ("JFK", ["JFK"]),
        ("AZA", ["IWA"]),
        ("FCA", ["GPI"]),
        ("HNL", ["PHNL"]),
        ("KTN", ["PAKT"]),
        ("SJU", ["TJSJ"]),
        ("PPG", ["NSTU"]),
        ("PFN", ["PFN"]),
        ("PBI", ["DJT", "PBI"]),
        ("DJT", ["DJT", "PBI"]),
    ],
)
def test_an_airports_stations(code, ids):
    stations = stations_of([find_airport(None, code, date(2019, 1, 1))], "2019-01")
    assert list(map(iem_id, stations)) == ids


@pytest.mark.parametrize(("period", "holder"), [("1999-05", 16440), ("1999-06", 10423)])
def test_a_shared_code_goes_to_its_holder(period, holder):
    austin = [find_airport(id_, "AUS", date(1999, 5, 1)) for id_ in (10423, 16440)]
    assert stations_of(austin, period)["KAUS"].airport_id == holder


def test_only_flights_from_bts_bring_iem_by_default(home):
    assert load_settings(home).weather_source == IEM_URL
    assert load_settings(home, weather="None").weather_source is None
    for source in ("flights", "http://127.0.0.1/PREZIP/"):
        assert load_settings(home, source=source).weather_source is None
    home.root.mkdir()
    home.config.write_text('weather = "metar"')
    assert load_settings(home).weather_source == str(home.root / "metar")
