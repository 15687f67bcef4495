"""The LightGBM contenders: the product's own code, from the lake's files to test scores."""

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.mllib.job import Cost, Fit, Job, Trained, answer, stopwatch
from flight_contracts.contract import FEATURE_KEY
from flight_delays.lake.reader import open_duckdb
from flight_delays.models.booster import Trees, fit
from flight_delays.models.dataset import Dataset
from flight_delays.models.recipe import RECIPES
from flight_delays.models.train import grow, samples


def fit_share(data: Dataset, job: Job, share: float) -> tuple[Trees, int]:
    """`grow` thins the punctual flights. This takes late and punctual ones alike."""
    names, last_day = [feature.name for feature in job.inputs], job.days("train")[-1]
    categories = {f.name: data.ids(f.name, last_day) for f in job.inputs if f.trend == "category"}
    shares = {"train": (share, share), "early_stopping": (1.0, 1.0)}
    train, stopping = samples(data, job.model, names, categories, job.splits, shares)
    booster = fit(job.inputs, RECIPES[job.model], train, stopping, None)
    return Trees(booster, categories, 0), len(train.labels)


def contend(job: Job) -> tuple[Trained, Cost]:
    with stopwatch() as cost, open_duckdb(job.folder) as db:
        data = job.dataset(db)
        with stopwatch() as training:
            if job.share is None:
                grown = grow(data, job.model, job.inputs, job.splits)
                trees, count = grown.trees, grown.rows
            else:
                trees, count = fit_share(data, job, job.share)

        saved = job.folder / "booster.txt"
        trees.booster.save_model(saved)
        trees = Trees.from_text(saved.read_text("utf-8"), trees.categories, trees.offset)
        names = trees.booster.feature_name()
        months = [
            pa.table({name: rows[name] for name in FEATURE_KEY} | {"score": trees.scores(rows)})
            for _, rows in data.months(job.model, names, job.splits, {"test": (1, 1)})
        ]
        pq.write_table(pa.concat_tables(months, promote_options="permissive"), job.scores)
    return Trained(count, Fit(f"{trees.booster.num_trees()} trees", training)), cost


if __name__ == "__main__":
    answer(contend)
