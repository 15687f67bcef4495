"""Whether the inputs of day_ahead and two_hour are truly there for a flight.

A model that is fed a fragment reads it as a quiet day, and one that is fed a day with no outcomes
reads it as every flight overdue. Either answers with confidence, so both are ruled out here.
"""

from dataclasses import dataclass

import numpy as np

from flight_delays.features.facts import Facts
from flight_delays.features.ledger import DAY, HOUR, NEVER, Array, Ledger, Totals, circle_key, ratio
from flight_delays.features.world import World, kept, load_world
from flight_delays.periods import days_in

HISTORY_DAYS = 14

_CIRCLES = {"": (), " of the carrier": ("carrier",), " from the origin": ("origin",)}
_CIRCLES |= {" to the destination": ("dest",)}
# Against the lake's latest month, which may be another season. Against the last weeks, closer.
_OF_THE_LAKE, _OF_LAST_WEEKS, _AT_MOST = 0.5, 0.75, 3
# Small airports have days with no flight.
_SPARE_FLIGHTS = 2
_MORE_THAN_LAST_WEEKS = 1.25
# The share of a past day's flights that must be accounted for, as having left or been cancelled.
_OF_A_DAY = 0.05
# The same for spans of minutes before the cutoff, up to each of these. A storm that does worse,
# with no cancellation stated, cannot be told from a feed that has stopped.
_OF_LAST_HOURS = {30: 0, 90: 0.15, 3 * HOUR: 0.4, 9 * HOUR: 0.65, 27 * HOUR: 0.65, 51 * HOUR: 0.3}


def _filled(w: World) -> dict[str, Array]:
    return {
        "tail numbers": w.tail != 0,
        "arrival times": w.arrived < NEVER,
        "taxi times": w.took_off < NEVER,
    }


def _subjects(w: World, names: tuple[str, ...]) -> Array:
    return circle_key(len(w), *(getattr(w, name) for name in names))


@dataclass(frozen=True)
class Norm:
    """The fullest of the lake's last three months: the kind of data that models learnt from."""

    flights: dict[str, Totals]
    days: int
    filled: dict[str, float]

    @classmethod
    def of(cls, lake: Facts) -> "Norm":
        months = lake.fetch(
            f"select period from {lake.flights(lake.periods[-3:])} "
            "group by period order by count(*) desc, period"
        )
        days = days_in(months["period"][0])
        w = load_world(lake, days[0], days[-1], history=0)
        flew, each = w.departed < NEVER, np.ones(len(w))
        return cls(
            {circle: Totals(_subjects(w, names), each) for circle, names in _CIRCLES.items()},
            len(np.unique(w.day)),
            {what: float(ratio((f & flew).sum(), flew.sum())) for what, f in _filled(w).items()},
        )


@kept
def _counts(w: World, circle: str) -> tuple[Array, Ledger, Ledger]:
    """Scheduled flights and those accounted for: by flight date and local clock, and by instant."""
    subjects, accounted = _subjects(w, _CIRCLES[circle]), (w.departed < NEVER) | w.called_off
    local = w.day * DAY + np.minimum(w.clock, DAY - 1)
    return subjects, Ledger(subjects, local, accounted), Ledger(subjects, w.sched_dep, accounted)


@kept
def _details(w: World) -> Ledger:
    flew = w.departed < NEVER
    filled = (flew & has for has in _filled(w).values())
    return Ledger(_subjects(w, ()), w.sched_dep, flew, *filled)


def shortfalls(world: World, rows: Array, cutoffs: Array, norm: Norm, model: str) -> Array:
    """For each flight, the first thing that is lacking; or else an empty string."""
    found = np.full(len(rows), "", object)

    def lacks(what: str, faulty: Array) -> None:
        found[faulty & (found == "")] = what

    day, clock = world.day[rows], np.minimum(world.clock[rows], DAY - 1)
    for circle in _CIRCLES:
        subjects, ledger, by_instant = _counts(world, circle)
        subjects = subjects[rows]
        usual = norm.flights[circle].of(subjects)[0] / norm.days
        ends = ledger.before(subjects, (day + 1) * DAY)
        today, *earlier = np.diff(
            [ends.count(back * DAY) for back in range(HISTORY_DAYS + 2)], axis=0
        )
        least, weeks = np.min(earlier, axis=0), f"the last {HISTORY_DAYS} days"
        lacks(
            f"the operations lack flights{circle} in {weeks}", _short(least, _OF_THE_LAKE * usual)
        )
        if not circle:
            lacks("the operations cover far more flights than the lake", least > _AT_MOST * usual)
        schedule = f"the day's schedule lacks flights{circle}"
        lacks(schedule, _short(today, _OF_LAST_WEEKS * least))
        most = _MORE_THAN_LAST_WEEKS * np.max(earlier, axis=0)
        lacks(f"the day's schedule has too many flights{circle}", _short(most, today))
        # From the hour before the flight to the end of its day, against the same on recent days.
        starts = ledger.before(subjects, day * DAY + np.maximum(clock - HOUR, 0))
        rest = ends.count() - starts.count()
        later = [
            rest - ends.count(back * DAY) + starts.count(back * DAY)
            for back in (0, 1, 7, HISTORY_DAYS)
        ]
        lacks(schedule, _short(later[0], _OF_LAST_WEEKS * np.min(later[1:], axis=0)))

        ended = ledger.before(subjects, (day - (model == "day_ahead")) * DAY)
        days = np.diff([ended.totals(back * DAY) for back in range(HISTORY_DAYS - 1)], axis=0)
        # One airport or carrier can be shut for a day or two. The whole network cannot.
        silent = _silent(days[:, 0], days[:, 1], _OF_A_DAY).sum(axis=0) > 3 * bool(circle)
        lacks(f"the operations lack outcomes{circle} in {weeks}", silent)
        past = by_instant.before(subjects, cutoffs)
        spans = np.diff([past.totals(minutes) for minutes in _OF_LAST_HOURS], axis=0)
        needed = np.array(list(_OF_LAST_HOURS.values()))[1:, None]
        silent = _silent(spans[:, 0], spans[:, 1], needed).sum(axis=0) > 0
        lacks(f"the operations lack the last hours' outcomes{circle}", silent)
        if not circle:
            past = _details(world).before(subjects, cutoffs - 8 * HOUR)
            _, flown, *filled = past.totals(DAY if model == "two_hour" else 7 * DAY)
            for (what, share), count in zip(norm.filled.items(), filled, strict=True):
                if model == "two_hour" or what != "taxi times":
                    lacks(f"the operations lack {what}", count < _OF_THE_LAKE * share * flown)
    return found


def _silent(due: Array, accounted: Array, share: Array | float) -> Array:
    silent: Array = (due - accounted > 2 * _SPARE_FLIGHTS) & (accounted < share * due)
    return silent


def _short(count: Array, needed: Array) -> Array:
    return count + _SPARE_FLIGHTS < needed
