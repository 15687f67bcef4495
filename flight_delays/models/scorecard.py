"""Reads the published scores. It imports no modelling library."""

from typing import Any

from flight_contracts.tables import MODEL_SCORES
from flight_contracts.types import Table
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest
from flight_delays.lake.reader import fetch_dicts, open_views


def read_scores(
    home: Home, manifest: Manifest, table: Table = MODEL_SCORES
) -> list[dict[str, Any]]:
    """The models' rows and then the baseline's; nothing if no model has been trained."""
    with open_views(home, manifest, [table]) as db:
        return fetch_dicts(db, f"from {table.name}")
