import json

import pytest

from flight_contracts.contract import SOURCE_COLUMNS
from flight_delays.engines.base import Engine
from tests.flights import as_csv, flight, write_archive
from tests.support import checks, query, records

MONTH = "2019-01"


def test_bronze_is_the_109_columns_as_text_with_audit_columns(load, home, source):
    write_archive(source, MONTH, [flight(at=5, delay=-3, OriginCityName='The "Big" Apple, NY')])
    load(home, source, [MONTH], "bronze")
    described = query(home, "select column_name, column_type from (describe bronze_flights)")
    assert described[1:110] == [(name, "VARCHAR") for name in SOURCE_COLUMNS]
    assert [name for name, _ in described[120:]] == ["_source_sha256", "_source_file", "_landed_at"]
    assert query(
        home, "select CRSDepTime, DepDelay, OriginCityName, Div5TailNum from bronze_flights"
    ) == [("0005", "-3.00", 'The "Big" Apple, NY', None)]


def test_columns_are_read_by_name_and_strangers_are_reported(load, home, source):
    columns = ["Remark", *reversed([name for name in SOURCE_COLUMNS if name != "AirTime"])]
    write_archive(source, MONTH, [flight(Remark="x")], columns)
    assert load(home, source, [MONTH], "bronze") == {MONTH: None}
    (row,) = records(home, "from bronze_flights")
    assert (row["Origin"], row["Dest"], row["AirTime"]) == ("JFK", "LAX", None)
    result = checks(home, MONTH)["known_columns"]
    assert result["status"] == "warned"
    assert json.loads(result["sample_rows"]) == [{"absent": ["AirTime"]}, {"unknown": ["Remark"]}]


@pytest.mark.parametrize(
    ("content", "check", "words"),
    [
        (as_csv([]), "rows_match_file", "has a header and no rows"),
        (as_csv([flight("2019-02-01")]), "rows_in_month", "belong to another month (2019-02)"),
        (as_csv([flight(), flight("2018-12-31")]), "rows_in_month", "1 of 2 rows"),
        (as_csv([flight()], ["FlightDate", "Origin", "Dest"]), "schema", "for the carrier"),
        (as_csv([flight()], [*SOURCE_COLUMNS, "DEP_DELAY"]), "schema", "two columns for DepDelay"),
        (as_csv([flight()]) + "2019,1,1\n", "schema", "Line 3 of"),
    ],
    ids=["no rows", "other month", "stray row", "no carrier", "column twice", "short line"],
)
def test_a_wrong_file_fails_and_publishes_nothing(load, home, source, content, check, words):
    write_archive(source, MONTH, content=content)
    failure = load(home, source, [MONTH])[MONTH]
    assert words in failure["message"]
    assert checks(home, MONTH)[check]["status"] == "failed"
    assert query(home, "select count(*) from bronze_flights") == [(0,)]


def test_rows_lost_by_the_engine_are_noticed(load, home, source, monkeypatch):
    write = Engine.write
    monkeypatch.setattr(Engine, "write", lambda self, rows, to: write(self, rows.limit(1), to))
    write_archive(source, MONTH, [flight(), flight(number=2), flight(number=3)])
    load(home, source, [MONTH], "bronze")
    result = checks(home, MONTH)["rows_match_file"]
    assert (result["status"], result["rows_checked"], result["rows_failed"]) == ("failed", 3, 2)
