"""Made-up hours at New York's airports, ending now, with a gap in the watch."""

import math
import random
from datetime import UTC, datetime, timedelta

from flight_delays.live.airports import find_airports
from tests.live.scoring.rows import event, insert, position, watch

AIRPORTS = ["KEWR", "KJFK", "KLGA"]
MARKUP = "<img src=x onerror=alert(1)><b>&amp;"


def minutes(count):
    return timedelta(minutes=count)


def alert(db, id, now, airport="KJFK", listed=1, ends=60, replaces=(), **text):
    given = {"event": id, "severity": "Moderate", "headline": f"{id} issued by NWS", **text}
    times = {
        "fetched_at": now - minutes(listed),
        "starts_at": now - minutes(90),
        "ends_at": now + minutes(ends),
    }
    insert(db, "alerts", id=id, airport=airport, replaces=list(replaces), **times, **given)


def write_afternoon(db):
    """Returns the start of the hour in which nothing was watched."""
    chance, now = random.Random(3), datetime.now(UTC)
    hour = now.replace(minute=0, second=0, microsecond=0)
    gap = hour - minutes(180)
    watch(db, hour - minutes(600), gap, AIRPORTS)
    watch(db, gap + minutes(60), now, AIRPORTS)
    for airport in find_airports(AIRPORTS):
        code, place = airport.icao, {"latitude": airport.latitude, "longitude": airport.longitude}
        for n in range(220):
            if not gap <= (time := now - minutes(chance.uniform(1, 420))) < gap + minutes(60):
                event(db, f"a{n:05x}", time, code, callsign=f"TST{n}", **place)
        for n in range(20):
            bearing, degrees = chance.uniform(0, math.tau), chance.uniform(0.05, 0.6) * (n > 2)
            position(
                db,
                f"{code}{n}",
                now,
                latitude=airport.latitude + degrees * math.cos(bearing),
                longitude=airport.longitude + degrees * math.sin(bearing) * 1.3,
                callsign=MARKUP if n == 5 else None,
                on_ground=n <= 2,
                track_deg=chance.uniform(0, 360) if n != 6 else None,
                baro_altitude_m=degrees * 6000,
                velocity_mps=120,
            )
        for n in range(2, 60):
            start = hour - minutes(60 * n)
            counts = {"arrivals": chance.randrange(5, 42), "wind_mps": chance.uniform(0, 12)}
            watched = {"watched_minutes": 60 if n % 10 else 50, "is_observed": True}
            keys = {"airport": code, "day_utc": start.date(), "hour_utc": start}
            insert(db, "mart_live_airport_hour", **keys, **watched, **counts)
    position(db, "gone", now - minutes(20), on_ground=False)
    event(db, "b1", gap - minutes(50), type="hold", minutes=22, latitude=40.3, longitude=-73.4)
    event(db, "b2", hour - minutes(70), "KEWR", "hold", 6.5, latitude=41, longitude=-74.6)
    event(db, "b3", now - minutes(8), "KLGA", "go_around", callsign=MARKUP, latitude=40.75)
    event(db, "b4", now - minutes(8), "LFPG", "go_around")

    for code in ("KJFK", "KLGA"):
        alert(db, "Wind Advisory", now, code, replaces=["Replaced"])
    alert(db, "Gale Warning", now, "KEWR", severity="Severe", headline=MARKUP)
    alert(db, "Replaced", now)
    alert(db, "Expired", now, ends=-1)
    alert(db, "Unlisted", now, listed=16)
    alert(db, "Cancelled", now)
    alert(db, "Cancellation", now, ends=-2, replaces=["Cancelled"])

    late, short = "OpenSky's list is still empty", "Only 12 of 24 hours were observed"
    for days, *score in (
        (1, 24, "empty", 610, 0, 610, 0, 0, None, None, None, late, late),
        (2, 24, "landed", 600, 588, 0, 604, 588, 588 / 600, 588 / 604, 588 / 604, None, None),
        (3, 12, "landed", 300, 297, 0, 590, 297, 0.99, None, None, None, short),
    ):
        row = ["KJFK", now.date() - timedelta(days=days), *score]
        db.execute(f"insert into mart_detection_score values ({','.join(['%s'] * len(row))})", row)
    return gap
