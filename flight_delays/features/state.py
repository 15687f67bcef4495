"""How airports, the carrier and the network are running at the cutoff.

Each departure, taxi and time in the air is set against what is usual for that same flight, so a
figure is zero on an ordinary day at any airport and hour.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from flight_contracts.contract import LATE_MINUTES
from flight_delays.features.history import PRIOR_LATENESS, WEEK, departures, last_delay
from flight_delays.features.ledger import (
    DAY,
    HOUR,
    NEVER,
    Array,
    Columns,
    Ledger,
    Numbered,
    Past,
    Questions,
    circle_key,
    key,
    numbered,
    smoothed,
)
from flight_delays.features.world import World, kept

_PRIOR_TAXI_MINUTES = 15
_TENTHS = 10

Grain = tuple[str, ...]
"""Names of a flight's columns."""
NETWORK: Grain = ()
CARRIER, FROM, TO = ("carrier",), ("origin",), ("dest",)
CARRIER_FROM, CARRIER_TO, ROUTE = (*CARRIER, *FROM), (*CARRIER, *TO), (*FROM, *TO)


@dataclass(frozen=True)
class Usual:
    """For each current flight, as known a day before it. Without taxi times, taxi is a constant."""

    lateness: Array
    taxi: Array
    air: Array
    """From take-off to the gate."""


@kept
def usual(w: World) -> Usual:
    rows, block = w.current, w.sched_arr - w.sched_dep
    cutoffs = w.sched_dep[rows] - DAY
    taxi = np.clip(took_off(w) - w.departed, 0, 90)
    beyond_block = np.clip(w.arrived - took_off(w) - block, -90, 60)
    flown = Ledger(w.flight, _flown(w), taxi, beyond_block)
    count, taxis, beyond = flown.before(w.flight[rows], cutoffs).totals(4 * WEEK)
    found = Usual(*np.zeros((3, len(w))))
    found.lateness[rows] = departures(w, "flight", rows, cutoffs).mean(4 * WEEK, PRIOR_LATENESS, 4)
    found.taxi[rows] = smoothed(taxis, count, _PRIOR_TAXI_MINUTES, 1)
    found.air[rows] = block[rows] + smoothed(beyond, count, -_PRIOR_TAXI_MINUTES, 1)
    return found


@kept
def has_taxi_times(w: World) -> Array:
    """Whether each flight's carrier had reported a take-off in the week before the day before."""
    reported = Ledger(key(w.carrier), w.took_off).before(key(w.carrier), w.sched_dep - DAY)
    return reported.count(WEEK) > 0


@kept
def took_off(w: World) -> Array:
    """Sources without take-off times (all before 1995) would leave every flight taxiing."""
    assumed = np.minimum(w.departed + _PRIOR_TAXI_MINUTES, NEVER)
    return np.where(has_taxi_times(w), w.took_off, assumed)


def _flown(w: World) -> Array:
    return np.maximum(took_off(w), w.arrived)


@kept
def _events(w: World, kind: str) -> tuple[Array, ...]:
    """The current flights' times of one kind of event, with any value."""
    rows, normal = w.current, usual(w)
    leaves, departed, arrived = w.sched_dep[rows], w.departed[rows], w.arrived[rows]
    off, due = took_off(w)[rows], leaves + LATE_MINUTES

    def excess(known: Array, minutes: Array) -> tuple[Array, Array]:
        """An event more than a day late tells nothing of the present."""
        times = np.where(known - leaves < DAY, known, NEVER)
        return times, np.round(minutes * _TENTHS).astype(np.int32)

    match kind:
        case "lateness":
            return excess(departed, w.lateness[rows] - normal.lateness[rows])
        case "taxi":
            return excess(off, np.clip(off - departed - normal.taxi[rows], -20, 45))
        case "air":
            return excess(_flown(w)[rows], np.clip(arrived - off - normal.air[rows], -30, 45))
        case "due":
            return (due,)
        case "overdue":
            return (np.where(departed > due, due, NEVER),)
        # One that never leaves drops out after two hours, as cancelled or as good as.
        case "overdue_no_more":
            return (np.where(departed > due, np.minimum(departed, due + 2 * HOUR), NEVER),)
    expected = np.minimum(off + np.maximum(normal.air[rows] + 10, 0), NEVER).astype(np.int32)
    if kind == "expected":
        return (expected,)
    times = {"holding": expected, "holding_no_more": np.minimum(arrived, expected + HOUR)}[kind]
    return (np.where(arrived > expected, times, NEVER),)


@kept
def _subjects(w: World, grain: Grain) -> Numbered:
    return numbered(circle_key(len(w.current), *(getattr(w, name)[w.current] for name in grain)))


@kept
def _ledger(w: World, kind: str, grain: Grain) -> Ledger:
    return Ledger(_subjects(w, grain), *_events(w, kind))


class Circle:
    """At each cutoff, the flights that have the given values of a grain's columns."""

    def __init__(self, world: World, cutoffs: Array, grain: Grain, *values: Array) -> None:
        keys = circle_key(len(cutoffs), *values)
        asked = Questions(_subjects(world, grain).subjects, keys, cutoffs)
        self._past = past = cache(lambda kind: Past(_ledger(world, kind, grain), asked))
        self._count = cache(lambda kind, minutes: past(kind).count(minutes))

    def excess(self, kind: str, minutes: int) -> Array:
        count, tenths = self._past(kind).totals(minutes)
        return smoothed(tenths / _TENTHS, count, 0, 5 if kind == "lateness" else 3)

    def late_share(self) -> Array:
        return smoothed(self._count("overdue", 2 * HOUR), self._count("due", 2 * HOUR), 0, 3)

    def stuck_share(self, kind: str) -> Array:
        """Flights that are overdue or holding, to those that were due or expected lately."""
        stuck = self._count(kind, None) - self._count(f"{kind}_no_more", None)
        of, minutes = ("due", 2 * HOUR) if kind == "overdue" else ("expected", HOUR)
        return smoothed(stuck, self._count(of, minutes), 0, 3)

    def lateness(self, name: str, *hours: int) -> Columns:
        return {f"{name}_minutes_{n}h": self.excess("lateness", n * HOUR) for n in hours}

    def shares(self, name: str) -> Columns:
        return {
            f"{name}_late_share": self.late_share(),
            f"{name}_grounded_share": self.stuck_share("overdue"),
        }


def last_days(world: World, rows: Array, cutoffs: Array) -> Columns:
    circle, flights = partial(Circle, world, cutoffs), world.take(rows)
    return {
        **circle(CARRIER, flights.carrier).lateness("carrier_excess", 3, 24),
        **circle(FROM, flights.origin).lateness("origin_excess", 3, 24),
        **circle(TO, flights.dest).lateness("dest_excess", 3, 24),
        **circle(CARRIER_FROM, flights.carrier, flights.origin).lateness("base_excess", 72),
    }


def state(world: World, rows: Array, cutoffs: Array) -> Columns:
    circle, flights = partial(Circle, world, cutoffs), world.take(rows)
    carrier, origin, dest = flights.carrier, flights.origin, flights.dest
    base = circle(CARRIER_FROM, carrier, origin)
    columns = {
        **circle(NETWORK).lateness("network_now", 1),
        **circle(CARRIER, carrier).lateness("carrier_now", 1, 4),
        **circle(CARRIER_TO, carrier, origin).shares("to_base_now"),
        **circle(CARRIER_TO, carrier, dest).lateness("carrier_to_dest_now", 4),
        **circle((*CARRIER, *ROUTE), carrier, origin, dest).lateness("route_now", 6),
        **base.lateness("base_now", 4, 24),
        "base_now_late_share": base.late_share(),
    }
    for end, airport in (("origin", origin), ("dest", dest)):
        leaving, coming = circle(FROM, airport), circle(TO, airport)
        columns |= {
            f"{end}_now_taxi_minutes": leaving.excess("taxi", HOUR),
            f"{end}_now_air_minutes": coming.excess("air", 75),
            f"{end}_now_holding_share": coming.stuck_share("holding"),
            f"to_{end}_now_taxi_minutes": coming.excess("taxi", 90),
        }
        if end == "origin":
            columns |= leaving.lateness("origin_now", 1, 4, 24) | leaving.shares("origin_now")
            columns |= coming.lateness("to_origin_now", 1)
        else:
            columns |= coming.lateness("to_dest_now", 1, 4) | coming.shares("to_dest_now")
    flight = departures(world, "flight", rows, cutoffs)
    return columns | {"flight_yesterday_delay_minutes": last_delay(world, flight, 2 * DAY)}
