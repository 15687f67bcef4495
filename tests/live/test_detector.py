"""Each rule on made-up flights, and the machine's promises on random ones."""

import json
import random
import subprocess
import sys
from dataclasses import asdict, replace

import pytest

from flight_delays.live.airports import Airport, find_airports
from flight_delays.live.detector.machine import advance
from flight_delays.live.detector.thresholds import FORGET_SECONDS
from flight_delays.live.events import last_reports
from flight_delays.live.messages import Position
from tests.live.sky import JFK, LGA, NEW_YORK, START, Flight, changed


def found(positions, airports=NEW_YORK):
    return last_reports(advance(None, positions, airports)[1])


def kinds(positions, airports=NEW_YORK):
    return [event.type for event in found(positions, airports)]


def eventful():
    """Holds, comes back to the approach, goes around, flies a circuit and lands."""
    flight = Flight(-64, 2_600).fly(60, 110).hold(2).fly(300, 110, -4).descend(60)
    return flight.circuit().land()


def test_a_landing_carries_its_evidence():
    [event] = found(Flight().land().positions())
    assert (event.id, event.callsign) == (f"arrival-KJFK-a00001-{START + 210}", "TEST1")
    assert (event.airport, event.time, event.end_time) == ("KJFK", START + 210, None)
    assert event.evidence == {
        "sign": "ground_flag",
        "distance_m": pytest.approx(620, abs=15),
        "approach_height_m": 66,
        "seconds_since_previous_fix": 30,
    }


@pytest.mark.parametrize("every", [5, 30, 60])
@pytest.mark.parametrize("pressure_m", [-150, 0, 150])
def test_a_whole_flight_at_any_pace_and_pressure(every, pressure_m):
    airport = replace(JFK, elevation_m=JFK.elevation_m - pressure_m)
    assert kinds(eventful().positions(every, 300), [airport]) == ["hold", "go_around", "arrival"]


@pytest.mark.parametrize("field", ["velocity_mps", "track_deg", "vertical_rate_mps", "on_ground"])
def test_a_whole_flight_with_one_field_always_null(field):
    positions = changed(eventful().positions(), **{field: None})
    assert kinds(positions) == ["hold", "go_around", "arrival"]


def test_geometric_altitude_serves_alone_and_corrects_the_barometer():
    flown = eventful().positions()
    alone = [replace(p, baro_altitude_m=None, geo_altitude_m=p.baro_altitude_m) for p in flown]
    storm = [replace(p, baro_altitude_m=(p.geo_altitude_m or 0) + 420) for p in alone]
    assert kinds(alone) == kinds(storm) == ["hold", "go_around", "arrival"]


@pytest.mark.parametrize(
    "airport", [*find_airports(["KDEN", "SLLP"]), Airport("TEST", "Date line", -17, -179.9, 5)]
)
def test_high_fields_and_the_date_line(airport):
    flight = Flight(airport=airport).descend(60).fly(100, 80, 8)
    assert kinds(flight.positions(), [airport]) == ["go_around"]
    assert kinds(Flight(airport=airport).land().positions(), [airport]) == ["arrival"]


def test_taxi_speed_is_a_landing_when_the_flag_stays_unset():
    [event] = found(Flight().land(flagged=False).positions())
    assert event.evidence["sign"] == "taxi_speed"


def test_silence_lands_an_aircraft_after_90_seconds():
    positions = Flight().descend(150).positions(silence=300)
    last = max(p.time_position or 0 for p in positions)
    assert not found([p for p in positions if p.polled_at < last + 90])
    [event] = found([p for p in positions if p.polled_at <= last + 90])
    assert (event.time, event.evidence["sign"]) == (last, "silence")
    assert found(positions) == [event]


@pytest.mark.parametrize("with_new_times", [False, True])
def test_a_repeated_place_is_silence_whatever_altitude_comes_with_it(with_new_times):
    positions = Flight().descend(150).positions()
    last = positions[-1]
    for step in range(1, 11):
        time = last.polled_at + 30 * step
        stale = replace(last, polled_at=time, baro_altitude_m=300.0 * step, vertical_rate_mps=9)
        positions.append(replace(stale, time_position=time) if with_new_times else stale)
    assert kinds(positions) == ["arrival"]


@pytest.mark.parametrize(
    "flight",
    [
        pytest.param(Flight().descend(550), id="too high"),
        pytest.param(Flight(-40).descend(100), id="too far"),
        pytest.param(Flight(north_km=-8).descend(100), id="off to one side"),
        pytest.param(Flight(-2).descend(100), id="flying away"),
        pytest.param(Flight(-8, 300).fly(90), id="level"),
        pytest.param(Flight().descend(190).fly(31, climb=3), id="climbing"),
        pytest.param(Flight(-1, 0).fly(90, 8, on_ground=True).fly(60, climb=6), id="departing"),
        pytest.param(Flight(-1, 0).fly(300, 8, turn=2, on_ground=True), id="taxiing"),
        pytest.param(Flight(-40).land(), id="landing elsewhere"),
    ],
)
def test_other_silences_are_nothing(flight):
    assert found(flight.positions(silence=300)) == []


@pytest.mark.parametrize("outage", [120, 600, 7_200])
def test_an_outage_lands_nothing(outage):
    positions = Flight().descend(150).positions()
    back = positions[-1].polled_at + outage
    unlisted = [Position("a00001", back + 30 * i) for i in range(10)]
    stale = [replace(positions[-1], polled_at=p.polled_at) for p in unlisted]
    assert found(positions + unlisted) == found(positions + stale) == []


def test_an_aircraft_found_on_the_ground_after_an_outage_has_arrived():
    positions = Flight().land().positions()
    [event] = found(positions[:3] + positions[-2:])
    assert event.evidence["seconds_since_previous_fix"] == 270


def test_an_aircraft_that_is_heard_again_on_its_way_down_arrives_once():
    positions = Flight().land().positions()
    positions[4:7] = [Position("a00001", p.polled_at) for p in positions[4:7]]
    assert [event.evidence["sign"] for event in found(positions)] == ["silence"]


def test_a_touch_and_go_is_an_arrival_and_so_is_the_next_landing():
    flight = Flight().descend(0).fly(30, 50, on_ground=True).circuit().land()
    assert kinds(flight.positions(), [JFK]) == ["arrival", "arrival"]


def test_a_flickering_ground_flag_is_one_arrival():
    positions = Flight().land().positions(5)
    for i in range(42, len(positions), 2):
        positions[i] = replace(positions[i], on_ground=False, baro_altitude_m=10_000.0)
    assert kinds(positions) == ["arrival"]


def test_a_ground_flag_overhead_is_not_believed():
    first, *rest = Flight(-9, 1_500).fly(240).positions()
    assert found([first, *changed(rest, on_ground=True)]) == []


def test_an_approach_belongs_to_where_it_leads_and_not_to_what_it_passes():
    neighbour = replace(JFK, icao="KNBR", longitude=JFK.longitude - 0.1)
    positions = Flight().descend(300).positions(silence=300)
    assert [event.airport for event in found(positions, [neighbour, JFK])] == ["KJFK"]
    assert found(positions, [neighbour]) == []
    positions[3] = replace(positions[3], on_ground=True, baro_altitude_m=None)
    positions[2] = replace(positions[2], baro_altitude_m=440.0)
    assert [event.airport for event in found(positions, [neighbour, JFK])] == ["KJFK"]
    assert [e.airport for e in found(Flight(airport=LGA).land().positions())] == ["KLGA"]


def test_a_go_around_is_timed_at_its_lowest_point():
    [event] = found(Flight().descend(70).fly(100, 80, 8).positions(silence=300))
    assert (event.type, event.time) == ("go_around", START + 180)
    assert event.evidence == {
        "lowest_height_m": 78,
        "descent_m": 708,
        "regained_m": 240,
        "climb_mps": 8,
    }


@pytest.mark.parametrize(
    "flight",
    [
        pytest.param(Flight().descend(200).fly(20, climb=4).fly(120), id="a small correction"),
        pytest.param(Flight().descend(200).fly(170, climb=1), id="a slow climb"),
        pytest.param(Flight(-8, 300).descend(240).fly(100, climb=8), id="hardly a descent"),
        pytest.param(Flight(-15, 1_200).descend(600).fly(100, climb=8), id="too high"),
    ],
)
def test_what_is_not_a_go_around(flight):
    assert found(flight.positions()) == []


@pytest.mark.parametrize(("turn", "direction"), [(3, "right"), (-3, "left")])
def test_a_hold_runs_from_its_first_turn_to_its_last(turn, direction):
    [event] = found(Flight(30, 2_500).fly(121, 110).hold(3, turn).fly(240, 110).positions())
    assert (event.type, event.time, event.end_time) == ("hold", START + 120, START + 780)
    assert (event.evidence["turn_deg"], event.evidence["direction"]) == (1080, direction)


def test_a_hold_is_reported_while_it_goes_on():
    flight = Flight(30, 2_500).fly(121, 110).hold(3).fly(240, 110)
    *under_way, ended = advance(None, flight.positions(), NEW_YORK)[1]
    assert {event.id for event in under_way} == {ended.id}
    assert all(event.evidence["ongoing"] for event in under_way) and not ended.evidence["ongoing"]
    assert under_way[0].end_time <= START + 400 < under_way[-1].end_time == ended.end_time


def test_low_over_the_field_one_circuit_is_no_hold_but_two_are():
    assert kinds(Flight(0, 900).fly(1).hold(1).positions(silence=150)) == []
    assert kinds(Flight(0, 900).fly(1).hold(2).positions(silence=150)) == ["hold"]


def test_a_hold_ends_when_its_aircraft_disappears():
    flight = Flight(30, 2_500).fly(1, 110).hold(2)
    [under_way], [ended] = found(flight.positions()), found(flight.positions(silence=150))
    assert (under_way.evidence["ongoing"], ended.evidence["ongoing"]) == (True, False)
    assert ended.end_time == START + 420


@pytest.mark.parametrize(
    "flight",
    [
        pytest.param(Flight(30, 2_500).fly(100, 110, turn=3), id="300 degrees"),
        pytest.param(Flight(30, 2_500).fly(60, 110, turn=3).fly(60, 110, turn=-3), id="an S"),
        pytest.param(Flight(30, 2_500).fly(720, 110, turn=0.5), id="too slow a turn"),
        pytest.param(Flight(30, 700).fly(240, 110, 10, 3), id="a spiral climb"),
        pytest.param(Flight(30, 900).fly(480, 35, turn=3), id="a helicopter"),
        pytest.param(Flight(30, 300).hold(2), id="too low"),
        pytest.param(Flight(170, 2_500).hold(2), id="too far"),
    ],
)
def test_what_is_not_a_hold(flight):
    assert found(flight.positions(silence=300)) == []


@pytest.mark.parametrize("every", [10, 30])
@pytest.mark.parametrize("with_rates", [True, False])
@pytest.mark.parametrize(
    ("flight", "expected"),
    [
        pytest.param(Flight().land(), ["arrival"], id="landing"),
        pytest.param(Flight(-9, 300).fly(150, climb=6), [], id="climbing"),
        pytest.param(Flight(-9, 550).fly(200), [], id="level"),
    ],
)
def test_one_spike_anywhere_changes_nothing(every, with_rates, flight, expected):
    flown = flight.positions(every)
    flown = flown if with_rates else changed(flown, vertical_rate_mps=None)
    for i, position in enumerate(flown):
        errors = (-2_000, -300, 300, 900, 10_000)
        spikes = [{"baro_altitude_m": (position.baro_altitude_m or 0) + e} for e in errors]
        for spike in [*spikes, {"latitude": 41.5}]:
            spiked = [*flown[:i], replace(position, **spike), *flown[i + 1 :]]
            assert kinds(spiked) == expected, (i, spike)


def rough(chance):
    """Two flights, with nulls, spikes, repeats, losses and outages."""
    messages, start = [], START
    for _ in range(2):
        for position in eventful().positions(chance.choice([10, 30, 60]), 300, start):
            fault, name = chance.random(), chance.choice(list(asdict(position))[2:])
            if fault < 0.1:
                position = replace(position, **{name: None})
            elif fault < 0.13:
                position = replace(position, baro_altitude_m=chance.uniform(-500, 12_000))
            elif fault < 0.15:
                position = replace(position, latitude=chance.uniform(-90, 90), on_ground=True)
            elif fault < 0.18 and messages:
                position = replace(messages[-1], polled_at=position.polled_at)
            if fault < 0.95:
                messages.append(position)
        start = messages[-1].polled_at + chance.choice([30, 400, FORGET_SECONDS])
    return messages


@pytest.mark.parametrize("seed", range(25))
def test_batches_and_redeliveries_change_nothing(seed):
    chance = random.Random(seed)
    messages = rough(chance)
    whole = advance(None, messages, NEW_YORK)
    state, events, done = None, [], 0
    while done < len(messages):
        again, size = chance.randint(0, min(done, 20)), chance.choice([0, 1, 1, 2, 7, 50])
        state, new = advance(state, messages[done - again : done + size], NEW_YORK[::-1])
        events, done = events + new, done + size
    assert (state, events) == whole
    final = [event for event in events if not event.evidence.get("ongoing")]
    assert len({event.id for event in final}) == len(final) > 0
    json.dumps([asdict(event) for event in events], allow_nan=False)


@pytest.mark.parametrize("cut", range(3, 52, 4))
def test_state_can_be_evicted_after_forget_seconds(cut):
    flown = eventful().positions()
    state, _ = advance(None, flown[:cut], NEW_YORK)
    later = eventful().positions(start=START + FORGET_SECONDS - 30)[cut:]
    assert later[0].polled_at - flown[cut - 1].polled_at == FORGET_SECONDS
    assert advance(state, later, NEW_YORK) == advance(None, later, NEW_YORK)


def test_state_stays_small_through_an_hour_of_holding():
    state, sizes = None, []
    for position in Flight(30, 2_500).hold(15).positions(5):
        state, _ = advance(state, [position], NEW_YORK)
        sizes.append(len(state))
    assert max(sizes) < 1_500


def test_another_versions_state_is_forgotten():
    flown = Flight().land().positions()
    assert advance('[0,"other"]', flown, NEW_YORK) == advance(None, flown, NEW_YORK)


def test_the_detector_adds_only_the_standard_library_to_the_package():
    code = (
        "import sys, flight_delays; before = set(sys.modules);"
        "import flight_delays.live.detector.machine;"
        "print(*{m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "flight_delays\n"


@pytest.mark.parametrize("metres", [-800, -400, -200, 200, 400, 800])
@pytest.mark.parametrize("place", [-1, -2, -3])
def test_a_spike_that_the_vertical_rate_denies_does_not_hide_a_landing(place, metres):
    positions = Flight().descend(120).positions(silence=150)
    spiked = [p for p in positions if p.time_position][place]
    spike = replace(spiked, baro_altitude_m=spiked.baro_altitude_m + metres)
    assert kinds([spike if p is spiked else p for p in positions]) == ["arrival"]


def test_a_low_spike_with_no_vertical_rates_is_no_go_around():
    flight = Flight(-20, 1_180).descend(700).fly(180)
    positions = changed(flight.positions(), vertical_rate_mps=None)
    for place, spiked in enumerate(positions):
        spike = replace(spiked, baro_altitude_m=spiked.baro_altitude_m - 300)
        assert kinds([*positions[:place], spike, *positions[place + 1 :]]) == []


def test_a_stray_ground_flag_on_final_is_no_second_arrival():
    positions = Flight().land().positions()
    stray = next(p for p in positions if p.baro_altitude_m < 350)
    assert found([replace(p, on_ground=True) if p is stray else p for p in positions]) == found(
        positions
    )


def test_vectors_after_a_hold_do_not_prolong_it():
    flight = Flight(30, 2_500).fly(1, 110).hold(2)
    for _ in range(2):
        flight.fly(50, 110).fly(20, 110, turn=1.5).fly(100, 110)
    [hold] = found(flight.positions(silence=150))
    assert hold.end_time == START + 420


def test_a_slow_hold_is_measured_along_its_arcs():
    assert kinds(Flight(30, 2_000).fly(600, 62, turn=3).positions()) == ["hold"]
