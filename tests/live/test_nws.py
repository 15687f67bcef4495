import json
from dataclasses import astuple

import pytest

from flight_delays.live.messages import Alert, Observation
from flight_delays.live.nws.records import read_alerts, read_observations
from tests.servers.nws import alert, observation, quantity

NOON = 1_786_464_000
"""On 2026-08-11 in New York."""


@pytest.fixture
def recorded(shared_data):
    return lambda name: json.loads((shared_data / "nws" / f"{name}.json").read_bytes())


def observed(**changes):
    [found] = read_observations(observation(**changes), "KJFK", 1)
    return found


def test_real_observations(recorded):
    assert read_observations(recorded("observation_KJFK_2026"), "KJFK", 1) == [
        Observation(
            "KJFK", NOON + 3000, 1, 29, 5.14, None, 30, 16093.44, None, None, "Mostly Clear"
        )
    ]
    [older] = read_observations(recorded("observation_old_units"), "KFLL", 1)
    assert (older.temperature_c, older.wind_mps, older.ceiling_m) == (22.8, 2.1, 1680)
    assert read_observations(recorded("observation_nulls"), "KFLL", 1) == []


def test_the_real_test_tsunami_is_left_out(recorded):
    [found] = read_alerts(recorded("alerts_JFK_2026"), "KJFK", 1)
    assert (found.event, found.severity) == ("Coastal Flood Statement", "Minor")
    assert (found.starts_at, found.ends_at) == (NOON + 6 * 3600, NOON + 9 * 3600)


@pytest.mark.parametrize(
    ("wind", "mps"),
    [
        (quantity(36, "km_h-1"), 10),
        ({"value": 7, "unitCode": "unit:m_s-1"}, 7),
        (quantity(0, "km_h-1"), 0),
        (quantity(None, "km_h-1"), None),
        (quantity(36, "km_h-1", "X"), None),
        (quantity(36, "km_h-1", "qc:B"), None),
        (quantity(36, "degC"), None),
        (quantity(float("nan"), "km_h-1"), None),
        (None, None),
    ],
)
def test_values_are_converted_by_their_unit_code(wind, mps):
    assert observed(windSpeed=wind).wind_mps == mps


def test_rain_in_metres_and_heat_in_fahrenheit():
    found = observed(precipitationLastHour=quantity(0.003, "m"), temperature=quantity(212, "degF"))
    assert (found.precip_mm, found.temperature_c) == (3, 100)


def test_the_ceiling_is_the_lowest_covering_layer():
    layers = [("SCT", 100), ("OVC", 900), ("VV", None), ("BKN", 400)]
    clouds = [{"amount": amount, "base": quantity(base, "m")} for amount, base in layers]
    assert observed(cloudLayers=clouds).ceiling_m == 400


def test_a_record_with_only_a_time():
    [found] = read_observations({"properties": {"timestamp": "2026-08-11T16:00Z"}}, "KJFK", 1)
    assert astuple(found) == ("KJFK", NOON, 1, *[None] * 8)


@pytest.mark.parametrize("body", [None, [], {}, {"features": None}, {"features": [3, {}]}])
def test_other_json_holds_nothing(body):
    assert read_observations(body, "KJFK", 1) == read_alerts(body, "KJFK", 1) == []


def test_an_update_with_no_onset_or_end():
    update = alert("b", onset=None, ends=None, headline=None, references=[{"identifier": "a"}])
    assert read_alerts(update, "KJFK", 1) == [
        Alert("b", "KJFK", 1, "Wind Advisory", "Moderate", None, NOON - 7200, NOON + 14400, ["a"])
    ]


def test_a_cancellation_is_never_in_force():
    [found] = read_alerts(alert(messageType="Cancel", references=[{"identifier": "a"}]), "KJFK", 1)
    assert (found.starts_at, found.ends_at, found.replaces) == (NOON - 7200, NOON - 7200, ["a"])


@pytest.mark.parametrize("status", ["Test", "Exercise", "System", "Draft", None])
def test_only_actual_alerts_are_kept(status):
    assert read_alerts(alert(status=status), "KJFK", 1) == []
