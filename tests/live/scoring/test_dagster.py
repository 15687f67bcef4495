import os
import subprocess
import sys

import dagster as dg
import pytest

from flight_delays.home import DATABASE_VARIABLE
from flight_delays.orchestration import live_assets
from flight_delays.orchestration.definitions import build_definitions
from flight_delays.orchestration.resources import Lakehouse
from tests.live.scoring.rows import at, event, position, record, watch
from tests.servers.opensky import CREDENTIALS, serve_opensky
from tests.support import clean_environment

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@pytest.fixture
def definitions(live_database, home):
    return build_definitions(Lakehouse(home))


@pytest.fixture
def opensky(monkeypatch):
    with serve_opensky() as server:
        given = server.environment | CREDENTIALS | {"FLIGHT_DELAYS_LIVE_AIRPORTS": "JFK"}
        for name, value in given.items():
            monkeypatch.setenv(name, value)
        yield server


def run(definitions, job, day=None):
    job = definitions.resolve_job_def(job)
    return job.execute_in_process(QUIET, partition_key=day, raise_on_error=False)


def made(result):
    return {event.asset_key.path[-1] for event in result.get_asset_materialization_events()}


def failure(result):
    (step,) = result.get_step_failure_events()
    return step.step_failure_data.user_failure_data.description


def test_the_live_assets_join_the_graph_and_start_by_themselves(definitions):
    dg.Definitions.validate_loadable(definitions)
    specs = {s.key.path[1]: s for s in definitions.resolve_all_asset_specs() if s.key.path[1:]}
    assert len(specs) == 9 and all(spec.description for spec in specs.values())
    read = {dep.asset_key.path[1] for dep in specs["mart_detection_score"].deps}
    assert read == {"events", "polls", "reference_arrivals"}
    monthly = definitions.resolve_job_def("update_months").asset_layer.executable_asset_keys
    assert dg.AssetKey("fact_flight") in monthly and not any(key.path[1:] for key in monthly)
    own = [*definitions.schedules, *definitions.sensors]
    assert {each.name for each in own if each.default_status.name == "RUNNING"} == {
        "daily_upkeep",
        "hourly_scores",
        "daily_reference",
        "nightly_backup",
        "live_silence",
    }
    context = dg.build_schedule_context(
        scheduled_execution_time=at(11, "08:00"), repository_def=definitions.get_repository_def()
    )
    tick = definitions.resolve_schedule_def("daily_reference").evaluate_tick(context)
    assert [r.partition_key for r in tick.run_requests] == [f"2025-03-{d:02}" for d in (8, 9, 10)]


def test_an_empty_reply_is_not_materialized_and_a_refusal_stops_no_other_airport(
    definitions, db, opensky, monkeypatch
):
    result = run(definitions, "live_reference", "2025-03-10")
    assert result.success and made(result) == set()
    opensky.arrivals = [record("a", at(10), code) for code in ("KJFK", "KLGA")]
    opensky.faults = [503]
    monkeypatch.setenv("FLIGHT_DELAYS_LIVE_AIRPORTS", "JFK LGA")
    result = run(definitions, "live_reference", "2025-03-10")
    assert failure(result) == "KJFK: OpenSky answered with HTTP 503."
    assert db.execute("select airport from reference_arrivals").fetchall() == [("KLGA",)]


def test_the_nightly_job_dumps_and_the_sensor_reports(definitions, home):
    assert run(definitions, "live_backup").success
    assert len(list(home.root.glob("live/backups/*.dump"))) == 1
    resources = {"lakehouse": Lakehouse(home)}
    context = dg.build_sensor_context(instance=dg.DagsterInstance.ephemeral(), resources=resources)
    tick = definitions.resolve_sensor_def("live_silence").evaluate_tick(context)
    assert tick.skip_message.startswith("No position has arrived yet.")


@pytest.mark.heavy
def test_stale_sources_are_scored_and_a_failed_test_publishes_nothing(
    definitions, db, opensky, monkeypatch
):
    def scores():
        return db.execute("select detected, precision, recall from mart_detection_score").fetchall()

    watch(db, at(10), at(11))
    position(db, "a", db.execute("select now()").fetchone()[0])
    for name in "abc":
        event(db, name, at(10, "12:00"))
    first = run(definitions, "live_scores")
    assert first.success and len(made(first)) == 3
    assert len(first.get_asset_observation_events()) == 5
    checks = first.get_asset_check_evaluations()
    assert len(checks) == 13
    assert {c.asset_key.path[1]: c.severity.name for c in checks if not c.passed} == {
        "polls": "ERROR",
        "events": "WARN",
        "observations": "WARN",
        "reference_arrivals": "WARN",
    }
    assert scores() == [(3, None, None)]

    # Freshness has been seen to work, and each call of dbt takes seconds.
    marts = [dg.AssetKey(["live", name]) for name in made(first)]
    job = definitions.resolve_job_def("live_scores").get_subset(asset_selection=set(marts))

    # Long after, the list lands, and a replay withdraws one event and repeats another.
    opensky.arrivals = [record(name, at(10, "12:05")) for name in "axyz"]
    assert made(run(definitions, "live_reference", "2025-03-10")) == {"reference_arrivals"}
    db.execute(
        "delete from events where icao24 = 'c'; alter table events drop constraint events_pkey"
    )
    db.execute("insert into events select * from events where icao24 = 'b'")
    second = job.execute_in_process(QUIET, raise_on_error=False)
    failed = {c.check_name for c in second.get_asset_check_evaluations() if not c.passed}
    assert "each_detection_is_used_once" in failed and "Nothing was published" in failure(second)
    assert (made(second), scores()) == (set(), [(3, None, None)])

    db.execute("delete from events where ctid = (select max(ctid) from events where icao24 = 'b')")
    build = live_assets.run_dbt

    def build_while_the_stream_writes(*args, **options):
        event(db, "meanwhile", at(10, "13:00"))
        return build(*args, **options)

    monkeypatch.setattr(live_assets, "run_dbt", build_while_the_stream_writes)
    assert job.execute_in_process(QUIET).success
    assert scores() == [(2, 0.5, 0.25)]
    assert db.execute("select count(*) from mart_arrival_match").fetchone() == (5,)
    assert db.execute("select day_utc from changed_days").fetchall() == [(at(10).date(),)]


SWITCH = f"""
import os, sys
import uvicorn
from flight_delays.cli.serve import serve
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.orchestration import launch
from flight_delays.orchestration.definitions import defs

uvicorn.Server.run = lambda *_: None
starts = [defs, lambda: serve(Home.find(None), "127.0.0.1", 0, [], True, None, None)]
for start in starts:
    start()
print([m for m in sys.modules if m.startswith(("flight_delays.live", "psycopg", "confluent"))])

os.environ["{DATABASE_VARIABLE}"], sys.modules["psycopg"] = "unused", None
for start in starts:
    try:
        start()
    except UserError as error:
        print(error)
"""


@pytest.mark.heavy
def test_switched_off_nothing_live_is_imported_and_switched_on_the_extra_is_named():
    assert DATABASE_VARIABLE not in os.environ
    printed = subprocess.check_output([sys.executable, "-c", SWITCH], env=clean_environment())
    _serving, imported, *errors = printed.decode().splitlines()
    assert imported == "[]"
    assert ["needs the live extra" in error for error in errors] == [True, True]
