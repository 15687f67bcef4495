"""Stages one month from landing to silver. Months do this side by side."""

import logging
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from flight_contracts.contract import table_of
from flight_contracts.tables import BRONZE_FLIGHTS, SILVER_FLIGHTS, SILVER_REJECTS
from flight_delays.bronze.load import load_bronze
from flight_delays.checks.health import COMPLETE
from flight_delays.checks.results import Finding
from flight_delays.digest import digest
from flight_delays.engines.base import Engine
from flight_delays.errors import CheckError, UserError
from flight_delays.lake.manifest import BronzeRecord, LandingRecord, Step
from flight_delays.pipeline import plan
from flight_delays.pipeline.attempt import Attempt
from flight_delays.pipeline.fetching import Fetcher
from flight_delays.pipeline.inputs import Reload, bronze_inputs, checksums
from flight_delays.pipeline.request import Request
from flight_delays.silver.build import build_silver, to_silver
from flight_delays.silver.losses import check_losses
from flight_delays.storage.files import scratch_folder

log = logging.getLogger(__name__)


def stage_month(
    month: Attempt, request: Request, fetcher: Fetcher, get_engine: Callable[[], Engine]
) -> list[Step]:
    """Returns the steps, of bronze, silver and gold, that the month was found to need."""
    has_news = fetcher.has_news(month.period)
    started = perf_counter()
    with scratch_folder(month.lake.staging) as scratch:
        if has_news:
            with month.step("landing"):
                _land(month, fetcher, request.reload, scratch)
        if month.stopped:
            return []
        steps = plan.steps_to_build(month.record, request)
        if "bronze" in steps:
            engine = get_engine()
            with month.step("bronze"):
                begin(month, "bronze", request)
                _bronze(month, request, engine, scratch)
    if "silver" in steps and not month.stopped:
        engine = get_engine()
        with month.step("silver"):
            begin(month, "silver", request)
            _silver(month, request, engine)
    if month.findings and not month.stopped:
        done = ", ".join(month.findings)
        log.info("%s  %s checked in %.1f s", month.period, done, perf_counter() - started)
    return steps


def begin(month: Attempt, step: Step, request: Request) -> None:
    """Records what the step is about to be built from."""
    if plan.upstream(step) not in month.record["versions"]:
        raise UserError(f"{month.period} has no {plan.upstream(step)} yet. Materialise that first.")
    month.record["versions"][step] = plan.step_version(step, month.record, request)


def _land(month: Attempt, fetcher: Fetcher, reload: Reload, scratch: Path) -> None:
    fetched = fetcher.result(month.period)
    files, findings = fetcher.lander.land(month.period, fetched, scratch)
    # The same bytes keep their first name and time, so that loading them again changes no row.
    known = {file["sha256"]: file for file in bronze_inputs(month.record, "append")}
    if fetcher.source.refused and reload != "replace":
        landed = month.record["landing"]["files"] if "landing" in month.record else []
        if gone := [file["name"] for file in landed if file["sha256"] not in checksums(files)]:
            message = f"{', '.join(gone)} gave this month flights, and a file is now refused:"
            raise CheckError("archive_fetched", " ".join([message, *fetcher.source.refused]))
    for file in files:
        first = known.get(file["sha256"], file)
        file["name"], file["landed_at"] = first["name"], first["landed_at"]
    month.record["landing"] = LandingRecord(
        source=fetcher.source.location, validator=fetched.validator, files=files
    )
    month.record["versions"]["landing"] = digest(checksums(files))
    month.judge("landing", findings)


def _bronze(month: Attempt, request: Request, engine: Engine, scratch: Path) -> None:
    files, landing = bronze_inputs(month.record, request.reload), month.lake.home.landing
    staged = month.stage(BRONZE_FLIGHTS, engine.staging(month.lake))
    loaded, findings = load_bronze(engine, files, landing, scratch, staged)
    month.record["bronze"] = BronzeRecord(
        source=month.record["landing"]["source"],
        landing=month.record["versions"]["landing"],
        files=loaded,
    )
    month.judge("bronze", findings)


def _silver(month: Attempt, request: Request, engine: Engine) -> None:
    bronze, files = engine.read(month.files(BRONZE_FLIGHTS)), month.record["bronze"]["files"]
    flights, rejects = (
        month.stage(t, engine.staging(month.lake)) for t in (SILVER_FLIGHTS, SILVER_REJECTS)
    )
    findings = build_silver(engine, bronze, files, flights, rejects)
    month.record["partial"] = "".join(
        f.message for f in findings if f.check == COMPLETE and f.failed
    )
    month.judge("silver", [*findings, _losses(month, request, engine)])


def _losses(month: Attempt, request: Request, engine: Engine) -> Finding:
    lake, period = month.lake, month.period
    was, now = plan.month_record(lake.manifest, period).get("bronze"), month.record["bronze"]
    if not was or request.reload == "replace" or checksums(was["files"]) == checksums(now["files"]):
        return Finding("no_silent_loss", 0)
    if published := lake.files(SILVER_FLIGHTS, [period]):
        old = engine.read(published)
    else:
        bronze = engine.read(lake.files(BRONZE_FLIGHTS, [period]))
        old = to_silver(engine, bronze, was["files"], period).where("reason is null")
    tables = table_of(was["files"][0]["columns"]), table_of(now["files"][0]["columns"])
    new = engine.read(month.files(SILVER_FLIGHTS))
    return check_losses(old, new, tables, request.settings.checks.max_lost_share)
