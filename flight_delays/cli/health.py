"""The grid of months and checks, and one month's cells, for the terminal."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from flight_delays.checks.catalog import CHECKS
from flight_delays.checks.health import NOT_RUN, Cell, Grid, run_link
from flight_delays.cli.text import printable
from flight_delays.settings import Settings

# In ASCII, which every terminal and log can show.
_MARKS = {"passed": "+", "warned": "!", "failed": "X", "not_applicable": "-", NOT_RUN: "."}
_MONTH_LETTERS = "JFMAMJJASOND"
_YEAR_WIDTH = 14
_NAME_WIDTH = max(len(f"{check.step} {check.name}") for check in CHECKS.values()) + 2


def grid_lines(grid: Grid) -> Iterator[str]:
    """A line for each check and a character for each month, in as many blocks as it takes."""
    years = [year for year, _ in groupby(period[:4] for period in grid)]
    at_once = max((shutil.get_terminal_size((120, 24)).columns - _NAME_WIDTH) // _YEAR_WIDTH, 1)
    for start in range(0, len(years), at_once):
        block = years[start : start + at_once]
        yield _line("", block)
        yield _line("", [_MONTH_LETTERS] * len(block))
        for name, check in CHECKS.items():
            yield _line(f"{check.step} {name}", [_year(grid, year, name) for year in block])
        yield ""
    yield "   ".join(f"{mark} {_words(status)}" for status, mark in _MARKS.items())


def _year(grid: Grid, year: str, check: str) -> str:
    cells = (grid.get(f"{year}-{month:02}", {}).get(check) for month in range(1, 13))
    return "".join(_MARKS[cell["status"] if cell else NOT_RUN] for cell in cells)


def _line(name: str, years: Sequence[str]) -> str:
    return (name.ljust(_NAME_WIDTH) + "".join(year.ljust(_YEAR_WIDTH) for year in years)).rstrip()


def _words(status: str) -> str:
    return status.replace("_", " ")


def cell_lines(cells: Mapping[str, Cell], settings: Settings) -> Iterator[str]:
    """Each check's counts, sample rows and history, with their runs."""
    for name, cell in cells.items():
        yield f"{name}: {_words(cell['status'])}"
        for place, result in enumerate(cell["results"]):
            stands = place == 0 and cell["status"] != NOT_RUN
            lead = "" if stands else f"Earlier, {_words(result['status'])}: "
            yield printable(f"  {lead}{result['message']}")
            for row in result["sample_rows"] if stands else []:
                yield printable(f"    {json.dumps(row, ensure_ascii=False)}")
            yield f"    {result['checked_at']}  {run_link(settings, result['run_id'])}"
