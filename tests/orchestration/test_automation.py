from datetime import date

import dagster as dg
import pytest

from flight_delays.checks.freshness import freshness
from flight_delays.lake.manifest import read_manifest
from flight_delays.landing.sources import archive_names
from flight_delays.orchestration.automation import new_months
from flight_delays.orchestration.definitions import build_definitions
from flight_delays.orchestration.resources import Lakehouse
from flight_delays.orchestration.specs import FRESHNESS
from flight_delays.periods import between
from flight_delays.pipeline import watch
from flight_delays.pipeline.first_load import FIRST_MONTHS_VARIABLE
from flight_delays.settings import Settings, load_settings
from tests.flights import as_csv, as_zip, month_of_flights, write_archive
from tests.support import checks, query


def publish(bts, *periods, rows=None):
    for period in periods:
        bts.files[archive_names(period)[0]] = as_zip(as_csv(rows or month_of_flights(period, 2)))


def asked_for(request):
    return request.run_config["ops"]["bring_up_to_date"]["config"]["months"]


def test_what_the_sensor_asks_for(load, home, source, bts, monkeypatch):
    lakehouse = Lakehouse(home, load_settings(home, source=bts.url))
    repository = build_definitions(lakehouse).get_repository_def()

    def tick():
        with dg.build_sensor_context(
            dg.DagsterInstance.ephemeral(),
            repository_def=repository,
            resources={"lakehouse": lakehouse},
        ) as context:
            return new_months.evaluate_tick(context)

    publish(bts, *between("2018-01", "2019-03"))
    assert "The lake is empty" in tick().skip_message
    assert bts.requests == []
    assert new_months.default_status == dg.DefaultSensorStatus.STOPPED
    monkeypatch.setenv(FIRST_MONTHS_VARIABLE, "2")
    (first,) = tick().run_requests
    assert (asked_for(first), first.run_key) == (["2019-02", "2019-03"], None)

    write_archive(source, "2019-01")
    load(home, source, ["2019-01"])
    load(home, bts.url, ["2019-02", "2019-03"])
    load(home, source, between("2019-01", "2019-03"), steps=["gold"])
    assert tick().skip_message == "Nothing is new."

    # January came from a folder, so the server's January is none of the sensor's business.
    publish(bts, "2019-04")
    publish(bts, "2019-01", "2019-02", rows=month_of_flights("2019-02", 3))
    (request,) = tick().run_requests
    assert asked_for(request) == ["2019-02", "2019-04"]
    assert tick().run_requests[0].run_key == request.run_key

    monkeypatch.setattr(watch, "MONTHS_PER_LOOK", 1)
    looks = [watch.find_news(home, Settings(source=bts.url), c) for c in ("", "2019-02", "2019-03")]
    assert [look.cursor for look in looks] == ["2019-02", "2019-03", "2019-02"]
    monkeypatch.undo()

    publish(bts, *between("2019-04", "2020-04"))
    assert asked_for(tick().run_requests[0]) == ["2019-02"]

    # Neither a refused local file nor a later month makes it lose sight of one.
    bts.files = {name: body for name, body in bts.files.items() if "_2020_" not in name}
    write_archive(source, "2019-02", month_of_flights("2019-02", 1, seed=9))
    assert load(home, source, ["2019-02"])["2019-02"]
    bts.faults[archive_names("2018-12")[0]] = [403]
    assert load(home, bts.url, ["2018-12"])["2018-12"]
    assert asked_for(tick().run_requests[0])[:3] == ["2018-12", "2019-02", "2019-04"]

    # The lake is years behind today, though every row in it is valid.
    with dg.DagsterInstance.ephemeral() as instance:
        assert repository.get_job("upkeep").execute_in_process(instance=instance).success
        result = instance.get_latest_asset_check_evaluation_record(FRESHNESS).evaluation
    assert not result.passed
    assert "The newest month is 2019-03. 2019-04 is overdue" in result.description
    assert "failed" not in {row["status"] for row in checks(home, "2019-03").values()}
    assert "vacuumed_at" in read_manifest(home)


def test_a_new_validator_on_the_same_bytes_rebuilds_nothing(load, home, bts):
    publish(bts, "2019-01")
    load(home, bts.url, ["2019-01"])
    bts.generation += 1
    load(home, bts.url, ["2019-01"])
    assert [method for method, _, _ in bts.requests] == ["GET", "HEAD", "GET"]
    assert read_manifest(home)["tables"]["bronze_flights"]["version"] == 1
    assert query(home, "select count(*) from silver_flights") == [(62,)]


@pytest.mark.parametrize(
    ("today", "overdue"), [(date(2026, 11, 14), False), (date(2026, 11, 15), True)]
)
def test_a_month_is_overdue_75_days_after_it_ends(today, overdue):
    manifest = {"months": {"2026-07": {"versions": {"gold": "v"}}}}
    assert freshness(manifest, 75, today).overdue == overdue
