"""Writes the data dictionary: python -m flight_contracts.dictionary FILE"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from flight_contracts.marts import RATES
from flight_contracts.tables import TABLES
from flight_contracts.types import Table

_INTRODUCTION = """\
# Data dictionary

Generated from `shared/flight_contracts/` by `make dictionary`. [Tables](tables.md) explains keys,
instants and nulls. "Known" is when a flight's value becomes known."""


def _markdown(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Without the columns that are empty."""
    columns = [c for c in zip(headers, ["---"] * len(headers), *rows, strict=True) if any(c[2:])]
    return "\n".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |"
        for line in zip(*columns, strict=True)
    )


def _section(table: Table) -> Iterator[str]:
    yield f"## {table.name}"
    yield table.description
    yield _markdown(
        ["Column", "Type", "Unit", "Known", "Meaning"],
        (
            [f"`{c.name}`", c.type, c.unit or "", c.known.value if c.known else "", c.description]
            for c in table.columns
        ),
    )


def dictionary() -> str:
    rates = ([f"`{name}`", rate.description, f"`{rate.sql}`"] for name, rate in RATES.items())
    parts = [
        _INTRODUCTION,
        " · ".join(f"[{name}](#{name})" for name in (*TABLES, "rates")),
        *(part for table in TABLES.values() for part in _section(table)),
        "## Rates",
        "The report's rates. Each holds for any rows of a mart that has its columns.",
        _markdown(["Rate", "Meaning", "SQL"], rates),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.parse_args().file.write_text(dictionary(), "utf-8")
