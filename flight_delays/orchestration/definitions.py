"""The entry point that workspace.yaml names."""

import dagster as dg

from flight_delays.home import Home
from flight_delays.orchestration.assets import build_assets
from flight_delays.orchestration.automation import DAILY_UPKEEP, UPDATE_JOB, new_months, upkeep
from flight_delays.orchestration.resources import Lakehouse


def build_definitions(lakehouse: Lakehouse) -> dg.Definitions:
    return dg.Definitions(
        assets=[build_assets()],
        jobs=[UPDATE_JOB, upkeep],
        sensors=[new_months],
        schedules=[DAILY_UPKEEP],
        resources={"lakehouse": lakehouse},
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Lakehouse(Home.find(None)))
