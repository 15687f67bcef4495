"""What the months that BTS had published say of a flight: all that `planning` knows.

Nothing here reads the schedule around the flight, so it scores the same alone as in a file.
Rates are multiples of all flights' rate, so that a history of winters can speak for a summer.
"""

import numpy as np

from flight_contracts.contract import LABEL, PUBLICATION_DAYS
from flight_delays.features import facts as sql
from flight_delays.features.facts import Facts
from flight_delays.features.ledger import (
    DAY,
    HOUR,
    NONE,
    Array,
    Columns,
    Totals,
    key,
    ratio,
    smoothed,
)
from flight_delays.features.rotation import previous_legs
from flight_delays.features.world import Schedule, day_number, load_world, weekday
from flight_delays.periods import days_in, first_day, shift

USUAL_MONTHS, LATELY_MONTHS = 12, 3
_LONG_TURN_MINUTES = 3 * HOUR


def planning_cutoffs(sched_dep: Array) -> Array:
    moments = (sched_dep.astype(np.int64) - PUBLICATION_DAYS * DAY).astype("datetime64[m]")
    return moments.astype("datetime64[M]").astype("datetime64[m]").astype(np.int64)


def _start(month: str) -> int:
    return day_number(first_day(month)) * DAY


def _counted(period: str, flights: str, by: str, more: str = "") -> str:
    """No cutoff falls within the month, so only flights that left after it are told apart."""
    last = _start(shift(period, 1)) - 1
    return f"""
        select {by}, sched_dep_hhmm // 100 % 24 * {HOUR} as clock, {_start(period)} as month_start,
            if({LABEL} is null, {last}, greatest({sql.DEPARTED}, {last})) as departed, {more}
            count({LABEL})::int as labelled, count(*) filter ({LABEL} = 1)::int as late
        from {flights} where {sql.HAS_SCHEDULE} group by all
    """


def _legs(period: str, flights: str) -> str:
    shift_ = f"{sql.clock_minutes('sched_arr_hhmm')} - {sql.clock_minutes('sched_dep_hhmm')}"
    return _counted(
        period,
        flights,
        f"carrier_dot_id as carrier, {sql.NUMBER} as number, origin_airport_id as origin, "
        "dest_airport_id as dest, coalesce(sched_arr_hhmm // 100 % 24, -1) as lands",
        "count(*)::int as scheduled, count(sched_arr_hhmm)::int as timed, "
        f"coalesce(sum(({shift_} + {DAY + 3 * HOUR}) % {DAY} - {3 * HOUR}), 0)::int as shift,",
    )


def _days(period: str, flights: str) -> str:
    return _counted(
        period, flights, f'carrier_dot_id as carrier, {sql.days("flight_date")} as "day"'
    )


def _outcomes(counted: Columns, cutoff: int) -> tuple[Array, Array]:
    """How many flights' labels were known, and how many of those were late."""
    known = counted["departed"] < cutoff
    return counted["labelled"] * known, counted["late"] * known


def _subjects(flights: Schedule) -> Columns:
    return {
        "carrier": key(flights.carrier),
        "dest": key(flights.dest),
        "route": key(flights.origin, flights.dest),
        "origin_hour": key(flights.origin, flights.hour),
        "base": flights.base,
        "base_time": key(flights.base, flights.hour // 2),
        "slot": flights.slot,
        "flight": key(flights.flight, flights.hour // 3),
    }


class PublishedHistory:
    """As it stood at the start of a month."""

    def __init__(self, facts: Facts, month: str) -> None:
        self.months = [period for period in facts.periods if period < month][-USUAL_MONTHS:]
        lately = [period for period in self.months if period >= shift(month, -LATELY_MONTHS)]
        cutoff = _start(month)
        self._keep_days(facts.summaries(_days, self.months), cutoff)
        self._keep_legs(facts.summaries(_legs, self.months), min(lately, default=month), cutoff)
        self._keep_turns(facts, max(lately, default=shift(month, -1)), cutoff)

    def _keep_days(self, days: Columns, cutoff: int) -> None:
        part, outcomes = (days["carrier"], days["clock"] // HOUR // 4), _outcomes(days, cutoff)
        self._days = max(len(np.unique(days["day"])), 1)
        self._any_day = Totals(key(*part), *outcomes)
        self._weekday = Totals(key(*part, weekday(days["day"])), *outcomes)

    def _keep_legs(self, legs: Columns, lately_from: str, cutoff: int) -> None:
        names = ("carrier", "number", "origin", "dest", "clock")
        blank = np.zeros(len(legs["clock"]), int)
        subjects = _subjects(Schedule(**{n: legs[n] for n in names}, day=blank, sched_dep=blank))
        known, late = _outcomes(legs, cutoff)
        lately = legs["month_start"] >= _start(lately_from)
        values = (known, late, known * lately, late * lately, legs["scheduled"])
        self._rate = ratio(late.sum(), known.sum())
        self._lately_rate = ratio((late * lately).sum(), (known * lately).sum())
        self._totals = {grain: Totals(subject, *values) for grain, subject in subjects.items()}
        self._shifts = Totals(subjects["route"], legs["timed"], legs["shift"])
        self._landing = Totals(key(legs["dest"], legs["lands"]), legs["scheduled"])

    def _keep_turns(self, facts: Facts, month: str, cutoff: int) -> None:
        w = load_world(facts, first_day(month), days_in(month)[-1], history=0)
        previous = previous_legs(w)
        linked = (previous != NONE) & (w.departed < cutoff)
        turn = np.clip(w.sched_dep - w.sched_arr[previous], 0, _LONG_TURN_MINUTES)
        values = (np.ones(len(w), int), turn, w.day != w.day[previous])
        subjects = _subjects(w)
        self._turns = {
            grain: Totals(subjects[grain][linked], *(value[linked] for value in values))
            for grain in ("base_time", "slot", "flight")
        }

    def features(self, flights: Schedule) -> Columns:
        subjects = _subjects(flights)
        totals = {grain: self._totals[grain].of(subject) for grain, subject in subjects.items()}

        def usual(grain: str, prior: Array | float, weight: float) -> Array:
            known, late = totals[grain][:2]
            return smoothed(ratio(late, self._rate), known, prior, weight)

        def lately(grain: str, prior: Array) -> Array:
            known, late = totals[grain][2:4]
            return smoothed(ratio(late, self._lately_rate), known, prior, 40)

        def a_day(scheduled: Array) -> Array:
            return scheduled / (self._days if self.months else np.nan)

        origin_hour = usual("origin_hour", 1, 100)
        base = usual("base_time", origin_hour, 50)
        slot = usual("slot", base, 40)
        slot_lately = lately("slot", slot)
        part = (flights.carrier, flights.hour // 4)
        known, late = self._any_day.of(key(*part))
        weekday_known, weekday_late = self._weekday.of(key(*part, flights.weekday))
        timed, shifts = self._shifts.of(subjects["route"])
        lands = (flights.clock + shifts // np.maximum(timed, 1)) // HOUR % 24
        (arrivals,) = self._landing.of(key(flights.dest, lands))
        return {
            "carrier_usual_ratio": usual("carrier", 1, 100),
            "origin_hour_usual_ratio": origin_hour,
            "base_usual_ratio": base,
            "dest_usual_ratio": usual("dest", 1, 100),
            "route_usual_late_rate": ratio(totals["route"][1], totals["route"][0]),
            "slot_usual_ratio": slot,
            "flight_usual_ratio": usual("flight", slot, 40),
            "weekday_usual_ratio": smoothed(
                ratio(weekday_late, ratio(late, known)), weekday_known, 1, 200
            ),
            "origin_hour_usual_departures": a_day(totals["origin_hour"][4]),
            "base_usual_departures": a_day(totals["base"][4]),
            "dest_hour_usual_arrivals": np.where(timed > 0, a_day(arrivals), np.nan),
            "slot_lately_ratio": slot_lately,
            "flight_lately_ratio": lately("flight", slot_lately),
            **self._usual_turns(subjects),
        }

    def _usual_turns(self, subjects: Columns) -> Columns:
        """From the narrowest grain that has been seen."""
        turn = first = np.full(len(subjects["slot"]), np.nan)
        for grain, totals in self._turns.items():
            count, minutes, firsts = totals.of(subjects[grain])
            turn = np.where(count > 0, ratio(minutes, count), turn)
            first = np.where(count > 0, ratio(firsts, count), first)
        return {"usual_turn_minutes": turn, "usual_first_leg_share": first}
