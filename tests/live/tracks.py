"""The real tracks that the `traffic` package ships, as OpenSky would have answered a poller."""

import gzip
import json
from functools import cache
from importlib.metadata import distributions

import numpy as np
import pandas as pd

from tests.support import need

FILES = {
    "belevingsvlucht": "featured/belevingsvlucht",
    "zurich_airport": "onground/zurich_airport",
    "london_heathrow": "calibration/london_heathrow",
    "vancouver": "calibration/vancouver",
    "quickstart": "collections/quickstart",
}
AIRPORTS = {
    "belevingsvlucht": ["EHAM"],
    "zurich_airport": ["LSZH"],
    "london_heathrow": ["EGLL"],
    "vancouver": ["CYVR"],
    "quickstart": ["LFPB", "LFPG", "LFPO"],
}
FOOT, KNOT = 0.3048, 1852 / 3600


@cache
def track(name):
    """At full rate, in OpenSky's units, by aircraft and time. Callers must not change it."""
    package = need(next(distributions(name="traffic"), None), "the traffic package's sample tracks")
    file = FILES[name.rpartition("/")[2]]
    with gzip.open(package.locate_file(f"traffic/data/samples/{file}.json.gz")) as samples:
        given = pd.DataFrame(json.load(samples))
    frame = pd.DataFrame(
        {
            "icao24": given.icao24,
            "callsign": given.callsign,
            "time": given.timestamp // 1000,
            "longitude": given.longitude.round(4),
            "latitude": given.latitude.round(4),
            "altitude": (given.altitude * FOOT).round(2),
            "on_ground": given.get("onground", False),
            "velocity": (given.groundspeed * KNOT).round(2),
            "track": (given.track % 360).round(2),
            "vertical_rate": (given.vertical_rate * FOOT / 60).round(2),
        }
    )
    frame = frame.drop_duplicates(["icao24", "time"]).sort_values(["icao24", "time"])
    # The samples repeat a lost aircraft's last place every second. OpenSky keeps its time.
    place = frame[["icao24", "longitude", "latitude"]]
    moved = (place != place.shift()).any(axis=1)
    frame["time_position"] = frame.time.where(moved).ffill().astype(int)
    return frame.reset_index(drop=True)


def replies(
    name,
    every=30,
    phase=0,
    listed_for=315,
    after=300,
    callsigns=None,
    start=None,
    end=None,
    pressure_m=0,
    true_times=True,
):
    """Replies of `/states/all`, at the times that leave `phase` when divided by `every`.

    An aircraft stays listed for `listed_for` seconds after it was last heard, and polling goes on
    for `after` seconds after the last one was. Longer stretches with an empty sky are left out.
    `start` and `end` cut the replies. Without `true_times`, repeated places get new times.
    """
    frame = track(name)
    if callsigns:
        frame = frame[frame.callsign.isin(callsigns)]
    states = {}
    for _, flown in frame.groupby("icao24"):
        heard = flown.time.to_numpy()
        first = heard[0] + (phase - heard[0]) % every
        polls = np.arange(first, heard[-1] + max(listed_for, after, every) + 1, every)
        latest = np.searchsorted(heard, polls, "right") - 1
        age = polls - heard[latest]
        is_listed = age <= max(listed_for, min(every, 15) - 1)
        states |= {int(t): [] for t in polls[is_listed | (age <= after)] if t not in states}
        rows = flown.iloc[latest[is_listed]].itertuples()
        for time, row in zip(polls[is_listed], rows, strict=True):
            states[time].append(_state(row, pressure_m, true_times))
    first, last = start or 0, min(end or np.inf, frame.time.max() + after)
    return [{"time": t, "states": states[t] or None} for t in sorted(states) if first <= t <= last]


def _state(row, pressure_m, true_times):
    time_position = row.time_position if true_times else row.time
    return [
        *(row.icao24, f"{row.callsign:8}", "", time_position, row.time),
        *map(_number, (row.longitude, row.latitude, row.altitude + pressure_m)),
        bool(row.on_ground),
        *map(_number, (row.velocity, row.track, row.vertical_rate)),
        *(None, None, None, False, 0, 0),
    ]


def _number(value):
    """Whole numbers lose their decimal point."""
    return None if value != value else int(value) if value == int(value) else value


def write_replies(path, replies):
    path.write_text("".join(f"{json.dumps(reply)}\n" for reply in replies))
    return path
