"""The proof by value: that the features pass it at any cutoff, and that planted leaks do not."""

import numpy as np
import pytest

from flight_contracts.contract import CUTOFF_HOURS
from flight_delays.features import compute, published
from flight_delays.features.build import month_world
from flight_delays.features.facts import lake_facts
from flight_delays.features.ledger import DAY, NEVER, Ledger, key
from flight_delays.features.proof import prove
from flight_delays.features.rotation import real_links, usual_links
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.reader import open_duckdb
from tests.airline import MONTHS
from tests.support import checks

WAYS = ("erase", "scramble")


@pytest.fixture
def facts(trained):
    with open_duckdb() as db:
        yield lake_facts(db, trained, read_manifest(trained))


def proofs(facts, period, models, how, seeds):
    world, rows = month_world(facts, period)
    flights = world.take(rows)
    if models == ["planning"]:
        built = {"planning": compute.planning_features(compute.published_histories(facts), flights)}
    else:
        built = compute.operations_features(world, rows, models)
    for seed in seeds:
        chance = np.random.default_rng(seed)
        minute = int(chance.choice(compute.cutoffs(models[seed % len(models)], flights.sched_dep)))
        yield prove(facts, flights, built, minute, how, chance)


@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize("period", [MONTHS[0], MONTHS[2], MONTHS[-1]])
@pytest.mark.parametrize("models", [["planning"], list(CUTOFF_HOURS)], ids="-".join)
def test_no_feature_moves_when_the_future_does(facts, period, models, how):
    seeds = range(1 if models == ["planning"] else 4)
    for finding in proofs(facts, period, models, how, seeds):
        assert finding.checked > 0
        assert finding.sample == []


def test_every_month_of_the_lake_was_proved(trained):
    assert {checks(trained, p)["no_leak_by_value"]["status"] for p in MONTHS} == {"passed"}


def same_day_rate(world, rows, cutoffs, columns):
    days = key(world.origin, world.day)
    late = Ledger(days, world.sched_dep, world.late).before(days[rows], cutoffs + 2 * DAY)
    return {"base_late_rate_56d": late.mean(4 * DAY, 0, 1)}


def inbound_final_delay(world, rows, cutoffs, columns):
    return {"slot_lateness_minutes": world.arr_delay[usual_links(world, 120)(rows).rows[:, 0]]}


def global_mean_fill(world, rows, cutoffs, columns):
    last = np.where(world.number[rows] % 2, columns["flight_last_delay_minutes"], np.nan)
    return {"flight_last_delay_minutes": np.nan_to_num(last, nan=world.dep_delay.mean())}


def weather_at_departure(world, rows, cutoffs, columns):
    return {"slot_lateness_minutes": compute.weather(world, rows, cutoffs + DAY)["origin_temp_c"]}


def later_cancellations(world, rows, cutoffs, columns):
    never = Ledger(world.base, np.where(world.departed == NEVER, world.sched_dep, NEVER))
    return {"slot_lateness_minutes": never.before(world.base[rows], cutoffs + DAY).count(DAY)}


def todays_tails(world, rows, cutoffs, columns):
    return {"slot_lateness_minutes": real_links(world)(rows).shares[:, 0]}


@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize(
    "leak",
    [
        same_day_rate,
        inbound_final_delay,
        global_mean_fill,
        weather_at_departure,
        later_cancellations,
        todays_tails,
    ],
)
def test_a_planted_leak_is_caught_at_one_cutoff_and_named(facts, monkeypatch, leak, how):
    sound, planted = compute.history, set()

    def leaky(*arguments):
        columns = sound(*arguments)
        leaked = leak(*arguments, columns)
        planted.update(leaked)
        return columns | leaked

    monkeypatch.setattr(compute, "history", leaky)
    (finding,) = proofs(facts, MONTHS[3], list(CUTOFF_HOURS), how, [1])
    assert finding.failed > 0
    assert {row["feature"] for row in finding.sample} == planted


@pytest.mark.parametrize("group", ["state", "inbound"])
def test_looking_a_quarter_hour_past_the_two_hour_cutoff_is_caught(facts, monkeypatch, group):
    sound = getattr(compute, group)
    monkeypatch.setattr(compute, group, lambda w, rows, at, *more: sound(w, rows, at + 15, *more))
    assert any(f.failed for f in proofs(facts, MONTHS[3], ["two_hour"], "scramble", range(3)))


@pytest.mark.parametrize("how", WAYS)
def test_a_leak_in_a_months_summary_is_caught_though_summaries_are_kept(facts, monkeypatch, how):
    """The last evening's flights leave after the month has ended in UTC."""
    sound = published._outcomes
    monkeypatch.setattr(published, "_outcomes", lambda rows, cutoff: sound(rows, cutoff + DAY))
    (finding,) = proofs(facts, MONTHS[4], ["planning"], how, [0])
    assert finding.failed > 0


@pytest.mark.parametrize("how", WAYS)
def test_a_month_that_was_not_yet_published_is_caught(facts, monkeypatch, how):
    early = published.PublishedHistory
    monkeypatch.setattr(compute, "PublishedHistory", lambda facts, _: early(facts, MONTHS[3]))
    (finding,) = proofs(facts, MONTHS[4], ["planning"], how, [0])
    assert finding.failed > 0
