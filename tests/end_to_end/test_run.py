"""One lake, taken through a user's first days by the real command."""

import json

import dagster as dg

from flight_contracts.tables import TABLES
from flight_contracts.weather import WEATHER_TABLES
from flight_delays.cli.status import read_status
from flight_delays.lake.manifest import read_manifest
from tests.flights import month_of_flights, write_archive
from tests.support import fingerprints, query


def test_a_lake_grows_month_by_month(command, load, home, source):
    def run(*words, **options):
        return command("run", "--home", home.root, "--source", source, *words, **options)

    write_archive(source, "2019-02", month_of_flights("2019-02", 30))
    write_archive(source, "2019-04", [])
    first = run(code=1)
    assert "2019-02  landing, bronze, silver checked" in first.stderr
    assert "840 rows: 840 flights, 0 set aside." in first.stdout
    assert "No model was trained: the train period has" in first.stdout
    assert "2019-04 in bronze" in first.stdout
    statuses = json.loads(command("status", "--home", home.root, "--format", "json").stdout)
    assert [(m["period"], m["steps"]["bronze"], m["flights"]) for m in statuses["months"]] == [
        ("2019-02", "ok", 840),
        ("2019-04", "failed", 0),
    ]
    with dg.DagsterInstance.from_config(str(home.dagster)) as instance:
        assert instance.get_materialized_partitions(dg.AssetKey("fact_flight")) == {"2019-02"}
        assert [r.status for r in instance.get_runs()] == [dg.DagsterRunStatus.FAILURE]

    # An earlier month adds exactly its rows, and gives the later one's features their history.
    next(source.glob("*_4.zip")).unlink()
    february = "select sum(hash(f)) from fact_flight f where period = '2019-02'"
    no_history = (
        "select count_if(carrier_late_rate_all is null) from features_day_ahead "
        "where period = '2019-02'"
    )
    facts, [(blind,)] = query(home, february), query(home, no_history)
    write_archive(source, "2019-01", month_of_flights("2019-01", 80))
    assert "day_ahead" in run("--to", "2019-01", env={"TZ": "America/Anchorage"}).stdout
    assert query(home, "select count(*) from fact_flight") == [(840 + 31 * 80,)]
    assert query(home, february) == facts
    assert (blind > 0, query(home, no_history)) == (True, [(0,)])

    manifest = read_manifest(home)
    assert run().stdout.startswith("Nothing to do.")
    assert read_manifest(home) == manifest

    assert read_status(home)["model"] == "ok"
    tables = fingerprints(home)
    run("--force", env={"TZ": "Asia/Kolkata"})
    assert fingerprints(home) == tables
    after = read_manifest(home)["tables"]
    assert set(after) == set(TABLES) - {table.name for table in WEATHER_TABLES}
    assert all(after[name]["version"] > manifest["tables"][name]["version"] for name in after)

    write_archive(source, "2019-02", month_of_flights("2019-02", 30)[1:])
    load(home, source, ["2019-02"], "gold")
    assert "These scores are stale" in command("evaluate", "--home", home.root).stderr
