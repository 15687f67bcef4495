"""The clients and the polling loops, against stand-ins on loopback."""

import logging
import os
import time
from contextlib import contextmanager
from datetime import date
from threading import Event, Thread

import pytest

from flight_delays.errors import UserError
from flight_delays.live import kafka, polling
from flight_delays.live.detector.machine import advance
from flight_delays.live.events import last_reports
from flight_delays.live.messages import Alert, Observation, Poll, Position
from flight_delays.live.opensky.boxes import cheapest_boxes
from flight_delays.live.opensky.client import OpenSky
from flight_delays.live.polling import PositionPoller, WeatherPoller, run_pollers
from flight_delays.live.settings import LiveSettings
from tests.live.accuracy import detect
from tests.live.sky import NEW_YORK, START, Flight, as_replies
from tests.servers.nws import alert, observation, quantity, serve_nws
from tests.servers.opensky import CLIENT_SECRET, CREDENTIALS, serve_opensky
from tests.servers.processes import free_port, wait_for

BOXES = cheapest_boxes(NEW_YORK)
REPLIES = as_replies(
    Flight().descend(150).positions(silence=300),
    Flight(icao24="a00002").land().positions(),
    Flight(100, 9_000, icao24="a00003").fly(450, 250).positions(),
)
MIDNIGHT = 1_786_406_400


@pytest.fixture
def opensky(monkeypatch):
    for name, value in CREDENTIALS.items():
        monkeypatch.setenv(name, value)
    with serve_opensky(REPLIES) as server:
        yield server


@pytest.fixture
def nws():
    with serve_nws({"KJFK": [observation()]}, [alert(), alert("t", status="Test")]) as server:
        yield server


@pytest.fixture
def settings(opensky, nws):
    return lambda **changes: LiveSettings(**opensky.settings | nws.settings | changes)


@pytest.fixture
def sent():
    return []


@pytest.fixture
def poller(settings, sent, tmp_path):
    return lambda **changes: PositionPoller(settings(**changes), sent.append, tmp_path / "m.json")


@pytest.fixture
def said(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("flight_delays"), "propagate", True)
    caplog.set_level(logging.INFO, "flight_delays")
    return caplog


def of(kind, sent):
    return [message for message in sent if isinstance(message, kind)]


def events_in(sent):
    positions = of(Position, sent)
    flights = ([p for p in positions if p.icao24 == i] for i in {p.icao24 for p in positions})
    found = (
        event for flight in flights for event in last_reports(advance(None, flight, NEW_YORK)[1])
    )
    return sorted(found, key=lambda event: event.time)


def pause(poll):
    return round(poll() - time.monotonic(), -1)


def anonymous(monkeypatch):
    for name in CREDENTIALS:
        monkeypatch.delenv(name)


def test_a_token_is_kept_and_renewed_when_refused(opensky, settings):
    client = OpenSky(settings())
    assert [client.states(BOXES)[1] for _ in range(2)] == [999_999, 999_998]
    assert len(opensky.tokens) == 1
    opensky.tokens["token-0"] = 0
    assert client.states(BOXES)[0].time == START + 60
    assert (len(opensky.tokens), opensky.unauthorised) == (2, 1)


def test_a_token_is_renewed_before_it_expires(opensky, settings, monkeypatch):
    client, clock = OpenSky(settings()), time.monotonic
    client.states(BOXES)
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 1_700)
    client.states(BOXES)
    assert (len(opensky.tokens), opensky.unauthorised) == (2, 0)


def test_wrong_or_half_credentials_stop_the_poller(settings, tmp_path, monkeypatch, said):
    monkeypatch.setenv("OPENSKY_CLIENT_ID", "mistyped")
    with pytest.raises(UserError, match="refused the credentials") as refusal:
        run_pollers(settings(airports="LFPG"), print, Event(), tmp_path / "m.json")
    assert CLIENT_SECRET not in str(refusal.value) + said.text
    monkeypatch.delenv("OPENSKY_CLIENT_ID")
    with pytest.raises(UserError, match="Set both"):
        OpenSky(settings())


def test_anonymous_callers_get_states_but_not_arrivals(opensky, settings, monkeypatch):
    anonymous(monkeypatch)
    client = OpenSky(settings())
    assert len(client.states(BOXES)[0].rows) == 3
    with pytest.raises(UserError, match=r"HTTP 403\). Set OPENSKY_CLIENT_ID"):
        client.arrivals("KJFK", date(2026, 8, 11))
    assert not opensky.tokens


def test_arrivals_are_those_of_one_utc_day(opensky, settings):
    times = [MIDNIGHT + seconds for seconds in (-1, 0, 86_399, 86_400)]
    opensky.arrivals = [{"estArrivalAirport": "KJFK", "lastSeen": time} for time in times]
    client, day = OpenSky(settings()), date(2026, 8, 11)
    assert client.arrivals("KJFK", day) == opensky.arrivals[1:3]
    assert client.arrivals("KLGA", day) == []
    opensky.flight_credits = 0
    with pytest.raises(UserError, match="More come in 3600 s"):
        client.arrivals("KJFK", day)


@pytest.mark.parametrize("restarts", [False, True])
def test_polling_gives_the_events_of_the_same_replies_in_a_file(poller, sent, restarts):
    running = poller()
    for _ in range(len(REPLIES) + 2):
        (poller() if restarts else running).poll()
    assert [poll.polled_at for poll in of(Poll, sent)] == [reply["time"] for reply in REPLIES]
    assert events_in(sent) == detect(REPLIES, ["JFK", "LGA", "EWR"])
    assert [event.evidence["sign"] for event in events_in(sent)] == ["silence", "ground_flag"]


def test_replies_from_before_a_restart_are_refused_aloud_until_it_is_old(
    opensky, poller, sent, tmp_path, said
):
    opensky.served = 9
    poller().poll()
    opensky.served = 0
    poller().poll()
    assert "older than one already published" in said.text
    os.utime(tmp_path / "m.json", (0, 0))
    poller().poll()
    assert [poll.polled_at - START for poll in of(Poll, sent)] == [270, 30]


def test_faults_send_nothing_and_are_retried_ever_more_slowly(opensky, poller, sent):
    running = poller()
    running.poll()
    sent.clear()
    opensky.faults = [503, "html", "drop", 403, 500]
    assert [pause(running.poll) for _ in range(5)] == [30, 60, 120, 240, 240]
    assert sent == []
    assert (pause(running.poll), len(of(Poll, sent))) == (30, 1)


def test_one_box_that_fails_loses_the_whole_poll(opensky, poller, sent):
    opensky.faults = [None, 503]
    poller(airports="JFK,LAX").poll()
    assert (len(opensky.requests), sent) == (2, [])


def test_low_credits_slow_the_poller_and_429_is_obeyed(opensky, poller, sent, said):
    running, opensky.credits = poller(), 181
    assert (pause(running.poll), sent[-1].credits_left) == (60, 180)
    assert "running low" in said.text
    opensky.credits, opensky.retry_after_seconds = 0, 31_940
    assert pause(running.poll) == 31_940


def test_weather_is_sent_when_new_or_filled_in(nws, settings, sent):
    weather = WeatherPoller(settings(airports="JFK,CDG", contact="ops@example.org"), sent.append)
    weather.poll()
    weather.poll()
    nws.observations["KJFK"] = [observation(windGust=quantity(72, "km_h-1"))]
    weather.poll()
    assert [found.gust_mps for found in of(Observation, sent)] == [None, 20]
    assert [(a.id, a.airport) for a in of(Alert, sent)] == [("urn:oid:1", "KJFK")] * 3
    assert {path for path, _, _ in nws.requests} == {
        "/stations/KJFK/observations",
        "/alerts/active",
    }
    assert nws.requests[0][2]["User-Agent"].endswith(" (ops@example.org)")


def test_one_station_that_fails_holds_back_no_other(settings, sent, said):
    WeatherPoller(settings(), sent.append).poll()
    assert [found.station for found in of(Observation, sent)] == ["KJFK"]
    assert [found.airport for found in of(Alert, sent)] == ["KEWR", "KJFK", "KLGA"]
    assert "No observations for KEWR this time: NWS answered with HTTP 404." in said.text


def test_nws_is_left_alone_after_a_429(nws, settings, sent):
    nws.faults = [429]
    assert pause(WeatherPoller(settings(), sent.append).poll) == 300
    assert len(nws.requests) == 1


@contextmanager
def both_loops(settings, sent, tmp_path):
    stop, fast = Event(), settings(poll_seconds=0.001)
    thread = Thread(target=run_pollers, args=(fast, sent.append, stop, tmp_path / "m.json"))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_positions_flow_while_nws_hangs(opensky, nws, settings, sent, tmp_path):
    nws.answering.clear()
    opensky.pause_at(4)
    with both_loops(settings, sent, tmp_path):
        wait_for(lambda: len(opensky.requests) > 6, "the pause", 30)
        assert opensky.served == len(of(Poll, sent)) == 4
        opensky.resume()
        wait_for(lambda: len(of(Poll, sent)) == len(REPLIES), "every poll", 30)
        assert not of(Alert, sent)
    nws.answering.set()
    wait_for(lambda: len(of(Alert, sent)) == 3, "the weather's last round", 30)


def test_weather_flows_while_opensky_hangs(opensky, settings, sent, tmp_path, monkeypatch):
    monkeypatch.setattr(polling, "PARTING_SECONDS", 0)
    opensky.answering.clear()
    with both_loops(settings, sent, tmp_path):
        wait_for(lambda: len(of(Alert, sent)) == 3, "the alerts", 30)
    assert not of(Poll, sent)


def test_without_a_broker_the_buffer_is_bounded_and_the_loss_is_told(monkeypatch):
    monkeypatch.setattr(kafka, "BUFFER_MESSAGES", 3)
    monkeypatch.setattr(kafka, "CONNECT_SECONDS", 0.1)
    absent, stop = LiveSettings(kafka=f"127.0.0.1:{free_port()}"), Event()
    with pytest.raises(UserError, match="did not create the topics"):
        kafka.create_topics(absent)
    publisher = kafka.Publisher(absent, stop)
    for second in range(3):
        publisher.send(Position("a00001", START + second))
    stop.set()
    with pytest.raises(UserError, match="3 messages were not delivered"):
        publisher.send(Position("a00001", START + 3))
    with pytest.raises(UserError, match="3 messages were not delivered"):
        publisher.flush(0)


def test_a_reply_from_the_future_does_not_hide_those_after_it(tmp_path):
    sent = []
    with serve_opensky([REPLIES[0] | {"time": int(time.time()) + 86_400}, *REPLIES]) as opensky:
        poller = PositionPoller(LiveSettings(**opensky.settings), sent.append, tmp_path / "m")
        for _ in range(3):
            poller.poll()
    polls = [message.polled_at for message in sent if isinstance(message, Poll)]
    assert polls == [reply["time"] for reply in REPLIES[:2]]
