"""A user's recent operations, joined to the lake's months as one set of facts."""

from collections.abc import Sequence
from pathlib import Path

from flight_contracts.contract import LATE_MINUTES
from flight_contracts.tables import FACT_FLIGHT, FACT_WEATHER, SILVER_FLIGHTS
from flight_contracts.types import Table
from flight_delays.errors import UserError
from flight_delays.features.facts import HAS_SCHEDULE, Facts, minute
from flight_delays.home import Home
from flight_delays.lake.manifest import periods_at, read_manifest
from flight_delays.lake.reader import published_files, quote, table_query
from flight_delays.prediction.loading import load_operations

_NEIGHBOURS, _STILL_QUIET = 20, 4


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
    own = load_operations(home, flights, weather)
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

    # Facts recall results by their SQL, so they are made anew whenever the table's rows change.
    return Facts.of(facts.db, sorted({*facts.periods, *periods}), query)
