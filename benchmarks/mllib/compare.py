"""Trains and tests Spark MLlib and our LightGBM on the same days and features, one at a time.

The split is that of the real months' models, cut to the last training days. It is sized for about
12 minutes on two cores.

Times run from reading the features to having written the test scores, so starting Python and the
JVM is free. Each model is saved and reloaded on the way. Scores are raw, with no calibration.
"""

import os
import pickle
import sys
import tempfile
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

from benchmarks.bench import Bench
from benchmarks.measure import measure
from benchmarks.mllib.job import Cost, Job, Trained, open_dataset
from benchmarks.results import Results
from flight_contracts.contract import ALLOW_LISTS, FEATURE_KEY
from flight_delays.features.ledger import Array, Columns
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.reader import open_duckdb
from flight_delays.models.intervals import interval, resampled_aucs
from flight_delays.models.slices import Slicer
from flight_delays.models.split import model_splits
from flight_delays.pipeline import plan

_MODEL, _TRAINING_DAYS = "day_ahead", 56
_MLLIB_DEPTHS, _MLLIB_TREES = [4, 6], 150
_MLLIB, _OURS = "MLlib, all rows", "LightGBM, all rows"
_CONTENDERS = {
    _OURS: ("ours", 1.0),
    "LightGBM, 5% sample": ("ours", 0.05),
    "LightGBM, sampled as `run` does": ("ours", None),
    _MLLIB: ("spark", 1.0),
}


@dataclass(frozen=True)
class Result:
    trained: Trained
    cost: Cost
    gigabytes: float
    scores: Array
    """In the order of the test rows."""


def shortened(splits: dict[date, str], days: int) -> dict[date, str]:
    """The last training days, up to a third as many that follow, and the test days."""

    def of(split: str) -> list[date]:
        return [day for day, its in splits.items() if its == split]

    kept = {*of("train")[-days:], *of("early_stopping")[: -(-days // 3)], *of("test")}
    return {day: split if day in kept else "gap" for day, split in splits.items()}


def plan_job(home: Home, folder: Path) -> Job:
    manifest = read_manifest(home)
    with open_duckdb() as db:
        days = list(open_dataset(db, home, manifest, plan.fresh_features(manifest)).days)
    whole = model_splits(days, manifest["model"]["test_from"], _MODEL)
    splits = shortened(whole, _TRAINING_DAYS)
    # As in the product, nobody learns the season from part of a year.
    whole_year = len({day.month for day in days if splits[day] == "train"}) == 12
    inputs = [f for f in ALLOW_LISTS[_MODEL] if whole_year or f.name != "month_of_year"]
    return Job(home, manifest, _MODEL, inputs, splits, folder, 1.0, _MLLIB_DEPTHS, _MLLIB_TREES)


def by_key(rows: Columns) -> Columns:
    order = np.lexsort([rows[name] for name in FEATURE_KEY])
    return {name: values[order] for name, values in rows.items()}


def read_test(job: Job) -> tuple[Columns, dict[str, Array]]:
    """The test rows, and the places of those that each AUC is taken over."""
    with open_duckdb() as db:
        data = job.dataset(db)
        months = [rows for _, rows in data.months(job.model, [], job.splits, {"test": (1, 1)})]
        test = by_key({name: np.concatenate([m[name] for m in months]) for name in months[0]})
        slices = Slicer(data.facts, job.days("test")[0]).slices(test)
        rare = {f"{name} routes": its for _, name, its in slices if name == "rare"}
    return test, {"all flights": np.arange(len(test["label"]))} | rare


def run(script: str, job: Job, test: Columns) -> Result:
    file = job.folder / "job.pickle"
    file.write_bytes(pickle.dumps(job))
    timing = measure(["-m", f"benchmarks.mllib.{script}", file])
    trained, cost = pickle.loads(file.read_bytes())
    table = pq.read_table(job.scores)
    scored = by_key({name: table[name].to_numpy() for name in table.column_names})
    if not all(np.array_equal(scored[name], test[name], equal_nan=True) for name in FEATURE_KEY):
        sys.exit(f"{script} scored other flights than the test period's {len(test['label']):,}.")
    return Result(trained, cost, timing.gigabytes, scored["score"])


def auc(result: Result, test: Columns, rows: Array) -> float:
    return float(roc_auc_score(test["label"][rows], result.scores[rows]))


def lead(ours: Result, theirs: Result, test: Columns, rows: Array) -> str:
    """The difference in AUC, with its interval from resampling the same days for both."""
    mine, other = (
        resampled_aucs(test["day"][rows], test["label"][rows], result.scores[rows])
        for result in (ours, theirs)
    )
    low, high = interval(mine - other)
    return f"{auc(ours, test, rows) - auc(theirs, test, rows):+.4f} ({low:+.4f} to {high:+.4f})"


def print_table(header: list[str], lines: list[list[str]]) -> None:
    print()
    for cells in (header, ["---"] * len(header), *lines):
        print(f"| {' | '.join(cells)} |")


def print_results(results: dict[str, Result], test: Columns, parts: dict[str, Array]) -> None:
    print_table(
        ["Contender", "Training rows", "Time", "CPU time", "Peak memory"]
        + [f"AUC, {part}" for part in parts],
        [
            [
                name,
                f"{result.trained.rows:,}",
                f"{result.cost.seconds:.1f} s",
                f"{result.cost.cpu_seconds:.1f} s",
                f"{result.gigabytes:.2f} GB",
                *(f"{auc(result, test, rows):.4f}" for rows in parts.values()),
            ]
            for name, result in results.items()
        ],
    )
    print_table(
        ["AUC less MLlib's (95%)", *(part.capitalize() for part in parts)],
        [
            [name, *(lead(result, results[_MLLIB], test, its) for its in parts.values())]
            for name, result in results.items()
            if name != _MLLIB
        ],
    )
    print_table(
        ["Contender", "Fit", "Training time", "Kept"],
        [
            [name, fit.settings, f"{fit.cost.seconds:.1f} s", "No" if place else "Yes"]
            for name, result in results.items()
            for place, fit in enumerate((result.trained.kept, *result.trained.dropped))
        ],
    )


def against_mllib(bench: Bench, targets: Results) -> None:
    bench.run_national("models")
    with tempfile.TemporaryDirectory() as folder:
        job = plan_job(Home(bench.national), Path(folder))
        test, parts = read_test(job)
        print(f"{job.model}, {os.cpu_count()} cores")
        for split in ("train", "early_stopping", "test"):
            print(f"{split}: {job.days(split)[0]} to {job.days(split)[-1]}")
        for part, rows in parts.items():
            print(f"Tested on {part}: {len(rows):,}, {test['label'][rows].sum():,} of them late")
        sys.stdout.flush()
        results = {
            name: run(
                script, replace(job, folder=Path(tempfile.mkdtemp(dir=folder)), share=share), test
            )
            for name, (script, share) in _CONTENDERS.items()
        }
    ours, theirs = results[_OURS], results[_MLLIB]
    if ours.trained.rows != theirs.trained.rows:
        sys.exit(f"The training rows differ: {ours.trained.rows:,} and {theirs.trained.rows:,}.")
    print_results(results, test, parts)

    single = theirs.cost.seconds - sum(fit.cost.seconds for fit in theirs.trained.dropped)
    print(f"\nMLlib's best fit alone takes {single / ours.cost.seconds:.1f}× LightGBM's time.")
    targets.at_least("MLlib's time over LightGBM's", theirs.cost.seconds / ours.cost.seconds, 10)
    ours_auc, their_auc = (auc(result, test, parts["all flights"]) for result in (ours, theirs))
    targets.at_least("LightGBM's AUC over MLlib's", ours_auc / their_auc, 1)
