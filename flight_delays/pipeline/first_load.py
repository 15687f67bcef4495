"""The months that an unattended lake starts with."""

import os
import re

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import periods_at, read_manifest
from flight_delays.landing.locate import open_source
from flight_delays.settings import Settings

FIRST_MONTHS_VARIABLE = "FLIGHT_DELAYS_FIRST_MONTHS"
"""Setting it, even to 0, also has the sensor start switched on."""


def first_months_wanted() -> int:
    given = os.environ.get(FIRST_MONTHS_VARIABLE) or "0"
    if not re.fullmatch("[0-9]{1,3}", given):
        raise UserError(
            f"{FIRST_MONTHS_VARIABLE} is {given!r}. Give a number of months, such as 12."
        )
    return int(given)


def first_months(home: Home, settings: Settings) -> list[str]:
    """The source's latest months, until one month has reached gold."""
    wanted = first_months_wanted()
    if not wanted or periods_at(read_manifest(home), "gold"):
        return []
    return open_source(home, settings).periods()[-wanted:]
