"""Finds a file's header and dialect, and matches the header to the contract's columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from flight_contracts.contract import IDENTIFYING_COLUMNS, SOURCE_NAME_BY_SPELLING, spelling
from flight_delays.errors import CheckError

_SEPARATORS = ",;\t|"
_TITLE_LINES = 100
_KNOWN_NAMES_IN_A_HEADER = 3


@dataclass(frozen=True)
class Vocabulary:
    """The columns of one kind of file."""

    row: str
    """What a row is, for messages."""
    names: Mapping[str, str]
    """The contract's name for each spelling."""
    identifying: Mapping[str, Sequence[Sequence[str]]]
    """For each thing that a row must state, the sets of columns that can."""


FLIGHTS = Vocabulary("a flight", SOURCE_NAME_BY_SPELLING, IDENTIFYING_COLUMNS)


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


def find_header(start: str, name: str, vocabulary: Vocabulary = FLIGHTS) -> Header | None:
    """The first line that names known columns, below any title. None if there is none."""
    end = 0
    for line in islice(io.StringIO(start, newline=""), _TITLE_LINES):
        end += len(line.encode())
        words = {spelling(word) for word in re.split(f"[{_SEPARATORS}]", line)}
        if len(words & vocabulary.names.keys()) < _KNOWN_NAMES_IN_A_HEADER:
            continue
        if "\x00" in line:
            raise CheckError("schema", f"{name} is not UTF-8 text. Save it as CSV in UTF-8.")
        try:
            dialect = csv.Sniffer().sniff(line, _SEPARATORS)
        except csv.Error:
            raise CheckError("schema", f"{name} has no clear separator in its header.") from None
        separator, padded = dialect.delimiter, dialect.skipinitialspace
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=padded))
        return Header(tuple(cells), match_columns(cells, name, vocabulary), separator, padded, end)
    return None


def match_columns(cells: list[str], name: str, vocabulary: Vocabulary) -> tuple[str | None, ...]:
    fields = tuple(vocabulary.names.get(spelling(cell)) for cell in cells)
    if twice := [field for field, n in Counter(fields).items() if field and n > 1]:
        raise CheckError("schema", f"{name} has two columns for {', '.join(twice)}. Remove one.")
    lacking = [
        f"the {what} ({' or '.join(' + '.join(option) for option in options)})"
        for what, options in vocabulary.identifying.items()
        if not any(set(option) <= set(fields) for option in options)
    ]
    if lacking:
        message = f"{name} cannot identify {vocabulary.row}: it has no column for"
        raise CheckError("schema", f"{message} {'; '.join(lacking)}.")
    return fields
