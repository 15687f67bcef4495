"""What each horizon and group of inputs is worth: further models, trained only to be scored."""

import json
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from flight_contracts import features
from flight_contracts.contract import ALLOW_LISTS, BASELINE, MODELS
from flight_contracts.features import Feature
from flight_contracts.tables import FACT_WEATHER, FEATURE_TABLES
from flight_contracts.types import Table
from flight_delays.features.build import as_table, month_world
from flight_delays.features.compute import operations_features
from flight_delays.features.facts import lake_facts
from flight_delays.features.rotation import real_links
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest, row_count
from flight_delays.lake.reader import open_duckdb, published_files
from flight_delays.lake.staging import Staged
from flight_delays.models import registry
from flight_delays.models.backtest import Backtest, backtest
from flight_delays.models.booster import Trees
from flight_delays.models.cores import for_each
from flight_delays.models.dataset import Dataset
from flight_delays.models.intervals import interval, resampled_aucs
from flight_delays.models.scores import score
from flight_delays.models.split import model_splits
from flight_delays.models.train import grow
from flight_delays.storage.files import Place, scratch_folder

log = logging.getLogger(__name__)

HINDSIGHT = "two_hour_hindsight"
_REFERENCE = (
    *("origin_airport_id", "dest_airport_id", "carrier_dot_id"),
    *("sched_dep_hour", "weekday", "month_of_year", "origin_hour_departures", "dest_hour_arrivals"),
    *("route_late_rate_all", "origin_late_rate_all", "carrier_late_rate_all"),
)


@dataclass(frozen=True)
class Variant:
    name: str
    model: str
    """Whose features and recipe it has, and whom it is compared with."""
    inputs: Sequence[Feature]


def variants(has_weather: bool) -> Iterator[Variant]:
    def without(model: str, what: str, left_out: Sequence[Feature]) -> Variant:
        inputs = [feature for feature in ALLOW_LISTS[model] if feature not in left_out]
        return Variant(f"{model}_without_{what}", model, inputs)

    reference = [feature for feature in ALLOW_LISTS["day_ahead"] if feature.name in _REFERENCE]
    yield Variant("reference", "day_ahead", reference)
    yield Variant(HINDSIGHT, "two_hour", ALLOW_LISTS["two_hour"])
    yield without("two_hour", "inbound", (*features.ROTATION, *features.INBOUND))
    yield without("two_hour", "state", features.STATE)
    if has_weather:
        yield without("day_ahead", "weather", features.WEATHER)
        yield without("two_hour", "weather", features.WEATHER)


def ablations(home: Home, manifest: Manifest, periods: Sequence[str]) -> list[dict[str, Any]]:
    """A row for the baseline, each newest model and each variant. Kept until the models change."""
    kept = home.ablations(manifest["model"]["version"])
    if not kept.exists():
        with scratch_folder(kept.parent) as scratch, open_duckdb(scratch) as db:
            files = partial(published_files, home, manifest)
            data = Dataset(
                lake_facts(db, home, manifest), periods, manifest["model"]["label"], files
            )
            rows = list(_rows(home, manifest, data, scratch))
            (scratch / kept.name).write_text(json.dumps(rows), "utf-8")
            (scratch / kept.name).replace(kept)
    found: list[dict[str, Any]] = json.loads(kept.read_bytes())
    return found


def _rows(home: Home, manifest: Manifest, data: Dataset, scratch: Path) -> Iterator[dict[str, Any]]:
    record = manifest["model"]
    splits = {model: model_splits(list(data.days), record["test_from"], model) for model in MODELS}
    resampled = {}

    def row(name: str, tested: Backtest, against: str | None = None) -> dict[str, Any]:
        test = tested.of("test")
        labels = tested.rows["label"][test]
        chances = tested.rows["baseline"][test] if name == BASELINE else tested.calibrated(test)
        resampled[name] = resampled_aucs(tested.rows["day"][test], labels, chances)
        change = interval(resampled[name] - resampled[against]) if against else (None, None)
        names = ("auc_low", "auc_high", "against", "change_low", "change_high")
        bounds = zip(names, (*interval(resampled[name]), against, *change), strict=True)
        return {"model": name} | score(labels, chances.astype(float)) | dict(bounds)

    for model in MODELS:
        log.info("Scoring %s.", model)
        card = registry.read_card(home, model, record["version"])
        tested = backtest(data, model, Trees.load(home, card), splits[model], method=card["method"])
        if model == "day_ahead":
            baseline = row(BASELINE, tested)
        yield row(model, tested)
    yield baseline

    def variant_row(variant: Variant) -> dict[str, Any]:
        log.info("Training %s.", variant.name)
        source = _with_real_tails(data, scratch) if variant.name == HINDSIGHT else data
        trees = grow(source, variant.model, variant.inputs, splits[variant.model]).trees
        tested = backtest(source, variant.model, trees, splits[variant.model]).with_best_method()
        return row(variant.name, tested, variant.model)

    yield from for_each(data, variant_row, variants(row_count(manifest, FACT_WEATHER.name) > 0))


def _with_real_tails(data: Dataset, scratch: Path) -> Dataset:
    """These features leak. They are written to scratch, and never reach the lake."""

    def write(period: str) -> None:
        world, rows = month_world(data.facts, period)
        if len(rows):
            columns = operations_features(world, rows, ["two_hour"], real_links(world))["two_hour"]
            world.forget()
            part = Staged(scratch, FEATURE_TABLES["two_hour"], period)
            part.write_table(as_table(world.take(rows), world.dep_del15[rows], "two_hour", columns))

    def files(table: Table, periods: Sequence[str]) -> list[Place]:
        return [file for period in periods for file in Staged(scratch, table, period).files()]

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, data.periods))
    return replace(data, files=files)
