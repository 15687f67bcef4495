from itertools import pairwise
from pathlib import Path

import dagster as dg
import pytest
import yaml

import flight_delays
from flight_contracts.contract import MODELS
from flight_contracts.tables import TABLES
from flight_delays.checks.catalog import CHECKS
from flight_delays.orchestration.definitions import defs
from flight_delays.orchestration.specs import MONTHS

PACKAGE = Path(flight_delays.__file__).parent


@pytest.fixture(scope="module")
def specs():
    definitions = defs()
    dg.Definitions.validate_loadable(definitions)
    return {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}


def test_the_workspace_names_the_definitions():
    (location,) = yaml.safe_load((PACKAGE.parent / "workspace.yaml").read_text())["load_from"]
    assert location["python_module"]["module_name"] == "flight_delays.orchestration.definitions"


def test_every_table_is_an_asset_with_a_description_and_a_schema(specs):
    others = {"flight_archive", "weather_reports", *(f"model_{name}" for name in MODELS)}
    assert set(specs) == set(TABLES) - {"check_results", "check_history"} | others | {"report"}
    assert all(spec.description for spec in specs.values())
    for spec in (spec for name, spec in specs.items() if name != "report"):
        assert all(c.description for c in spec.metadata["dagster/column_schema"].columns)
        assert spec.partitions_def == (None if spec.group_name == "model" else MONTHS)
    assert MONTHS.get_first_partition_key() == "1987-10"


def test_data_flows_one_way_through_the_groups(specs):
    line = ["landing", "bronze", "silver", "gold", "features", "model", "report"]
    steps = {*pairwise(line), ("gold", "marts"), ("marts", "report")}
    for spec in specs.values():
        for dep in spec.deps:
            parent = specs[dep.asset_key.to_user_string()]
            assert (parent.group_name, spec.group_name) in {*steps, (spec.group_name,) * 2}


def test_every_check_is_shown_by_month():
    (assets,) = defs().assets
    assert {spec.name: spec.partitions_def for spec in assets.check_specs} == dict.fromkeys(
        CHECKS, MONTHS
    ) | dict.fromkeys(["newest_month_on_time", "model_auc", "model_calibration", "feature_drift"])
