"""Some weeks of flights as arrays: the schedule, the outcomes, and when each became known."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from flight_contracts.contract import FEATURE_KEY, LATE_MINUTES
from flight_delays.features import facts as sql
from flight_delays.features.facts import Facts
from flight_delays.features.ledger import DAY, HOUR, NEVER, Array, Lookup, key, order_by
from flight_delays.periods import period_of

# A step that comes later than this after the scheduled departure is taken never to have come, so
# that no window reaches a flight from before the world's first day.
_LONGEST_MINUTES = 2 * DAY
# The longest window is 56 days. The rest is for the cutoff, that delay and the leg before.
HISTORY_DAYS = 63
_EPOCH = date(1970, 1, 1)
_UNKNOWN_BLOCK_MINUTES = 120

_SCHEDULE = {
    "carrier": "carrier_dot_id",
    "number": sql.NUMBER,
    "origin": "origin_airport_id",
    "dest": "dest_airport_id",
    "day": sql.days("flight_date"),
    "clock": sql.clock_minutes("sched_dep_hhmm"),
    "sched_dep": sql.minute("sched_dep_utc"),
}
_ORDER = ("sched_dep", "carrier", "number", "origin", "dest", "day")
_REST = {
    "sched_arr": f"coalesce({sql.minute('sched_arr_utc')}, sched_dep + {_UNKNOWN_BLOCK_MINUTES})",
    "has_sched_arr": "sched_arr_utc is not null",
    **{
        name: f"if({known} < sched_dep + {_LONGEST_MINUTES}, {known}, {NEVER})"
        for name, known in sql.STEPS_KNOWN.items()
    },
    "dep_delay": "coalesce(dep_delay, 0)",
    "arr_delay": "coalesce(arr_delay, 0)",
    "tail": "if(tail_number is null, 0, hash(tail_number))",
    "called_off": "coalesce(cancelled and (not status_inferred or cancellation_code > ''), false)",
    **{label: f"coalesce({label}, -1)::tinyint" for label in sql.LABEL_KNOWN},
}


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def as_date(day: int) -> date:
    return _EPOCH + timedelta(int(day))


def as_moment(minute: int) -> datetime:
    return datetime.fromtimestamp(int(minute) * 60, UTC)


def month_at(minute: int) -> str:
    return period_of(as_moment(minute))


def weekday(day: Array) -> Array:
    """1 is Monday."""
    return (day + 3) % 7 + 1


def as_instants(minutes: Array, null: Array | None = None) -> pa.Array:
    return pa.array(minutes.astype(np.int64) * 60_000_000, pa.timestamp("us", "UTC"), mask=null)


@dataclass(eq=False)
class Schedule:
    """What a passenger knows of a flight."""

    carrier: Array
    number: Array
    origin: Array
    dest: Array
    day: Array
    clock: Array
    """Minutes from the flight date's local midnight."""
    sched_dep: Array

    def __len__(self) -> int:
        return len(self.day)

    def take(self, rows: Array) -> "Schedule":
        return Schedule(**{name: getattr(self, name)[rows] for name in _SCHEDULE})

    def key_columns(self) -> dict[str, pa.Array]:
        """As the lake's tables name them."""
        values = (
            pa.array(self.day, pa.date32()),
            pa.array(self.carrier),
            pa.array(self.number, mask=self.number < 0),
            pa.array(self.origin),
            pa.array(self.dest),
            as_instants(self.sched_dep),
        )
        return dict(zip(FEATURE_KEY, values, strict=True))

    @cached_property
    def hour(self) -> Array:
        return self.clock // HOUR % 24

    @cached_property
    def weekday(self) -> Array:
        return weekday(self.day)

    @cached_property
    def flight(self) -> Array:
        return key(self.carrier, self.number, self.origin)

    @cached_property
    def identity(self) -> Array:
        return key(self.flight, self.dest, self.day, self.clock)

    @cached_property
    def base(self) -> Array:
        """The carrier at the origin."""
        return key(self.carrier, self.origin)

    @cached_property
    def slot(self) -> Array:
        """The carrier on the route in that hour. It outlasts a change of flight number."""
        return key(self.carrier, self.origin, self.dest, self.hour)


@dataclass(eq=False)
class World(Schedule):
    sched_arr: Array
    has_sched_arr: Array
    departed: Array
    took_off: Array
    arrived: Array
    dep_delay: Array
    arr_delay: Array
    tail: Array
    called_off: Array
    """The source says that it was cancelled. No feature reads this, as it does not say when."""
    dep_del15: Array
    arr_del15: Array
    """The labels, with −1 for null. No feature reads them."""
    facts: Facts
    first_day: date
    last_day: date
    """The flight dates that can be asked about. The rows start HISTORY_DAYS earlier."""
    kept: dict[tuple[object, object], Any] = field(default_factory=dict, init=False)

    @cached_property
    def late(self) -> Array:
        return self.dep_delay >= LATE_MINUTES

    @cached_property
    def lateness(self) -> Array:
        return np.clip(self.dep_delay, -3, 20)

    @cached_property
    def current(self) -> Array:
        """The rows that can bear on the state of things at a cutoff."""
        return np.flatnonzero(self.day >= day_number(self.first_day) - 6)

    def forget(self, but: Collection[object] = ()) -> None:
        """Frees what functions have `kept`."""
        self.kept = {place: value for place, value in self.kept.items() if place[0] in but}

    def find(self, flights: Schedule) -> Array:
        """Each flight's row, or NONE."""
        return self._timetable.find(flights.identity)

    @cached_property
    def _timetable(self) -> Lookup:
        return Lookup(self.identity, self.current)


def load_world(facts: Facts, first_day: date, last_day: date, history: int = HISTORY_DAYS) -> World:
    """Later months are left out, so that loading one never changes an earlier one's features."""
    start = first_day - timedelta(history)
    flights = facts.flights(facts.between(period_of(start), period_of(last_day)))
    names = ", ".join(f'{value} as "{name}"' for name, value in (_SCHEDULE | _REST).items())
    columns = facts.fetch(
        f"select {names} from {flights} where {sql.HAS_SCHEDULE} "
        f"and flight_date between '{start}' and date '{last_day}' + 1"
    )
    order = order_by(*(columns[name] for name in _ORDER))
    columns = {name: columns.pop(name)[order] for name in list(columns)}
    return World(**columns, facts=facts, first_day=first_day, last_day=last_day)


Kept = TypeVar("Kept", bound=Callable[..., Any])


def kept(function: Kept) -> Kept:
    """Works something out once for a world and further arguments, and forgets it with the world."""

    @wraps(function)
    def once(world: World, *arguments: object) -> Any:
        if (place := (once, arguments)) not in world.kept:
            world.kept[place] = function(world, *arguments)
        return world.kept[place]

    return once  # type: ignore[return-value]
