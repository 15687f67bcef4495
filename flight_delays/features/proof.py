"""Proof by value: features must not change when all that was unknown at the cutoff does.

What to hide comes from the contract's "known" moments and the facts' own instants. It shares no
logic with the features, which get only a different set of facts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from flight_contracts.tables import FACT_FLIGHT, FACT_WEATHER
from flight_contracts.types import Column, Known, Table
from flight_delays.checks.results import SAMPLE_SIZE, Finding
from flight_delays.features.compute import (
    cutoffs,
    operations_features,
    planning_features,
    published_histories,
)
from flight_delays.features.facts import Facts
from flight_delays.features.ledger import DAY, Array, Columns
from flight_delays.features.world import Schedule, as_date, as_moment, load_world, month_at
from flight_delays.lake.reader import sql_type
from flight_delays.periods import shift

How = Literal["erase", "scramble"]

# The flights whose cutoffs are nearest are the sharpest test. Others cover the whole day.
_NEAREST, _OTHERS = 2000, 500
_MOMENTS = {
    Known.DEPARTURE: "dep_utc",
    Known.WHEELS_OFF: "wheels_off_utc",
    Known.WHEELS_ON: "wheels_on_utc",
    Known.ARRIVAL: "arr_utc",
}
# A flight that had no published schedule has none in any world.
_UNTOUCHED = ("schedule_unknown", "period", "airport_id", "station", "observed_utc")


def _noise(column: Column, row: str, instant: str) -> str:
    chance = f"(hash({row}, '{column.name}', {instant}) % 1000)::int"
    if column.type == "timestamp":
        value = f"make_timestamptz(epoch_us({instant}) + {chance} * 12000000::bigint)"
    elif column.name == "flight_category":
        value = f"['VFR', 'MVFR', 'IFR', 'LIFR'][{chance} % 4 + 1]"
    elif column.type == "boolean" or column.name.endswith("del15"):
        value = f"{chance} % 2"
    else:
        value = f"{chance} // 5"
    # A quarter never happen at all, as if cancelled.
    return f"if(hash({row}, {instant}) % 4 = 0, null, {value})::{sql_type(column)}"


def hidden(facts: Facts, minute: int, how: How, schedule_too: bool = False) -> Facts:
    """The facts, with every value that was unknown at that minute made null or made up."""
    instant, month = f"timestamptz '{as_moment(minute).isoformat()}'", month_at(minute)

    def hide(table: Table, query: str, row: str) -> str:
        changed = []
        for column in table.columns:
            if column.known is not Known.SCHEDULE and column.name not in _UNTOUCHED:
                moment = _MOMENTS[column.known] if column.known else "observed_utc"
                other = _noise(column, row, instant) if how == "scramble" else "null"
                changed.append(f"if({moment} < {instant}, {column.name}, {other}) as {column.name}")
        return f"select * replace ({', '.join(changed)}) from ({query})"

    def query(table: Table, periods: Sequence[str]) -> str:
        # No delay lasts a month, so those before last month have nothing to hide.
        over = [period for period in periods if period < shift(month, -1)]
        if table is FACT_FLIGHT:
            periods = [period for period in periods if not schedule_too or period < month]
            # Only the very same SQL recalls a month's summary. What hides anything is run anew.
            if over == periods:
                return facts.query(table, over)
            open_ = facts.query(table, [period for period in periods if period not in over])
            row = "sched_dep_utc, flight_number, origin_airport_id"
            return f"{facts.query(table, over)} union all {hide(table, open_, row)}"
        if table is FACT_WEATHER:
            reports = facts.query(table, periods)
            if how == "erase":
                return f"from ({reports}) where observed_utc < {instant}"
            return hide(table, reports, "airport_id, observed_utc")
        # A month's totals are not known while any of its flights may still be out.
        return facts.query(table, over)

    return replace(facts, query=query)


def _witnesses(own: Array, minute: int, chance: np.random.Generator) -> Array:
    """Places of flights whose cutoffs fell in the day up to that minute. They are in time order."""
    past = np.flatnonzero((own <= minute) & (own > minute - DAY))
    others = chance.choice(past, min(len(past), _OTHERS), replace=False)
    return np.union1d(past[-_NEAREST:], others)


def prove(
    facts: Facts,
    flights: Schedule,
    built: Mapping[str, Columns],
    minute: int,
    how: How,
    chance: np.random.Generator,
) -> Finding:
    """Compares the flights' built features with those from facts hidden at that minute.

    Only the days around it are loaded, as `predict` would, so this also shows that a feature does
    not depend on what else was computed with it.
    """
    places = {m: _witnesses(cutoffs(m, flights.sched_dep), minute, chance) for m in built}
    witnesses = {model: flights.take(rows) for model, rows in places.items() if len(rows)}
    again = {}
    if planned := witnesses.pop("planning", None):
        history = published_histories(hidden(facts, minute, how, schedule_too=True))
        again["planning"] = planning_features(history, planned)
    if witnesses:
        days = np.concatenate([some.day for some in witnesses.values()])
        world = load_world(hidden(facts, minute, how), as_date(days.min()), as_date(days.max()))
        for model, some in witnesses.items():
            again |= operations_features(world, world.find(some), [model])
        world.forget()

    checked, failed, sample = 0, 0, []
    for model, features in again.items():
        differs = np.zeros(len(places[model]), bool)
        for feature, after in features.items():
            before = built[model][feature][places[model]]
            moved = (before != after) & ~(np.isnan(before) & np.isnan(after))
            differs |= moved
            for place in np.flatnonzero(moved)[:1]:
                row = places[model][place]
                sample.append(
                    {
                        "model": model,
                        "feature": feature,
                        "flight": f"{as_date(flights.day[row])} number {flights.number[row]}",
                        "value": str(before[place]),
                        f"after_{how}": str(after[place]),
                        "hidden_from": as_moment(minute),
                    }
                )
        checked, failed = checked + len(differs), failed + int(differs.sum())
    return Finding("no_leak_by_value", checked, failed, sample[:SAMPLE_SIZE])
