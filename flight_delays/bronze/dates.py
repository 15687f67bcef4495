"""Flight dates. A month has few distinct ones, so they are parsed once each, on the driver."""

import re
from collections.abc import Collection
from datetime import date

from pyspark.sql import Column
from pyspark.sql import functions as F

_SPELLINGS = (
    re.compile(r"(?P<y>[0-9]{4})-(?P<m>[0-9]{1,2})-(?P<d>[0-9]{1,2})([ T].*)?"),
    re.compile(r"(?P<m>[0-9]{1,2})/(?P<d>[0-9]{1,2})/(?P<y>[0-9]{4})( .*)?"),
)


def date_text(present: Collection[str]) -> Column:
    if "FlightDate" in present:
        return F.col("FlightDate")
    return F.concat_ws("-", "Year", "Month", "DayofMonth")


def parse_date(text: str | None) -> date | None:
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch((text or "").strip()):
            try:
                return date(int(found["y"]), int(found["m"]), int(found["d"]))
            except ValueError:
                return None
    return None
