"""The entry point that workspace.yaml names."""

import dagster as dg

from flight_delays.home import Home
from flight_delays.orchestration.assets import build_assets
from flight_delays.orchestration.resources import Lakehouse


def build_definitions(lakehouse: Lakehouse) -> dg.Definitions:
    return dg.Definitions(
        assets=[build_assets()],
        resources={"lakehouse": lakehouse},
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Lakehouse(home=str(Home.find(None).root)))
