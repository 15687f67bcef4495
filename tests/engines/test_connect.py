"""A real Spark Connect server, on real files from 1987 to 2026."""

import secrets
import shutil
import tarfile

import pytest
from pyspark.sql import SparkSession

from flight_delays.home import Home
from tests.servers.spark import serve_connect
from tests.support import fingerprints, leaks, query

TABLES = ("bronze_flights", "silver_flights", "silver_rejects", "check_results")
# No tails; schedules of 0000; bytes that are not UTF-8; causes and diversion detail.
ERAS = ("1987-10", "1995-08", "2001-09", "2008-03")
ODD = {"2023-01": "resaved/excel_2023_01.csv", "2026-01": "layouts/form_marketing_2026_01.csv"}


@pytest.mark.heavy
def test_eras_and_odd_files_give_the_embedded_engines_rows(
    java, shared_data, command, load, home, source, tmp_path
):
    with tarfile.open(shared_data / "bts" / "eras.tar.xz") as packed:
        wanted = {f"eras/ontime_{period.replace('-', '_')}.csv" for period in ERAS}
        for member in packed:
            if member.name in wanted:
                (source / member.name[5:]).write_bytes(packed.extractfile(member).read())
    for name in ODD.values():
        shutil.copy(shared_data / "bts" / name, source)
    plain, token = Home(tmp_path / "plain"), secrets.token_hex(12)
    assert not any(load(plain, source, [*ERAS, *ODD]).values())

    with serve_connect(tmp_path, token) as url:
        options = ["--home", home.root, "--source", source, "--until", "silver"]
        refused = command("run", *options, "--spark-url", f"{url}0", code=1)
        said = command("run", *options, "--spark-url", url)
        # As docs/deploy.md registers a table.
        spark = SparkSession.builder.remote(url).create()
        spark.sql(f"create table registered using delta location '{home.table('silver_flights')}'")
        registered = spark.table("registered").count()
        spark.client.close()

    assert "Check its address and token" in refused.stderr
    assert query(home, "select count(distinct period) from silver_flights") == [(6,)]
    assert query(home, "select count(*) from silver_flights") == [(registered,)]
    assert fingerprints(home, TABLES) == fingerprints(plain, TABLES)
    assert not leaks([token], home, said) + leaks([token], home, refused)
