"""How the flight, and wider and wider circles around it, have done in past weeks.

Each narrow figure is smoothed towards the next wider one: flight, slot, base, all flights.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from flight_contracts.contract import LABEL, LATE_MINUTES
from flight_contracts.tables import MART_ROUTE_MONTH
from flight_delays.features.facts import DEPARTED
from flight_delays.features.ledger import (
    DAY,
    HOUR,
    Array,
    Columns,
    Ledger,
    Past,
    joined,
    key,
    ratio,
    smoothed,
    where_found,
)
from flight_delays.features.world import World, kept
from flight_delays.periods import period_of, shift

WEEK = 7 * DAY
# Where smoothing starts when there is no history at all. Fixed, so that they can leak nothing.
PRIOR_LATE_RATE, PRIOR_LATENESS, PRIOR_DELAY = 0.18, 4.0, 6.0
# Enough to hold the 90-day window. Older months are read from their totals.
_MONTHS_BY_DAY = 4


def _arriving(w: World) -> Array:
    return w.sched_arr % DAY // (4 * HOUR)


_SUBJECTS: dict[str, Callable[[World], Array]] = {
    "flight": lambda w: w.flight,
    "timed_flight": lambda w: key(w.flight, w.clock),
    "slot": lambda w: w.slot,
    "base_time": lambda w: key(w.base, w.hour // 2),
    "flight_weekday": lambda w: key(w.flight, w.weekday),
    "carrier": lambda w: key(w.carrier, w.hour // 4),
    "carrier_weekday": lambda w: key(w.carrier, w.hour // 4, w.weekday),
    "base_weekday": lambda w: key(w.base, w.hour // 2, w.weekday),
    "dest": lambda w: key(w.dest, _arriving(w)),
    "dest_weekday": lambda w: key(w.dest, _arriving(w), w.weekday),
}


@kept
def _departures(world: World, grain: str) -> tuple[Array, Ledger]:
    subjects, values = _SUBJECTS[grain](world), [world.lateness]
    if grain in ("flight", "timed_flight", "slot", "base_time"):
        values += [world.late, np.clip(world.dep_delay, -10, 60)]
    return subjects, Ledger(subjects, world.departed, *values)


def departures(world: World, grain: str, rows: Array, cutoffs: Array) -> Past:
    """Lateness first; for the narrow grains, also whether late, and the capped delay."""
    subjects, ledger = _departures(world, grain)
    return ledger.before(subjects[rows], cutoffs)


@kept
def _arrivals(world: World) -> Ledger:
    delay = np.clip(world.arr_delay, -30, 90)
    return Ledger(world.flight, world.arrived, delay, world.arr_delay >= LATE_MINUTES)


def arrivals(world: World, rows: Array, cutoffs: Array) -> Past:
    """The flight's capped arrival delay, and whether it was late."""
    return _arrivals(world).before(world.flight[rows], cutoffs)


def last_delay(world: World, flight: Past, minutes: int) -> Array:
    last = flight.latest(1, minutes)[:, 0]
    return where_found(last, world.dep_delay[last])


def history(world: World, rows: Array, cutoffs: Array) -> Columns:
    def past(grain: str) -> Past:
        return departures(world, grain, rows, cutoffs)

    def fading(grain: Past, prior: Array) -> Array:
        """Windows inside windows, so that this week counts four times and the eighth once."""
        windows = [grain.totals(weeks * WEEK, 1) for weeks in (1, 2, 4, 8)]
        count, total = (reduce(np.add, parts) for parts in zip(*windows, strict=True))
        return smoothed(total, count, prior, 10)

    def weekday_effect(grain: str, any_day: Array) -> Array:
        effect: Array = past(f"{grain}_weekday").mean(8 * WEEK, any_day, 30) - any_day
        return effect

    count, lateness, late, delay = past("base_time").totals(8 * WEEK)
    base_lateness = smoothed(lateness, count, PRIOR_LATENESS, 5)
    base_rate = smoothed(late, count, PRIOR_LATE_RATE, 20)
    base_delay = smoothed(delay, count, PRIOR_DELAY, 20)

    slot, flight, timed = past("slot"), past("flight"), past("timed_flight")
    count, _, late = slot.totals(8 * WEEK, 2)
    slot_rate = smoothed(late, count, base_rate, 8)
    slot_lateness = fading(slot, base_lateness)
    flight_lateness = fading(timed, slot_lateness)
    count, _, late = flight.totals(4 * WEEK, 2)
    flight_rate = smoothed(late, count, slot_rate, 8)
    week_count, _, week_late = flight.totals(WEEK, 2)
    timed_count, _, _, timed_delay = timed.totals(8 * WEEK)
    arrived, _, arrived_late = arrivals(world, rows, cutoffs).totals(4 * WEEK)
    return {
        **_plain_rates(world, rows, cutoffs),
        "base_late_rate_56d": base_rate,
        "slot_late_rate_56d": slot_rate,
        "slot_lateness_minutes": slot_lateness,
        "flight_late_rate_7d": smoothed(week_late, week_count, flight_rate, 4),
        "flight_late_rate_28d": flight_rate,
        "flight_lateness_minutes": flight_lateness,
        "flight_delay_minutes_56d": smoothed(timed_delay, timed_count, base_delay, 8),
        "flight_last_delay_minutes": last_delay(world, flight, WEEK),
        "flight_arrival_late_rate_28d": smoothed(arrived_late, arrived, PRIOR_LATE_RATE, 3),
        "flight_departures_28d": timed.count(4 * WEEK),
        "flight_weekday_lateness_minutes": fading(past("flight_weekday"), flight_lateness),
        "base_weekday_minutes": weekday_effect("base", base_lateness),
        **{
            f"{grain}_weekday_minutes": weekday_effect(
                grain, past(grain).mean(8 * WEEK, PRIOR_LATENESS, 5)
            )
            for grain in ("carrier", "dest")
        },
    }


def _plain_subjects(carrier: Array, origin: Array, dest: Array) -> Columns:
    return {"route": key(origin, dest), "origin": key(origin), "carrier": key(carrier)}


def _by_day(_: str, flights: str) -> str:
    return f"""
        select carrier_dot_id, origin_airport_id, dest_airport_id,
            {DEPARTED} // {DAY} * {DAY} as known, count(*)::int as n, sum({LABEL})::int as late
        from {flights} where {LABEL} is not null and dep_utc is not null group by all
    """


@kept
def _days(world: World) -> dict[str, Ledger]:
    facts = world.facts
    first = shift(period_of(world.first_day), -_MONTHS_BY_DAY)
    older = facts.recall(
        f"""
        select carrier_dot_id, origin_airport_id, dest_airport_id, 0 as known,
            sum(departures)::int as n, sum(late_departures)::int as late
        from ({facts.query(MART_ROUTE_MONTH, [p for p in facts.periods if p < first])}) group by all
        """
    )
    days = facts.summaries(_by_day, facts.between(first, period_of(world.last_day)))
    carrier, origin, dest, *counts = joined([older, days]).values()
    subjects = _plain_subjects(carrier, origin, dest)
    return {grain: Ledger(subject, *counts) for grain, subject in subjects.items()}


def _plain_rates(world: World, rows: Array, cutoffs: Array) -> Columns:
    """Not smoothed, and over whole UTC days that had ended by the cutoff."""
    rates = {}
    subjects = _plain_subjects(world.carrier[rows], world.origin[rows], world.dest[rows])
    for grain, ledger in _days(world).items():
        past = ledger.before(subjects[grain], cutoffs // DAY * DAY)
        for window, minutes in (("all", None), ("90d", 90 * DAY)):
            _, count, late = past.totals(minutes)
            rates[f"{grain}_late_rate_{window}"] = ratio(late, count)
    return rates
