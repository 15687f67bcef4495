"""The monthly assets, from landing to features.

They are one op, because a month's bronze, silver and gold are published together, and because
Dagster would skip a downstream op for every month of a range when one month failed.
"""

from collections.abc import Iterator

import dagster as dg
from pydantic import Field

from flight_delays.lake.manifest import STEPS, Failure
from flight_delays.orchestration import events
from flight_delays.orchestration.dbt import run_dbt
from flight_delays.orchestration.resources import Lakehouse, lazy_engine
from flight_delays.orchestration.specs import STEP_ASSETS, check_specs, monthly_specs
from flight_delays.periods import parse_period
from flight_delays.pipeline.request import Request
from flight_delays.pipeline.run import run_months

OP_NAME = "load_months"
FAILED_MONTHS = "failed_months"


class MonthsConfig(dg.Config):
    force: bool = Field(False, description="Build the months again even if they are up to date.")
    months: list[str] | None = Field(
        None, description="Months as YYYY-MM, for a run with no partitions. They may have gaps."
    )


def monthly_assets() -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=OP_NAME,
        specs=monthly_specs(),
        check_specs=check_specs(),
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def load_months(
        context: dg.AssetExecutionContext, config: MonthsConfig, lakehouse: Lakehouse
    ) -> Iterator[dg.AssetMaterialization | dg.AssetCheckEvaluation | dg.MaterializeResult[None]]:
        selected = {key.path[-1] for key in context.selected_asset_keys}
        selected |= {key.asset_key.path[-1] for key in context.selected_asset_check_keys}
        steps = [step for step in STEPS if selected & set(STEP_ASSETS[step])]
        failures: dict[str, Failure] = {}
        with lakehouse.open() as (lake, settings), lazy_engine(settings) as get_engine:
            given = context.partition_keys if config.months is None else config.months
            periods = sorted({parse_period(period) for period in given})
            request = Request(periods, steps, settings, context.run.run_id, config.force)
            for outcome in run_months(lake, request, get_engine, run_dbt):
                for step in outcome.published:
                    yield from events.materializations(lake, step, outcome.period)
                yield from events.evaluations(lake, outcome)
                if outcome.failure:
                    failures[outcome.period] = outcome.failure
        if failures:
            lines = [f"{p} failed in {f['step']}: {f['message']}" for p, f in failures.items()]
            raise dg.Failure("\n".join(lines), {FAILED_MONTHS: list(failures)}, allow_retries=False)

    return load_months
