"""How the rest reaches the live path, which it imports only when that is asked for."""

import os
from pkgutil import resolve_name
from typing import Any

from flight_delays.errors import UserError
from flight_delays.home import DATABASE_VARIABLE

_LIVE_PACKAGES = ("confluent_kafka", "psycopg")


def import_live(name: str, needed_by: str) -> Any:
    """What `module:attribute` names."""
    try:
        return resolve_name(name)
    except ModuleNotFoundError as error:
        if error.name not in _LIVE_PACKAGES:
            raise
        raise UserError(
            f"{needed_by} needs the live extra. In a checkout: pip install '.[live]'"
        ) from None


def live_part(name: str) -> Any:
    """As `import_live`, or None if the live path is off."""
    is_on = os.environ.get(DATABASE_VARIABLE)
    return import_live(name, f"{DATABASE_VARIABLE} is set, and that") if is_on else None
