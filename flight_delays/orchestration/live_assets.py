"""The live path's assets and checks. Imported only when that path is on."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from functools import cache, partial
from typing import Any, cast

import dagster as dg

from flight_delays.errors import UserError, redact
from flight_delays.live.airports import find_airports
from flight_delays.live.opensky.client import OpenSky
from flight_delays.live.scoring.marts import MARTS, refresh_scores
from flight_delays.live.scoring.project import live_project, newest_rows, private_project
from flight_delays.live.scoring.reference import store_reference
from flight_delays.live.scoring.tables import REFERENCE, STREAM_TIMES, TIMES, connected, newest
from flight_delays.live.settings import load_live_settings
from flight_delays.orchestration.dbt import parsed_project, run_dbt, source_freshness
from flight_delays.orchestration.liveness import alive
from flight_delays.orchestration.resources import Lakehouse

DAYS = dg.DailyPartitionsDefinition(start_date="2016-01-01")
_GROUP = "live"
_FRESH = "source_is_fresh"


@contextmanager
def live_step(lakehouse: Lakehouse, run_id: str) -> Iterator[None]:
    """Takes no lock on the lake. A user's own mistake fails the step with just its message."""
    try:
        with alive(lakehouse.home, run_id):
            yield
    except (UserError, OSError) as error:
        raise dg.Failure(redact(str(error)), allow_retries=False) from None


def _key(name: str) -> dg.AssetKey:
    return dg.AssetKey([_GROUP, name])


@cache
def _nodes() -> dict[str, Any]:
    manifest = json.loads((parsed_project(live_project()) / "manifest.json").read_bytes())
    return {**manifest["nodes"], **manifest["sources"]}


def _parents(node: Mapping[str, Any]) -> list[Any]:
    return [_nodes()[name] for name in node.get("depends_on", {}).get("nodes", [])]


def _sources(node: Mapping[str, Any]) -> set[str]:
    """The tables that a model reads, through any models between."""
    return {node["name"]} & set(TIMES) | {name for up in _parents(node) for name in _sources(up)}


def _spec(name: str, *kinds: str) -> dg.AssetSpec:
    (node,) = (node for node in _nodes().values() if node["name"] == name)
    return dg.AssetSpec(
        _key(name),
        description=node["description"].strip(),
        deps=map(_key, sorted(_sources(node) - {name})),
        group_name=_GROUP,
        kinds={"postgres", *kinds},
    )


def stream_tables() -> dg.AssetsDefinition:
    def observe_stream(
        context: dg.AssetExecutionContext, lakehouse: dg.ResourceParam[Lakehouse]
    ) -> Iterator[dg.ObserveResult]:
        with live_step(lakehouse, context.run.run_id), connected() as db:
            times = {key: str(newest(db, key.path[-1])) for key in context.selected_asset_keys}
        for key, time in times.items():
            yield dg.ObserveResult(key, {"newest": time}, data_version=dg.DataVersion(time))

    specs = [_spec(name, "spark") for name in STREAM_TIMES]
    observed = dg.multi_observable_source_asset(specs=specs, can_subset=True)(observe_stream)
    return cast(dg.AssetsDefinition, observed)


def reference_arrivals() -> dg.AssetsDefinition:
    spec = _spec(REFERENCE).replace_attributes(partitions_def=DAYS, skippable=True)

    @dg.multi_asset(specs=[spec])
    def pull_reference(
        context: dg.AssetExecutionContext, lakehouse: dg.ResourceParam[Lakehouse]
    ) -> Iterator[dg.MaterializeResult[None]]:
        day, pulls, refusals = date.fromisoformat(context.partition_key), {}, []
        with live_step(lakehouse, context.run.run_id), connected() as db:
            settings = load_live_settings(lakehouse.home)
            opensky = OpenSky(settings)
            for code in (airport.icao for airport in find_airports(settings.airports)):
                try:
                    pulls[code] = store_reference(db, code, day, opensky.arrivals(code, day))
                except UserError as error:
                    refusals.append(f"{code}: {error}")
            if refusals:
                raise UserError("\n".join(refusals))
        if empty := [code for code, pull in pulls.items() if not pull.kept]:
            # The partition stays missing, so that a backfill of missing days asks again.
            context.log.warning(f"OpenSky lists no arrivals yet at {', '.join(empty)} on {day}.")
        else:
            yield dg.MaterializeResult(metadata={code: asdict(p) for code, p in pulls.items()})

    return pull_reference


def freshness_checks() -> dg.AssetChecksDefinition:
    """They block nothing: what did arrive is still worth scoring."""
    specs = {
        name: dg.AssetCheckSpec(_FRESH, asset=_key(node["name"]))
        for name, node in _nodes().items()
        if node.get("loaded_at_query")
    }

    @dg.multi_asset_check(specs=list(specs.values()), can_subset=True)
    def check_live_freshness(
        context: dg.AssetCheckExecutionContext, lakehouse: dg.ResourceParam[Lakehouse]
    ) -> Iterator[dg.AssetCheckResult]:
        with live_step(lakehouse, context.run.run_id):
            with connected() as db:
                times = {name: newest(db, name) for name in TIMES}
            with private_project(newest_rows(times)) as folder:
                results = source_freshness(folder, live_project())
        for result in results:
            spec, status = specs[result["unique_id"]], result["status"]
            if spec.key in context.selected_asset_check_keys:
                time = times[spec.asset_key.path[-1]]
                yield dg.AssetCheckResult(
                    passed=status == "pass",
                    asset_key=spec.asset_key,
                    check_name=_FRESH,
                    severity=dg.AssetCheckSeverity("WARN" if status == "warn" else "ERROR"),
                    description=f"The newest row is of {time}." if time else "It has no rows.",
                )

    return check_live_freshness


def live_marts() -> dg.AssetsDefinition:
    """One op, because the marts are published together."""
    tests = {
        name: dg.AssetCheckSpec(node["name"], asset=_key(parent["name"]))
        for name, node in _nodes().items()
        for parent in _parents(node)
        if node["resource_type"] == "test" and parent["name"] in MARTS
    }

    @dg.multi_asset(specs=[_spec(name, "dbt") for name in MARTS], check_specs=list(tests.values()))
    def score_live(
        context: dg.AssetExecutionContext, lakehouse: dg.ResourceParam[Lakehouse]
    ) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        with live_step(lakehouse, context.run.run_id), connected() as db:
            scoring = refresh_scores(db, partial(run_dbt, selection=[], files=live_project()))
        days = {"days_built": len(scoring.days), "days_waiting": scoring.days_waiting}
        for name, rows in scoring.rows.items():
            yield dg.MaterializeResult(asset_key=_key(name), metadata={"rows_built": rows, **days})
        for result in scoring.results:
            if (spec := tests.get(result["unique_id"])) and result["status"] != "skipped":
                sample = json.dumps(scoring.faults.get(result["unique_id"], []), default=str)
                yield dg.AssetCheckResult(
                    passed=result["status"] == "pass",
                    asset_key=spec.asset_key,
                    check_name=spec.name,
                    metadata={"failures": result["failures"], "sample": sample},
                )
        if failed := ", ".join(tests[name].name for name in scoring.faults):
            raise dg.Failure(
                f"Nothing was published, for these failed: {failed}.", allow_retries=False
            )

    return score_live
