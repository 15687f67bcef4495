"""The graph as Dagster shows it: assets, their groups and schemas, and the checks on them."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, build_dbt_asset_specs

from flight_contracts import tables, weather
from flight_contracts.contract import ALLOW_LISTS, FIRST_PERIOD, MODELS, SOURCE_COLUMNS
from flight_contracts.marts import REPORT_MARTS
from flight_contracts.types import Column, Table
from flight_delays.checks.catalog import CHECKS, Rule
from flight_delays.checks.freshness import FRESHNESS_CHECK
from flight_delays.lake.manifest import MARTS, MODELS_STAGE, WEATHER, Stage
from flight_delays.orchestration.dbt import parsed_project

MONTHS = dg.MonthlyPartitionsDefinition(start_date=FIRST_PERIOD, fmt="%Y-%m")

ARCHIVE = "flight_archive"
WEATHER_REPORTS = "weather_reports"
REPORT = "report"
MODEL_ASSET = {name: f"model_{name}" for name in MODELS}
MODEL_ASSETS = (*MODEL_ASSET.values(), *(table.name for table in tables.MODEL_TABLES))
MODEL_CHECKS_ON = tables.MODEL_SCORES.name

FRESHNESS = dg.AssetCheckKey(dg.AssetKey(tables.FACT_FLIGHT.name), FRESHNESS_CHECK)

# Each step's assets. Its checks are shown on the first.
STEP_ASSETS: dict[Stage, tuple[str, ...]] = {
    "landing": (ARCHIVE,),
    "bronze": (tables.BRONZE_FLIGHTS.name,),
    "silver": (tables.SILVER_FLIGHTS.name, tables.SILVER_REJECTS.name),
    "gold": tuple(
        dict.fromkeys(
            t.name for t in (tables.FACT_FLIGHT, tables.DIMENSION_MEMBERS, *tables.DBT_TABLES)
        )
    ),
    WEATHER: (*(table.name for table in reversed(weather.WEATHER_TABLES)), WEATHER_REPORTS),
    MARTS: tuple(mart.name for mart in REPORT_MARTS),
    "features": tuple(
        tables.FEATURE_TABLES[name].name for name in ("day_ahead", "planning", "two_hour")
    ),
}


def _column_schema(columns: Iterable[Column]) -> dict[str, dg.TableSchema]:
    described = [dg.TableColumn(c.name, c.type, c.description) for c in columns]
    return {"dagster/column_schema": dg.TableSchema(described)}


def _table_spec(table: Table, group: str, kinds: set[str], deps: Iterable[str]) -> dg.AssetSpec:
    return dg.AssetSpec(
        table.name,
        description=table.description,
        group_name=group,
        kinds=kinds | {"deltalake"},
        deps=deps,
        metadata=_column_schema(table.columns),
    )


class _Translator(DagsterDbtTranslator):
    """Names dbt's sources and models after the lake's tables."""

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return dg.AssetKey(dbt_resource_props["name"])

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return "marts" if dbt_resource_props["name"] in STEP_ASSETS[MARTS] else "gold"


def _dbt_specs() -> list[dg.AssetSpec]:
    manifest = parsed_project() / "manifest.json"
    return [
        spec.merge_attributes(
            metadata=_column_schema(tables.TABLES[spec.key.path[-1]].columns)
        ).replace_attributes(deps=[d for d in spec.deps if d.asset_key.path[-1] in tables.TABLES])
        for spec in build_dbt_asset_specs(manifest=manifest, dagster_dbt_translator=_Translator())
    ]


def _weather_specs() -> list[dg.AssetSpec]:
    bronze = weather.BRONZE_WEATHER
    reports = dg.AssetSpec(
        WEATHER_REPORTS,
        description="METAR reports from IEM or from files, for the airports that the month's "
        "flights use. Selecting any weather asset brings all of them up to date.",
        group_name="landing",
        kinds={"python", "csv"},
        metadata=_column_schema(c for c in bronze.columns if c.name in weather.REPORT_COLUMNS),
    )
    return [
        reports,
        _table_spec(bronze, "bronze", {"pyspark"}, [WEATHER_REPORTS]),
        _table_spec(weather.SILVER_WEATHER, "silver", {"pyspark"}, [bronze.name]),
        _table_spec(weather.SILVER_WEATHER_REJECTS, "silver", {"pyspark"}, [bronze.name]),
    ]


def _monthly_specs() -> list[dg.AssetSpec]:
    archive = dg.AssetSpec(
        ARCHIVE,
        description="The month's files from BTS, a mirror or a folder: verified, kept by checksum.",
        group_name="landing",
        kinds={"python", "csv"},
        metadata=_column_schema(
            c for c in tables.BRONZE_FLIGHTS.columns if c.name in SOURCE_COLUMNS
        ),
    )
    bronze, silver = tables.BRONZE_FLIGHTS, tables.SILVER_FLIGHTS
    facts = [t.name for t in (tables.FACT_FLIGHT, tables.MART_ROUTE_MONTH, weather.FACT_WEATHER)]
    specs = [
        archive,
        _table_spec(bronze, "bronze", {"pyspark"}, [ARCHIVE]),
        _table_spec(silver, "silver", {"pyspark"}, [bronze.name]),
        _table_spec(tables.SILVER_REJECTS, "silver", {"pyspark"}, [bronze.name]),
        _table_spec(tables.DIMENSION_MEMBERS, "gold", {"duckdb"}, [silver.name]),
        *_weather_specs(),
        *_dbt_specs(),
        *(
            _table_spec(table, "features", {"numpy"}, facts[:1] if name == "planning" else facts)
            for name, table in tables.FEATURE_TABLES.items()
        ),
    ]
    return [spec.replace_attributes(partitions_def=MONTHS) for spec in specs]


def _model_specs() -> list[dg.AssetSpec]:
    """A model spans every month, so these have no partitions."""
    models = [
        dg.AssetSpec(
            asset,
            description="LightGBM with rolling calibration: will the flight be 15 minutes late or "
            "more? The columns are its inputs.",
            group_name="model",
            kinds={"lightgbm"},
            deps=[tables.FEATURE_TABLES[name].name],
            metadata=_column_schema(ALLOW_LISTS[name]),
        )
        for name, asset in MODEL_ASSET.items()
    ]
    predictions, *others = tables.MODEL_TABLES
    return [
        *models,
        _table_spec(predictions, "model", {"lightgbm"}, MODEL_ASSET.values()),
        *(_table_spec(table, "model", {"scikitlearn"}, [predictions.name]) for table in others),
    ]


def _report_spec() -> dg.AssetSpec:
    return dg.AssetSpec(
        REPORT,
        description="One HTML file that works offline: performance, weather, the models and the "
        "checks. It shows what is published.",
        group_name="report",
        kinds={"python", "plotly"},
        deps=[*STEP_ASSETS[MARTS], tables.MODEL_SCORES.name, tables.MODEL_SLICES.name],
    )


def asset_specs() -> list[dg.AssetSpec]:
    # Skippable, or Dagster would report every month of a range as done, failed ones included.
    specs = (*_monthly_specs(), *_model_specs(), _report_spec())
    return [spec.replace_attributes(skippable=True) for spec in specs]


def check_specs() -> list[dg.AssetCheckSpec]:
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        monthly = [
            dg.AssetCheckSpec(
                check.name,
                asset=STEP_ASSETS[check.step][0],
                description=f"{check.description} {check.rule.value}",
                # Weather is held back by its checks, but holds back nothing downstream.
                blocking=check.rule is not Rule.WARNS and check.step != WEATHER,
                partitions_def=MONTHS,
            )
            for check in CHECKS.values()
            if check.step != MODELS_STAGE
        ]
    # The models have no partitions, so each of these has one result for all the test months.
    of_models = [
        dg.AssetCheckSpec(check.name, asset=MODEL_CHECKS_ON, description=check.description)
        for check in CHECKS.values()
        if check.step == MODELS_STAGE
    ]
    description = "The month after the newest in gold is not overdue (`max_lag_days`)."
    return [
        *monthly,
        *of_models,
        dg.AssetCheckSpec(FRESHNESS.name, asset=FRESHNESS.asset_key, description=description),
    ]
