import json
import subprocess
from datetime import date

import duckdb
import pytest

from flight_contracts.marts import REPORT_MARTS
from flight_contracts.tables import DBT_TABLES, DIMENSION_MEMBERS, SILVER_FLIGHTS
from flight_contracts.weather import FACT_WEATHER, SILVER_WEATHER
from flight_delays.gold import build
from flight_delays.gold.members import create_holidays
from flight_delays.gold.project import DATABASE, MARTS_SELECTOR, copy_project
from flight_delays.home import Home
from flight_delays.lake.reader import create_view, open_duckdb
from flight_delays.orchestration.dbt import invoke, parsed_project, run_dbt
from tests.flights import flight, write_archive
from tests.support import checks, query

STRANGER = {
    "Dest": "Q9Q",
    "DestAirportID": 19999,
    "DestCityName": "Newtown, GA",
    "Reporting_Airline": "Z9Z",
    "DOT_ID_Reporting_Airline": 29999,
    "CancellationCode": "E",
}


@pytest.fixture(scope="module")
def gold(load, tmp_path_factory):
    source, home = tmp_path_factory.mktemp("source"), Home(tmp_path_factory.mktemp("home"))
    write_archive(
        source, "2019-01", [flight(delay=30), flight(number="", delay=16), flight(number=3)]
    )
    write_archive(source, "2019-03", [flight("2019-03-02", dest="ATL", cancelled=True, **STRANGER)])
    assert not any(load(home, source, ["2019-01", "2019-03"], "gold").values())
    return home


def test_attribution_has_a_row_for_each_leg_and_cause(gold):
    assert query(
        gold, "select flight_number, cause, delay_minutes from fact_delay_attribution order by all"
    ) == [(1, "carrier", 25), (1, "nas", 5), (None, "carrier", 11), (None, "nas", 5)]


def test_dimensions_are_filled_from_the_reference_tables(gold):
    assert query(
        gold,
        "select code, state, round(latitude, 1), round(longitude, 1), time_zone "
        "from dim_airport where airport_id = 12478",
    ) == [("JFK", "NY", 40.6, -73.8, "America/New_York")]
    assert query(gold, "select name from dim_carrier where code = 'AA'") == [
        ("American Airlines Inc.",)
    ]
    assert query(gold, "select min(flight_date), max(flight_date), count(*) from dim_date") == [
        (date(2019, 1, 1), date(2019, 3, 31), 90)
    ]
    near = "select holiday, days_from_holiday from dim_date where day_of_month = 21"
    assert query(gold, f"{near} order by flight_date") == [
        ("Martin Luther King Jr. Day", 0),
        (None, 3),
        (None, None),
    ]


def test_what_was_never_seen_before_gets_its_row(gold):
    assert query(
        gold, "select code, city, time_zone from dim_airport where airport_id = 19999"
    ) == [("Q9Q", "Newtown, GA", "America/New_York")]
    assert query(gold, "from dim_carrier where code = 'Z9Z'") == [(29999, "Z9Z", None)]
    assert query(gold, "select name from dim_cancellation_code where cancellation_code = 'E'") == [
        ("Unknown",)
    ]


def test_dbt_failures_hold_back_only_their_own_months(load, home, source, monkeypatch):
    """January loses an airport from its member list, February a row, and March doubles one."""
    members = build.month_members
    monkeypatch.setattr(
        build, "month_members", lambda db, p: [m for m in members(db, p) if m["code"] != "DEN"]
    )

    def careless_dbt(project, selection):
        model = project / "models" / "facts" / "fact_flight.sql"
        facts = f"from ({model.read_text()})"
        model.write_text(
            f"{facts} where flight_number != 2 union all {facts} where flight_number = 3"
        )
        return run_dbt(project, selection)

    months = ["2019-01", "2019-02", "2019-03", "2019-04"]
    for number, period in enumerate(months, start=1):
        row = flight(f"{period}-05", number=number, dest="DEN" if number == 1 else "LAX")
        write_archive(source, period, [row])
    load(home, source, months, "gold", dbt=careless_dbt)

    assert query(home, "select period, check_name from check_results where status = 'failed'") == [
        ("2019-01", "no_orphans"),
        ("2019-02", "row_counts_equal"),
        ("2019-03", "grain_unique"),
    ]
    assert (
        json.loads(checks(home, "2019-01")["no_orphans"]["sample_rows"])[0]["dest_airport_id"]
        == 11292
    )
    for table in ("bronze_flights", "silver_flights", "fact_flight"):
        assert query(home, f"select period from {table}") == [("2019-04",)]


def test_dbt_unit_tests_pass_and_the_models_have_the_contracts_columns(tmp_path):
    copy_project(tmp_path)
    with open_duckdb(file=tmp_path / DATABASE) as db:
        create_view(db, SILVER_FLIGHTS, [])
        create_view(db, DIMENSION_MEMBERS, [])
        create_view(db, SILVER_WEATHER, [])
        create_holidays(db, ["2019-01"])
    run = invoke(tmp_path, ["build", "--exclude", MARTS_SELECTOR])
    results = run.get_artifact("run_results.json")["results"]
    assert [r["message"] for r in results if r["status"] not in ("pass", "success")] == []
    assert sum(r["unique_id"].startswith("unit_test.") for r in results) == 5
    with duckdb.connect(tmp_path / DATABASE) as db:
        for table in (*DBT_TABLES, FACT_WEATHER):
            assert db.sql(f"from {table.name}").columns == table.names


def test_every_model_states_and_tests_its_grain_and_its_relationships():
    nodes = json.loads((parsed_project() / "manifest.json").read_text())["nodes"].values()
    by_name = {node["name"]: node for node in nodes}
    keys = ("flight_date", "cancellation_code", "cause")
    for table in (*DBT_TABLES, FACT_WEATHER, *REPORT_MARTS):
        assert by_name[table.name]["description"].startswith("Grain: one row per")
        assert f"{table.name}_grain" in by_name
        for column in table.names if table.monthly else []:
            if column in keys or column.endswith(("airport_id", "_dot_id")):
                assert f"{table.name}_{column}_exists" in by_name


def test_an_error_in_dbt_is_recorded_for_its_months(load, home, source):
    def broken_dbt(project, selection):
        (project / "models" / "dimensions" / "dim_carrier.sql").write_text("select nothing")
        return run_dbt(project, selection)

    write_archive(source, "2019-01", [flight()])
    failure = load(home, source, ["2019-01"], "gold", dbt=broken_dbt)["2019-01"]
    assert failure["message"].startswith("dbt could not build model.flight_delays.dim_carrier")
    assert query(home, "select count(*) from silver_flights") == [(0,)]


def test_dbt_is_not_asked_for_its_version_which_it_would_look_up_online(tmp_path, monkeypatch):
    started = []

    def refuse(_process, args, *_, **__):
        started.append(args)
        raise InterruptedError

    copy_project(tmp_path)
    monkeypatch.setattr(subprocess.Popen, "__init__", refuse)
    with pytest.raises(InterruptedError):
        invoke(tmp_path, ["parse"])
    assert "parse" in started[0]
