"""The parts of the test period that are scored apart: months, carriers, airports and routes."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd

from flight_delays.features.facts import Facts
from flight_delays.features.ledger import Array, Columns, key
from flight_delays.periods import period_of
from flight_delays.reference import find_carrier

# The FAA's classes of hub, by share of departures in place of passengers.
_SIZES = {"small": 0.0, "medium": 0.0025, "large": 0.01}
# By the carrier's flights on the route before the test period.
_FREQUENCIES = {"new": 0, "rare": 1, "common": 100}
_ROUTE = ("carrier_dot_id", "origin_airport_id", "dest_airport_id")


class Slicer:
    def __init__(self, facts: Facts, test_from: date) -> None:
        self._day = test_from
        before = facts.flights(facts.between("", period_of(test_from)))
        flown = facts.fetch(
            f"select {', '.join(_ROUTE)}, count(*) as flights from {before} "
            f"where flight_date < '{test_from}' group by all"
        )
        flights = pd.Series(flown["flights"])
        self._routes = flights.set_axis(key(*(flown[name] for name in _ROUTE)))
        self._airports = flights.groupby(flown["origin_airport_id"]).sum() / flights.sum()

    def slices(self, rows: Columns) -> Iterator[tuple[str, str, Array]]:
        """Each dimension and slice, with the places of its rows."""
        size = self._airports.reindex(rows["origin_airport_id"], fill_value=0)
        frequency = self._routes.reindex(key(*(rows[name] for name in _ROUTE)), fill_value=0)
        months = rows["flight_date"].astype("datetime64[M]")
        for month in np.unique(months):
            yield "month", str(month), np.flatnonzero(months == month)
        for carrier in np.unique(rows["carrier_dot_id"]).tolist():
            code = find_carrier(carrier, None, self._day).code or str(carrier)
            yield "carrier", code, np.flatnonzero(rows["carrier_dot_id"] == carrier)
        for dimension, values, floors in (
            ("airport_size", size, _SIZES),
            ("route_frequency", frequency, _FREQUENCIES),
        ):
            classes = np.searchsorted(list(floors.values()), values, "right") - 1
            for place, name in enumerate(floors):
                if len(found := np.flatnonzero(classes == place)):
                    yield dimension, name, found
