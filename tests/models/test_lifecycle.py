import json
import shutil

import pytest
from sklearn.metrics import roc_auc_score

from flight_contracts.contract import ALLOW_LISTS, FEATURE_KEY, MODELS
from flight_contracts.tables import MODEL_TABLES
from flight_delays import Predictor
from flight_delays.cli.evaluate import describe_models, show_scores
from flight_delays.lake.manifest import read_manifest
from flight_delays.models import cores, dataset, lifecycle, recipe, registry
from flight_delays.models import train as training
from flight_delays.pipeline import plan
from tests.airline import MONTHS
from tests.support import checks, fingerprints, query, train

TABLES = [table.name for table in MODEL_TABLES]
FLIGHT = {"date": "2019-09-06", "carrier": "AA", "origin": "JFK", "dest": "ORD", "time": "6:00"}


def served(home):
    return {name: registry.served_version(read_manifest(home), name) for name in MODELS}


def shown(home):
    return dict(query(home, "select model, model_version from model_scores limit 3"))


def retrain_with(home, monkeypatch, inputs):
    """A new version, whose two_hour sees only those inputs."""
    monkeypatch.setattr(recipe, "SETTINGS", inputs)
    few = [feature for feature in ALLOW_LISTS["two_hour"] if feature.name in inputs]
    monkeypatch.setattr(lifecycle, "ALLOW_LISTS", ALLOW_LISTS | {"two_hour": few})
    return train(home)["version"]


def test_nearer_cutoffs_score_better_and_only_test_months_are_checked(trained):
    auc = dict(query(trained, "select model, auc from model_scores"))
    assert auc["route_rate"] < min(auc["planning"], auc["day_ahead"])
    assert auc["day_ahead"] + 0.05 < auc["two_hour"]
    assert [p for p in MONTHS if "model_auc" in checks(trained, p)] == MONTHS[-2:]
    parts = "select model, dimension, sum(rows) from model_slices group by all"
    assert query(trained, f"select distinct sum from ({parts}) t(m, d, sum)") == query(
        trained, "select distinct rows from model_scores"
    )


def test_no_model_is_fitted_on_a_flight_after_its_first_test_cutoff(trained):
    for name in MODELS:
        assert query(
            trained,
            "select max(dep_utc) filter (split not in ('gap', 'test')) "
            "< min(cutoff_utc) filter (split = 'test') + interval 1 day "
            f"from predictions join features_{name} using ({', '.join(FEATURE_KEY)}) "
            f"join fact_flight using ({', '.join(FEATURE_KEY)}) where model = '{name}'",
        ) == [(True,)]


def test_a_model_is_text_with_its_features_data_and_scores(trained):
    folder = trained.model("two_hour", served(trained)["two_hour"])
    assert sorted(file.name for file in folder.iterdir()) == ["booster.txt", "model.json"]
    card, manifest = json.loads((folder / "model.json").read_text()), read_manifest(trained)
    assert card["features"] == [feature.name for feature in ALLOW_LISTS["two_hour"]]
    assert card["features_delta_version"] == manifest["tables"]["features_two_hour"]["version"]
    assert list(card["months"]) == MONTHS
    assert [(card["scores"][-1]["auc"],)] == query(
        trained, "select auc from model_scores where model = 'two_hour'"
    )


def test_asking_what_is_served_leaves_the_manifest_as_it_was(home):
    manifest = read_manifest(home)
    assert registry.served_version(manifest, "planning") is None
    assert manifest == read_manifest(home)


def test_models_that_take_turns_are_those_trained_side_by_side(trained, copied, monkeypatch):
    monkeypatch.setattr(cores, "SMALL_LAKE_ROWS", 0)
    monkeypatch.setattr(dataset, "_KEPT_MONTHS", 2)
    train(copied, force=True)
    assert fingerprints(copied, TABLES) == fingerprints(trained, TABLES)


def test_training_is_repeatable(copied):
    boosters = {file: file.read_bytes() for file in copied.models.rglob("booster.txt")}
    before = fingerprints(copied, TABLES)
    for file in boosters:
        file.write_text("")
    train(copied, force=True)
    assert {file: file.read_bytes() for file in boosters} == boosters
    assert fingerprints(copied, TABLES) == before


@pytest.mark.parametrize(
    ("inputs", "rival"),
    [(["weekday"], "the baseline"), (["sched_dep_minutes", "origin_airport_id"], "the current")],
)
def test_a_worse_model_is_saved_but_not_served(copied, monkeypatch, inputs, rival):
    first = served(copied)["two_hour"]
    new = retrain_with(copied, monkeypatch, inputs)
    assert served(copied) == shown(copied) == {"planning": new, "day_ahead": new, "two_hour": first}
    assert registry.is_saved(copied, "two_hour", new)
    said = describe_models(copied, read_manifest(copied))
    assert "The new two_hour is not served: its AUC is" in said
    assert rival in said


def test_the_previous_model_can_be_restored_and_stays(copied, monkeypatch, command):
    first, before = served(copied)["planning"], Predictor(copied.root).predict([FLIGHT])
    new = train(copied, test_from="2019-06")["version"]
    assert served(copied)["planning"] == new != first
    assert (
        f"planning {first} is served"
        in command("models", "--restore", "planning", "--home", copied.root).stdout
    )
    train(copied, test_from="2019-06")
    assert served(copied)["planning"] == shown(copied)["planning"] == first
    assert Predictor(copied.root).predict([FLIGHT]) == before
    assert (
        "No other planning"
        in command("models", "--restore", "planning", "--home", copied.root, code=1).stderr
    )


def test_a_model_that_has_seen_the_window_is_not_replaced_nor_scored_on_it(copied):
    first = served(copied)["two_hour"]
    new = train(copied, test_from="2019-03")["version"]
    assert (served(copied)["two_hour"], shown(copied)["two_hour"]) == (first, new)
    assert "no days before the test period" in describe_models(copied, read_manifest(copied))
    assert [p for p in MONTHS if "model_auc" in checks(copied, p)] == MONTHS[2:]
    kept = "select distinct model_version from model_outcomes where model = 'two_hour'"
    assert set(query(copied, kept)) == {(first,), (new,)}


def test_a_backfill_replaces_a_model_that_learnt_only_from_its_last_weeks(copied, monkeypatch):
    shutil.rmtree(copied.models)
    with monkeypatch.context() as patch:
        patch.setattr(plan, "fresh_features", lambda _: MONTHS[-2:])
        small = train(copied)["version"]
    assert served(copied)["planning"] == small
    assert train(copied)["version"] == served(copied)["planning"] != small


def test_a_served_model_whose_folder_is_gone_is_trained_again(copied):
    before = served(copied)
    shutil.rmtree(copied.models / "planning")
    train(copied)
    assert served(copied) == before
    assert Predictor(copied.root).predict([FLIGHT])[0]["model_version"] == before["planning"]


def test_the_label_can_be_a_late_arrival(copied):
    first = served(copied)
    train(copied, label="arr_del15")
    rows = (
        "select arr_del15, probability from predictions where (split, model) = ('test', 'two_hour')"
    )
    assert query(copied, "select label, auc from model_scores where model = 'two_hour'") == [
        ("arr_del15", pytest.approx(roc_auc_score(*zip(*query(copied, rows), strict=True))))
    ]
    assert Predictor(copied.root).predict([FLIGHT])[0]["label"] == "arr_del15"
    train(copied)
    assert served(copied) == first


def test_sampling_keeps_the_level_and_every_test_flight(trained, copied, monkeypatch):
    monkeypatch.setattr(training, "MAX_CLASS_ROWS", 1200)
    monkeypatch.setattr(training, "MAX_SPLIT_ROWS", 2000)
    train(copied, force=True)
    counts = "select split, count(*) from predictions where model = 'two_hour' group by all"
    whole, sampled = dict(query(trained, counts)), dict(query(copied, counts))
    assert sampled["test"] == whole["test"]
    assert sampled["train"] == pytest.approx(2000, rel=0.1)
    card = registry.read_card(copied, "two_hour", served(copied)["two_hour"])
    assert card["rows"] == pytest.approx(2400, rel=0.1)
    assert card["scores"][-1]["mean_probability"] == pytest.approx(
        card["scores"][-1]["late_rate"], abs=0.04
    )


def test_ablations_reproduce_the_scores_and_publish_nothing(copied, capsys):
    manifest = copied.manifest.read_bytes()
    show_scores(copied, as_json=True, ablations=True, by=None)
    rows = {row["model"]: row for row in json.loads(capsys.readouterr().out)}
    for name, auc in query(copied, "select model, auc from model_scores"):
        assert rows[name]["auc_low"] < rows[name]["auc"] == pytest.approx(auc)
    assert rows["two_hour_without_inbound"]["change_high"] < 0
    assert {"reference", "two_hour_hindsight", "two_hour_without_weather"} <= set(rows)
    assert copied.manifest.read_bytes() == manifest
    assert {folder.name for folder in copied.models.iterdir()} == set(MODELS)
