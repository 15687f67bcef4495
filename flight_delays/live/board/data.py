"""What the board shows, read from the live database at one moment."""

from datetime import UTC, datetime, timedelta
from typing import Any, LiteralString

import psycopg

from flight_delays.live.airports import find_airports
from flight_delays.live.board.silence import silence
from flight_delays.live.scoring.tables import newest
from flight_delays.live.settings import LiveSettings

# NWS never says that an alert has gone. It stops listing it.
_ALERT_LISTED_SECONDS = 900
_QUARTER = timedelta(minutes=15)

_QUERIES: dict[str, LiteralString] = {
    "aircraft": """
        select icao24, callsign, longitude, latitude, baro_altitude_m, on_ground, velocity_mps,
            track_deg
        from latest_positions
        where time_position between %(newest)s::timestamptz - interval '2 minutes' and %(newest)s
        order by icao24""",
    "events": """
        select type, icao24, callsign, airport, time, latitude, longitude,
            extract(epoch from end_time - time) / 60 as minutes,
            evidence @> '{"ongoing": true}' and end_time > now() - interval '5 minutes' as ongoing
        from events
        where time between %(since)s and %(until)s and airport = any(%(airports)s)
            and (type <> 'arrival' or time > %(until)s - interval '30 minutes')
        order by time desc, id""",
    "quarters": """
        with watched as (
            select airport, date_bin(%(quarter)s, slot_utc, 'epoch') as start, count(*) as slots
            from watched_slots(%(since)s, %(until)s + interval '1 second') group by 1, 2
        ), parts as (
            select airport, start, type, time >= start as is_start,
                least(coalesce(end_time, time), start + %(quarter)s) - greatest(time, start) as held
            from events, generate_series(
                date_bin(%(quarter)s, time, 'epoch'), coalesce(end_time, time), %(quarter)s
            ) as start
            where time between %(since)s - interval '1 day' and %(until)s
                and coalesce(end_time, time) >= %(since)s
        ), found as (
            select airport, start,
                count(*) filter (where type = 'arrival' and is_start) as arrivals,
                count(*) filter (where type = 'go_around' and is_start) as go_arounds,
                extract(epoch from sum(held) filter (where type = 'hold')) / 60 as holding_minutes
            from parts group by 1, 2
        ), quarters as (
            select airport, start, arrivals, go_arounds, holding_minutes,
                5 * coalesce(slots, 0) as watched_minutes,
                case when slots > 0 or arrivals is not null then 0 end as if_none
            from unnest(%(airports)s::text[]) as airport
            cross join generate_series(%(since)s, %(until)s, %(quarter)s) as start
            left join watched using (airport, start)
            left join found using (airport, start)
        )
        select airport, start, watched_minutes, coalesce(arrivals, if_none) as arrivals,
            coalesce(go_arounds, if_none) as go_arounds,
            coalesce(holding_minutes, if_none) as holding_minutes
        from quarters order by start, airport""",
    "wind": """
        select airport, hour_utc, arrivals, wind_mps, gust_mps
        from mart_live_airport_hour
        where hour_utc between %(until)s - interval '7 days' and %(until)s - interval '1 hour'
            and airport = any(%(airports)s) and watched_minutes = 60 and wind_mps is not null
        order by hour_utc, airport""",
    "alerts": """
        select event, severity, headline, starts_at, ends_at,
            array_agg(airport order by airport) as airports
        from alerts as alert
        where fetched_at >= %(listed)s and ends_at > now() and airport = any(%(airports)s)
            and not exists (
                select from alerts
                where fetched_at > now() - interval '1 day' and alert.id = any(replaces)
            )
        group by id, 1, 2, 3, 4, 5
        order by array_position('{Extreme,Severe,Moderate,Minor}', severity), starts_at, id""",
    "scores": """
        select * from mart_detection_score
        where day_utc between %(until)s::date - 13 and %(until)s::date
            and airport = any(%(airports)s)
        order by day_utc desc, airport""",
}


def read_board(db: psycopg.Connection, settings: LiveSettings, hours: int) -> dict[str, Any]:
    airports = find_airports(settings.airports)
    with db.transaction():
        position, now = newest(db, "latest_positions"), datetime.now(UTC)
        # After a long silence, or a replay of old tracks, the last hours would be blank.
        is_past = position is not None and position < now - timedelta(hours=hours)
        until = position if position and is_past else now
        first = until - timedelta(hours=hours) + _QUARTER
        given = {
            "airports": [airport.icao for airport in airports],
            "newest": position,
            "since": first - (first - datetime.fromtimestamp(0, UTC)) % _QUARTER,
            "until": until,
            "quarter": _QUARTER,
            "listed": now
            - timedelta(seconds=max(_ALERT_LISTED_SECONDS, 3 * settings.weather_seconds)),
        }
        parts = {}
        for name, query in _QUERIES.items():
            as_json = f"select coalesce(json_agg(part.*), '[]') from ({query}) as part"
            [(parts[name],)] = db.execute(as_json, given)
    problem = silence(position, now, settings.silence_seconds)
    return {
        "silent_seconds": position and max(int((now - position).total_seconds()), 0),
        "problem": problem and problem.message,
        "until": until,
        "is_past": is_past,
        "airports": airports,
        **parts,
    }
