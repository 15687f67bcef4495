"""Where flight files come from: what every source offers, and how BTS names its archives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from flight_contracts.contract import BtsTable

_STEMS: dict[BtsTable, tuple[str, str]] = {
    "reporting": ("On_Time_Reporting_Carrier_On_Time_Performance_", "1987_present"),
    "marketing": ("On_Time_Marketing_Carrier_On_Time_Performance_", "Beginning_January_2018"),
}

# Also matches the older name, and those with parentheses.
ARCHIVE_NAME = re.compile(
    r"On_Time_(?:Reporting_Carrier_|(?P<marketing>Marketing_Carrier_))?On_Time_Performance_"
    r"(?:\(?(?:1987_present|Beginning_January_2018)\)?_)?"
    r"(?P<year>[0-9]{4})_(?P<month>0?[1-9]|1[0-2])\.zip",
    re.IGNORECASE,
)


def archive_names(period: str, table: BtsTable = "reporting") -> tuple[str, str]:
    """BTS's name for the month's archive, and the spelling to try second."""
    stem, since = _STEMS[table]
    month = f"{period[:4]}_{int(period[5:])}"
    return f"{stem}{since}_{month}.zip", f"{stem}({since})_{month}.zip"


def named_period(name: re.Match[str]) -> str:
    return f"{name['year']}-{int(name['month']):02}"


def named_table(name: re.Match[str]) -> BtsTable:
    return "marketing" if name["marketing"] else "reporting"


@dataclass(frozen=True)
class Fetched:
    """A month's files on this machine. One with BTS's name for a month holds that month alone."""

    files: Sequence[Path]
    validator: str | None
    temporary: bool = False


class Source(Protocol):
    location: str
    refused: list[str]
    """Why files that look like flight files cannot be loaded. Their months are unknown."""

    def periods(self) -> list[str]:
        """The months on offer, in order."""

    def validator(self, period: str) -> str | None:
        """Text that changes when the month's files do; None if that cannot be told."""

    def fetch(self, period: str) -> Fetched:
        """Raises Unavailable if the source is not expected to have the month."""

    def close(self) -> None:
        """Ends any download that another thread has under way."""
