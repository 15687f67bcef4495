"""What runs by itself: a sensor for new and republished months, and daily upkeep."""

import os
from collections.abc import Collection
from datetime import UTC, datetime

import dagster as dg

from flight_delays.digest import digest
from flight_delays.errors import UserError
from flight_delays.lake.vacuum import vacuum
from flight_delays.orchestration.assets import OP_NAME
from flight_delays.orchestration.events import freshness_event
from flight_delays.orchestration.liveness import reap_dead_runs
from flight_delays.orchestration.resources import Lakehouse
from flight_delays.periods import describe
from flight_delays.pipeline.first_load import FIRST_MONTHS_VARIABLE, first_months
from flight_delays.pipeline.watch import find_news

UPDATE_JOB = dg.define_asset_job(
    "update_months", description="Brings the months that the sensor found up to date."
)

_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


@dg.sensor(
    job=UPDATE_JOB,
    minimum_interval_seconds=3600,
    default_status=(
        dg.DefaultSensorStatus.RUNNING
        if os.environ.get(FIRST_MONTHS_VARIABLE)
        else dg.DefaultSensorStatus.STOPPED
    ),
    description="Loads months that are newer than the lake's, and those that were republished.",
)
def new_months(
    context: dg.SensorEvaluationContext, lakehouse: dg.ResourceParam[Lakehouse]
) -> dg.RunRequest | dg.SkipReason:
    reap_dead_runs(context.instance, lakehouse.home)
    if context.instance.get_runs_count(
        dg.RunsFilter(job_name=UPDATE_JOB.name, statuses=_UNFINISHED)
    ):
        return dg.SkipReason("The last update is still running.")
    try:
        settings = lakehouse.settings()
        if months := first_months(lakehouse.home, settings):
            # With no key, a first load that was cut short is tried again at the next look.
            return _update(months, run_key=None)
        news = find_news(lakehouse.home, settings, context.cursor or "")
    except UserError as error:
        raise dg.Failure(str(error)) from None
    context.update_cursor(news.cursor)
    if not news.validators:
        return dg.SkipReason(news.note)
    # A month that fails is tried again the next day, or as soon as its file changes.
    return _update(news.validators, run_key=digest(news.validators, datetime.now(UTC).date()))


def _update(months: Collection[str], run_key: str | None) -> dg.RunRequest:
    return dg.RunRequest(
        run_key=run_key,
        run_config={"ops": {OP_NAME: {"config": {"months": sorted(months)}}}},
        tags={"months": describe(months)},
    )


@dg.op
def check_freshness_and_vacuum(
    context: dg.OpExecutionContext, lakehouse: dg.ResourceParam[Lakehouse]
) -> None:
    with lakehouse.open(context.instance, context.run_id) as (lake, settings):
        context.instance.report_runless_asset_event(
            freshness_event(context.instance, lake, settings)
        )
        context.add_output_metadata({"files_deleted": vacuum(lake, settings.retention_days)})


@dg.job(description="Checks that the newest month is not overdue, and deletes superseded files.")
def upkeep() -> None:
    check_freshness_and_vacuum()


DAILY_UPKEEP = dg.ScheduleDefinition(
    name="daily_upkeep",
    job=upkeep,
    cron_schedule="0 9 * * *",
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
