"""What happened on the real tracks, and how much of it the detector finds.

The references are model-labelled. They are drawn from whole flights at full rate, with hindsight,
and share no code with the detector. `python -m tests.live.accuracy` prints the table in the docs.
"""

from functools import cache

import numpy as np
from scipy.signal import find_peaks

from flight_delays.live.airports import find_airports
from flight_delays.live.detection import find_events
from flight_delays.live.opensky.rows import read_reply
from tests.live.tracks import AIRPORTS, replies, track

CALIBRATIONS = ("london_heathrow", "vancouver")
LOW_APPROACH_M = 120


def detect(answers, airports):
    return find_events(map(read_reply, answers), find_airports(airports)).events


def events(name, airports=None, **polling):
    return detect(replies(name, **polling), airports or AIRPORTS[name])


def keys(found, kind):
    return [(e.icao24, e.airport, e.time) for e in found if e.type == kind]


def matched(found, reference, seconds):
    """How many pair off, one to one, by aircraft, airport and time."""
    left = list(reference)
    for *who, time in found:
        if near := [r for r in left if list(r[:2]) == who and abs(r[2] - time) <= seconds]:
            left.remove(near[0])
    return len(reference) - len(left)


def _km(place, airport):
    lat, lat0 = np.radians(place.latitude), np.radians(airport.latitude)
    across = np.cos(np.radians(place.longitude - airport.longitude))
    return 6371 * np.arccos(np.sin(lat) * np.sin(lat0) + np.cos(lat) * np.cos(lat0) * across)


@cache
def paris_arrivals():
    """Flights that came from over 20 km away, and end within 7 km of an airport and 100 m of its
    elevation. The time is that of the first ground flag near it, or else of the last movement."""
    frame, airports = track("quickstart"), find_airports(AIRPORTS["quickstart"])
    frame = frame[frame.time == frame.time_position]
    starts = (frame.icao24 != frame.icao24.shift()) | (frame.callsign != frame.callsign.shift())
    arrivals = []
    for _, flight in frame.groupby((starts | (frame.time.diff() > 600)).cumsum()):
        last = flight.iloc[-1]
        airport = min(airports, key=lambda a, last=last: _km(last, a))
        away = flight[_km(flight, airport) > 20]
        if away.empty or _km(last, airport) > 7:
            continue
        final = flight[flight.time > away.time.max()]
        if final.altitude.dropna().tail(15).median() < airport.elevation_m + 100:
            time = min(final.time[final.on_ground & (_km(final, airport) <= 7)], default=last.time)
            arrivals.append((last.icao24, airport.icao, int(time)))
    return arrivals


@cache
def dips(below_m):
    """The calibration flights' lowest points, where they then climbed at least 100 m."""
    found = []
    for name in CALIBRATIONS:
        frame, [airport] = track(name), find_airports(AIRPORTS[name])
        lowest, _ = find_peaks(airport.elevation_m - frame.altitude, -below_m, prominence=100)
        found += [(r.icao24, airport.icao, r.time) for r in frame.iloc[lowest].itertuples()]
    return found


def paris_scores(**polling):
    found = events("quickstart", **polling)
    arrivals = keys(found, "arrival")
    right = matched(arrivals, paris_arrivals(), 120)
    return {
        "precision": right / len(arrivals),
        "recall": right / len(paris_arrivals()),
        "false_alarms": len(found) - len(arrivals),
    }


def low_approach_scores(**polling):
    found = [key for name in CALIBRATIONS for key in keys(events(name, **polling), "go_around")]
    return {
        "low_approaches": matched(found, dips(LOW_APPROACH_M), 60),
        "not_a_dip": len(found) - matched(found, dips(450), 60),
    }


def _is_true(event):
    if event.type == "hold":
        return event.callsign == "TRA051"
    # CAI3208 lands too, without a label; and SWR5220 comes back, hours after its departure.
    has_returned = event.callsign == "SWR5220" and event.time > 1_572_970_000
    lands = event.callsign in ("TRA051", "VJT796", "EDW229", "CAI3208") or has_returned
    return event.type == "arrival" and lands


def labelled_scores(**polling):
    tour, zurich = events("belevingsvlucht", **polling), events("zurich_airport", **polling)
    holds = [e for e in tour if e.type == "hold"]
    landed = [e.callsign for e in tour + zurich if e.type == "arrival"]
    return {
        "holds": len(holds),
        "hold_minutes": sum(e.end_time - e.time for e in holds) / 60,
        "landings": sum(callsign in ("TRA051", "VJT796", "EDW229") for callsign in landed),
        "false_events": sum(not _is_true(e) for e in tour + zurich),
    }


if __name__ == "__main__":
    CASES = {
        "every 30 s, at each offset": [{"phase": phase} for phase in range(30)],
        "listed only while heard": [{"listed_for": 0, "phase": p} for p in (0, 10, 20)],
        "lost places repeated as new": [{"true_times": False, "phase": p} for p in (0, 10, 20)],
        "pressure off by 150 m": [{"pressure_m": metres} for metres in (-150, 150)],
        "every 5, 10 or 15 s": [{"every": seconds} for seconds in (5, 10, 15)],
        "every 60 s": [{"every": 60, "phase": phase} for phase in (0, 15, 30, 45)],
    }
    for case, pollings in CASES.items():
        runs = [
            paris_scores(**p) | low_approach_scores(**p) | labelled_scores(**p) for p in pollings
        ]
        print(case, flush=True)
        for score in runs[0]:
            values = [run[score] for run in runs]
            print(f"  {score}: {min(values):.3g} to {max(values):.3g}", flush=True)
