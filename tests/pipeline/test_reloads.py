"""Several files for a month, and reloads that would lose something."""

import pytest

from flight_contracts.contract import SOURCE_COLUMNS
from flight_delays.cli.status import read_status
from flight_delays.lake.manifest import read_manifest
from tests.flights import MARKETING_LAYOUT, as_csv, flight, sold_by
from tests.support import checks, fingerprints, query

MONTH = "2019-01"
BETWEEN = flight(origin="JFK", dest="ATL", number=3)
NEW_YORK = [flight(number=1), BETWEEN]
GEORGIA = [flight(origin="ATL", number=2), BETWEEN]
FORTY = [flight(number=number) for number in range(40)]
DATA = ["bronze_flights", "silver_flights", "silver_rejects"]


@pytest.fixture
def put(load, home, tmp_path):
    """Loads one file, and returns why it was refused."""

    def run(name, rows, columns=tuple(SOURCE_COLUMNS), **options):
        (tmp_path / name).write_text(as_csv(rows, columns))
        return (load(home, tmp_path / name, [MONTH], **options)[MONTH] or {}).get("message")

    return run


def numbers(home):
    return [n for (n,) in query(home, "select flight_number from silver_flights order by all")]


def test_a_flight_in_two_states_files_is_one_flight(load, home, source):
    (source / "georgia.csv").write_text(as_csv(GEORGIA))
    (source / "new york.csv").write_text(as_csv(NEW_YORK))
    (source / "new york (1).csv").write_text(as_csv(NEW_YORK))
    assert load(home, source, [MONTH]) == {MONTH: None}
    assert numbers(home) == [1, 2, 3]
    assert query(home, "select flight_number, reason from silver_rejects") == [
        (3, "in_another_file")
    ]
    results = checks(home, MONTH)
    assert [results[name]["status"] for name in ("rows_set_aside", "files_agree")] == ["passed"] * 2


def test_files_with_other_columns_keep_their_own_rules_and_the_fuller_is_believed(
    load, home, source
):
    few = [
        "FlightDate",
        "Reporting_Airline",
        "Flight_Number_Reporting_Airline",
        "Origin",
        "Dest",
        "CRSDepTime",
        "DepDelay",
    ]
    (source / "a.csv").write_text(as_csv(NEW_YORK))
    (source / "b.csv").write_text(as_csv([GEORGIA[0], BETWEEN | {"DepDelay": "9"}], few))
    load(home, source, [MONTH])
    assert query(home, "select dep_delay, diverted from silver_flights order by flight_number") == [
        *((0, False), (0, None), (0, False))
    ]
    assert checks(home, MONTH)["files_agree"]["status"] == "warned"


def test_another_state_is_refused_and_can_then_be_appended(put, home):
    put("new york.csv", NEW_YORK)
    before = fingerprints(home, DATA)
    message = put("georgia.csv", GEORGIA)
    assert "would drop 1 of the month's 2 flights" in message
    assert "--append" in message and "--replace" in message
    assert fingerprints(home, DATA) == before

    assert put("georgia.csv", GEORGIA, reload="append") is None
    assert numbers(home) == [1, 2, 3]
    appended, tables = fingerprints(home, DATA), read_manifest(home)["tables"]
    assert put("georgia.csv", GEORGIA) is None
    assert read_manifest(home)["tables"]["silver_flights"] == tables["silver_flights"]
    assert put("georgia.csv", GEORGIA, force=True) is None
    assert fingerprints(home, DATA) == appended

    assert put("georgia.csv", GEORGIA, reload="replace") is None
    assert numbers(home) == [2, 3]


def test_an_appended_correction_is_believed(put, home):
    put("first.csv", NEW_YORK)
    put("second.csv", [flight(number=1, delay=9)], reload="append")
    assert query(home, "select dep_delay from silver_flights order by flight_number") == [
        (9,),
        (0,),
    ]


def test_withdrawn_flights_disappear_up_to_five_percent(put, home):
    put("a.csv", FORTY)
    assert "would drop 3 of" in put("b.csv", FORTY[3:])
    assert put("c.csv", FORTY[2:]) is None
    assert numbers(home) == list(range(2, 40))
    assert checks(home, MONTH)["no_silent_loss"]["message"] == "2 flights were withdrawn."


def test_a_filled_column_may_not_empty(put):
    put("a.csv", NEW_YORK)
    fewer = [name for name in SOURCE_COLUMNS if name != "Tail_Number"]
    assert "would leave these columns empty: tail_number." in put("b.csv", NEW_YORK, fewer)


def test_the_two_tables_are_neither_swapped_nor_mixed(put):
    put("a.csv", NEW_YORK)
    marketing = [row | sold_by("AA") for row in NEW_YORK]
    assert "swap BTS's Reporting Carrier table for its Marketing one" in put(
        "b.csv", marketing, MARKETING_LAYOUT
    )
    assert "mix BTS's Reporting and Marketing" in put(
        "b.csv", marketing, MARKETING_LAYOUT, reload="append"
    )
    assert put("b.csv", marketing, MARKETING_LAYOUT, reload="replace") is None


def test_stopping_at_bronze_does_not_get_round_the_guard(put, home):
    put("new york.csv", NEW_YORK, until="bronze")
    assert "would drop 1 of" in put("georgia.csv", GEORGIA, until="bronze")
    assert query(home, "select distinct Origin from bronze_flights") == [("JFK",)]


def test_a_partial_month_is_marked(put, home, command):
    put("new york.csv", NEW_YORK)
    assert read_status(home)["months"][0]["partial"]
    assert command("status", "--home", home.root).stdout.splitlines()[4].endswith("partial")
    message = checks(home, MONTH)["month_complete"]["message"]
    assert message == "A partial month: days 1, flights 2, airports 1, carriers 1."


def test_files_whose_flights_could_not_be_matched_are_refused(put):
    put("a.csv", NEW_YORK)
    unnumbered = [name for name in SOURCE_COLUMNS if name != "Flight_Number_Reporting_Airline"]
    assert "could not be recognised" in put("b.csv", NEW_YORK, unnumbered, reload="append")


def test_a_small_file_gone_bad_does_not_take_its_flights_with_it(load, home, source):
    (source / "a.csv").write_text(as_csv(FORTY[1:]))
    (source / "b.csv").write_text(as_csv(FORTY[:1]))
    load(home, source, [MONTH])
    (source / "b.csv").write_text(as_csv(FORTY[:1])[:-90])
    assert "b.csv gave this month flights" in load(home, source, [MONTH])[MONTH]["message"]
    assert len(numbers(home)) == 40
