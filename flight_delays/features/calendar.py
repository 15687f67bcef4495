"""What the flight's own line in the schedule says: who, where and when."""

import numpy as np

from flight_delays.features.ledger import Columns
from flight_delays.features.world import Schedule, as_date
from flight_delays.reference.holidays import holiday_windows


def calendar(flights: Schedule) -> Columns:
    numbers, places = np.unique(flights.day, return_inverse=True)
    days = [as_date(number) for number in numbers]
    from_holiday = [holiday_windows(day.year).get(day, ("", np.nan))[1] for day in days]
    return {
        "carrier_dot_id": flights.carrier,
        "origin_airport_id": flights.origin,
        "dest_airport_id": flights.dest,
        "sched_dep_hour": flights.hour,
        "sched_dep_minutes": flights.clock,
        "weekday": flights.weekday,
        "month_of_year": np.array([day.month for day in days])[places],
        "days_from_holiday": np.array(from_holiday, float)[places],
    }
