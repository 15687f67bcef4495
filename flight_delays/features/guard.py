"""Holds the features' names to the contract, before anything is written."""

from collections.abc import Sequence

from flight_contracts.contract import ALLOW_LISTS, BANNED_COLUMNS, spelling
from flight_delays.checks.results import Finding


def check_columns(model: str, columns: Sequence[str]) -> Finding:
    """The ban list also binds the allow-list: adding a banned column there does not let it in."""
    allowed = [column.name for column in ALLOW_LISTS[model]]
    banned = {spelling(name) for name in BANNED_COLUMNS}
    inputs = dict.fromkeys([*allowed, *columns])
    faults = []
    for name in inputs:
        if spelling(name) in banned:
            faults.append({"column": name, "fault": "banned: not known at the cutoff"})
        elif name not in allowed:
            faults.append({"column": name, "fault": f"not on {model}'s allow-list"})
        elif name not in columns:
            faults.append({"column": name, "fault": "missing"})
    return Finding("no_banned_column", len(inputs), len(faults), faults)
