"""Lakes of earlier formats.

format_1.tar.xz is the lake/, landing/ and models/ that commit a032f3c wrote for 2019-01 and
2019-02 of `month_of_flights(period, 33)`. Only the folder named in Delta's logs was changed.
"""

from collections import Counter
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from flight_contracts.tables import MODEL_SCORES, PREDICTIONS, TABLES
from flight_contracts.types import Column
from flight_delays import connect
from flight_delays.cli.status import read_status
from flight_delays.lake import writer
from flight_delays.lake.manifest import FORMAT_VERSION, read_manifest
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import open_writer
from flight_delays.models import registry
from tests.flights import month_of_flights, write_archive
from tests.report_page import open_report
from tests.reports import as_reply, report
from tests.support import query, served, train

FLIGHTS = 59 * 33
ADDED = Column("added", "timestamp", "A column that format 1 lacks.")


@pytest.fixture
def wider(monkeypatch):
    for table in (PREDICTIONS, MODEL_SCORES):
        columns = (table.columns[0], ADDED, *table.columns[1:])
        monkeypatch.setitem(TABLES, table.name, replace(table, columns=columns))
    return TABLES[PREDICTIONS.name]


def as_stored(home, name):
    """The table's rows as pyarrow reads its files, with null for the columns that they lack."""
    files = read_manifest(home)["tables"].get(name, {"files": {}})["files"]
    return Counter(
        tuple({"period": period, **row}.get(column) for column in TABLES[name].names)
        for period, paths in files.items()
        for path in paths
        for row in pq.ParquetFile(home.table(name) / path).read().to_pylist()
    )


def test_format_1_opens_with_every_row_and_value_and_no_write(old, wider):
    before = {file: file.stat().st_mtime_ns for file in old.root.rglob("*")}
    with connect(old.root) as db:
        for name in TABLES:
            rows = db.sql(f"from {name}").to_arrow_table().to_pylist()
            assert Counter(tuple(row.values()) for row in rows) == as_stored(old, name), name
    assert query(old, "select count(*) from fact_flight") == [(FLIGHTS,)]
    assert query(old, "select model, round(auc, 4), typeof(added) from model_scores") == [
        ("day_ahead", 0.8339, "TIMESTAMP WITH TIME ZONE"),
        ("route_rate", 0.5589, "TIMESTAMP WITH TIME ZONE"),
    ]
    assert [month["weather"]["state"] for month in read_status(old)["months"]] == ["missing"] * 2
    assert {file: file.stat().st_mtime_ns for file in old.root.rglob("*")} == before
    assert read_manifest(old)["format_version"] == 1


def test_a_column_is_added_beside_old_files_even_after_a_crash(old, wider, monkeypatch):
    def publish(period):
        with open_writer(old) as lake:
            lake.publish([Staged(lake.staging, wider, period).write_rows([{"added": 0}])])

    by_month = "select period, count(*), count(added) from predictions group by all order by all"
    before = query(old, by_month)
    with monkeypatch.context() as patch:
        patch.setattr(writer, "write_manifest", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            publish("2019-01")
    assert query(old, by_month) == before

    publish("2019-02")
    assert query(old, by_month) == [before[0], ("2019-02", 1, 1)]
    outside = DeltaTable(old.table(wider.name)).to_pyarrow_table(engine="datafusion")
    assert (outside.num_rows, outside["added"].null_count) == (before[0][1] + 1, before[0][1])
    assert read_manifest(old)["format_version"] == FORMAT_VERSION == 2


def test_a_run_extends_format_1(old, load, source, tmp_path):
    flights = as_stored(old, "fact_flight")
    write_archive(source, "2019-03", month_of_flights("2019-03", 2))
    (tmp_path / "asos.csv").write_text(as_reply([report("2019-03-15 12:51")]))
    failures = load(old, source, ["2019-03"], "features", weather=str(tmp_path / "asos.csv"))
    assert not any(failures.values())
    assert as_stored(old, "fact_flight") > flights
    assert query(old, "select count(*) from features_day_ahead") == [(FLIGHTS + 62,)]
    assert query(old, "select period, station from fact_weather") == [("2019-03", "JFK")]
    assert read_manifest(old)["format_version"] == FORMAT_VERSION


def test_format_1s_model_is_the_one_to_beat_and_can_be_served_again(old, load):
    first = read_manifest(old)["model"]["version"]
    assert registry.served_version(read_manifest(old), "day_ahead") == first
    load(old, "unused", [], steps=["features"])
    assert train(old)["not_trained"] is None
    with open_writer(old) as lake:
        registry.restore(old, lake.manifest, "day_ahead", first)
        lake.publish([])
    train(old)
    scores = "select model_version, auc from model_scores where model = 'day_ahead'"
    assert query(old, scores) == [(first, pytest.approx(0.8339, abs=0.02))]


@pytest.mark.heavy
def test_format_1_is_served_a_report_without_rebuilding_its_gold(old, chromium, command):
    gold = read_manifest(old)["tables"]["fact_flight"]
    with served(old) as url, open_report(chromium, f"{url}/") as page:
        assert page.cards()["Flights"] == f"{FLIGHTS:,}"
        page.view("weather")
        assert "These months have no weather" in page.text("categories")
        page.view("model")
        assert page.cards() == {"Day ahead": "0.834", "Route's late rate": "0.559"}
    assert read_manifest(old)["tables"]["fact_flight"] == gold

    copy = old.root / "copy.html"
    assert command("report", "--home", old.root, "--output", copy).stderr == ""
    assert copy.read_bytes() == old.report.read_bytes()
    command("report", "--home", old.root, "--output", copy, "--from", "2019-02")
    with open_report(chromium, copy.as_uri()) as page:
        assert page.cards()["Flights"] == str(28 * 33)
