"""Takes one model from training through its gates, and finds the version to report on."""

import logging
from dataclasses import dataclass
from datetime import date
from time import perf_counter

from flight_contracts.contract import ALLOW_LISTS
from flight_contracts.tables import FEATURE_TABLES
from flight_delays.home import Home
from flight_delays.lake.writer import LakeWriter
from flight_delays.models import gates, registry
from flight_delays.models.backtest import Backtest, backtest
from flight_delays.models.booster import Trees
from flight_delays.models.dataset import Dataset, Splits
from flight_delays.models.scores import score
from flight_delays.models.split import SPLITS
from flight_delays.models.train import grow

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tested:
    version: str
    backtest: Backtest


def renew(
    lake: LakeWriter, data: Dataset, name: str, splits: Splits, version: str, force: bool
) -> list[Tested]:
    """First the version to report on: the one that is served, unless that has learnt from days
    too near the test period. Then the served one as well, whose calibration must roll on."""
    home, line = lake.home, registry.lineage(lake.manifest, name, data.label)

    def test_saved(its_version: str) -> Tested:
        card = registry.read_card(home, name, its_version)
        trees, method, seen = Trees.load(home, card), card["method"], card["profile"]
        return Tested(its_version, backtest(data, name, trees, splits, SPLITS, method, seen))

    saved = [each for each in line["served"] if registry.is_saved(home, name, each)]
    is_new = force or line["latest"] != version or saved[-1:] != line["served"][-1:]
    line["served"], line["latest"] = saved, version
    if force or not registry.is_saved(home, name, version):
        new = _train(lake, data, name, splits, version)
    else:
        new = test_saved(version)
    current = registry.read_card(home, name, saved[-1]) if saved else None
    if saved[-1:] == [version]:
        line["refusal"] = None
    elif is_new:
        line["refusal"] = gates.against_baseline(new.backtest)
        if current and not line["refusal"]:
            line["refusal"] = _against(current, new.backtest, home, data, splits)
        if not line["refusal"]:
            saved.append(version)
    registry.set_lineage(lake.manifest, name, data.label, line)
    if not current or saved[-1] == version:
        return [new]
    held_out = [day for day, split in splits.items() if split == "calibration"]
    is_clean = _fitted(current)[1] <= held_out[-1]
    return [test_saved(saved[-1])] if is_clean else [new, test_saved(saved[-1])]


def _fitted(card: registry.Card) -> gates.Span:
    first, last = card["splits"]["train"][0], card["splits"]["early_stopping"][1]
    return date.fromisoformat(first), date.fromisoformat(last)


def _against(
    card: registry.Card, new: Backtest, home: Home, data: Dataset, splits: Splits
) -> str | None:
    first, last = fitted = _fitted(card)
    if not gates.has_fair_window(new, fitted):
        return (
            f"the current model learnt from {first} to {last}, so no days before the test period "
            "can compare them"
        )
    before_gap = SPLITS[: SPLITS.index("gap")]
    current = backtest(data, new.model, Trees.load(home, card), splits, before_gap, card["method"])
    return gates.against_current(new, current, fitted)


def _train(lake: LakeWriter, data: Dataset, name: str, splits: Splits, version: str) -> Tested:
    started = perf_counter()
    grown = grow(data, name, ALLOW_LISTS[name], splits)
    trees = grown.trees
    tested = backtest(data, name, trees, splits, seen=grown.profile).with_best_method()
    spans = {split: [day for day in splits if splits[day] == split] for split in SPLITS}
    months = lake.manifest["months"]
    card = {
        "label": data.label,
        "features": list(trees.importance()),
        "features_delta_version": lake.manifest["tables"][FEATURE_TABLES[name].name]["version"],
        "months": {period: months[period]["versions"]["features"] for period in data.periods},
        "splits": {split: [days[0], days[-1]] for split, days in spans.items() if days},
        "rows": grown.rows,
        "method": tested.method,
        "scores": [
            {"split": split} | score(tested.rows["label"][rows], tested.probabilities[rows])
            for split in ("calibration", "test")
            for rows in [tested.of(split)]
        ],
        "importance": trees.importance(),
        "offset": trees.offset,
        "categories": trees.categories,
        "profile": grown.profile,
    }
    text = trees.booster.model_to_string()
    lake.confirm()
    registry.save(lake.home.model(name, version), lake.staging / name, text, card)
    log.info(
        "%s  trained on %s flights up to %s, and tested, in %.0f s",
        *(name, f"{grown.rows:,}", spans["train"][-1], perf_counter() - started),
    )
    return Tested(version, tested)
