"""Features and fresh calibration for the flights that recent operations can serve."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
import pyarrow as pa

from flight_contracts.contract import CUTOFF_HOURS, Label
from flight_contracts.tables import FACT_FLIGHT
from flight_delays.features.compute import cutoffs, operations_features
from flight_delays.features.facts import Facts
from flight_delays.features.ledger import DAY, NONE, Array, Columns, Ledger, key
from flight_delays.features.world import (
    Schedule,
    World,
    as_date,
    as_instants,
    as_moment,
    day_number,
    kept,
    load_world,
)
from flight_delays.models.booster import Trees
from flight_delays.models.calibration import Outcomes
from flight_delays.periods import between, days_in, period_of
from flight_delays.prediction.coverage import Norm, shortfalls
from flight_delays.prediction.operations import with_table

SHARPEST_FIRST = sorted(CUTOFF_HOURS, key=CUTOFF_HOURS.__getitem__)

_CALIBRATION_DAYS, _CALIBRATION_FLIGHTS_A_DAY = 14, 4000
_ADDED = "added_flights"


@dataclass(frozen=True)
class Served:
    """Some of the flights that were asked about, with one model's features."""

    model: str
    places: Array
    features: Columns


class Recent:
    def __init__(self, lake: Facts, facts: Facts, as_of: int) -> None:
        self._facts, self._norm, self.as_of = facts, Norm.of(lake), as_of
        self._today = as_date(as_of // DAY)
        self._world = lru_cache(2)(lambda first, last: load_world(facts, first, last))

    def serve(self, flights: Schedule, models: list[str], notes: Array) -> Iterator[Served]:
        """Each flight gets the first of the models that it can. `notes` is given the reason why it
        could not have the last that it was refused."""
        reached = {model: cutoffs(model, flights.sched_dep) <= self.as_of for model in models}
        moment = as_moment(self.as_of)
        for model in models:
            late = f"its cutoff is after the operations end, at {moment:%Y-%m-%d %H:%M} UTC"
            notes[~reached[model]] = f"Not {model}: {late}."
        months = flights.day.astype("datetime64[D]").astype("datetime64[M]")
        near = np.logical_or.reduce([np.zeros(len(flights), bool), *reached.values()])
        # The rest of a flight's day is part of its schedule.
        near = np.isin(flights.day, flights.day[near])
        for month in np.unique(months[near]):
            places = np.flatnonzero(near & (months == month))
            world, rows = self._place(flights.take(places))
            waiting = rows != NONE
            notes[places[~waiting]] = "It was due before the operations end, and is not in them."
            for model in models:
                some = np.flatnonzero(waiting & reached[model][places])
                at = cutoffs(model, world.sched_dep[rows[some]])
                lacking = shortfalls(world, rows[some], at, self._norm, model)
                notes[places[some[lacking != ""]]] = f"Not {model}: " + lacking[lacking != ""] + "."
                if len(some := some[lacking == ""]):
                    waiting[some] = False
                    features = operations_features(world, rows[some], [model])[model]
                    yield Served(model, places[some], features)

    def _span(self, first: date, last: date) -> tuple[date, date]:
        """Within a month, as in training; and alike for most requests, so that a world is kept."""
        days = days_in(period_of(first))
        return (
            max(min(first, self._today - timedelta(_CALIBRATION_DAYS)), days[0]),
            min(max(last, self._today + timedelta(2)), days[-1]),
        )

    def _place(self, flights: Schedule) -> tuple[World, Array]:
        """Flights still to come that the operations do not list are added to the day's schedule.
        An earlier one would be read as overdue, so its row is NONE."""
        span = self._span(as_date(flights.day.min()), as_date(flights.day.max()))
        world = self._world(*span)
        flights = _numbered(world, flights)
        if (new := (world.find(flights) == NONE) & (flights.sched_dep >= self.as_of)).any():
            _store(self._facts, world, flights.take(np.flatnonzero(new)))
            world = load_world(
                with_table(self._facts, FACT_FLIGHT, _ADDED, [period_of(span[0])]), *span
            )
        return world, world.find(flights)

    def outcomes(
        self, model: str, trees: Trees, label: Label, after_day: int
    ) -> Iterator[Outcomes]:
        """Of a sample of the last days' flights, for those days that the lake has not counted."""
        first = max(self._today - timedelta(_CALIBRATION_DAYS), as_date(after_day))
        for period in between(period_of(first), period_of(self._today)):
            start = max(first, days_in(period)[0])
            if start >= self._today:
                return
            world = self._world(*self._span(start, start))
            labels = getattr(world, label)
            known = (world.departed if label == "dep_del15" else world.arrived) // DAY
            days = (world.day >= day_number(start)) & (world.day <= day_number(self._today))
            rows = np.flatnonzero(
                days & (labels >= 0) & (known > after_day) & (known * DAY < self.as_of)
            )
            share = _CALIBRATION_FLIGHTS_A_DAY * len(np.unique(world.day[rows])) / max(len(rows), 1)
            rows = rows[world.identity[rows] % 1000 < share * 1000]
            at = cutoffs(model, world.sched_dep[rows])
            if len(rows := rows[shortfalls(world, rows, at, self._norm, model) == ""]):
                scores = trees.scores(operations_features(world, rows, [model])[model])
                yield Outcomes.count(known[rows], scores, labels[rows], np.array(max(1 / share, 1)))


@kept
def _timetable(w: World, timed: bool) -> Ledger:
    return Ledger(_line(w, timed), w.sched_dep)


def _line(flights: Schedule, timed: bool) -> Array:
    route = key(flights.carrier, flights.origin, flights.dest)
    return key(route, flights.clock) if timed else route


def _latest_like(world: World, flights: Schedule, timed: bool) -> Array:
    """The carrier's last flight on the route, up to this one; if timed, at the same clock."""
    past = _timetable(world, timed).before(_line(flights, timed), flights.sched_dep + 1)
    return past.latest(1, 28 * DAY)[:, 0]


def _numbered(world: World, flights: Schedule) -> Schedule:
    """A flight that the operations list under another number, as a codeshare is, takes theirs.
    One that was given with none takes that of its last like."""
    unlisted = world.find(flights) == NONE
    if not unlisted.any() or not len(world):
        return flights
    like = _latest_like(world, flights, timed=True)
    takes = unlisted & (like != NONE) & ((flights.number < 0) | (world.day[like] == flights.day))
    return replace(flights, number=np.where(takes, world.number[like], flights.number))


def _store(facts: Facts, world: World, flights: Schedule) -> None:
    """Each flight once, taking as long as its last like."""
    flights = flights.take(np.unique(flights.identity, return_index=True)[1])
    timed = _latest_like(world, flights, timed=True)
    like = np.where(timed == NONE, _latest_like(world, flights, timed=False), timed)
    block = np.append(world.sched_arr - world.sched_dep, 0)[like]
    columns = flights.key_columns() | {
        "sched_dep_hhmm": flights.clock // 60 * 100 + flights.clock % 60,
        "sched_arr_utc": as_instants(flights.sched_dep + block, like == NONE),
    }
    added = pa.table(columns)  # noqa: F841 (DuckDB finds it by name)
    facts.db.execute(
        f"create or replace table {_ADDED} as "
        "select *, strftime(flight_date, '%Y-%m') as period, false as schedule_unknown from added"
    )
