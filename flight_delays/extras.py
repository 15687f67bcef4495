"""How Dagster and `serve` reach the live path, which they import only when it is switched on."""

import os
from pkgutil import resolve_name
from typing import Any

from flight_delays.errors import UserError
from flight_delays.home import DATABASE_VARIABLE

_LIVE_PACKAGES = ("confluent_kafka", "psycopg")


def live_part(name: str) -> Any:
    """What `module:attribute` names, or None if the live path is off."""
    if not os.environ.get(DATABASE_VARIABLE):
        return None
    try:
        return resolve_name(name)
    except ModuleNotFoundError as error:
        if error.name not in _LIVE_PACKAGES:
            raise
        raise UserError(
            f"{DATABASE_VARIABLE} is set, and that needs the live extra. Unset it, or in a "
            "checkout: pip install '.[live]'"
        ) from None
