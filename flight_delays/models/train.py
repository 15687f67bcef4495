"""Grows one model's trees on the training days."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from flight_contracts.features import OPTIONAL, Feature
from flight_delays.features.ledger import Array
from flight_delays.models.booster import Categories, Sample, Trees, as_matrix, fit
from flight_delays.models.cores import threads_each
from flight_delays.models.dataset import Dataset, Splits
from flight_delays.models.drift import Profile, profile
from flight_delays.models.recipe import HIDDEN_SHARE, MAX_CLASS_ROWS, MAX_SPLIT_ROWS, RECIPES
from flight_delays.models.split import SPLITS, TooLittleData

_MIN_ROWS = {"train": 1000, "early_stopping": 100, "calibration": 100, "test": 100}
# Punctual flights beyond this many, and beyond about as many as the late ones, teach little.
_PLENTY = 50_000


@dataclass(frozen=True)
class Grown:
    trees: Trees
    rows: int
    profile: Profile
    """Of the inputs, on the training days."""


def require_enough(data: Dataset, splits: Splits) -> None:
    for split, least in _MIN_ROWS.items():
        total = data.count(splits, split)
        if total.rows < least or total.late in (0, total.rows):
            raise TooLittleData(
                f"the {split.replace('_', ' ')} period has {total.rows:,} flights, {total.late:,} "
                f"of them late, and needs {least:,} with both late and punctual ones. "
                "Load more months."
            )


def thinned(data: Dataset, splits: Splits, split: str) -> tuple[float, float]:
    """The share of a split that is scored: all of the test period, and enough of the others."""
    share = 1 if split == "test" else MAX_SPLIT_ROWS / max(data.count(splits, split).rows, 1)
    return share, share


def grow(data: Dataset, model: str, inputs: Sequence[Feature], splits: Splits) -> Grown:
    """`model` names the features' table and the recipe. The inputs may be some of its own."""
    days = [day for day, split in splits.items() if split == "train"]
    names = [feature.name for feature in inputs]
    categories = {f.name: data.ids(f.name, days[-1]) for f in inputs if f.trend == "category"}
    total = data.count(splits, "train")
    most = min(MAX_CLASS_ROWS, max(total.late * 1.25, _PLENTY))
    punctual, late = (min(1, most / rows) for rows in (total.rows - total.late, total.late))
    shares = {"train": (punctual, late), "early_stopping": thinned(data, splits, "early_stopping")}
    train, stopping = samples(data, model, names, categories, splits, shares)

    # Each class stands for all its flights, so the profile is of the days and not of the sample.
    seen = profile(train.features, np.where(train.labels, 1 / late, 1 / punctual), inputs)
    chance = np.random.default_rng(0)
    for optional in OPTIONAL:
        columns = np.flatnonzero([feature in optional for feature in inputs])
        rows = np.flatnonzero(chance.random(len(train.labels)) < HIDDEN_SHARE)
        train.features[np.ix_(rows, columns)] = np.nan
    head_start, offset = None, log(punctual / late)
    if len({day.month for day in days}) < 12 and "month_of_year" in names:
        # With part of a year, trees would take every unseen month for the last one seen.
        train.features[:, names.index("month_of_year")] = 0
        # planning's history starts some months in, and would stand for the season just as well.
        if model == "planning":
            head_start, offset = _month_levels(train), log(total.late / (total.rows - total.late))
    booster = fit(inputs, RECIPES[model], train, stopping, head_start, threads_each(data))
    # From its text, so that it lets go of the training rows and is exactly what will be saved.
    trees = Trees.from_text(booster.model_to_string(), categories, offset)
    return Grown(trees, len(train.labels), seen)


def _month_levels(sample: Sample) -> Array:
    months = sample.days.astype("datetime64[D]").astype("datetime64[M]")
    month = np.unique(months, return_inverse=True)[1]
    late, flights = np.bincount(month, sample.labels), np.bincount(month)
    levels: Array = np.log((late + 1) / (flights - late + 1))[month]
    return levels


def samples(
    data: Dataset,
    model: str,
    names: Sequence[str],
    categories: Categories,
    splits: Splits,
    shares: dict[str, tuple[float, float]],
) -> list[Sample]:
    parts: dict[str, list[Sample]] = {split: [] for split in shares}
    for _, rows in data.months(model, names, splits, shares):
        matrix = as_matrix(rows, names, categories)
        for split, found in parts.items():
            its = rows["split"] == SPLITS.index(split)
            found.append(Sample(matrix[its], rows["label"][its], rows["day"][its]))
    return [
        Sample(*map(np.concatenate, zip(*(vars(part).values() for part in found), strict=True)))
        for found in parts.values()
    ]
