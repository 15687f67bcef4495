"""What a long backfill meets, each on real processes."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from flight_delays import connect
from flight_delays.home import Home
from flight_delays.lake.writer import open_writer
from flight_delays.landing.sources import archive_names
from flight_delays.periods import between
from tests.dagster_ui import dagster_ui, finished_runs, graphql, wait_for_ui
from tests.flights import as_csv, as_zip, month_of_flights, write_archive
from tests.support import clean_environment, fingerprints, need, query

MONTHS = "select period, count(*) from {} group by all order by all"
DATA = ["bronze_flights", "silver_flights"]


def start(*words):
    return subprocess.Popen(
        [sys.executable, "-m", "flight_delays", *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=clean_environment(),
        start_new_session=True,
    )


def read_until(process, words):
    assert any(words in line for line in process.stdout), f"it ended without saying {words!r}"


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    mounted = shutil.which("mount") and not subprocess.run(mount, capture_output=True).returncode
    need(mounted, "the right to mount a small tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.heavy
def test_a_full_disk(command, load, source, small_disk):
    home = Home(small_disk / "home")
    options = ["--home", home.root, "--source", source, "--until", "silver"]
    write_archive(source, "2019-01")
    command("run", *options)
    before = fingerprints(home, DATA)
    write_archive(source, "2019-02", month_of_flights("2019-02", 600))

    filler = small_disk / "filler"
    for free in (0, 4_000_000):
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - free))
        assert "The disk is full" in command("run", *options, code=1).stderr, free
        assert fingerprints(home, DATA) == before
        filler.unlink()

    command("run", *options)
    assert query(home, MONTHS.format("silver_flights")) == [("2019-01", 310), ("2019-02", 16_800)]


def test_a_read_only_home_can_be_read_and_says_why_it_cannot_be_loaded(
    command, load, source, small_disk
):
    home = Home(small_disk / "home")
    write_archive(source, "2019-01")
    load(home, source, ["2019-01"])
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    assert (
        "310" in command("sql", "select count(*) from silver_flights", "--home", home.root).stdout
    )
    assert "2019-01" in command("status", "--home", home.root).stdout
    assert (
        "The home is read-only"
        in command("run", "--home", home.root, "--source", source, code=1).stderr
    )


@pytest.mark.heavy
def test_ctrl_c_at_each_stage(command, home, bts):
    for period in between("2019-01", "2019-03"):
        bts.files[archive_names(period)[0]] = as_zip(as_csv(month_of_flights(period)))
    bts.faults[archive_names("2019-01")[0]] = [503] * 3
    options = ["run", "--home", home.root, "--source", bts.url, "--until", "gold"]
    for moment in ("Trying again", "silver checked", "with dbt"):
        process = start(*options)
        read_until(process, moment)
        os.killpg(process.pid, signal.SIGINT)
        try:
            said = process.communicate(timeout=60)[0]
        finally:
            process.kill()
        assert process.returncode != 0, moment
        assert "The run was stopped" in said, moment
        assert "Traceback" not in said, moment
        assert not home.manifest.exists(), moment
        bts.faults.clear()

    command(*options)
    assert query(home, "select count(*) from fact_flight") == [(900,)]


BACKFILL = """
mutation($months: [String!], $assets: [AssetKeyInput!]) {
  launchPartitionBackfill(backfillParams: {partitionNames: $months, assetSelection: $assets}) {
    __typename
  }
}"""


@pytest.mark.heavy
def test_two_runs_and_a_backfill_at_once_with_a_reader_throughout(load, source, tmp_path):
    home = Home(tmp_path / "mes vols d'été")
    for period in between("2019-01", "2019-07"):
        write_archive(source, period)
    load(home, source, ["2019-01"], "gold")
    reader, finished = connect(home.root), threading.Event()

    def keep_reading():
        moments = set()
        while not finished.wait(0.5):
            assert reader.sql(MONTHS.format("fact_flight")).fetchall() == [("2019-01", 310)]
            with connect(home.root) as db:
                bronze, facts = (
                    db.sql(MONTHS.format(t)).fetchall() for t in ("bronze_flights", "fact_flight")
                )
            assert bronze == facts
            moments.add(len(facts))
        return moments

    assets = [{"path": [name]} for name in ("flight_archive", *DATA, "fact_flight")]
    options = ["run", "--home", home.root, "--source", source, "--until", "gold"]
    with dagster_ui(home, "--source", source) as url, ThreadPoolExecutor(1) as pool:
        reading = pool.submit(keep_reading)
        try:
            with open_writer(home):
                runs = [
                    start(*options, "--to", "2019-03", "--force"),
                    start(*options, "--from", "2019-03", "--to", "2019-05"),
                ]
                launched = graphql(
                    url, BACKFILL, months=between("2019-05", "2019-07"), assets=assets
                )
                assert launched["launchPartitionBackfill"]["__typename"] == "LaunchBackfillSuccess"
                for process in runs:
                    read_until(process, "Another run is writing")
                wait_for_ui(lambda: len(list(home.running.glob("*-*"))) == 3, "all three to wait")
            assert [process.wait(600) for process in runs] == [0, 0]
            wait_for_ui(lambda: len(finished_runs(url)) == 3, "the backfill")
            assert finished_runs(url) == ["SUCCESS"] * 3
        finally:
            finished.set()
        assert len(reading.result()) > 2
    assert query(home, "select count(*), count(distinct period) from fact_flight") == [(2120, 7)]
