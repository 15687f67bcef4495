"""Runs the assets for the command line, in the instance that the UI shows."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import Step
from flight_delays.orchestration.instance import prepare_instance
from flight_delays.orchestration.model import train_model
from flight_delays.orchestration.monthly import FAILED_MONTHS, OP_NAME, monthly_assets
from flight_delays.orchestration.resources import Lakehouse
from flight_delays.orchestration.specs import STEP_ASSETS
from flight_delays.periods import describe
from flight_delays.settings import Settings


def launch_months(
    home: Home, settings: Settings, periods: Sequence[str], steps: Sequence[Step], force: bool
) -> None:
    """A month that fails is recorded in the lake, and raises nothing here."""
    selection = [asset for step in steps for asset in STEP_ASSETS[step]]
    config = {OP_NAME: {"config": {"months": list(periods), "force": force}}}
    _launch(home, settings, monthly_assets(), selection, config, {"months": describe(periods)})


def launch_model(home: Home, settings: Settings, force: bool) -> None:
    _launch(home, settings, train_model, None, {"train_model": {"config": {"force": force}}}, {})


def _launch(
    home: Home,
    settings: Settings,
    assets: dg.AssetsDefinition,
    selection: Sequence[str] | None,
    ops: dict[str, Any],
    tags: dict[str, str],
) -> None:
    lakehouse = Lakehouse(
        home=str(home.root),
        source=settings.source,
        engine=settings.engine,
        test_from=settings.test_from,
    )
    with dg.DagsterInstance.from_config(str(prepare_instance(home))) as instance:
        result = dg.materialize(
            [assets],
            selection=selection,
            resources={"lakehouse": lakehouse},
            run_config={"ops": ops, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=instance,
            tags=tags,
            raise_on_error=False,
        )
    for event in result.get_step_failure_events():
        data = event.step_failure_data
        if not data.user_failure_data:
            raise RuntimeError(data.error.to_string() if data.error else event.message)
        if FAILED_MONTHS not in data.user_failure_data.metadata:
            raise UserError(data.user_failure_data.description)
        return
    if not result.success:
        raise UserError("The run was stopped. Run again to go on from the last published month.")
