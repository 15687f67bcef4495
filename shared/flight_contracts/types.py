"""The vocabulary that the contract is written in."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

# Delta's own names for its types, which Spark also reads.
Type = Literal["string", "integer", "long", "float", "double", "boolean", "date", "timestamp"]
Unit = Literal[
    "hhmm", "minutes", "miles", "degrees", "days", "share", "°C", "m/s", "m", "mm", "hPa", "percent"
]


class Known(Enum):
    """The moment at which a flight's value becomes known."""

    SCHEDULE = "when the schedule is published"
    DEPARTURE = "when the flight leaves the gate or is cancelled"
    WHEELS_OFF = "at take-off"
    WHEELS_ON = "at touchdown"
    ARRIVAL = "when the flight reaches a gate"


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    description: str
    known: Known | None = None
    unit: Unit | None = None
    source: str | None = None
    """The bronze column that holds this value as text."""


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def monthly(self) -> bool:
        """Whether the table is stored, and replaced, a month at a time."""
        return "period" in self.names


@dataclass(frozen=True)
class SplitRule:
    """How days are shared out, in time order: train, early stopping, calibration, gap, test."""

    long_history_months: int
    long_history_test_months: int
    short_history_test_share: float
    early_stopping_share: float
    calibration_share: float
    max_early_stopping_days: int
    max_calibration_days: int
    gap_days: int
