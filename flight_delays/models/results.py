"""Turns the models' backtests into the lake's tables."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from flight_contracts.contract import BASELINE, FEATURE_KEY
from flight_contracts.tables import MODEL_OUTCOMES, MODEL_SCORES, MODEL_SLICES, PREDICTIONS
from flight_delays.checks.results import Finding
from flight_delays.features.facts import LABEL_KNOWN
from flight_delays.features.ledger import Array, Columns
from flight_delays.lake.staging import Staged
from flight_delays.models.dataset import Dataset, Splits
from flight_delays.models.lifecycle import Tested
from flight_delays.models.monitor import month_findings
from flight_delays.models.scores import score
from flight_delays.models.slices import Slicer
from flight_delays.models.split import SPLITS
from flight_delays.settings import Thresholds

# The baseline is the route's rate as this model knows it.
_BASELINE_FROM = "day_ahead"


class Results:
    """Each model's predictions are written as they come, so only one model's are in memory."""

    def __init__(self, staging: Path, data: Dataset, splits: Splits) -> None:
        self._staging, self._periods = staging, data.periods
        days = [day for day, split in splits.items() if split == "test"]
        self.test_from = days[0]
        self._test = {"test_from": days[0], "test_to": days[-1], "label": data.label}
        self._slicer = Slicer(data.facts, days[0])
        self._scores: list[dict[str, Any]] = []
        self._slices: list[dict[str, Any]] = []
        self._drift: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)

    def add(self, tested: Sequence[Tested]) -> None:
        """The first is reported on. All have their outcomes kept, for calibration."""
        version, shown = tested[0].version, tested[0].backtest
        test = shown.of("test")
        self._report(shown.model, version, shown.rows, shown.probabilities)
        if shown.model == _BASELINE_FROM:
            rows = {name: values[test] for name, values in shown.rows.items()}
            self._report(BASELINE, version, rows, rows["baseline"].astype(float))
        for period, indexes in shown.drift.items():
            self._drift[period][shown.model] = indexes
        for each in tested:
            columns = vars(each.backtest.outcomes).copy()
            columns["known_date"] = columns.pop("known_day").astype("datetime64[D]")
            table = _with_names(pa.table(columns), shown.model, each.version)
            Staged(self._staging, MODEL_OUTCOMES).write_table(
                table, f"{shown.model}-{each.version}"
            )

    def _report(self, model: str, version: str, rows: Columns, probabilities: Array) -> None:
        months = rows["flight_date"].astype("datetime64[M]")
        for period in self._periods:
            its = np.flatnonzero(months == np.datetime64(period))
            columns = {name: pa.array(rows[name][its], from_pandas=True) for name in FEATURE_KEY}
            columns |= {n: pa.array(rows[n][its], mask=rows[n][its] < 0) for n in LABEL_KNOWN}
            columns["split"] = pa.array(SPLITS).take(rows["split"][its])
            table = pa.table(columns | {"probability": probabilities[its]})
            Staged(self._staging, PREDICTIONS, period).write_table(
                _with_names(table, model, version), model
            )

        test = rows["split"] == SPLITS.index("test")
        rows, probabilities = (
            {name: values[test] for name, values in rows.items()},
            probabilities[test],
        )
        names = {"model": model, "model_version": version}
        self._scores.append(names | self._test | score(rows["label"], probabilities))
        self._slices += [
            names
            | {"dimension": dimension, "slice": name}
            | score(rows["label"][its], probabilities[its])
            for dimension, name, its in self._slicer.slices(rows)
        ]

    def parts(self, periods: Sequence[str]) -> list[Staged]:
        """A month that has no predictions now loses those that it had."""
        months = [Staged(self._staging, PREDICTIONS, period) for period in periods]
        scores = sorted(self._scores, key=lambda row: row["model"] == BASELINE)
        return [
            *(month if month.files() else month.write_rows([]) for month in months),
            Staged(self._staging, MODEL_SCORES).write_rows(scores),
            Staged(self._staging, MODEL_SLICES).write_rows(self._slices),
            Staged(self._staging, MODEL_OUTCOMES),
        ]

    def findings(self, thresholds: Thresholds) -> dict[str, list[Finding]]:
        months = defaultdict(list)
        for row in self._slices:
            if row["dimension"] == "month":
                months[row["slice"]].append(row)
        return {p: month_findings(rows, self._drift[p], thresholds) for p, rows in months.items()}


def _with_names(table: pa.Table, model: str, version: str) -> pa.Table:
    for column, value in (("model", model), ("model_version", version)):
        table = table.append_column(column, pa.repeat(value, table.num_rows))
    return table
