import csv
import io
import json

import pyarrow.parquet as pq
import pytest

from flight_contracts.tables import TABLES
from flight_delays.home import Home
from tests.flights import flight, write_archive

ROW = "select origin, dep_delay, dep_utc from silver_flights"


@pytest.fixture(scope="module")
def sql(load, command, tmp_path_factory):
    source, home = tmp_path_factory.mktemp("source"), Home(tmp_path_factory.mktemp("home"))
    write_archive(
        source, "2019-01", [flight(delay=-3, OriginCityName="=1+1", DestCityName="\x1b[2J")]
    )
    load(home, source, ["2019-01"])
    elsewhere = {"FLIGHT_DELAYS_HOME": str(home.root), "TZ": "Asia/Tokyo"}
    return lambda *words, code=0: command("sql", *words, code=code, env=elsewhere)


def test_each_format_prints_timestamps_in_utc(sql):
    assert sql(ROW).stdout.splitlines()[::2] == [
        "origin  dep_delay  dep_utc",
        "JFK            -3  2019-01-15 13:57:00+00",
    ]
    assert (
        sql(ROW, "--format", "csv").stdout
        == "origin,dep_delay,dep_utc\nJFK,-3,2019-01-15 13:57:00+00\n"
    )
    assert json.loads(sql(ROW, "--format", "json").stdout) == [
        {"origin": "JFK", "dep_delay": -3, "dep_utc": "2019-01-15 13:57:00+00"}
    ]


def test_json_has_null_for_what_is_not_a_number(sql):
    query = r"""
        select 'nan'::double as a, '-inf'::float as b, 0.1::float as c, null::double as d,
            [1.5, 1 / 0] as e, {'NaN': 0 / 0, 'text': 'a \" NaN' || chr(1), 'none': ''} as f
    """
    assert json.loads(sql(query, "--format", "json").stdout, parse_constant=pytest.fail) == [
        {
            **{"a": None, "b": None, "c": pytest.approx(0.1), "d": None, "e": [1.5, None]},
            "f": {"NaN": None, "text": 'a \\" NaN\x01', "none": ""},
        }
    ]


def test_exports_follow_the_files_ending(sql, tmp_path):
    sql(ROW, "--output", tmp_path / "it's.parquet")
    assert pq.read_table(tmp_path / "it's.parquet")["dep_delay"].to_pylist() == [-3]
    assert "End it in .csv" in sql(ROW, "--output", tmp_path / "out.xlsx", code=1).stderr


def test_text_from_the_data_stays_text(sql):
    printed = sql("select OriginCityName, DepDelay from bronze_flights", "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(printed)))[1] == ["'=1+1", "-3.00"]
    assert sql("select dest_city from silver_flights").stdout.splitlines()[2] == r"\x1b[2J"


@pytest.mark.parametrize("format_", ["table", "csv", "json"])
def test_repeated_names_and_descriptions_print(sql, format_):
    assert sql("select 41 as a, 42 as a;", "--format", format_).stdout.count("42") == 1
    assert "sched_dep_utc" in sql("describe fact_flight", "--format", format_).stdout


def test_statements_other_than_select(sql):
    assert "JFK" in sql("pivot silver_flights on origin using count(*) group by dest").stdout
    assert "dep_utc" in sql("pragma table_info('fact_flight')", "--format", "json").stdout
    assert len(sql("show tables", "--format", "csv").stdout.splitlines()) == 1 + len(TABLES)


def test_a_mistake_gets_a_message(sql):
    assert "The tables are: bronze_flights" in sql("from flights", code=1).stderr
    assert "syntax error" in sql("selec 1 from", code=1).stderr
