"""kill -9 at seeded points of a backfill that reloads two months and adds a third."""

import os
import random
import shutil
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dagster as dg
import pytest
from deltalake import DeltaTable

from flight_contracts.tables import TABLES
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from tests.flights import month_of_flights, write_archive
from tests.support import clean_environment, fingerprints, query

pytestmark = pytest.mark.heavy

MONTHS = ["2019-01", "2019-02", "2019-03"]
LAYERS = ["bronze_flights", "silver_flights", "fact_flight", "fact_delay_attribution", "dim_date"]
COMPARED = [name for name in TABLES if name != "check_results"]
# `make test-kills` asks for 30.
KILLS = int(os.environ.get("KILLS", 3))


def run(point, home, source):
    script = Path(__file__).with_name("killed.py")
    words = [
        script,
        point,
        home.root,
        "run",
        "--home",
        home.root,
        "--source",
        source,
        "--until",
        "features",
    ]
    return subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, text=True, env=clean_environment()
    )


def test_readers_see_whole_months_and_a_rerun_converges(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for folder, periods, per_day in ((old, MONTHS[:2], 2), (new, MONTHS, 3)):
        folder.mkdir()
        for period in periods:
            rows = month_of_flights(period, 2) + month_of_flights(period, per_day, 1)[2::3] * (
                per_day - 2
            )
            write_archive(folder, period, rows)
    start, clean = Home(tmp_path / "start"), Home(tmp_path / "clean")
    assert run(0, start, old).returncode == 0
    shutil.copytree(start.root, clean.root)
    changes = [line for line in run(0, clean, new).stdout.splitlines() if line.startswith("change")]
    before, after = fingerprints(start, LAYERS), fingerprints(clean, LAYERS)
    whole_months = [
        *query(start, "select period, count(*) from fact_flight group by all"),
        *query(clean, "select period, count(*) from fact_flight group by all"),
    ]

    # Most changes make staging folders. Two kills in three are aimed at the commits instead.
    commits = [n for n, line in enumerate(changes, 1) if "os.rename" in line and "/lake/" in line]
    others = [n for n in range(1, commits[-1]) if n not in commits]
    chance = random.Random(3)
    # One always falls after the facts are committed, and before the manifest names them.
    facts = next(n for n in commits if "/lake/fact_flight/" in changes[n - 1])
    torn = next(n for n in commits if n > facts and "manifest" in changes[n - 1])
    aimed = chance.sample([n for n in commits[:-1] if n != torn], KILLS * 2 // 3 - 2)
    points = sorted([torn, *aimed, commits[-1], *chance.sample(others, KILLS // 3)])

    def kill_and_look(point):
        home = Home(tmp_path / f"killed-{point:03}")
        shutil.copytree(start.root, home.root)
        assert run(point, home, new).returncode == -signal.SIGKILL, changes[point - 1]
        seen = fingerprints(home, LAYERS)
        assert seen in (before, after), changes[point - 1]
        outside = DeltaTable(home.table("fact_flight")).to_pyarrow_table(engine="datafusion")
        assert set(Counter(outside["period"].to_pylist()).items()) <= set(whole_months)

        rerun = run(0, home, new)
        assert rerun.returncode == 0, rerun.stderr
        assert fingerprints(home, COMPARED) == fingerprints(clean, COMPARED), changes[point - 1]
        for name, record in read_manifest(home)["tables"].items():
            assert DeltaTable(home.table(name)).version() == record["version"]
        with dg.DagsterInstance.from_config(str(home.dagster)) as instance:
            assert all(run.is_finished for run in instance.get_runs()), changes[point - 1]
        return seen == after

    with ThreadPoolExecutor(2) as pool:
        was_published = set(pool.map(kill_and_look, points))
    assert was_published == {False, True}
