"""Cuts the cubes into years, keeps each year until its marts change, and fits them to a size."""

import json
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb

from flight_delays.digest import digest
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest, row_count
from flight_delays.lake.reader import published_files, table_query
from flight_delays.report.cubes import Cube, all_cubes
from flight_delays.report.encode import encode
from flight_delays.storage.files import replace_file

# Raise it when `encode` starts to give other bytes.
_REVISION = 1


@dataclass(frozen=True)
class Chunk:
    cube: Cube
    periods: Sequence[str]
    """Of one calendar year."""
    layout: dict[str, Any]
    data: str


class Chunks:
    def __init__(self, db: duckdb.DuckDBPyConnection, home: Home, manifest: Manifest) -> None:
        self._db, self._home, self._manifest = db, home, manifest
        self._folder = home.cache / "report"
        self._used: set[Path] = set()

    def within(self, periods: Collection[str], budget: int) -> list[Chunk]:
        """Every cube's years. While they are over the budget, old ones lose their months."""
        years = [
            (cube, y) for cube in all_cubes(self._manifest) for y in self._years(cube, periods)
        ]
        with ThreadPoolExecutor(2) as pool:
            chunks = list(pool.map(lambda its: self._chunk(its[0], its[1], folded=False), years))
        for cube, year in _folding_order(chunks):
            if sum(len(chunk.data) for chunk in chunks) <= budget:
                break
            chunks = [
                self._chunk(c.cube, c.periods, folded=True)
                if cube in (c.cube.name, c.cube.follows) and c.layout["year"] == year
                else c
                for c in chunks
            ]
        return [chunk for chunk in chunks if chunk.layout["rows"]]

    def forget_others(self) -> None:
        for file in set(self._folder.glob("*.json")) - self._used:
            file.unlink(missing_ok=True)

    def _years(self, cube: Cube, periods: Collection[str]) -> list[list[str]]:
        held = [p for p in sorted(periods) if row_count(self._manifest, cube.tables[0].name, p)]
        return [list(months) for _, months in groupby(held, key=lambda period: period[:4])]

    def _chunk(self, cube: Cube, periods: Sequence[str], folded: bool) -> Chunk:
        # A published file never changes, so its name stands for its rows.
        files = [self._manifest["tables"].get(t.name) for t in cube.tables]
        names = [table["files"].get(p) for table in files if table for p in periods]
        name = digest(_REVISION, cube, folded, names)
        file = self._folder / f"{name}.json"
        self._used.add(file)
        try:
            layout, data = json.loads(file.read_bytes())
        except (FileNotFoundError, ValueError):
            with self._db.cursor() as cursor:
                rows = cursor.sql(self._query(cube, periods, folded)).to_arrow_table()
            layout, data = encode(cube, rows) if rows.num_rows else ({"rows": 0}, "")
            layout |= {"year": int(periods[0][:4]), "folded": folded}
            replace_file(file, json.dumps([layout, data]).encode())
        return Chunk(cube, periods, layout, data)

    def _query(self, cube: Cube, periods: Sequence[str], folded: bool) -> str:
        """Months are counted from year 0, and a folded year's rows are all in its January."""
        month = "period[:4]::int * 12" + ("" if folded else " + period[6:]::int - 1")
        files = {t: published_files(self._home, self._manifest, t, periods) for t in cube.tables}
        tables = ", ".join(
            f"{table.name} as not materialized (select *, {month} as month "
            f"from ({table_query(table, files[table])}))"
            for table in cube.tables
        )
        keys = ", ".join(f'"{key}"' for key in cube.keys)
        sums = ", ".join(f'coalesce(sum("{m}"), 0)::bigint as "{m}"' for m in cube.measures)
        return f"with {tables} select {keys}, {sums} from ({cube.sql}) group by all order by {keys}"


def _folding_order(chunks: Sequence[Chunk]) -> list[tuple[str, int]]:
    """Each cube and year that may be folded: first those furthest beyond what their cube keeps."""
    ages = {}
    for name, its in groupby(chunks, key=lambda chunk: chunk.cube.name):
        for age, chunk in enumerate(reversed(list(its))):
            if (kept := chunk.cube.monthly_years) and age >= kept:
                ages[name, chunk.layout["year"]] = age / kept
    return sorted(ages, key=ages.__getitem__, reverse=True)
