"""The weather at both ends, as last observed before the cutoff."""

import numpy as np

from flight_contracts.tables import FACT_WEATHER
from flight_delays.features.facts import minute
from flight_delays.features.ledger import HOUR, Array, Columns, Ledger, key
from flight_delays.features.world import World, kept
from flight_delays.periods import between, period_of, shift

# A report takes some minutes to reach the archive, and says little after some hours.
_LAG_MINUTES, _MAX_AGE_MINUTES = 10, 3 * HOUR

_VALUES = {
    "precip_mm": "precip_hour_mm",
    "wind_mps": "greatest(wind_speed_mps, wind_gust_mps)",
    "flight_category": "list_position(['VFR', 'MVFR', 'IFR', 'LIFR'], flight_category) - 1",
    "thunder_or_snow": "thunder or snow",
    "visibility_m": "visibility_m",
    "temp_c": "temp_c",
}


@kept
def _reports(world: World) -> tuple[Ledger, Columns]:
    months = between(shift(period_of(world.first_day), -1), period_of(world.last_day))
    values = ", ".join(f"({value})::double as {name}" for name, value in _VALUES.items())
    reports = world.facts.fetch(
        f"select airport_id, {minute('observed_utc')} + {_LAG_MINUTES} as known, {values} "
        f"from ({world.facts.query(FACT_WEATHER, months)}) order by all"
    )
    ledger = Ledger(key(reports.pop("airport_id")), reports.pop("known"))
    # The row NONE reads this last value.
    return ledger, {name: np.append(values, np.nan) for name, values in reports.items()}


def weather(world: World, rows: Array, cutoffs: Array) -> Columns:
    ledger, reports = _reports(world)
    columns: Columns = {}
    for end, airports in (("origin", world.origin), ("dest", world.dest)):
        last = ledger.before(key(airports[rows]), cutoffs).latest(1, _MAX_AGE_MINUTES)[:, 0]
        columns |= {f"{end}_{name}": values[last] for name, values in reports.items()}
    return columns
