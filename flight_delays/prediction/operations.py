"""A user's recent operations, joined to the lake's months as one set of facts.

They are loaded by the ordinary pipeline, with its checks, into a lake of their own under the
cache. That runs as a separate process, which keeps Spark out of the caller's.
"""

import logging
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from flight_contracts.contract import LATE_MINUTES
from flight_contracts.tables import FACT_FLIGHT, FACT_WEATHER, SILVER_FLIGHTS
from flight_contracts.types import Table
from flight_delays.digest import digest
from flight_delays.errors import UserError
from flight_delays.features.facts import HAS_SCHEDULE, Facts, minute
from flight_delays.home import Home
from flight_delays.lake.manifest import FORMAT_VERSION, periods_at, read_manifest
from flight_delays.lake.reader import published_files, quote, table_query
from flight_delays.landing.survey import scratch_folder, stamp
from flight_delays.pipeline.weather_plan import weather_record

log = logging.getLogger(__name__)

_KEPT_SECONDS = 3600
_NEIGHBOURS, _STILL_QUIET = 20, 4
# Causes of delay are filed weeks later, so their checks must not block.
_CONFIG = "[checks]\nmin_agreement = 0\n"


def inputs_stamp(*paths: Path | None) -> str:
    """Changes when any of the files does."""
    files = []
    for path in filter(None, paths):
        if not path.exists():
            raise UserError(f"{path} does not exist. Name a file or a folder.")
        files += sorted(path.iterdir()) if path.is_dir() else [path]
    return digest(FORMAT_VERSION, [stamp(file.resolve()) for file in files])


def _load(home: Home, flights: Path, weather: Path | None) -> Home:
    folder = home.cache / "operations" / inputs_stamp(flights, weather)
    if folder.exists():
        folder.touch()
        return Home(folder)
    log.info("Loading the operations in %s.", flights)
    for old in folder.parent.glob("*"):
        if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    with scratch_folder(folder.parent) as scratch:
        draft = Home(scratch / "home")
        draft.root.mkdir()
        draft.config.write_text(_CONFIG, "utf-8")
        command = [sys.executable, "-m", "flight_delays", "run", f"--home={draft.root}"]
        command += [f"--source={flights.resolve()}", "--engine=embedded"]
        command += (
            [f"--weather={weather.resolve()}", "--until=gold"] if weather else ["--until=silver"]
        )
        # The caller's Spark session, weather source and webhook are not for this lake.
        foreign = ("SPARK_", "FLIGHT_DELAYS_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            said = (
                done.stdout.partition("\nNext:")[0].strip() or done.stderr.rpartition("Error: ")[2]
            )
            raise UserError(f"The operations in {flights} could not be loaded.\n{said.strip()}")
        manifest = read_manifest(draft)
        records = [weather_record(manifest, period) for period in manifest["months"]]
        if weather and not any("published" in record for record in records):
            why = next((r["failure"] for r in records if "failure" in r), "It has no such reports.")
            raise UserError(
                f"{weather} gave no weather for the operations' airports and days. {why}"
            )
        # Another process may have got there first, with the same result.
        if not folder.exists():
            draft.root.rename(folder)
    return Home(folder)


def _end(facts: Facts, flights: str, stated: int | None) -> int | None:
    """The minute up to which operations are complete: the last departure that is not a stray.

    Later events, such as a long flight's landing, would overstate it. A stated time is believed
    until several more flights have fallen overdue, since all those would be read as delayed.
    """
    found = facts.fetch(
        f"""
        select {minute("sched_dep_utc")} as due, {minute("least(sched_dep_utc, dep_utc)")} as gone,
            dep_utc is not null and avg((dep_utc is not null)::int) over (
                order by sched_dep_utc, dep_utc rows {_NEIGHBOURS} preceding
            ) >= 0.25 as counts
        from ({flights}) where {HAS_SCHEDULE} order by due
        """
    )
    if not found["counts"].any():
        return None
    seen = int(found["gone"][found["counts"]].max())
    overdue = found["due"][found["due"] > seen][_STILL_QUIET:] + LATE_MINUTES
    return seen if stated is None else int(min([stated, *overdue[:1]]))


def with_operations(
    facts: Facts, home: Home, flights: Path, weather: Path | None, stated: int | None
) -> tuple[Facts, int]:
    """Also returns the minute at which they end."""
    own = _load(home, flights, weather)
    manifest, db = read_manifest(own), facts.db
    periods = periods_at(manifest, "silver")
    recent = table_query(SILVER_FLIGHTS, published_files(own, manifest, SILVER_FLIGHTS))
    reports = table_query(FACT_WEATHER, published_files(own, manifest, FACT_WEATHER))
    as_of = _end(facts, recent, stated)
    if as_of is None:
        raise UserError(
            f"Too few flights in {flights} have a scheduled time and a departure delay."
        )
    # What BTS has published of a day stands.
    db.execute(
        f"create table recent_{FACT_FLIGHT.name} as select {', '.join(FACT_FLIGHT.names)} "
        f"from ({recent}) anti join {facts.flights(periods)} using (flight_date)"
    )
    db.execute(f"create table recent_{FACT_WEATHER.name} as {reports}")
    joined = with_table(facts, FACT_FLIGHT, f"recent_{FACT_FLIGHT.name}", periods)
    return with_table(joined, FACT_WEATHER, f"recent_{FACT_WEATHER.name}", periods), as_of


def with_table(facts: Facts, extended: Table, name: str, periods: Sequence[str]) -> Facts:
    """The facts, with the rows of a table in their database added to one of theirs."""

    def query(table: Table, months: Sequence[str]) -> str:
        rows = facts.query(table, months)
        if table is not extended or not months:
            return rows
        more = f"from {name} where period in ({', '.join(map(quote, months))})"
        return f"from ({rows}) union all by name {more}"

    return Facts.of(facts.db, sorted({*facts.periods, *periods}), query)
