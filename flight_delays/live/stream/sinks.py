"""Upserts into the live database. Writing anything again, in any order, changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from flight_delays.live.events import Event
from flight_delays.live.messages import Alert, Observation, Poll, Position
from flight_delays.live.stream.decode import TIMES

GONE_SECONDS = 3600

_TIMES = {*TIMES, "time", "end_time"}


@dataclass(frozen=True)
class _Sink:
    table: str
    wins: str
    """When a new row replaces the one that has its key."""


# A report of a hold under way never replaces a later one.
_IS_NEWS = """excluded is distinct from kept and not (
    excluded.evidence @> '{"ongoing": true}'
    and (kept.evidence @> '{"ongoing": false}' or kept.end_time > excluded.end_time)
)"""

_SINKS: dict[type, _Sink] = {
    Event: _Sink("events", _IS_NEWS),
    Position: _Sink("latest_positions", "excluded.time_position > kept.time_position"),
    Poll: _Sink("polls", "excluded is distinct from kept"),
    Observation: _Sink("observations", "excluded.fetched_at >= kept.fetched_at"),
    Alert: _Sink("alerts", "excluded.fetched_at >= kept.fetched_at"),
}

_UPSERT = sql.SQL(
    "insert into {table} as kept ({columns}) values ({values}) on conflict on constraint {key} "
    "do update set ({columns}) = ({new}) where {wins}"
)


def _cell(row: object, name: str) -> object:
    value = getattr(row, name)
    if name in _TIMES and value is not None:
        return datetime.fromtimestamp(value, UTC)
    return Jsonb(value) if isinstance(value, dict) else value


def upsert(db: psycopg.Connection, rows: Sequence[Any]) -> None:
    """Takes messages of one kind, or events. Their table says which fields are kept."""
    if not rows:
        return
    sink = _SINKS[type(rows[0])]
    table = sql.Identifier(sink.table)
    with db.cursor() as cursor:
        cursor.execute(sql.SQL("select * from {} limit 0").format(table))
        names = [column.name for column in cursor.description or ()]
        statement = _UPSERT.format(
            table=table,
            columns=sql.SQL(", ").join(map(sql.Identifier, names)),
            values=sql.SQL(", ").join(sql.Placeholder() * len(names)),
            key=sql.Identifier(f"{sink.table}_pkey"),
            new=sql.SQL(", ").join(sql.Identifier("excluded", name) for name in names),
            wins=sql.SQL(sink.wins),
        )
        cursor.executemany(statement, [[_cell(row, name) for name in names] for row in rows])


def forget_gone_aircraft(db: psycopg.Connection) -> None:
    """Counted from the newest position, so that an outage leaves the last picture standing."""
    db.execute(
        "delete from latest_positions where time_position < "
        "(select max(time_position) from latest_positions) - make_interval(secs => %s)",
        [GONE_SECONDS],
    )
