import json

import pytest

from flight_delays.checks.results import Finding
from flight_delays.settings import Thresholds
from flight_delays.silver import build
from tests.flights import flight, month_of_flights, write_archive
from tests.support import checks, query

MONTH = "2019-01"
STRICT = Thresholds(agreement_min_rows=0, min_agreement=1, max_rejected_share=0)
NO_CAUSES = dict.fromkeys(
    ("CarrierDelay", "WeatherDelay", "NASDelay", "SecurityDelay", "LateAircraftDelay"), ""
)


def test_a_sound_month_passes_every_check(load, home, source):
    write_archive(source, MONTH)
    load(home, source, [MONTH], checks=STRICT)
    assert {n: r["status"] for n, r in checks(home, MONTH).items() if r["status"] != "passed"} == {
        "files_agree": "not_applicable",
        "no_silent_loss": "not_applicable",
        "month_complete": "warned",
    }


@pytest.mark.parametrize(
    ("check", "status", "row"),
    [
        ("arrival_clock", "failed", flight(number=99, ArrTime="1300")),
        ("arrival_delay", "failed", flight(number=99, ArrDelay="9.00")),
        ("causes_sum", "failed", flight(number=99, delay=30, NASDelay="6.00")),
        ("late_attributed", "failed", flight(number=99, delay=30, **NO_CAUSES)),
        ("rows_set_aside", "failed", flight(number=99, TaxiIn="?")),
        ("arrival_date", "warned", flight(number=99, at=700, origin="GUM", dest="HNL")),
        ("zones_known", "warned", flight(number=99, Dest="Q9Q", DestAirportID=1, DestState="")),
        ("codes_known", "warned", flight(number=99, cancelled=True, CancellationCode="E")),
        ("schedule_known", "warned", flight(number=99, CRSDepTime="")),
        ("times_plausible", "warned", flight(number=99, at=2300, delay=-600)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_row_check_finds_its_fault_and_no_other_does(load, home, source, check, status, row):
    write_archive(source, MONTH, [*month_of_flights(MONTH, 1), row])
    failure = load(home, source, [MONTH], checks=STRICT)[MONTH]
    results = checks(home, MONTH)
    del results["month_complete"]
    assert {n: r["status"] for n, r in results.items() if r["rows_failed"]} == {check: status}
    assert results[check]["rows_failed"] == 1
    assert [r["flight_number"] for r in json.loads(results[check]["sample_rows"])] == [99]
    assert bool(failure) == (status == "failed")
    assert query(home, "select count(*) from bronze_flights") == [(0 if failure else 32,)]


def test_days_without_flights_are_named(load, home, source):
    rows = [row for row in month_of_flights(MONTH, 1) if row["DayofMonth"] != "20"]
    write_archive(source, MONTH, rows)
    load(home, source, [MONTH])
    result = checks(home, MONTH)["days_covered"]
    assert (result["status"], result["message"]) == ("warned", "1 of 31 days have no flight.")
    assert json.loads(result["sample_rows"]) == [{"flight_date": "2019-01-20"}]


def test_causes_are_not_expected_before_2003_06(load, home, source):
    write_archive(source, "2003-05", [flight("2003-05-31", delay=30)])
    load(home, source, ["2003-05"], checks=STRICT)
    assert checks(home, "2003-05")["late_attributed"]["status"] == "not_applicable"


@pytest.mark.parametrize(
    ("check", "broken_split"),
    [
        ("key_unique", lambda rows, *_: (rows, rows.where("false"))),
        ("rows_accounted", lambda rows, *_: (rows.limit(1), rows.where("false"))),
    ],
)
def test_a_fault_in_our_own_code_is_caught(load, home, source, monkeypatch, check, broken_split):
    monkeypatch.setattr(build, "split_repeats", broken_split)
    write_archive(source, MONTH, [flight(), flight()])
    assert load(home, source, [MONTH])[MONTH]["message"].endswith(f"[{check}]")
    assert query(home, "select count(*) from silver_flights") == [(0,)]


@pytest.mark.parametrize(
    ("finding", "status"),
    [
        (Finding("arrival_clock", 10_000, 100, month_rows=10_000), "warned"),
        (Finding("arrival_clock", 10_000, 101, month_rows=10_000), "failed"),
        (Finding("arrival_clock", 9_999, 9_999, month_rows=9_999), "warned"),
        (Finding("arrival_clock", 0, 0, month_rows=10_000), "not_applicable"),
        (Finding("rows_set_aside", 1000, 10), "warned"),
        (Finding("rows_set_aside", 1000, 11), "failed"),
    ],
)
def test_default_thresholds(finding, status):
    assert finding.status(Thresholds()) == status
