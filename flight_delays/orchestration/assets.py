"""The assets, from landing to report.

They share one op, because a month's bronze, silver and gold are published together, and because
Dagster would skip a downstream op for every month of a range when one month failed.
"""

import logging
from collections.abc import Collection, Iterator

import dagster as dg
import duckdb
from pydantic import Field

from flight_delays.lake.manifest import MARTS, STEPS, WEATHER
from flight_delays.lake.vacuum import vacuum_daily
from flight_delays.orchestration import events
from flight_delays.orchestration.dbt import run_dbt
from flight_delays.orchestration.resources import Lakehouse, lazy_engine
from flight_delays.orchestration.specs import (
    FRESHNESS,
    MODEL_ASSETS,
    REPORT,
    STEP_ASSETS,
    asset_specs,
    check_specs,
)
from flight_delays.periods import parse_period
from flight_delays.pipeline.inputs import Reload
from flight_delays.pipeline.marts import refresh_marts
from flight_delays.pipeline.marts_plan import mart_failures
from flight_delays.pipeline.model import refresh_models
from flight_delays.pipeline.request import Request
from flight_delays.pipeline.run import run_months
from flight_delays.report.write import write_report

log = logging.getLogger(__name__)

OP_NAME = "bring_up_to_date"
FAILED_MONTHS = "failed_months"


class RunOptions(dg.Config):
    force: bool = Field(False, description="Build again what is already up to date.")
    reload: Reload = Field(
        "guard",
        description="guard refuses a reload that loses flights; append adds the files to the "
        "month; replace discards what it has.",
    )
    months: list[str] | None = Field(
        None, description="Months as YYYY-MM, for a run with no partitions. They may have gaps."
    )


def build_assets(selection: Collection[str] | None = None) -> dg.AssetsDefinition:
    """A run with no partitions must name its selection. Dagster would otherwise ask which months
    it reads of the assets outside it, and fail."""
    specs = asset_specs()
    if selection is not None:
        specs = [
            spec.replace_attributes(
                deps=[d for d in spec.deps if d.asset_key.path[-1] in selection]
            )
            for spec in specs
        ]
    return dg.multi_asset(
        name=OP_NAME,
        specs=specs,
        check_specs=check_specs(),
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )(_bring_up_to_date)


def _bring_up_to_date(
    context: dg.AssetExecutionContext, config: RunOptions, lakehouse: dg.ResourceParam[Lakehouse]
) -> Iterator[dg.AssetMaterialization | dg.AssetCheckEvaluation]:
    checked = {check.asset_key for check in context.selected_asset_check_keys if check != FRESHNESS}
    keys = {*context.selected_asset_keys, *checked}
    selected = {key.path[-1] for key in keys}
    steps = [step for step in STEPS if selected & set(STEP_ASSETS[step])]
    weather = bool(selected & set(STEP_ASSETS[WEATHER]))
    marts = bool(selected & set(STEP_ASSETS[MARTS]))
    failures = []
    with lakehouse.open(context.instance, context.run.run_id) as (lake, settings):
        monthly = steps or weather or marts
        given = context.partition_keys if monthly and config.months is None else config.months
        periods = sorted({parse_period(period) for period in given or []})
        request = Request(
            periods, steps, settings, context.run.run_id, config.force, config.reload, weather
        )
        with lazy_engine(settings, lake) as get_engine:
            for outcome in run_months(lake, request, get_engine, run_dbt):
                yield from events.month_events(context.instance, lake, outcome)
                if failure := outcome.failure:
                    failures.append(f"{outcome.period} in {failure['step']}: {failure['message']}")
        if marts:
            for outcome in refresh_marts(lake, request, run_dbt):
                yield from events.month_events(context.instance, lake, outcome)
            failures += [f"{p} in marts: {why}" for p, why in mart_failures(lake.manifest).items()]
        if selected & set(MODEL_ASSETS):
            record = refresh_models(lake, settings, context.run.run_id, config.force)
            if reason := record["not_trained"]:
                context.log.warning(f"No model was trained: {reason}")
            else:
                yield from events.model_events(context.instance, lake)
        if REPORT in selected and lake.manifest["tables"]:
            try:
                yield events.report_event(write_report(lake.home, settings, config.force))
            except (OSError, ValueError, duckdb.Error) as error:
                log.error("The report could not be written: %s", error)
                failures.append(f"The report: {error}")
        if FRESHNESS in context.selected_asset_check_keys:
            yield events.freshness_event(context.instance, lake, settings)
        vacuum_daily(lake, settings.retention_days)
    if failures:
        description = "\n".join(["These failed, and the others went on:", *failures])
        raise dg.Failure(description, {FAILED_MONTHS: len(failures)}, allow_retries=False)
