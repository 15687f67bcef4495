"""A whole lake on S3 and on Azure. Each home stands for a machine of its own."""

import json
import os
import shutil

import pytest

from flight_contracts.tables import FEATURE_TABLES
from flight_delays import Predictor
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.delta import open_table
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.staging import Staged
from flight_delays.lake.vacuum import vacuum
from flight_delays.lake.writer import open_writer
from flight_delays.models import registry
from flight_delays.server import models as server_models
from flight_delays.storage.bucket import StorageError
from tests.flights import as_csv, flight, month_of_flights, write_archive
from tests.support import fingerprints, leaks, query, stored_home

SPARK_TABLES = ("bronze_flights", "silver_flights", "silver_rejects")
FLIGHT = {"date": "2019-09-02", "carrier": "AA", "origin": "JFK", "dest": "ORD", "time": "06:00"}


def test_a_second_machine_extends_the_lake_and_the_first_sees_it(storage, load, source, tmp_path):
    url, local = storage.new_url(), Home(tmp_path / "local")
    first, second = (stored_home(tmp_path / name, url) for name in ("first", "second"))
    write_archive(source, "2019-01", [*month_of_flights("2019-01"), flight(), flight()])
    (more := tmp_path / "more.csv").write_text(as_csv([flight(number=77), flight("2019-02-01")]))

    for one, other in ((first, second), (local, local)):
        assert load(one, source, ["2019-01"]) == {"2019-01": None}
        # Appending needs the archive that the first machine landed.
        assert not any(load(other, more, ["2019-01", "2019-02"], reload="append").values())

    assert query(first, "select count(*) from silver_flights") == [(313,)]
    assert fingerprints(first, SPARK_TABLES) == fingerprints(local, SPARK_TABLES)
    assert sorted(path.name for path in first.root.iterdir()) == [
        "cache",
        "config.toml",
        "writer.lock",
    ]
    assert not list(first.copies.rglob("bronze*"))
    for name in SPARK_TABLES:
        assert open_table(first.table(name)).version() == 2

    with open_writer(second) as lake:
        assert vacuum(lake, 0) >= 3
    assert len(list(first.table("silver_flights").glob("period=2019-01/*"))) == len(
        read_manifest(first)["tables"]["silver_flights"]["files"]["2019-01"]
    )
    assert fingerprints(first, SPARK_TABLES) == fingerprints(local, SPARK_TABLES)


def test_a_lake_copied_to_storage_opens_and_predicts(s3, trained, tmp_path):
    home = stored_home(tmp_path / "reader", s3.new_url())
    for folder in ("lake", "landing", "models"):
        for file in (trained.root / folder).rglob("*.*"):
            (home.stored / file.relative_to(trained.root).as_posix()).upload(file)

    assert fingerprints(home) == fingerprints(trained)
    assert not home.copies.exists()
    assert Predictor(home.root).predict([FLIGHT]) == Predictor(trained.root).predict([FLIGHT])
    assert len(registry.all_cards(home)) == len(registry.all_cards(trained))


@pytest.mark.heavy
def test_the_commands_from_archive_to_report_on_azure(azure, command, source, tmp_path):
    home = stored_home(tmp_path / "first", url := azure.new_url())
    for period in ("2019-01", "2019-02"):
        write_archive(source, period, month_of_flights(period, 33))
    said = command("run", "--home", home.root, "--source", source)
    assert "1,947 flights" in said.stdout
    assert home.report.exists()
    assert not leaks(azure.secrets, home, said)

    shutil.rmtree(home.root)
    other = {"FLIGHT_DELAYS_STORAGE": url, "FLIGHT_DELAYS_HOME": str(tmp_path / "other")}
    again = command("run", "--source", source, "--until", "models", env=other)
    assert "Nothing to do" in again.stdout
    scores = json.loads(command("evaluate", "--format", "json", env=other).stdout)
    assert max(score["auc"] for score in scores) > 0.7
    counted = command("sql", "select count(*) n from fact_flight", "--format", "csv", env=other)
    assert counted.stdout.split() == ["n", "1947"]


def test_a_copy_lasts_as_long_as_its_file(s3, home):
    home = home.with_storage(s3.new_url())
    table = FEATURE_TABLES["planning"]
    with open_writer(home) as lake:
        for weekday in (1, 2):
            lake.publish(
                [Staged(lake.staging, table, "2019-01").write_rows([{"weekday": weekday}])]
            )
        for copy in home.copies.rglob("*.parquet"):
            os.utime(copy, (0, 0))
        for days, left in ((7, 2), (0, 1)):
            vacuum(lake, days)
            assert len(list(home.copies.rglob("*.parquet"))) == left


def test_serve_rides_out_an_outage(trained, monkeypatch):
    def out_of_reach(_file):
        raise StorageError("out of reach")

    current = server_models.CurrentModels(trained, None, None)
    with monkeypatch.context() as patch:
        patch.setattr(server_models, "file_version", out_of_reach)
        with pytest.raises(UserError, match="out of reach"), current.hold():
            pass
    with current.hold() as warm:
        monkeypatch.setattr(server_models, "file_version", out_of_reach)
    with current.hold() as still:
        assert still is warm


def test_wrong_credentials_and_a_missing_bucket_are_named(storage, home, monkeypatch):
    with pytest.raises(UserError, match="absent does not exist"):
        read_manifest(home.with_storage(storage.root.replace("flights", "absent")))
    secret = storage.secrets[-1]
    for name, value in storage.environment.items():
        monkeypatch.setenv(name, value.replace(secret, secret[::-1]))
    with pytest.raises(
        UserError, match=r"cannot be used \((Signature|Authoriz|Authentic)"
    ) as error:
        read_manifest(home.with_storage(storage.root))
    assert secret[::-1] not in str(error.value)
