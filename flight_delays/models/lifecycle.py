"""Takes one model from training through its gates, and finds the version to report on."""

import logging
from dataclasses import dataclass
from datetime import date
from time import perf_counter

from flight_contracts.contract import ALLOW_LISTS
from flight_contracts.tables import FEATURE_TABLES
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

    is_new = force or line["latest"] != version
    if force or not registry.is_saved(home, name, version):
        new = _train(lake, data, name, splits, version)
    else:
        new = test_saved(version)
    line["served"] = [saved for saved in line["served"] if registry.is_saved(home, name, saved)]
    rival = next(reversed(line["served"]), version)
    fitted_until = _fitted_until(registry.read_card(home, name, rival))
    fair = gates.has_fair_window(new.backtest, fitted_until)

    if is_new and line["served"][-1:] != [version]:
        refusal = gates.against_baseline(new.backtest)
        if not refusal and rival != version:
            card = registry.read_card(home, name, rival)
            if fair:
                trees, wanted = Trees.load(home, card), ("early_stopping", "calibration")
                current = backtest(data, name, trees, splits, wanted, card["method"])
                refusal = gates.against_current(new.backtest, current, fitted_until)
            else:
                refusal = (
                    f"the current model learnt from flights up to {fitted_until}, so no days "
                    "before the test period can compare them"
                )
        line["refusal"] = refusal
        if not refusal:
            line["served"].append(version)
    elif is_new:
        line["refusal"] = None
    line["latest"] = version
    if line["served"][-1:] in ([], [version]):
        return [new]
    return [test_saved(rival)] if fair else [new, test_saved(rival)]


def _fitted_until(card: registry.Card) -> date:
    return date.fromisoformat(card["splits"]["early_stopping"][1])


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
    registry.save(lake.home.model(name, version), lake.staging / name, text, card)
    log.info(
        "%s  trained on %s flights up to %s, and tested, in %.0f s",
        *(name, f"{grown.rows:,}", spans["train"][-1], perf_counter() - started),
    )
    return Tested(version, tested)
