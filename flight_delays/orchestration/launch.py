"""Runs the assets for the command line, in the instance that the UI shows."""

from uuid import uuid4

import dagster as dg

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import MARTS, WEATHER
from flight_delays.orchestration.assets import FAILED_MONTHS, OP_NAME, build_assets
from flight_delays.orchestration.history import quick_events
from flight_delays.orchestration.instance import prepare_instance
from flight_delays.orchestration.liveness import LOCK_TAG, alive
from flight_delays.orchestration.resources import Lakehouse
from flight_delays.orchestration.specs import MODEL_ASSETS, REPORT, STEP_ASSETS
from flight_delays.periods import describe
from flight_delays.pipeline.request import Request


def launch(home: Home, request: Request, model: bool, report: bool = False) -> None:
    """A month that fails is recorded in the lake, and raises nothing here."""
    settings, periods = request.settings, list(request.periods)
    selection = [asset for step in request.steps for asset in STEP_ASSETS[step]]
    if request.weather and settings.weather_source:
        selection += STEP_ASSETS[WEATHER]
    if model:
        selection += MODEL_ASSETS
    if report:
        selection += [*STEP_ASSETS[MARTS], REPORT]
    ops = {
        OP_NAME: {"config": {"months": periods, "force": request.force, "reload": request.reload}}
    }
    folder, lock = prepare_instance(home), uuid4().hex
    with (
        alive(home, lock),
        dg.DagsterInstance.from_config(str(folder)) as instance,
        quick_events(instance),
    ):
        result = dg.materialize(
            [build_assets(selection)],
            selection=selection,
            resources={"lakehouse": Lakehouse(home, settings)},
            run_config={"ops": ops, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=instance,
            tags={"months": describe(periods) or "none", LOCK_TAG: lock},
            raise_on_error=False,
        )
    for event in result.get_step_failure_events():
        data = event.step_failure_data
        if data.error_source and data.error_source.name == "INTERRUPT":
            break
        if not data.user_failure_data:
            raise RuntimeError(data.error.to_string() if data.error else event.message)
        if FAILED_MONTHS not in data.user_failure_data.metadata:
            raise UserError(data.user_failure_data.description)
        return
    if not result.success:
        raise UserError("The run was stopped. Run again to go on from the last published month.")
