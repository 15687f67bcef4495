"""What the live path runs by itself. Imported only when that path is on."""

from collections.abc import Iterator
from functools import partial

import dagster as dg

from flight_delays.errors import UserError
from flight_delays.live.backup import back_up
from flight_delays.live.board.silence import tell_of_silence
from flight_delays.live.settings import load_live_settings
from flight_delays.orchestration import live_assets
from flight_delays.orchestration.liveness import reap_dead_runs
from flight_delays.orchestration.resources import Lakehouse

_ON = dg.DefaultScheduleStatus.RUNNING
_DAYS_READ_AGAIN = 3


@dg.op
def dump_live_database(
    context: dg.OpExecutionContext, lakehouse: dg.ResourceParam[Lakehouse]
) -> None:
    with live_assets.live_step(lakehouse, context.run_id):
        dump = back_up(lakehouse.home, load_live_settings(lakehouse.home).backups_kept)
    context.add_output_metadata({"file": str(dump), "bytes": dump.stat().st_size})


@dg.job(description="Dumps the live database, and deletes the oldest dumps.")
def live_backup() -> None:
    dump_live_database()


@dg.sensor(
    minimum_interval_seconds=60,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Tells the webhook when positions stop, have never come, or cannot be read.",
)
def live_silence(
    context: dg.SensorEvaluationContext, lakehouse: dg.ResourceParam[Lakehouse]
) -> dg.SkipReason:
    try:
        problem = tell_of_silence(lakehouse.home, lakehouse.settings())
    except UserError as error:
        raise dg.Failure(str(error)) from None
    # With a run every hour, those that a restart killed would soon fill Dagster's queue.
    reap_dead_runs(context.instance, lakehouse.home)
    return dg.SkipReason(problem.message if problem else "Positions are arriving.")


def _last_days(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
    """OpenSky's nightly batch can be days late."""
    ended = live_assets.DAYS.get_partition_keys(context.scheduled_execution_time)
    for day in ended[-_DAYS_READ_AGAIN:]:
        yield dg.RunRequest(run_key=day, partition_key=day)


def live_definitions() -> dg.Definitions:
    stream, marts = live_assets.stream_tables(), live_assets.live_marts()
    reference, freshness = live_assets.reference_arrivals(), live_assets.freshness_checks()
    pull = dg.define_asset_job(
        "live_reference",
        dg.AssetSelection.assets(reference).without_checks(),
        description="Pulls OpenSky's arrivals for a UTC day.",
    )
    score = dg.define_asset_job(
        "live_scores",
        dg.AssetSelection.assets(stream, marts) | dg.AssetSelection.checks(freshness),
        description="Checks the sources' freshness, and builds and tests the live marts.",
    )
    schedule = partial(dg.ScheduleDefinition, default_status=_ON, execution_timezone="UTC")
    return dg.Definitions(
        assets=[stream, reference, marts],
        asset_checks=[freshness],
        jobs=[pull, score, live_backup],
        sensors=[live_silence],
        schedules=[
            schedule("hourly_scores", job=score, cron_schedule="10 * * * *"),
            schedule(
                "daily_reference", job=pull, cron_schedule="0 8 * * *", execution_fn=_last_days
            ),
            schedule("nightly_backup", job=live_backup, cron_schedule="30 7 * * *"),
        ],
    )
