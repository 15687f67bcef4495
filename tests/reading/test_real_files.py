"""Copies of real files, in the layouts that people have them in."""

import csv
import gzip
import tarfile

import pytest

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.landing.folder import FolderSource
from tests.support import fingerprints, query


@pytest.fixture
def load_all(load):
    def run(home, path, until="silver"):
        periods = FolderSource(home, path, "reporting").periods()
        assert load(home, path, periods, until) == dict.fromkeys(periods)
        return periods

    return run


@pytest.mark.parametrize(
    ("name", "months"),
    [
        ("layouts/form_2019_01.csv", 1),
        ("layouts/form_2021_03_17cols.csv", 1),
        ("layouts/form_marketing_2026_01.csv", 1),
        ("layouts/form_oldnames_2015_01.csv", 1),
        ("layouts/marketing_2025_10_edited.csv", 1),
        ("layouts/prezip_2020_12.csv", 1),
        ("layouts/prezip_2026_07.csv", 1),
        ("layouts/prezip_oldnames_1988_01.csv", 1),
        ("resaved/delta_jfk_2019_11_to_2020_12.csv.gz", 14),
        ("resaved/excel_2023_01.csv", 1),
        ("resaved/southwest_2026_01_week1.csv.gz", 1),
    ],
)
def test_every_row_becomes_a_flight_with_its_zones(shared_data, load_all, home, name, months):
    file = shared_data / "bts" / name
    assert len(load_all(home, file)) == months
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt") as text:
        rows = sum(1 for _ in csv.reader(text)) - 1
    assert query(home, "select count(origin_time_zone || dest_time_zone) from silver_flights") == [
        (rows,)
    ]


def test_german_excel_and_pandas_give_the_same_flights(shared_data, load_all, tmp_path):
    flights = []
    for name in ("excel_german_2024.csv", "pandas_2024.csv"):
        load_all(home := Home(tmp_path / name), shared_data / "bts" / "resaved" / name)
        flights.append(
            query(home, "select * exclude (_source_sha256) from silver_flights order by all")
        )
    assert len(flights[0]) == 10_000
    assert flights[0] == flights[1]


def test_the_file_with_no_carrier_is_refused(shared_data, load_all, home):
    with pytest.raises(
        UserError, match="cannot identify a flight: it has no column for the carrier"
    ):
        load_all(home, shared_data / "bts" / "layouts" / "form_marketing_2023_12_no_carrier.csv")


@pytest.mark.heavy
def test_all_328_months_since_1987(shared_data, load_all, home, source, monkeypatch):
    # Two batches show what six would, and each pays for dbt.
    monkeypatch.setattr("flight_delays.pipeline.run.BATCH_MONTHS", 164)
    with tarfile.open(shared_data / "bts" / "eras.tar.xz") as packed:
        packed.extractall(source, filter="data")
    files = list((source / "eras").iterdir())
    assert len(load_all(home, source / "eras", "gold")) == len(files) == 328

    rows = sum(len(file.read_bytes().splitlines()) - 1 for file in files)
    counts = fingerprints(home, ["bronze_flights", "fact_flight", "silver_rejects"])
    bronze, facts, rejects = (count for count, _ in counts.values())
    assert rows == bronze == facts + rejects
    assert query(home, "from silver_rejects where reason != 'repeated_key'") == []
    assert query(home, "from dim_airport where time_zone is null or latitude is null") == []
    assert query(
        home,
        "select sum(rows_failed) / sum(rows_checked) < 0.0001 from check_results "
        "where check_name = 'arrival_clock'",
    ) == [(True,)]
    assert query(
        home,
        "select min(period) filter (tail_number is not null), "
        "min(period) filter (taxi_out_minutes >= 0), "
        "min(period) filter (carrier_delay >= 0) >= '2003-06', count_if(tail_number like '%NKNO%') "
        "from silver_flights",
    ) == [("1995-01", "1995-01", True, 0)]
    assert query(home, "select airport_id from dim_airport where code = 'AUS' order by all") == [
        (10423,),
        (16440,),
    ]
