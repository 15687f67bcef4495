"""Stages one month from landing to silver. Months do this side by side."""

import logging
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from flight_contracts.tables import BRONZE_FLIGHTS, SILVER_FLIGHTS, SILVER_REJECTS
from flight_delays.bronze.load import load_bronze
from flight_delays.engines.base import Engine
from flight_delays.errors import UserError
from flight_delays.lake.manifest import Step
from flight_delays.landing.archive import unpack
from flight_delays.landing.land import land
from flight_delays.landing.sources import Source
from flight_delays.pipeline import plan
from flight_delays.pipeline.attempt import Attempt
from flight_delays.pipeline.request import Request
from flight_delays.silver.build import build_silver

log = logging.getLogger(__name__)


def stage_month(
    month: Attempt, request: Request, source: Source, get_engine: Callable[[], Engine]
) -> list[Step]:
    """Returns the steps, of bronze, silver and gold, that the month was found to need."""
    started = perf_counter()
    home = month.lake.home
    csv = home.staging / f"{month.period}.csv"
    try:
        if "landing" in request.steps and (
            request.force or plan.needs_landing(home, month.record, month.period, source)
        ):
            with month.step("landing"):
                _land(month, source, csv)
        if month.failure:
            return []
        steps = [step for step in plan.TABLE_STEPS if step in request.steps]
        if not request.force:
            steps = plan.stale_steps(month.record, steps, request.settings)
        if "bronze" in steps:
            engine = get_engine()
            with month.step("bronze"):
                begin(month, "bronze", request)
                _bronze(month, engine, csv)
    finally:
        csv.unlink(missing_ok=True)
    if "silver" in steps and not month.failure:
        engine = get_engine()
        with month.step("silver"):
            begin(month, "silver", request)
            _silver(month, engine)
    if month.findings and not month.failure:
        done = ", ".join(month.findings)
        log.info("%s  %s checked in %.1f s", month.period, done, perf_counter() - started)
    return steps


def begin(month: Attempt, step: Step, request: Request) -> None:
    """Records what the step is about to be built from."""
    if plan.upstream(step) not in month.record["versions"]:
        raise UserError(f"{month.period} has no {plan.upstream(step)} yet. Materialise that first.")
    month.record["versions"][step] = plan.step_version(step, month.record, request.settings)


def _land(month: Attempt, source: Source, csv: Path) -> None:
    landed, findings = land(month.lake.home, source, month.period, csv)
    known = month.record.get("archive")
    if known and known["sha256"] == landed["sha256"]:
        landed["landed_at"], landed["name"] = known["landed_at"], known["name"]
    month.record["archive"] = landed
    month.record["versions"]["landing"] = landed["sha256"]
    month.judge("landing", findings)


def _bronze(month: Attempt, engine: Engine, csv: Path) -> None:
    archive = month.record["archive"]
    if not csv.exists():
        unpack(month.lake.home.archive(month.period, archive["sha256"]), archive["name"], csv)
    present, findings = load_bronze(engine, csv, archive, month.stage(BRONZE_FLIGHTS))
    month.record["source_columns"] = present
    month.judge("bronze", findings)


def _silver(month: Attempt, engine: Engine) -> None:
    bronze, present = month.files(BRONZE_FLIGHTS), month.record["source_columns"]
    flights, rejects = month.stage(SILVER_FLIGHTS), month.stage(SILVER_REJECTS)
    month.judge("silver", build_silver(engine, bronze, present, flights, rejects))
