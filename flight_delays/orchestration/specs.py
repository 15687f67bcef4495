"""The graph as Dagster shows it: assets, their groups and schemas, and the checks on them."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, build_dbt_asset_specs

from flight_contracts import tables
from flight_contracts.contract import FIRST_PERIOD, SOURCE_COLUMNS
from flight_contracts.types import Column, Table
from flight_delays.checks.catalog import CHECKS, Rule
from flight_delays.lake.manifest import Step
from flight_delays.orchestration.dbt import parsed_project

MONTHS = dg.MonthlyPartitionsDefinition(start_date=FIRST_PERIOD, fmt="%Y-%m")

ARCHIVE = "flight_archive"
MODEL = "model_day_ahead"

# Each step's assets. Its checks are shown on the first.
STEP_ASSETS: dict[Step, tuple[str, ...]] = {
    "landing": (ARCHIVE,),
    "bronze": (tables.BRONZE_FLIGHTS.name,),
    "silver": (tables.SILVER_FLIGHTS.name, tables.SILVER_REJECTS.name),
    "gold": tuple(
        dict.fromkeys(
            t.name for t in (tables.FACT_FLIGHT, tables.DIMENSION_MEMBERS, *tables.DBT_TABLES)
        )
    ),
    "features": (tables.FEATURES_DAY_AHEAD.name,),
}


def column_schema(columns: Iterable[Column]) -> dict[str, dg.TableSchema]:
    described = [dg.TableColumn(c.name, c.type, c.description) for c in columns]
    return {"dagster/column_schema": dg.TableSchema(described)}


def table_spec(
    table: Table, group: str, kinds: set[str], deps: Iterable[str | dg.AssetDep]
) -> dg.AssetSpec:
    return dg.AssetSpec(
        table.name,
        description=table.description,
        group_name=group,
        kinds=kinds | {"deltalake"},
        deps=deps,
        metadata=column_schema(table.columns),
        skippable=True,
    )


class _Translator(DagsterDbtTranslator):
    """Names dbt's sources and models after the lake's tables."""

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return dg.AssetKey(dbt_resource_props["name"])

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return "gold"


def _dbt_specs() -> list[dg.AssetSpec]:
    manifest = parsed_project() / "manifest.json"
    return [
        spec.merge_attributes(metadata=column_schema(tables.TABLES[spec.key.path[-1]].columns))
        for spec in build_dbt_asset_specs(manifest=manifest, dagster_dbt_translator=_Translator())
    ]


def monthly_specs() -> list[dg.AssetSpec]:
    archive = dg.AssetSpec(
        ARCHIVE,
        description="The month's zip from BTS, a mirror or a folder: verified, and kept by checksum.",
        group_name="landing",
        kinds={"python", "csv"},
        metadata=column_schema(
            c for c in tables.BRONZE_FLIGHTS.columns if c.name in SOURCE_COLUMNS
        ),
    )
    bronze, silver = tables.BRONZE_FLIGHTS, tables.SILVER_FLIGHTS
    feature_inputs = [
        t.name for t in (tables.FACT_FLIGHT, tables.MART_ROUTE_MONTH, tables.DIM_DATE)
    ]
    specs = [
        archive,
        table_spec(bronze, "bronze", {"pyspark"}, [ARCHIVE]),
        table_spec(silver, "silver", {"pyspark"}, [bronze.name]),
        table_spec(tables.SILVER_REJECTS, "silver", {"pyspark"}, [bronze.name]),
        table_spec(tables.DIMENSION_MEMBERS, "gold", {"duckdb"}, [silver.name]),
        *_dbt_specs(),
        table_spec(tables.FEATURES_DAY_AHEAD, "features", {"duckdb"}, feature_inputs),
    ]
    return [spec.replace_attributes(partitions_def=MONTHS, skippable=True) for spec in specs]


def check_specs() -> list[dg.AssetCheckSpec]:
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return [
            dg.AssetCheckSpec(
                check.name,
                asset=STEP_ASSETS[check.step][0],
                description=f"{check.description} {check.rule.value}",
                blocking=check.rule is not Rule.WARNS,
                partitions_def=MONTHS,
            )
            for check in CHECKS.values()
        ]
