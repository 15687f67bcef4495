"""US on-time flight archives as a checked lakehouse and a calibrated delay model."""

from importlib import import_module
from typing import TYPE_CHECKING

from flight_delays.errors import UserError

if TYPE_CHECKING:
    from flight_delays.lake.reader import connect
    from flight_delays.prediction.predictor import Predictor

__all__ = ["Predictor", "UserError", "connect"]

_MODULES = {"connect": "lake.reader", "Predictor": "prediction.predictor"}


def __getattr__(name: str) -> object:
    """DuckDB and LightGBM are slow to import, which a program that uses neither should not pay."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
