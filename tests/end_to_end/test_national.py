"""Every US flight of twelve real months, from archive to gold in one command."""

import csv
import subprocess
import sys

import pytest

from flight_contracts.tables import FEATURE_TABLES
from flight_delays.features.build import build_features
from flight_delays.features.compute import published_histories
from flight_delays.features.facts import lake_facts
from flight_delays.home import Home
from flight_delays.lake.reader import open_duckdb
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import open_writer
from tests.support import query

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def national(shared_data, command, tmp_path_factory):
    archives, home = tmp_path_factory.mktemp("archives"), Home(tmp_path_factory.mktemp("home"))
    writer = shared_data.parent / "tools" / "make_archives.py"
    subprocess.run([sys.executable, writer, archives], check=True, capture_output=True)
    command(
        "run",
        "--home",
        home.root,
        "--source",
        archives,
        "--until",
        "gold",
        env={"TZ": "Asia/Tokyo"},
    )
    return home


def test_totals_equal_those_that_bts_published(national, shared_data):
    with (shared_data / "bts" / "national_totals.csv").open() as file:
        published = {
            row["period"]: [int(row[n]) for n in ("flights", "cancelled", "diverted", "late")]
            for row in csv.DictReader(file)
        }
    ours = query(
        national,
        "select period, count(*), count_if(cancelled), count_if(diverted), sum(arr_del15) "
        "from (from fact_flight union all by name from silver_rejects) group by period",
    )
    assert len(ours) == 12
    for period, *totals in ours:
        assert totals == published[period]


def test_no_month_is_taken_for_a_partial_one(national):
    statuses = "select distinct status from check_results where check_name = 'month_complete'"
    assert query(national, statuses) == [("passed",)]


def test_the_only_rejects_are_five_repeated_keys(national):
    assert query(national, "select reason, count(*) from silver_rejects group by all") == [
        ("repeated_key", 5)
    ]


def test_the_derived_arrival_clock_agrees_by_an_independent_count(national):
    months = query(
        national,
        "select period, count(*), count_if(strftime(timezone(time_zone, arr_utc), '%H%M')::int "
        "!= arr_hhmm % 2400) from fact_flight join dim_airport on dest_airport_id = airport_id "
        "where arr_utc is not null and not arrival_inferred group by all order by all",
    )
    for period, flights, wrong in months:
        assert 1 - wrong / flights >= (0.997 if period < "2006" else 0.9999)
    assert months == query(
        national,
        "select period, rows_checked, rows_failed from check_results "
        "where check_name = 'arrival_clock' order by all",
    )


def test_a_national_month_has_features_that_pass_the_proof(national):
    with open_writer(national) as lake, open_duckdb(lake.staging) as db:
        facts = lake_facts(db, national, lake.manifest)
        staged = {name: Staged(lake.staging, t, "1995-08") for name, t in FEATURE_TABLES.items()}
        findings = build_features(facts, published_histories(facts), "1995-08", staged)
    assert [(finding.check, finding.checked > 0, finding.failed) for finding in findings] == [
        ("no_banned_column", True, 0),
        ("no_leak_by_value", True, 0),
        ("one_row_per_flight", True, 0),
    ]
