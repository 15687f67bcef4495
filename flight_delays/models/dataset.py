"""Reads a model's published features with their labels, a month at a time."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from flight_contracts.contract import FEATURE_KEY, Label
from flight_contracts.tables import FEATURE_TABLES
from flight_contracts.types import Table
from flight_delays.features.facts import HAS_SCHEDULE, LABEL_KNOWN, Facts, days, minute
from flight_delays.features.ledger import DAY, NEVER, NONE, Array, Columns, Lookup, key
from flight_delays.features.world import as_date, day_number
from flight_delays.models.split import SPLITS
from flight_delays.periods import period_of
from flight_delays.storage.files import Place, all_on_disk

Splits = Mapping[date, str]
Shares = Mapping[str, tuple[float, float]]
"""For each split that is wanted, the share to read of its punctual flights and of its late ones."""

# Each model reads a month twice or more. This many months' labels are kept, at 19 bytes a flight.
_KEPT_MONTHS = 12
_OUTCOMES = ("day", "label", "known_day", *LABEL_KNOWN)


@dataclass(frozen=True)
class Count:
    rows: int
    late: int


@dataclass(frozen=True)
class Dataset:
    facts: Facts
    periods: Sequence[str]
    """The months whose features are up to date."""
    label: Label
    files: Callable[[Table, Sequence[str]], Sequence[Place]]
    _kept: dict[str, Columns] = field(default_factory=dict, init=False)

    def _labelled(self, periods: Sequence[str]) -> str:
        return f"{self.facts.flights(periods)} where {HAS_SCHEDULE} and {self.label} is not null"

    @cached_property
    def days(self) -> dict[date, Count]:
        found = self.facts.fetch(
            f"select {days('flight_date')}, count(*), sum({self.label})::int "
            f"from {self._labelled(self.periods)} group by all order by all"
        )
        lines = zip(*(column.tolist() for column in found.values()), strict=True)
        return {as_date(day): Count(rows, late) for day, rows, late in lines}

    def count(self, splits: Splits, split: str) -> Count:
        days = [count for day, count in self.days.items() if splits[day] == split]
        return Count(sum(day.rows for day in days), sum(day.late for day in days))

    def ids(self, column: str, last_day: date) -> list[int]:
        query = f"select distinct {column} from {self._labelled(self.periods)}"
        found = self.facts.fetch(f"{query} and flight_date <= '{last_day}' order by all")
        return [int(value) for value in found[column]]

    def months(
        self, model: str, inputs: Collection[str], splits: Splits, shares: Shares
    ) -> Iterator[tuple[str, Columns]]:
        """The inputs and key of the sampled rows; and `split` (its place in SPLITS), `label`,
        both labels by name, `day`, `cutoff_day`, `known_day` and the sample's `weight`. The same
        rows come every time."""
        first = day_number(min(splits))
        split_of = np.zeros(day_number(max(splits)) - first + 1, np.int8)
        for day, split in splits.items():
            split_of[day_number(day) - first] = SPLITS.index(split)
        share_of = np.array([shares.get(split, (0, 0)) for split in SPLITS])
        names = list(dict.fromkeys([*FEATURE_KEY, "cutoff_utc", *inputs]))
        for period in sorted({period_of(day) for day in splits if splits[day] in shares}):
            files = all_on_disk(self.files(FEATURE_TABLES[model], [period]))
            table = pa.concat_tables(pq.ParquetFile(file).read(names) for file in files)
            rows = self._outcomes(period, table)
            rows["split"] = split_of[rows["day"] - first]
            chance = np.random.default_rng(rows["day"].min()).random(len(rows["day"]))
            share = np.minimum(share_of[rows["split"], rows["label"]], 1)
            kept = chance < share
            rows = {name: values[kept] for name, values in rows.items()}
            rows["weight"] = (1 / share[kept]).astype(np.float32)
            table = table.take(rows.pop("row"))
            rows["cutoff_day"] = _minutes(table["cutoff_utc"]) // DAY
            yield period, {name: table[name].to_numpy() for name in names} | rows

    def _outcomes(self, period: str, table: pa.Table) -> Columns:
        """Of the feature rows that have a label, with each one's `row` in the table."""
        flown = self._kept.get(period) or self._flown(period)
        # Not an LRU cache: each pass reads the months in order, and would empty it for the next.
        if len(self._kept) < _KEPT_MONTHS:
            self._kept[period] = flown
        wanted = [
            table[name].cast(pa.int32()).fill_null(-1).to_numpy() for name in FEATURE_KEY[:-1]
        ]
        found = Lookup(flown["key"], np.arange(len(flown["key"]))).find(
            key(*wanted, _minutes(table[FEATURE_KEY[-1]]))
        )
        rows = np.flatnonzero(found != NONE)
        return {"row": rows} | {name: flown[name][found[rows]] for name in _OUTCOMES}

    def _flown(self, period: str) -> Columns:
        flown = self.facts.fetch(
            f"""
            select {days("flight_date")} as day, carrier_dot_id,
                coalesce(flight_number, -1) as number, origin_airport_id, dest_airport_id,
                {minute("sched_dep_utc")} as leaves, {self.label}::tinyint as label,
                least({LABEL_KNOWN[self.label]}, {NEVER}) // {DAY} as known_day,
                coalesce(dep_del15, -1)::tinyint as dep_del15,
                coalesce(arr_del15, -1)::tinyint as arr_del15
            from {self._labelled([period])}
            """
        )
        keys = key(*list(flown.values())[: len(FEATURE_KEY)])
        return {"key": keys} | {name: flown[name] for name in _OUTCOMES}


def _minutes(instants: pa.ChunkedArray) -> Array:
    minutes: Array = instants.cast(pa.int64()).to_numpy() // 60_000_000
    return minutes.astype(np.int32)
