"""Matches a file's header to the contract's columns."""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from flight_contracts.contract import (
    IDENTIFYING_COLUMNS,
    SOURCE_COLUMNS,
    SOURCE_NAME_BY_SPELLING,
    spelling,
)
from flight_delays.checks.results import Finding
from flight_delays.errors import CheckError


@dataclass(frozen=True)
class Header:
    fields: tuple[str | None, ...]
    """For each position, the contract's column; None for a field that is dropped."""
    unknown: tuple[str, ...]

    @property
    def present(self) -> list[str]:
        return [name for name in SOURCE_COLUMNS if name in self.fields]

    def findings(self) -> list[Finding]:
        absent = [name for name in SOURCE_COLUMNS if name not in self.fields]
        sample = [{k: list(v)} for k, v in (("absent", absent), ("unknown", self.unknown)) if v]
        columns = len(SOURCE_COLUMNS) + len(self.unknown)
        return [
            Finding("schema", len(self.present)),
            Finding("known_columns", columns, len(absent) + len(self.unknown), sample),
        ]


def read_header(file: Path, name: str) -> Header:
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        return match_header(next(csv.reader(text), []), name)


def match_header(cells: list[str], name: str) -> Header:
    """BTS's trailing comma makes a last field with no name, which is dropped without remark."""
    if not cells:
        raise CheckError("schema", f"{name} has no header: its first line is empty.")
    fields = tuple(SOURCE_NAME_BY_SPELLING.get(spelling(cell)) for cell in cells)
    if twice := [field for field, n in Counter(fields).items() if field and n > 1]:
        raise CheckError("schema", f"{name} has two columns for {', '.join(twice)}. Remove one.")
    lacking = [
        f"the {what} ({' or '.join(' + '.join(option) for option in options)})"
        for what, options in IDENTIFYING_COLUMNS.items()
        if not any(set(option) <= set(fields) for option in options)
    ]
    if lacking:
        message = f"{name} cannot identify a flight: it has no column for {'; '.join(lacking)}."
        raise CheckError("schema", message)
    pairs = zip(cells, fields, strict=True)
    return Header(fields, tuple(cell for cell, field in pairs if cell.strip() and not field))
