"""The usual rate that a probability is shown beside."""

from collections import Counter
from collections.abc import Sequence

from flight_contracts.contract import Label
from flight_delays.features.facts import Facts
from flight_delays.prediction.flights import Flight

_MIN_FLIGHTS = 20


class UsualRates:
    def __init__(self, facts: Facts, periods: Sequence[str], label: Label) -> None:
        found = facts.fetch(
            f"select origin_airport_id, dest_airport_id, count(*), sum({label})::int "
            f"from {facts.flights(periods)} where {label} is not null group by all"
        )
        self._flights: Counter[tuple[int, ...]] = Counter()
        self._late: Counter[tuple[int, ...]] = Counter()
        for origin, dest, flights, late in zip(*(c.tolist() for c in found.values()), strict=True):
            for subject in ((origin, dest), (origin,), ()):
                self._flights[subject] += flights
                self._late[subject] += late

    def of(self, flight: Flight) -> tuple[float, str]:
        """The route's rate, or else a wider one with a note that says so."""
        origin, code = flight.origin.airport_id, flight.origin.code
        choices = {
            (origin, flight.dest.airport_id): "",
            (origin,): f"The lake has few or no flights on this route; the usual rate is {code}'s.",
            (): f"The lake has few or no flights from {code}; the usual rate is all flights'.",
        }
        subject = next((s for s in choices if self._flights[s] >= _MIN_FLIGHTS), ())
        return self._late[subject] / max(self._flights[subject], 1), choices[subject]
