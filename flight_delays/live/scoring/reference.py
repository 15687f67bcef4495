"""Keeps OpenSky's own list of an airport's arrivals on a UTC day."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

import psycopg

RECENT_DAYS = 7
"""A day's list is judged against those of this many days before it."""


@dataclass(frozen=True)
class Pull:
    listed: int
    dropped: int
    """Records that were misshapen, repeated, or for another day or airport."""
    kept: int
    """How many the database now holds. It is more than `listed` if an earlier list was fuller."""


def _arrivals(
    records: Iterable[object], airport: str, start: datetime, end: datetime
) -> dict[tuple[str, datetime], str | None]:
    found = {}
    for record in records:
        match record:
            case {"icao24": str(icao24), "lastSeen": int(seen) | float(seen), **rest} if (
                icao24.strip().isalnum()
                and start.timestamp() <= seen < end.timestamp()
                and rest.get("estArrivalAirport") in (airport, None)
            ):
                callsign = "".join(filter(str.isprintable, str(rest.get("callsign") or "")))
                key = icao24.strip().lower(), datetime.fromtimestamp(seen, UTC)
                found[key] = callsign.strip() or None
    return found


def store_reference(
    db: psycopg.Connection, airport: str, day: date, records: list[dict[str, object]]
) -> Pull:
    """OpenSky's batch can come back emptier than it was, so a list never replaces a fuller one."""
    start = datetime.combine(day, time(), UTC)
    end = start + timedelta(days=1)
    arrivals = _arrivals(records, airport, start, end)
    with db.transaction():
        [(kept,)] = db.execute(
            """
            insert into reference_days as old values (%s, %s, %s, now())
            on conflict (day_utc, airport) do update
            set arrivals = greatest(old.arrivals, excluded.arrivals), pulled_at = now()
            returning arrivals
            """,
            [airport, day, len(arrivals)],
        )
        if kept == len(arrivals):
            db.execute(
                "delete from reference_arrivals where airport = %s and time >= %s and time < %s",
                [airport, start, end],
            )
            db.cursor().executemany(
                "insert into reference_arrivals values (%s, %s, %s, %s)",
                [(airport, *key, callsign) for key, callsign in arrivals.items()],
            )
            db.execute(
                "insert into changed_days select day_utc from reference_days "
                "where airport = %s and day_utc between %s and %s",
                [airport, day, day + timedelta(days=RECENT_DAYS)],
            )
    return Pull(len(arrivals), len(records) - len(arrivals), kept)
