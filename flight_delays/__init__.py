"""US on-time flight archives as a checked lakehouse and a calibrated delay model."""

from flight_delays.errors import UserError
from flight_delays.lake.reader import connect

__all__ = ["UserError", "connect"]
