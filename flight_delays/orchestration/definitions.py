"""The entry point that workspace.yaml names."""

import warnings

import dagster as dg

from flight_delays.extras import live_part
from flight_delays.home import Home
from flight_delays.orchestration.assets import build_assets
from flight_delays.orchestration.automation import DAILY_UPKEEP, UPDATE_JOB, new_months, upkeep
from flight_delays.orchestration.resources import Lakehouse


def build_definitions(lakehouse: Lakehouse) -> dg.Definitions:
    months, update, sensor, live = build_assets(), UPDATE_JOB, new_months, dg.Definitions()
    if build_live := live_part("flight_delays.orchestration.live_automation:live_definitions"):
        # Observed assets are in beta, which each of Dagster's processes would say again.
        with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
            live = build_live()
            # Left to itself, the job would take in the live assets too.
            update = dg.define_asset_job(update.name, [months], description=update.description)
            sensor = sensor.with_updated_job(update)
    monthly = dg.Definitions(
        assets=[months],
        jobs=[update, upkeep],
        sensors=[sensor],
        schedules=[DAILY_UPKEEP],
        resources={"lakehouse": lakehouse},
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(monthly, live)


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Lakehouse(Home.find(None)))
