"""Seeded flights around midnight and every kind of clock change, against zoneinfo."""

import random
from datetime import timedelta

import pytest

from flight_contracts.contract import SOURCE_COLUMNS
from flight_delays.periods import days_in
from tests.flights import AIRPORTS, clock, flight, scheduled
from tests.support import checks

CHANGES = ["1995-04-02", "1995-10-29", "2006-04-02", "2006-10-29", "2007-03-11", "2024-11-03"]


def flights_around(change, minutes):
    chance = random.Random(change)
    days = [str(day) for day in days_in(change[:7])]
    near = days[days.index(change) - 1 :][:2] * 4 + [days[0], days[-1]]
    for number in range(400):
        hour = chance.choice([0, 1, 1, 2, 2, 3, 23, chance.randrange(24)])
        yield {
            "day": chance.choice(near),
            "at": chance.choice([hour * 100 + chance.randrange(1, 60)] * 9 + [2400, 200]),
            "origin": chance.choice(sorted(AIRPORTS)),
            "dest": chance.choice(sorted(AIRPORTS)),
            "number": number,
            "delay": chance.choice(
                [chance.randrange(-30, 90)] * 3 + [chance.randrange(-1199, 2900)]
            ),
            "minutes": chance.choice(minutes),
        }


@pytest.mark.parametrize("change", CHANGES)
def test_instants_from_elapsed_times(silver, home, change):
    plans = list(flights_around(change, range(20, 700)))
    for plan, row in zip(plans, silver(*(flight(**plan) for plan in plans)), strict=True):
        start = scheduled(plan["day"], plan["at"], plan["origin"])
        delay, minutes = plan["delay"], plan["minutes"]
        moments = {"sched_dep": 0, "dep": delay, "wheels_off": delay + 12, "sched_arr": minutes}
        moments |= {"wheels_on": delay + minutes - 5, "arr": delay + minutes}
        for moment, after in moments.items():
            assert row[f"{moment}_utc"] == start + timedelta(minutes=after), (plan, moment)
    result = checks(home, change[:7])["arrival_clock"]
    assert (result["rows_checked"], result["rows_failed"]) == (400, 0)


@pytest.mark.parametrize("change", CHANGES)
def test_arrival_from_clocks_alone_is_the_first_minute_that_shows_the_clock(silver, change):
    plans = list(flights_around(change, [*range(20, 120), *range(120, 700, 20)]))
    rows = [flight(**plan) for plan in plans]
    columns = [name for name in SOURCE_COLUMNS if "Elapsed" not in name]
    for plan, given, row in zip(plans, rows, silver(*rows, columns=columns), strict=True):
        start = scheduled(plan["day"], plan["at"], plan["origin"])
        candidates = [m for m in (plan["minutes"] - 60, plan["minutes"]) if m > 0]
        first = next(m for m in candidates if clock(start, m, plan["dest"]) == given["CRSArrTime"])
        assert row["sched_arr_utc"] == start + timedelta(minutes=first), plan
