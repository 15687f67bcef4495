"""Trains the model on the published features, and stages its predictions and scores."""

import logging
from collections.abc import Mapping
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flight_contracts.contract import LABEL
from flight_contracts.tables import FEATURES_DAY_AHEAD, MODEL_SCORES, PREDICTIONS
from flight_delays.lake.manifest import periods_at
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.models.booster import Model, fit
from flight_delays.models.dataset import (
    INPUTS,
    Day,
    as_sample,
    labelled_days,
    labelled_months,
    read_samples,
)
from flight_delays.models.scores import score
from flight_delays.models.split import SPLITS, TooLittleData, split_days

log = logging.getLogger(__name__)

MODEL, BASELINE = "day_ahead", "route_rate"
_FITTED = ("train", "early_stopping", "calibration")
_MIN_ROWS = {"train": 1000, "early_stopping": 100, "calibration": 100, "test": 100}


def train_model(lake: LakeWriter, test_from: str | None, version: str) -> list[Staged]:
    days = labelled_days(lake)
    splits = split_days(list(days), test_from)
    spans = {name: [day for day in days if splits[day] == name] for name in SPLITS}
    totals = {name: _total(name, [days[day] for day in spans[name]]) for name in _MIN_ROWS}

    trained = f"{totals['train'].rows:,} flights up to {spans['train'][-1]}"
    log.info("Training on %s. The test period starts on %s.", trained, spans["test"][0])
    sizes = {name: totals[name].rows for name in _FITTED}
    samples = read_samples(lake, splits, sizes)
    if len({day.month for day in spans["train"]}) < 12:
        # With part of a year, trees would take every unseen month for the last one seen.
        samples["train"].features[:, INPUTS.index("month_of_year")] = 0
    model = fit(INPUTS, *samples.values())

    usual_rate = totals["train"].late / totals["train"].rows
    parts, tested = _predict(lake, model, splits, usual_rate, version)
    test = {"model_version": version, "test_from": spans["test"][0], "test_to": spans["test"][-1]}
    scores = [{"model": name, **test, **_score(tested, name)} for name in (MODEL, BASELINE)]
    model.save(
        lake.home.model(MODEL, version),
        {
            "label": LABEL,
            "features_delta_version": lake.manifest["tables"][FEATURES_DAY_AHEAD.name]["version"],
            "splits": {name: [span[0], span[-1]] for name, span in spans.items() if span},
            "scores": scores,
        },
    )
    return [*parts, Staged(lake.staging, MODEL_SCORES).write_rows(scores)]


def _total(split: str, days: list[Day]) -> Day:
    total = Day(sum(day.rows for day in days), sum(day.late for day in days))
    if total.rows < _MIN_ROWS[split] or total.late in (0, total.rows):
        raise TooLittleData(
            f"the {split.replace('_', ' ')} period has {total.rows:,} flights, {total.late:,} of "
            f"them late, and needs {_MIN_ROWS[split]:,} with both late and punctual ones. "
            "Load more months."
        )
    return total


def _predict(
    lake: LakeWriter, model: Model, splits: Mapping[date, str], usual_rate: float, version: str
) -> tuple[list[Staged], pa.Table]:
    """Every month's predictions, and the test period's rows. The baseline scores only those."""

    def predictions(rows: pa.Table, name: str, probability: object) -> pa.Table:
        for column, value in (("model", name), ("model_version", version)):
            rows = rows.append_column(column, pa.repeat(value, rows.num_rows))
        return rows.append_column("probability", pa.array(probability, pa.float64()))

    parts = {
        period: Staged(lake.staging, PREDICTIONS, period).write_rows([])
        for period in periods_at(lake.manifest, "features")
    }
    tested = []
    for period, rows in labelled_months(lake, splits):
        test = rows.filter(pc.field("split") == "test")
        route_rate = np.nan_to_num(test["route_late_rate_all"].to_numpy(), nan=usual_rate)
        both = pa.concat_tables(
            [
                predictions(rows, MODEL, model.predict(as_sample(rows).features)),
                predictions(test, BASELINE, route_rate),
            ]
        )
        parts[period].write_table(both)
        tested.append(
            both.filter(pc.field("split") == "test").select(["model", LABEL, "probability"])
        )
    return list(parts.values()), pa.concat_tables(tested)


def _score(tested: pa.Table, model: str) -> dict[str, float]:
    rows = tested.filter(pc.field("model") == model)
    return score(rows[LABEL].to_numpy(), rows["probability"].to_numpy())
