"""Features of a few flights, against values worked out by hand. Every clock here is UTC."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

from flight_contracts.tables import FACT_FLIGHT, FACT_WEATHER
from flight_delays.features import compute
from flight_delays.features.facts import Facts
from flight_delays.features.ledger import NEVER, Ledger, Totals, key, order_by
from flight_delays.features.world import Schedule, day_number, load_world
from flight_delays.lake.reader import open_duckdb, table_query
from flight_delays.lake.staging import arrow_schema
from flight_delays.periods import period_of

TODAY = date(2019, 3, 29)
A, B, HUB, C = 1, 2, 3, 4


def leg(day, number, origin, dest, hhmm, delay=0, tail="N1"):
    """An hour long. With no delay given, it never leaves."""
    leaves = datetime(day.year, day.month, day.day, hhmm // 100, hhmm % 100, tzinfo=UTC)
    row = {
        "period": period_of(day),
        "flight_date": day,
        "carrier_dot_id": 9,
        "flight_number": number,
        "origin_airport_id": origin,
        "dest_airport_id": dest,
        "sched_dep_hhmm": hhmm,
        "sched_arr_hhmm": hhmm + 100,
        "sched_dep_utc": leaves,
        "sched_arr_utc": leaves + timedelta(hours=1),
        "schedule_unknown": False,
    }
    if delay is not None:
        for name, minutes in (("dep_utc", 0), ("wheels_off_utc", 15), ("arr_utc", 60)):
            row[name] = leaves + timedelta(minutes=delay + minutes)
        row |= {"dep_delay": delay, "arr_delay": delay, "dep_del15": int(delay >= 15)}
        row["tail_number"] = tail
    return row


def rotation(day, delays=(0, 0, 0), tails=("N1",) * 3):
    """A to B to the hub, and out again at 13:00. Another aircraft comes in just before that."""
    stops = [(1, A, B, 930), (2, B, HUB, 1110), (3, HUB, C, 1300)]
    legs = [leg(day, *stop, *more) for stop, *more in zip(stops, delays, tails, strict=True)]
    return [*legs, leg(day, 7, C, HUB, 1120, tail="N7")]


PAST = [row for back in range(1, 22) for row in rotation(TODAY - timedelta(back))]


def facts_of(flights, reports=()):
    db = open_duckdb()
    for table, rows in ((FACT_FLIGHT, flights), (FACT_WEATHER, reports)):
        db.from_arrow(pa.Table.from_pylist(list(rows), arrow_schema(table.columns))).create(
            table.name
        )

    def query(table, periods):
        if table not in (FACT_FLIGHT, FACT_WEATHER):
            return table_query(table, [])
        return f"from {table.name} where list_contains({list(periods)}::varchar[], period)"

    return Facts.of(db, sorted({row["period"] for row in flights}), query)


def features(today, model="two_hour", reports=(), past=PAST):
    """Of today's flight 3, whose cutoff is 11:00 two hours ahead."""
    world = load_world(facts_of([*past, *today], reports), TODAY, TODAY)
    rows = np.flatnonzero((world.day == day_number(TODAY)) & (world.number == 3))
    return {n: v[0] for n, v in compute.operations_features(world, rows, [model])[model].items()}


def test_the_inbound_is_the_usual_one_whatever_flew_today():
    swapped = features(rotation(TODAY, tails=("N1", "N1", "N7")))
    assert (swapped["turn_minutes"], swapped["inbound_turn_minutes"]) == (50, 40)
    assert (swapped["legs_before"], swapped["inbound_lead_minutes"]) == (2, 110)
    assert swapped["inbound_share"] > 0.95
    np.testing.assert_equal(swapped, features(rotation(TODAY)))
    assert features(rotation(TODAY), "day_ahead")["turn_minutes"] == 50


def test_a_changed_rotation_is_learnt_from_the_last_days():
    changed = [
        row
        for back in range(1, 22)
        for row in rotation(TODAY - timedelta(back), tails=("N1", "N1", "N7" if back < 9 else "N1"))
    ]
    found = features(rotation(TODAY), past=changed)
    assert found["turn_minutes"] == 40
    assert 0.5 < found["inbound_share"] < 0.9


def test_with_no_usual_inbound_in_the_schedule_there_is_none():
    found = features(rotation(TODAY)[2:])
    assert np.isnan([found["turn_minutes"], found["slack_minutes"]]).all()
    assert found["late_aircraft_share"] == 0


def test_a_delay_two_legs_back_is_carried_forward():
    calm, late = features(rotation(TODAY)), features(rotation(TODAY, (70, 0, 0)))
    assert (calm["inbound_stage"], calm["second_inbound_stage"]) == (0, 4)
    assert (late["second_inbound_stage"], late["second_inbound_known_delay_minutes"]) == (3, 70)
    # It lands at 11:40, turns in 36 minutes, and takes an hour.
    assert late["slack_minutes"] == pytest.approx(-16, abs=1)
    assert late["late_aircraft_share"] > 0.9 > 0.1 > calm["late_aircraft_share"]


def test_a_flight_still_on_the_ground_is_as_late_as_the_cutoff_whatever_comes_of_it():
    found = features(rotation(TODAY, (300, 0, 0)))
    assert (found["second_inbound_stage"], found["second_inbound_known_delay_minutes"]) == (1, 90)
    for end in (90, None):
        np.testing.assert_equal(features(rotation(TODAY, (end, 0, 0))), found)


def test_overdue_flights_are_counted_until_they_leave():
    others = [leg(TODAY, 20 + n, HUB, A, 1000, d, "N9") for n, d in enumerate((0, 30, 100, None))]
    found = features([*rotation(TODAY), *others])
    # Of four that were due, with three more for smoothing.
    assert found["origin_now_late_share"] == pytest.approx(3 / 7, abs=0.001)
    assert found["origin_now_grounded_share"] == pytest.approx(2 / 7, abs=0.001)


def test_congestion_counts_the_schedule_at_both_ends():
    others = [leg(TODAY, 20 + n, HUB, C, at, None) for n, at in enumerate((1229, 1230, 1330, 1359))]
    found = features([*rotation(TODAY), *others], "day_ahead")
    names = ("origin_hour_departures", "base_near_departures", "base_later_departures")
    assert [found[name] for name in names] == [3, 3, 3]
    assert (found["dest_near_arrivals"], found["origin_prior_arrivals"]) == (3, 2)


def test_weather_is_the_last_report_that_had_come_by_the_cutoff_unless_it_is_old():
    def report(airport, hours, minutes, category):
        at = datetime(2019, 3, 29, hours, minutes, tzinfo=UTC)
        return {"period": "2019-03", "airport_id": airport, "observed_utc": at} | {
            "flight_category": category,
            "wind_speed_mps": 3.0,
            "wind_gust_mps": float(hours),
        }

    reports = [report(HUB, 9, 51, "IFR"), report(HUB, 10, 51, "LIFR"), report(C, 7, 0, "VFR")]
    found = features(rotation(TODAY), reports=reports)
    assert (found["origin_flight_category"], found["origin_wind_mps"]) == (2, 9)
    assert np.isnan(found["dest_flight_category"])


def test_a_short_record_is_smoothed_towards_the_wider_one():
    bad = [leg(TODAY - timedelta(3), 3, HUB, C, 1300, 60)]
    base = (1 + 20 * 0.18) / 21
    slot = (1 + 8 * base) / 9
    found = features(rotation(TODAY), "day_ahead", past=bad)
    assert found["route_late_rate_all"] == 1
    assert found["flight_late_rate_28d"] == pytest.approx((1 + 8 * slot) / 9, abs=0.001)


def test_a_delay_of_days_does_not_make_features_depend_on_where_the_world_starts():
    late = [leg(TODAY - timedelta(back), 3, HUB, C, 1300, 9000) for back in range(55, 70)]
    facts = facts_of([*late, *rotation(TODAY)])
    worlds = [load_world(facts, first, TODAY) for first in (TODAY, TODAY.replace(day=1))]
    found = [compute.operations_features(w, np.array([len(w) - 1]), ["day_ahead"]) for w in worlds]
    np.testing.assert_equal(*found)


def planned(facts, day):
    leaves = day_number(day) * 1440 + 780
    flight = Schedule(*(np.array([v]) for v in (9, 3, HUB, C, day_number(day), 780, leaves)))
    found = compute.planning_features(compute.published_histories(facts), flight)
    return {name: values[0] for name, values in found.items()}


def test_planning_sees_a_month_60_days_after_its_end_and_not_as_recent_for_ever():
    facts = facts_of([*PAST, *rotation(TODAY, (0, 0, 30))])
    assert np.isnan(planned(facts, date(2019, 5, 30))["route_usual_late_rate"])
    fresh, stale = planned(facts, date(2019, 5, 31)), planned(facts, date(2020, 5, 31))
    for found in (fresh, stale):
        assert found["route_usual_late_rate"] == pytest.approx(1 / 22, abs=0.001)
        assert (found["origin_hour_usual_departures"], found["dest_hour_usual_arrivals"]) == (1, 1)
    assert fresh["usual_turn_minutes"] == 50
    assert fresh["flight_lately_ratio"] > 1
    assert np.isnan([stale["usual_turn_minutes"], stale["flight_lately_ratio"]]).all()


def test_a_month_is_summed_up_once_however_many_look_back_on_it():
    facts = facts_of(PAST)
    for day in (date(2019, 6, 15), date(2019, 7, 15)):
        assert planned(facts, day)["base_usual_departures"] == 1
    assert facts.recall.cache_info()[:2] == (2, 2)


def test_rows_are_ordered_by_each_column_in_turn():
    columns = np.random.default_rng(0).choice([-(2**31), -1, 0, 7, 2**31 - 1], (3, 400))
    assert order_by(*columns).tolist() == sorted(range(400), key=lambda n: tuple(columns[:, n]))


def test_totals_are_zero_for_a_subject_never_seen():
    (totals,) = Totals(key([5, 6, 5]), np.array([1, 10, 100])).of(key([6, 7, 5]))
    assert totals.tolist() == [10, 0, 101]


def test_a_ledger_agrees_with_counting_one_by_one():
    chance = np.random.default_rng(0)
    who, at = chance.integers(-3, 3, 500), chance.integers(1000, 1100, 500)
    at[::9], values = NEVER, chance.integers(0, 2**26, 500)
    asked, cutoffs = chance.integers(-4, 3, 80), chance.integers(990, 1110, 80)
    asked, cutoffs = np.repeat(asked, 2), np.repeat(cutoffs, 2)
    past = Ledger(key(who), at, values).before(key(asked), cutoffs)
    for n, (count, total, last) in enumerate(
        zip(*past.totals(20), past.latest(1, 20), strict=True)
    ):
        rows = np.flatnonzero((who == asked[n]) & (at < cutoffs[n]) & (at >= cutoffs[n] - 20))
        assert (count, total) == (len(rows), values[rows].sum())
        assert last == max(rows, key=lambda row: (at[row], row), default=-1)
    ever = [((who == a) & (at < cutoff)).sum() for a, cutoff in zip(asked, cutoffs, strict=True)]
    assert past.count().tolist() == ever
