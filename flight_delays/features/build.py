"""Builds one month of day_ahead features from published gold."""

import duckdb

from flight_contracts.contract import CUTOFF_HOURS, LABEL, SCHEDULE_COLUMNS
from flight_contracts.tables import DIM_DATE, FACT_FLIGHT, MART_ROUTE_MONTH
from flight_delays.checks.results import Finding, same_count
from flight_delays.features.guard import check_columns
from flight_delays.features.query import feature_query
from flight_delays.lake.manifest import periods_at
from flight_delays.lake.reader import create_view, open_duckdb
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.periods import between, shift

MODEL = "day_ahead"

# Enough to hold the 90-day window. Older months are read from their totals, so that the work
# for a month stays level as history grows.
_RECENT_MONTHS = 4

# A flight's label is known when it leaves. One recorded as leaving hours early is a mistyped
# late one, so none counts before its scheduled time.
_OUTCOMES = f"""
create view outcomes as
select
    carrier_dot_id, origin_airport_id, dest_airport_id,
    epoch(greatest(sched_dep_utc, dep_utc))::bigint // 86400 as known_day,
    1 as departures, {LABEL} as late_departures
from fact_flight
where {LABEL} is not null and dep_utc is not null
union all
select carrier_dot_id, origin_airport_id, dest_airport_id, 0, departures, late_departures
from mart_route_month
where departures > 0
"""


def build_features(lake: LakeWriter, staged: Staged) -> list[Finding]:
    with open_duckdb(lake.staging) as db:
        _create_inputs(db, lake, staged.period)
        query = feature_query(MODEL)
        guard = check_columns(MODEL, db.sql(query).columns)
        if guard.failed:
            return [guard]
        # Sorted, so that training reads the same rows in the same order every time.
        staged.write_query(db, f"from ({query}) order by all")
        (flights,) = db.sql("select count(*) from schedule").fetchall()[0]
    return [guard, same_count("one_row_per_flight", flights, staged.rows())]


def _create_inputs(db: duckdb.DuckDBPyConnection, lake: LakeWriter, period: str) -> None:
    recent = between(shift(period, -_RECENT_MONTHS), period)
    older = [month for month in periods_at(lake.manifest, "gold") if month < recent[0]]
    create_view(db, FACT_FLIGHT, lake.files(FACT_FLIGHT, recent))
    create_view(db, MART_ROUTE_MONTH, lake.files(MART_ROUTE_MONTH, older))
    create_view(db, DIM_DATE, lake.files(DIM_DATE))
    db.execute(_OUTCOMES)
    # A recovered schedule exists only for flights that flew, so counting it would leak that.
    columns = [name for name in SCHEDULE_COLUMNS if name in FACT_FLIGHT.names]
    db.execute(
        f"create view schedule as select {', '.join(columns)}, {LABEL} from fact_flight "
        f"where period = '{period}' and not schedule_unknown and sched_dep_utc is not null"
    )
    db.execute(f"set variable cutoff_hours = {CUTOFF_HOURS[MODEL]}")
