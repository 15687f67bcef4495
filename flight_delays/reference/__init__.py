"""Airports and carriers: four compiled tables, their lookup, and the script that compiles them."""

from flight_delays.reference.lookup import (
    Airport,
    Carrier,
    find_airport,
    find_carrier,
    reference_version,
)

__all__ = ["Airport", "Carrier", "find_airport", "find_carrier", "reference_version"]
