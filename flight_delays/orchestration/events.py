"""Tells Dagster what happened to one month, from what the lake recorded."""

import json
from collections.abc import Iterator
from typing import Any

import dagster as dg

from flight_contracts.tables import BRONZE_FLIGHTS, TABLES
from flight_delays.checks.store import Result, read_results
from flight_delays.lake.manifest import Step, row_count
from flight_delays.lake.writer import LakeWriter
from flight_delays.orchestration.specs import ARCHIVE, STEP_ASSETS
from flight_delays.pipeline.request import Outcome


def asset_metadata(lake: LakeWriter, asset: str, period: str | None = None) -> dict[str, Any]:
    manifest = lake.manifest
    if asset == ARCHIVE and period:
        archive = manifest["months"][period]["archive"]
        metadata = {**archive, "dagster/uri": str(lake.home.archive(period, archive["sha256"]))}
        del metadata["validator"]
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


def materializations(
    lake: LakeWriter, step: Step, period: str
) -> Iterator[dg.AssetMaterialization]:
    for asset in STEP_ASSETS[step]:
        yield dg.AssetMaterialization(
            asset, partition=period, metadata=asset_metadata(lake, asset, period)
        )


def evaluations(lake: LakeWriter, outcome: Outcome) -> Iterator[dg.AssetCheckEvaluation]:
    for result in read_results(lake, outcome.period):
        if result["step"] in (*outcome.published, *outcome.attempted):
            yield _evaluation(result, outcome.period)


def _evaluation(result: Result, period: str) -> dg.AssetCheckEvaluation:
    """Dagster has no "not applicable": such a check passes there, and its description says so."""
    status = result["status"]
    metadata = {name: result[name] for name in ("status", "rows_checked", "rows_failed")}
    if sample := json.loads(result["sample_rows"]):
        metadata["sample_rows"] = dg.MetadataValue.json(sample)
    return dg.AssetCheckEvaluation(
        asset_key=dg.AssetKey(STEP_ASSETS[result["step"]][0]),
        check_name=result["check_name"],
        passed=status in ("passed", "not_applicable"),
        severity=dg.AssetCheckSeverity.WARN if status == "warned" else dg.AssetCheckSeverity.ERROR,
        description=f"{period} {status.replace('_', ' ')}: {result['message']}",
        metadata=metadata,
        partition=period,
    )
