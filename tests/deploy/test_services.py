"""The Compose file's own commands, settings and health checks, from an empty volume onwards."""

import re

import pytest

from flight_delays.home import Home
from flight_delays.landing.sources import archive_names
from flight_delays.periods import between
from tests.dagster_ui import finished_runs, wait_for_ui
from tests.deploy.compose import Deployment, resolve
from tests.flights import month_of_flights, write_archive
from tests.report_page import open_report
from tests.support import fingerprints, query

PASSWORD = 'p@ss:/w0rd#?%41 $HOME"é'
MONTHS = between("2019-01", "2019-04")


@pytest.mark.heavy
def test_the_sensor_fills_an_empty_lake_and_keeps_it_up_to_date(
    load, chromium, bts, source, tmp_path
):
    def publish(period, rows):
        bts.files[archive_names(period)[0]] = write_archive(source, period, rows).read_bytes()

    def runs(count):
        ui = deployment.url("webserver")
        return wait_for_ui(lambda: len(done := finished_runs(ui)) == count and done, "the run")

    for period in MONTHS[:3]:
        publish(period, month_of_flights(period, 30))
    settings = f"POSTGRES_PASSWORD='{PASSWORD}'\nFLIGHT_DELAYS_SOURCE={bts.url}\n"
    with Deployment(resolve(tmp_path, settings), tmp_path) as deployment:
        assert deployment.environment("daemon")["PGPASSWORD"] == PASSWORD
        deployment.up()
        home = Home(deployment.home)
        assert runs(1) == ["SUCCESS"]
        assert query(home, "select count(*) from fact_flight") == [(90 * 30,)]
        with open_report(chromium, deployment.url("report") + "/") as report:
            assert report.cards()["Flights"] == "2,700"

        # January loses ten flights, February stays, March comes back corrupt, and April is new.
        publish("2019-01", month_of_flights("2019-01", 30)[10:])
        publish("2019-04", month_of_flights("2019-04", 30))
        march = archive_names("2019-03")[0]
        bts.files[march] = re.sub(b"(?s)(?<=^.{999}).{9}", b"corrupted", bts.files[march])
        with deployment.connect("dagster") as db:
            # A sensor with no record of its last look does not wait out the hour.
            db.execute("delete from jobs where job_type = 'SENSOR'")
            db.execute("delete from instigators where instigator_type = 'SENSOR'")
        load(fresh := Home(tmp_path / "fresh"), source, MONTHS, "features")
        assert runs(2) == ["FAILURE", "SUCCESS"]
        tables = ["bronze_flights", "silver_flights", "fact_flight", "features_day_ahead"]
        assert fingerprints(home, tables) == fingerprints(fresh, tables)
        failed = "select period, check_name from check_results where status = 'failed'"
        assert query(home, failed) == [("2019-03", "archive_crc")]
        assert query(home, "select count(*) from model_scores") == [(4,)]

        by_hand = "flight-delays run --from 2019-02 --to 2019-02 --until landing --force"
        done = deployment.exec("report", *by_hand.split())
        assert done.returncode == 0, done.stderr
        with deployment.connect("dagster") as db:
            assert db.execute("select pipeline_name, status from runs order by id").fetchall() == [
                ("update_months", "SUCCESS"),
                ("update_months", "FAILURE"),
                ("__ephemeral_asset_job__", "SUCCESS"),
            ]
        deployment.connect("live").close()

    assert list(home.root.rglob("*.db")) == []
    written = [*tmp_path.glob("*.log"), *(f for f in home.root.rglob("*") if f.is_file())]
    assert [file for file in written if b"w0rd" in file.read_bytes()] == []
