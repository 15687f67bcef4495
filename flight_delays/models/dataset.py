"""Reads the labelled rows of the published features, a month at a time and in date order."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from flight_contracts.contract import ALLOW_LISTS, LABEL
from flight_contracts.tables import FEATURES_DAY_AHEAD
from flight_delays.lake.manifest import periods_at
from flight_delays.lake.reader import create_view, open_duckdb
from flight_delays.lake.writer import LakeWriter
from flight_delays.models.booster import Sample

INPUTS = [column.name for column in ALLOW_LISTS["day_ahead"]]


@dataclass(frozen=True)
class Day:
    rows: int
    late: int


def labelled_days(lake: LakeWriter) -> dict[date, Day]:
    with open_duckdb() as db:
        create_view(db, FEATURES_DAY_AHEAD, lake.files(FEATURES_DAY_AHEAD))
        counts = db.sql(
            f"select flight_date, count(*), sum({LABEL}) from {FEATURES_DAY_AHEAD.name} "
            f"where {LABEL} is not null group by all order by all"
        ).fetchall()
    return {day: Day(rows, late) for day, rows, late in counts}


def labelled_months(lake: LakeWriter, splits: Mapping[date, str]) -> Iterator[tuple[str, pa.Table]]:
    """Each month that has labelled rows, with a `split` column added."""
    days, names = pa.array(splits), pa.array(splits.values())
    for period in periods_at(lake.manifest, "features"):
        files = lake.files(FEATURES_DAY_AHEAD, [period])
        if not files:
            continue
        rows = pa.concat_tables(pq.ParquetFile(file).read() for file in files)
        rows = rows.filter(pc.field(LABEL).is_valid())
        if rows.num_rows:
            yield (
                period,
                rows.append_column("split", names.take(pc.index_in(rows["flight_date"], days))),
            )


def as_sample(rows: pa.Table) -> Sample:
    """Nulls become NaN, which LightGBM takes as missing."""
    columns = [rows[name].cast(pa.float32()).to_numpy() for name in INPUTS]
    return Sample(np.column_stack(columns), rows[LABEL].cast(pa.float32()).to_numpy())


def read_samples(
    lake: LakeWriter, splits: Mapping[date, str], sizes: Mapping[str, int]
) -> dict[str, Sample]:
    """The named splits, each filled into an array of its known size so that no copy is held."""
    samples = {
        name: Sample(np.empty((size, len(INPUTS)), np.float32), np.empty(size, np.float32))
        for name, size in sizes.items()
    }
    filled = dict.fromkeys(sizes, 0)
    for _, rows in labelled_months(lake, splits):
        for name, sample in samples.items():
            part = as_sample(rows.filter(pc.field("split") == name))
            place = slice(filled[name], filled[name] + len(part.labels))
            sample.features[place], sample.labels[place] = part.features, part.labels
            filled[name] = place.stop
    return samples
