"""A made-up airline with a fixed timetable, whose aircraft carry their delays from leg to leg."""

import random
from datetime import timedelta

from flight_delays.periods import between, days_in
from tests.flights import clock, flight, scheduled
from tests.reports import report

MONTHS = between("2019-01", "2019-06")
AIRCRAFT, LEGS, BLOCK, QUICK_TURN = 12, 4, 130, 30
SPOKES = ("JFK", "ATL", "DEN")


def is_stormy(day):
    return random.Random(f"storm {day}").random() < 0.15


def flights(days):
    """Each aircraft shuttles between a spoke and ORD. Some have tighter turns than others."""
    rows = []
    for day in days:
        chance = random.Random(str(day))
        for aircraft in range(AIRCRAFT):
            ends, turn = [SPOKES[aircraft % 3], "ORD"], 35 + 10 * (aircraft % 4)
            first, delay = scheduled(str(day), 600 + aircraft // 2 * 100, ends[0]), 0
            for leg in range(LEGS):
                at = int(clock(first, leg * (BLOCK + turn), ends[0]))
                risk = 0.03 + 0.02 * aircraft + 0.4 * (is_stormy(day) and ends[0] == "JFK")
                own = (
                    chance.randrange(15, 90) if chance.random() < risk else chance.randrange(-5, 9)
                )
                delay = max(own, delay + QUICK_TURN - turn)
                cancelled = chance.random() < 0.02
                tail = {} if cancelled else {"Tail_Number": f"N{(aircraft + day.day) % AIRCRAFT}AA"}
                carrier, number = ("AA", "UA")[aircraft % 2], 100 + aircraft * 10 + leg
                rows.append(
                    flight(str(day), at, *ends, carrier, number, delay, BLOCK, cancelled, **tail)
                )
                ends.reverse()
    return rows


def reports(periods):
    days = [day for period in periods for day in days_in(period)]
    return [
        report(
            f"{day} {hour:02}:51",
            vsby="0.50" if is_stormy(day) else "10.00",
            tmpf=f"{40 + hour}.00",
        )
        for day in [days[0] - timedelta(1), *days]
        for hour in range(24)
    ]
