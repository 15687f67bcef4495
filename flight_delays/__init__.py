"""US on-time flight archives as a checked lakehouse and a calibrated delay model."""

from typing import TYPE_CHECKING

from flight_delays.errors import UserError
from flight_delays.lake.reader import connect

if TYPE_CHECKING:
    from flight_delays.prediction.predictor import Predictor

__all__ = ["Predictor", "UserError", "connect"]


def __getattr__(name: str) -> object:
    """LightGBM takes a second to import, which a program that only queries should not pay."""
    if name != "Predictor":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from flight_delays.prediction.predictor import Predictor

    return Predictor
