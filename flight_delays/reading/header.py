"""Finds a file's header and dialect, and matches the header to the contract's columns."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from flight_contracts.contract import IDENTIFYING_COLUMNS, SOURCE_NAME_BY_SPELLING, spelling
from flight_delays.errors import CheckError

_SEPARATORS = ",;\t|"
_TITLE_LINES = 100
_KNOWN_NAMES_IN_A_HEADER = 3


@dataclass(frozen=True)
class Header:
    cells: tuple[str, ...]
    fields: tuple[str | None, ...]
    """For each cell, the contract's column; None for one that is dropped."""
    separator: str = ","
    padded: bool = False
    """Whether a space follows each separator."""
    end: int = 0
    """Where the rows start, in bytes of UTF-8."""

    @property
    def present(self) -> list[str]:
        return [field for field in self.fields if field]

    @property
    def unknown(self) -> list[str]:
        """BTS's trailing comma makes a last field with no name, which is not worth reporting."""
        pairs = zip(self.cells, self.fields, strict=True)
        return [cell.strip() for cell, field in pairs if cell.strip() and not field]


def find_header(start: str, name: str) -> Header | None:
    """The first line that names flight columns, below any title. None if this is no flight file."""
    end = 0
    for line in islice(io.StringIO(start, newline=""), _TITLE_LINES):
        end += len(line.encode())
        words = {spelling(word) for word in re.split(f"[{_SEPARATORS}]", line)}
        if len(words & SOURCE_NAME_BY_SPELLING.keys()) < _KNOWN_NAMES_IN_A_HEADER:
            continue
        if "\x00" in line:
            raise CheckError("schema", f"{name} is not UTF-8 text. Save it as CSV in UTF-8.")
        try:
            dialect = csv.Sniffer().sniff(line, _SEPARATORS)
        except csv.Error:
            raise CheckError("schema", f"{name} has no clear separator in its header.") from None
        separator, padded = dialect.delimiter, dialect.skipinitialspace
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=padded))
        return Header(tuple(cells), match_columns(cells, name), separator, padded, end)
    return None


def match_columns(cells: list[str], name: str) -> tuple[str | None, ...]:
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
    return fields
