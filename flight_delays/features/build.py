"""Builds one month of every model's features from published gold, and proves them leak-free."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from flight_contracts.contract import CUTOFF_HOURS, LABEL
from flight_delays.checks.results import SAMPLE_SIZE, Finding, same_count
from flight_delays.features.compute import (
    Published,
    cutoffs,
    operations_features,
    planning_features,
)
from flight_delays.features.facts import HAS_SCHEDULE, Facts
from flight_delays.features.guard import check_columns
from flight_delays.features.ledger import Array, Columns
from flight_delays.features.proof import How, prove
from flight_delays.features.world import Schedule, World, as_instants, day_number, load_world
from flight_delays.lake.staging import Staged
from flight_delays.periods import days_in


def month_world(facts: Facts, period: str) -> tuple[World, Array]:
    """With the rows of the month's own flights."""
    days = days_in(period)
    world = load_world(facts, days[0], days[-1])
    return world, np.flatnonzero(world.day >= day_number(days[0]))


def build_features(
    facts: Facts, published: Published, period: str, staged: Mapping[str, Staged]
) -> list[Finding]:
    world, rows = month_world(facts, period)
    findings = []
    if len(rows):
        flights, labels = world.take(rows), world.dep_del15[rows]
        built = {"planning": planning_features(published, flights)}
        built |= operations_features(world, rows, list(CUTOFF_HOURS))
        world.forget()
        del world
        findings += [check_columns(model, list(columns)) for model, columns in built.items()]
        if any(finding.failed for finding in findings):
            return _merged(findings)
        findings += _proofs(facts, flights, built)
        for model, columns in built.items():
            staged[model].write_table(as_table(flights, labels, model, columns))
    else:
        findings += [Finding("no_banned_column", 0), Finding("no_leak_by_value", 0)]
        for part in staged.values():
            part.write_rows([])
    query = f"select count(*) as n from {facts.flights([period])} where {HAS_SCHEDULE}"
    expected = int(facts.fetch(query)["n"][0])
    findings += [
        same_count("one_row_per_flight", expected, part.rows()) for part in staged.values()
    ]
    return _merged(findings)


def _proofs(facts: Facts, flights: Schedule, built: Mapping[str, Columns]) -> list[Finding]:
    """At two cutoffs, picked by a seed that the month gives: one of planning's, and one of a
    flight's that both other models are held to."""
    chance = np.random.default_rng(flights.day.min())
    ways: list[How] = ["erase", "scramble"]
    chance.shuffle(ways)
    findings = []
    for models, how in zip((["planning"], list(CUTOFF_HOURS)), ways, strict=True):
        minute = int(chance.choice(cutoffs(models[-1], flights.sched_dep)))
        findings.append(prove(facts, flights, {m: built[m] for m in models}, minute, how, chance))
    return findings


def as_table(flights: Schedule, labels: Array, model: str, features: Columns) -> pa.Table:
    return pa.table(
        {name: pa.array(values, from_pandas=True) for name, values in features.items()}
        | flights.key_columns()
        | {
            "cutoff_utc": as_instants(cutoffs(model, flights.sched_dep)),
            LABEL: pa.array(labels, mask=labels < 0),
        }
    )


def _merged(findings: list[Finding]) -> list[Finding]:
    """One finding for each check, over all the models."""
    merged = []
    for check in dict.fromkeys(finding.check for finding in findings):
        same = [finding for finding in findings if finding.check == check]
        sample = [row for finding in same for row in finding.sample][:SAMPLE_SIZE]
        checked, failed = sum(f.checked for f in same), sum(f.failed for f in same)
        merged.append(Finding(check, checked, failed, sample))
    return merged
