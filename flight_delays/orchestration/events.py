"""Tells Dagster what happened to a month or to the model, from what the lake recorded."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import dagster as dg

# AssetCheckEvaluation is public, but this argument of it has no public name.
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)

from flight_contracts.tables import BRONZE_FLIGHTS, MODEL_TABLES, TABLES
from flight_contracts.weather import BRONZE_WEATHER
from flight_delays.checks.freshness import freshness
from flight_delays.checks.store import Result, read_results
from flight_delays.lake.manifest import MODELS_STAGE, row_count
from flight_delays.lake.writer import LakeWriter
from flight_delays.models.registry import served_version
from flight_delays.models.scorecard import read_scores
from flight_delays.orchestration.specs import (
    ARCHIVE,
    FRESHNESS,
    MODEL_ASSET,
    MODEL_CHECKS_ON,
    REPORT,
    STEP_ASSETS,
    WEATHER_REPORTS,
)
from flight_delays.periods import between, period_of
from flight_delays.pipeline.request import Outcome
from flight_delays.settings import Settings


def _metadata(lake: LakeWriter, asset: str, period: str | None = None) -> dict[str, Any]:
    manifest = lake.manifest
    if asset == WEATHER_REPORTS and period:
        weather = manifest["weather"][period]
        return {
            "source": weather["landing"]["source"],
            "files": dg.MetadataValue.json(weather["published"]["files"]),
            "dagster/partition_row_count": row_count(manifest, BRONZE_WEATHER.name, period),
        }
    if asset == ARCHIVE and period:
        landing = manifest["months"][period]["landing"]
        metadata: dict[str, Any] = {
            "source": landing["source"],
            "files": dg.MetadataValue.json(landing["files"]),
            "dagster/uri": str(lake.home.landing / period),
        }
        # An archive's rows are counted when bronze reads it.
        if rows := row_count(manifest, BRONZE_FLIGHTS.name, period):
            metadata["dagster/partition_row_count"] = rows
        return metadata
    metadata = {
        "dagster/row_count": row_count(manifest, asset),
        "dagster/uri": str(lake.home.table(asset)),
        "delta_version": manifest["tables"][asset]["version"],
    }
    if period and TABLES[asset].monthly:
        metadata["dagster/partition_row_count"] = row_count(manifest, asset, period)
    return metadata


def month_events(
    instance: dg.DagsterInstance, lake: LakeWriter, outcome: Outcome
) -> Iterator[dg.AssetMaterialization | dg.AssetCheckEvaluation]:
    period = outcome.period
    results = read_results(lake, period)
    for step, assets in STEP_ASSETS.items():
        if step in outcome.published:
            for asset in assets:
                metadata = _metadata(lake, asset, period)
                yield dg.AssetMaterialization(asset, partition=period, metadata=metadata)
        if step in (*outcome.published, *outcome.attempted):
            target = _latest_materialization(instance, assets[0], period)
            yield from (_evaluation(r, period, target) for r in results if r["step"] == step)


def model_events(
    instance: dg.DagsterInstance, lake: LakeWriter
) -> Iterator[dg.AssetMaterialization | dg.AssetCheckEvaluation]:
    *models, baseline = read_scores(lake.home, lake.manifest)
    for model in models:
        name, version = model["model"], model["model_version"]
        yield dg.AssetMaterialization(
            MODEL_ASSET[name],
            metadata={
                "dagster/uri": str(lake.home.model(name, version)),
                "dagster/row_count": model["rows"],
                **{key: model[key] for key in ("model_version", "auc", "pr_auc", "brier", "ece")},
                "baseline_auc": baseline["auc"],
                "served": served_version(lake.manifest, name) == version,
            },
        )
    for table in MODEL_TABLES:
        yield dg.AssetMaterialization(table.name, metadata=_metadata(lake, table.name))

    months = defaultdict(list)
    for period in between(period_of(baseline["test_from"]), period_of(baseline["test_to"])):
        for result in read_results(lake, period):
            if result["step"] == MODELS_STAGE:
                months[result["check_name"]].append((period, result))
    for check, results in months.items():
        warned = {p: json.loads(r["sample_rows"]) for p, r in results if r["status"] == "warned"}
        yield dg.AssetCheckEvaluation(
            asset_key=dg.AssetKey(MODEL_CHECKS_ON),
            check_name=check,
            passed=not warned,
            severity=dg.AssetCheckSeverity.WARN,
            description=" ".join(f"{period}: {result['message']}" for period, result in results),
            metadata={"warned": dg.MetadataValue.json(warned)},
            target_materialization_data=_latest_materialization(instance, MODEL_CHECKS_ON),
        )


def report_event(file: Path) -> dg.AssetMaterialization:
    return dg.AssetMaterialization(
        REPORT, metadata={"dagster/uri": str(file), "bytes": file.stat().st_size}
    )


def freshness_event(
    instance: dg.DagsterInstance, lake: LakeWriter, settings: Settings
) -> dg.AssetCheckEvaluation:
    found = freshness(lake.manifest, settings.max_lag_days, datetime.now(UTC).date())
    return dg.AssetCheckEvaluation(
        asset_key=FRESHNESS.asset_key,
        check_name=FRESHNESS.name,
        passed=not found.overdue,
        description=found.message,
        target_materialization_data=_latest_materialization(instance, FRESHNESS.asset_key.path[0]),
    )


def _latest_materialization(
    instance: dg.DagsterInstance, asset: str, period: str | None = None
) -> Target | None:
    """The UI shows a month's check as missing unless the result names what it was run on."""
    month = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[period] if period else None)
    for record in instance.fetch_materializations(month, limit=1).records:
        return Target(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
    return None


def _evaluation(result: Result, period: str, target: Target | None) -> dg.AssetCheckEvaluation:
    """Dagster's view by month has only passed and failed, and would paint a real month's few
    oddities like a blocked one. So only what blocks fails there; the description tells the rest."""
    status = result["status"]
    metadata = {name: result[name] for name in ("status", "rows_checked", "rows_failed")}
    if sample := json.loads(result["sample_rows"]):
        metadata["sample_rows"] = dg.MetadataValue.json(sample)
    return dg.AssetCheckEvaluation(
        asset_key=dg.AssetKey(STEP_ASSETS[result["step"]][0]),
        check_name=result["check_name"],
        passed=status != "failed",
        description=f"{period} {status.replace('_', ' ')}: {result['message']}",
        metadata=metadata,
        partition=period,
        target_materialization_data=target,
    )
