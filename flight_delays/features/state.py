"""How airports, the carrier and the network are running at the cutoff.

Each departure, taxi and time in the air is set against what is usual for that same flight, so a
figure is zero on an ordinary day at any airport and hour.
"""

from dataclasses import dataclass

import numpy as np

from flight_contracts.contract import LATE_MINUTES
from flight_delays.features.history import PRIOR_LATENESS, WEEK, departures, last_delay
from flight_delays.features.ledger import DAY, HOUR, NEVER, Array, Columns, Ledger, key, smoothed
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
    off, normal = took_off(w), usual(w)
    due = w.sched_dep + LATE_MINUTES
    expected = np.minimum(off + np.maximum(normal.air + 10, 0), NEVER).astype(np.int32)
    match kind:
        case "lateness":
            return _excess(w, w.departed, w.lateness - normal.lateness)
        case "taxi":
            return _excess(w, off, np.clip(off - w.departed - normal.taxi, -20, 45))
        case "air":
            return _excess(w, _flown(w), np.clip(w.arrived - off - normal.air, -30, 45))
        case "due":
            times = due
        case "overdue":
            times = np.where(w.departed > due, due, NEVER)
        # One that never leaves drops out after two hours, as cancelled or as good as.
        case "overdue_no_more":
            times = np.where(w.departed > due, np.minimum(w.departed, due + 2 * HOUR), NEVER)
        case "expected":
            times = expected
        case "holding":
            times = np.where(w.arrived > expected, expected, NEVER)
        case "holding_no_more":
            times = np.where(w.arrived > expected, np.minimum(w.arrived, expected + HOUR), NEVER)
    return (times[w.current],)


def _excess(w: World, known: Array, minutes: Array) -> tuple[Array, Array]:
    return w.lately(known)[w.current], np.round(minutes[w.current] * _TENTHS).astype(np.int32)


@kept
def _ledger(w: World, kind: str, grain: Grain) -> Ledger:
    subjects = key(np.zeros(len(w.current), int), *(getattr(w, n)[w.current] for n in grain))
    return Ledger(subjects, *_events(w, kind))


@dataclass(frozen=True)
class Now:
    """Asks about the flights that share a grain's values, at each cutoff."""

    world: World
    cutoffs: Array

    def totals(
        self, kind: str, grain: Grain, values: tuple[Array, ...], minutes: int | None
    ) -> tuple[Array, ...]:
        subjects = key(np.zeros(len(self.cutoffs), int), *values)
        return _ledger(self.world, kind, grain).before(subjects, self.cutoffs).totals(minutes)

    def excess(self, kind: str, grain: Grain, minutes: int, *values: Array) -> Array:
        count, tenths = self.totals(kind, grain, values, minutes)
        return smoothed(tenths / _TENTHS, count, 0, 5 if kind == "lateness" else 3)

    def late_share(self, grain: Grain, *values: Array) -> Array:
        late, due = (self.totals(k, grain, values, 2 * HOUR)[0] for k in ("overdue", "due"))
        return smoothed(late, due, 0, 3)

    def stuck_share(self, kind: str, grain: Grain, *values: Array) -> Array:
        """Flights that are overdue or holding, to those that were due or expected lately."""
        began, ended = (self.totals(k, grain, values, None)[0] for k in (kind, f"{kind}_no_more"))
        of, minutes = ("due", 2 * HOUR) if kind == "overdue" else ("expected", HOUR)
        return smoothed(began - ended, self.totals(of, grain, values, minutes)[0], 0, 3)


def last_days(world: World, rows: Array, cutoffs: Array) -> Columns:
    now, flights = Now(world, cutoffs), world.take(rows)
    carrier, origin = flights.carrier, flights.origin
    circles = {"carrier": (CARRIER, carrier), "origin": (FROM, origin), "dest": (TO, flights.dest)}
    return {
        f"{name}_excess_minutes_{hours}h": now.excess("lateness", grain, hours * HOUR, subject)
        for name, (grain, subject) in circles.items()
        for hours in (3, 24)
    } | {"base_excess_minutes_72h": now.excess("lateness", CARRIER_FROM, 3 * DAY, carrier, origin)}


def state(world: World, rows: Array, cutoffs: Array) -> Columns:
    now, flights = Now(world, cutoffs), world.take(rows)
    carrier, origin, dest = flights.carrier, flights.origin, flights.dest
    circles = {
        "network": (NETWORK, (), (1,)),
        "carrier": (CARRIER, (carrier,), (1, 4)),
        "origin": (FROM, (origin,), (1, 4, 24)),
        "base": (CARRIER_FROM, (carrier, origin), (4, 24)),
        "to_origin": (TO, (origin,), (1,)),
        "to_dest": (TO, (dest,), (1, 4)),
        "carrier_to_dest": (CARRIER_TO, (carrier, dest), (4,)),
        "route": ((*CARRIER, *ROUTE), (carrier, origin, dest), (6,)),
    }
    columns = {
        f"{name}_now_minutes_{hours}h": now.excess("lateness", grain, hours * HOUR, *values)
        for name, (grain, values, windows) in circles.items()
        for hours in windows
    }
    columns["base_now_late_share"] = now.late_share(CARRIER_FROM, carrier, origin)
    for name, grain, subject in (
        ("origin", FROM, (origin,)),
        ("to_base", CARRIER_TO, (carrier, origin)),
        ("to_dest", TO, (dest,)),
    ):
        columns[f"{name}_now_late_share"] = now.late_share(grain, *subject)
        columns[f"{name}_now_grounded_share"] = now.stuck_share("overdue", grain, *subject)
    for end, airport in (("origin", origin), ("dest", dest)):
        columns |= {
            f"{end}_now_taxi_minutes": now.excess("taxi", FROM, HOUR, airport),
            f"{end}_now_air_minutes": now.excess("air", TO, 75, airport),
            f"{end}_now_holding_share": now.stuck_share("holding", TO, airport),
            f"to_{end}_now_taxi_minutes": now.excess("taxi", TO, 90, airport),
        }
    flight = departures(world, "flight", rows, cutoffs)
    return columns | {"flight_yesterday_delay_minutes": last_delay(world, flight, 2 * DAY)}
