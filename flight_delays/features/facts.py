"""What features are made from: gold's tables, as queries over chosen months."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import duckdb

from flight_contracts.tables import FACT_FLIGHT
from flight_contracts.types import Table
from flight_delays.features.ledger import NEVER, Columns, joined
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest, periods_at
from flight_delays.lake.reader import published_files, table_query

# A recovered schedule exists only for flights that flew, so using it would leak that they did.
HAS_SCHEDULE = "not schedule_unknown and sched_dep_utc is not null"
# A flight with no number is recognised by its time.
NUMBER = "coalesce(flight_number, -1 - sched_dep_hhmm)"


def minute(instant: str) -> str:
    return f"(epoch_us({instant}) // 60000000)::int"


def days(date: str) -> str:
    return f"({date} - date '1970-01-01')::int"


def clock_minutes(hhmm: str) -> str:
    return f"({hhmm} // 100 * 60 + {hhmm} % 100)"


def _known(instant: str, *not_before: str) -> str:
    return f"if({instant} is null, {NEVER}, greatest({minute(instant)}, {', '.join(not_before)}))"


# When each outcome counts as known. A flight recorded as leaving hours early is a mistyped late
# one, so none counts before its scheduled time. BTS does not say when a flight was cancelled, so
# a cancelled one is simply a flight that has not left.
DEPARTED = _known("dep_utc", minute("sched_dep_utc"))
TOOK_OFF = _known("wheels_off_utc", DEPARTED)
ARRIVED = _known(
    "if(arr_delay is not null, arr_utc, null)", DEPARTED, f"{minute('sched_arr_utc')} + arr_delay"
)
STEPS_KNOWN = {"departed": DEPARTED, "took_off": TOOK_OFF, "arrived": ARRIVED}
LABEL_KNOWN = {"dep_del15": DEPARTED, "arr_del15": ARRIVED}

# Enough for the months behind two that are built at once, and behind their proofs.
_SUMMARIES_KEPT = 64

Query = Callable[[Table, Sequence[str]], str]
"""SQL for a table's rows of some months."""


@dataclass(frozen=True)
class Facts:
    db: duckdb.DuckDBPyConnection
    periods: Sequence[str]
    """The months that have flights, in order."""
    query: Query
    recall: Callable[[str], Columns]
    """As `fetch`, but the same SQL is run once. The rows that it reads must never change."""

    @classmethod
    def of(cls, db: duckdb.DuckDBPyConnection, periods: Sequence[str], query: Query) -> "Facts":
        return cls(db, periods, query, lru_cache(_SUMMARIES_KEPT)(partial(_fetch, db)))

    def flights(self, periods: Sequence[str]) -> str:
        return f"({self.query(FACT_FLIGHT, periods)})"

    def between(self, first: str, last: str) -> list[str]:
        return [period for period in self.periods if first <= period <= last]

    def fetch(self, query: str) -> Columns:
        """A null becomes NaN, so the query must leave none in a column that is to stay whole."""
        return _fetch(self.db, query)

    def summaries(self, summary: Callable[[str, str], str], periods: Sequence[str]) -> Columns:
        """Each month's rows of a query, which is given the month and SQL for its flights.

        A month is summed up once, however many later ones look back on it.
        """
        queries = [summary(period, self.flights([period])) for period in periods]
        return joined([*map(self.recall, queries or [summary("1970-01", self.flights([]))])])


def _fetch(db: duckdb.DuckDBPyConnection, query: str) -> Columns:
    with db.cursor() as cursor:
        rows = cursor.sql(query).to_arrow_table()
    return {name: rows[name].to_numpy() for name in rows.column_names}


def lake_facts(db: duckdb.DuckDBPyConnection, home: Home, manifest: Manifest) -> Facts:
    def query(table: Table, periods: Sequence[str]) -> str:
        return table_query(table, published_files(home, manifest, table, periods))

    return Facts.of(db, periods_at(manifest, "gold"), query)
