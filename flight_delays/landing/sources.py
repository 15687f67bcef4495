"""Where archives come from: what every source offers, and how BTS names its files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

_STEM = "On_Time_Reporting_Carrier_On_Time_Performance_"

# Also matches the older name, and the one with parentheses.
ARCHIVE_NAME = re.compile(
    r"On_Time_(?:Reporting_Carrier_)?On_Time_Performance_(?:\(?1987_present\)?_)?"
    r"([0-9]{4})_(0?[1-9]|1[0-2])\.zip",
    re.IGNORECASE,
)


def archive_names(period: str) -> tuple[str, str]:
    """BTS's name for the month's archive, and the spelling to try second."""
    month = f"{period[:4]}_{int(period[5:])}"
    return f"{_STEM}1987_present_{month}.zip", f"{_STEM}(1987_present)_{month}.zip"


def named_period(name: re.Match[str]) -> str:
    return f"{name[1]}-{int(name[2]):02}"


@dataclass(frozen=True)
class Fetched:
    name: str
    validator: str | None


class Source(Protocol):
    def periods(self) -> list[str]:
        """The months on offer, in order."""

    def validator(self, period: str) -> str | None:
        """Text that changes when the month's file does; None if that cannot be told."""

    def fetch(self, period: str, target: Path) -> Fetched:
        """Copies the month's file to the target."""
