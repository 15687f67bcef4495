"""Ways to look at a lake, and to start commands."""

import os
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, contextmanager

import pytest

from flight_contracts.tables import TABLES
from flight_delays import connect
from flight_delays.home import Home
from flight_delays.lake.reader import fetch_dicts
from flight_delays.lake.writer import open_writer
from flight_delays.pipeline.model import refresh_models
from flight_delays.settings import Settings

_WHEN_AND_WHO = ("_landed_at", "_run_id", "_checked_at")


def need(found, what):
    """Skips on a user's machine. CI has everything, so there a missing part is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def query(home, sql):
    with connect(home.root) as db:
        return db.sql(sql).fetchall()


def records(home, sql):
    with connect(home.root) as db:
        return fetch_dicts(db, sql)


def checks(home, period):
    rows = records(home, f"from check_results where period = '{period}'")
    return {row["check_name"]: row for row in rows}


def fingerprints(home, names=tuple(name for name in TABLES if name != "check_history")):
    """Each table's row count and a hash of its rows, leaving out when and by which run."""
    sums = {}
    with connect(home.root) as db:
        for name in names:
            columns = ", ".join(c for c in TABLES[name].names if c not in _WHEN_AND_WHO)
            sums[name] = db.sql(f"select count(*), sum(hash({columns})) from {name}").fetchall()[0]
    return sums


def stored_home(folder, url):
    """A home whose lake is in object storage."""
    folder.mkdir()
    (folder / "config.toml").write_text(f'storage = "{url}"\n')
    return Home.find(folder)


def leaks(secrets, home, done, *folders):
    """Where any of the secrets shows: a command's output, the home, its storage or the folders."""
    files = [f for folder in (home.root, *folders) for f in folder.rglob("*") if f.is_file()]
    if home.bucket:
        files += [home.manifest, home.lease, *home.stored.glob("lake/*/_delta_log/*.json")]
    texts = {str(file): file.read_bytes() for file in files}
    texts["output"] = (done.stdout + done.stderr).encode()
    # Dagster stores its snapshots of jobs compressed.
    for runs in home.dagster.rglob("runs.db"):
        with closing(sqlite3.connect(runs)) as db:
            snapshots = db.execute("select snapshot_body from snapshots").fetchall()
        texts["snapshots"] = b"".join(zlib.decompress(body) for (body,) in snapshots)
    return [place for place, text in texts.items() if any(s.encode() in text for s in secrets)]


def train(home, force=False, **settings):
    with open_writer(home) as lake:
        return refresh_models(lake, Settings(**settings), "test", force)


@contextmanager
def served(home, *options):
    """Runs `serve` on a free port of loopback, and gives its address."""
    words = ["-m", "flight_delays", "serve", "--port", "0", "--home", str(home.root), *options]
    settings = {"stdout": subprocess.PIPE, "text": True, "env": clean_environment()}
    with subprocess.Popen([sys.executable, *words], **settings) as server:
        try:
            yield server.stdout.readline().split()[2].rstrip(",")
        finally:
            server.terminate()


def clean_environment():
    """The tests' own engine marks this process as a Spark Connect client. Commands start afresh."""
    return {name: value for name, value in os.environ.items() if not name.startswith("SPARK_")}
