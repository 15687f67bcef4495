"""How crowded the schedule is at both ends. Cancelled flights count, since they were scheduled.

Flights are counted within the flight date, so that one day's schedule is all that is needed.
"""

import numpy as np

from flight_delays.features.ledger import HOUR, NEVER, Array, Columns, Ledger, key
from flight_delays.features.world import World, day_number, kept

_WHOLE_DAY = 48 * HOUR


@kept
def _timetables(w: World) -> dict[str, Ledger]:
    asked = w.day >= day_number(w.first_day)
    leaving = np.where(asked, w.sched_dep, NEVER)
    landing = np.where(asked & w.has_sched_arr, w.sched_arr, NEVER)
    return {
        "origin_hour": Ledger(key(w.day, w.origin, w.clock // HOUR), leaving),
        "base": Ledger(key(w.day, w.carrier, w.origin), leaving),
        "arrivals": Ledger(key(w.day, w.dest), landing),
        "base_arrivals": Ledger(key(w.day, w.carrier, w.dest), landing),
    }


def congestion(world: World, rows: Array) -> Columns:
    flights, leaves, lands = world.take(rows), world.sched_dep[rows], world.sched_arr[rows]

    def count(timetable: str, subject: tuple[Array, ...], until: Array, minutes: int) -> Array:
        return (
            _timetables(world)[timetable].before(key(flights.day, *subject), until).count(minutes)
        )

    def if_lands(values: Array) -> Array:
        return np.where(world.has_sched_arr[rows], values, np.nan)

    base, dest = (flights.carrier, flights.origin), (flights.dest,)
    origin_hour = (flights.origin, flights.clock // HOUR)
    day_end = leaves + _WHOLE_DAY
    return {
        "origin_hour_departures": count("origin_hour", origin_hour, day_end, 2 * _WHOLE_DAY),
        "dest_hour_arrivals": if_lands(count("arrivals", dest, (lands // HOUR + 1) * HOUR, HOUR)),
        "dest_near_arrivals": if_lands(count("arrivals", dest, lands + 31, 61)),
        "origin_prior_arrivals": count("arrivals", (flights.origin,), leaves, 75),
        "base_prior_arrivals": count("base_arrivals", base, leaves, 75),
        "base_near_departures": count("base", base, leaves + 31, 61),
        "base_day_departures": count("base", base, day_end, 2 * _WHOLE_DAY),
        "base_later_departures": count("base", base, day_end, _WHOLE_DAY),
        "sched_block_minutes": if_lands(lands - leaves),
    }
