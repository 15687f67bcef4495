"""Made-up flights, as messages and as OpenSky's replies."""

from dataclasses import replace
from math import cos, radians, sin

from flight_delays.live.airports import find_airports
from flight_delays.live.messages import Position

START = 1_780_000_020
EWR, JFK, LGA = NEW_YORK = find_airports(["KEWR", "KJFK", "KLGA"])


class Flight:
    """Starts east of an airport by `east_km`, heading east, and is flown second by second."""

    def __init__(self, east_km=-15, height_m=790, north_km=0, airport=JFK, icao24="a00001"):
        self.airport, self.icao24, self.seconds = airport, icao24, []
        self.east, self.north, self.height, self.track = east_km * 1e3, north_km * 1e3, height_m, 90

    def fly(self, seconds, speed=70, climb=0, turn=0, on_ground=False):
        for _ in range(seconds):
            self.track = (self.track + turn) % 360
            self.east += speed * sin(radians(self.track))
            self.north += speed * cos(radians(self.track))
            self.height += climb
            latitude = self.airport.latitude + self.north / 111_195
            longitude = self.airport.longitude + self.east / 111_195 / cos(radians(latitude))
            self.seconds.append(
                {
                    "callsign": "TEST1",
                    "latitude": round(latitude, 4),
                    "longitude": round((longitude + 180) % 360 - 180, 4),
                    "baro_altitude_m": None
                    if on_ground
                    else self.height + self.airport.elevation_m,
                    "on_ground": on_ground,
                    "velocity_mps": speed,
                    "track_deg": self.track,
                    "vertical_rate_mps": climb,
                }
            )
        return self

    def descend(self, to_m):
        return self.fly(round((self.height - to_m) / 4), climb=-4)

    def land(self, flagged=True):
        self.descend(0).fly(30, 40, on_ground=flagged)
        return self.fly(150, 8, turn=1, on_ground=flagged)

    def circuit(self):
        """Climbs away from the runway, and comes round to the final approach again."""
        return self.fly(60, 80, 8).fly(60, 80, turn=3).fly(170, 80).fly(60, 80, turn=3)

    def hold(self, laps, turn=3):
        for _ in range(2 * laps):
            self.fly(abs(180 // turn), 110, turn=turn).fly(60, 110)
        return self

    def positions(self, every=30, silence=0, start=START):
        """What the poller sends: the flight, and then `silence` seconds of not being listed."""
        return [
            Position(self.icao24, start + t, start + t, start + t, **self.seconds[t])
            if t < len(self.seconds)
            else Position(self.icao24, start + t)
            for t in range(0, len(self.seconds) + silence, every)
        ]


def changed(positions, **changes):
    return [replace(p, **changes) if p.time_position else p for p in positions]


def row(p, category=0):
    return [
        *(p.icao24, f"{p.callsign:8}", "United States", p.time_position, p.last_contact),
        *(p.longitude, p.latitude, p.baro_altitude_m, p.on_ground, p.velocity_mps, p.track_deg),
        *(p.vertical_rate_mps, None, p.geo_altitude_m, None, False, 0, category),
    ]


def as_replies(*flights):
    """Each argument is one aircraft's positions."""
    rows = {}
    for position in (position for flight in flights for position in flight):
        listed = rows.setdefault(position.polled_at, [])
        if position.time_position:
            listed.append(row(position))
    return [{"time": time, "states": rows[time] or None} for time in sorted(rows)]
