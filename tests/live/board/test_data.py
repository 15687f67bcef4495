"""The board's routes, on a real database."""

import socket
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from threading import Thread

import pytest
import requests
import uvicorn

from flight_delays.errors import UserError
from flight_delays.home import DATABASE_VARIABLE
from flight_delays.live.board.data import read_board
from flight_delays.live.board.routes import Board
from flight_delays.live.settings import load_live_settings
from flight_delays.server.app import build_app
from flight_delays.server.models import CurrentModels
from flight_delays.server.report import CurrentReport
from tests.live.board.afternoon import write_afternoon
from tests.live.scoring.rows import at, event, position, watch
from tests.servers.processes import free_port


@pytest.fixture
def serve():
    """Starts the app on loopback, and gives a function that gets a path."""
    with ExitStack() as stack:

        def start(home, live=True):
            board = Board(home) if live else None
            app = build_app(home, CurrentModels(home, None, None), ["*"], board)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            (thread := Thread(target=server.run, args=[[listener]])).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return lambda path: requests.get(f"http://127.0.0.1:{listener.getsockname()[1]}{path}")

        yield start


def test_with_no_lake_it_is_alive_and_says_why_it_has_no_report(serve, home):
    get = serve(home, live=False)
    codes = [get(path).status_code for path in ("/alive", "/", "/health", "/live")]
    assert codes == [200, 503, 503, 404]
    assert "There is no lake" in get("/").json()["detail"]


def test_the_report_links_to_the_board(serve, old, monkeypatch):
    monkeypatch.setattr(CurrentReport, "html", lambda _: b"<h1>Report</h1>")
    assert ['href="live"' in serve(old, live)("/").text for live in (True, False)] == [1, 0]


def test_an_empty_database_has_no_zeros(serve, db, home):
    data = serve(home)("/live/data").json()
    assert data["problem"].startswith("No position has arrived yet.")
    assert data["silent_seconds"] is None
    assert [q["arrivals"] for q in data["quarters"]] == [None] * 3 * 24


def test_a_database_that_is_down_is_named_without_its_password(serve, home, monkeypatch):
    monkeypatch.setenv(DATABASE_VARIABLE, f"postgresql://me:S3CRET@127.0.0.1:{free_port()}/live")
    get = serve(home)
    reply = get("/live/data")
    assert reply.status_code == 503
    assert "cannot be reached" in reply.text and "S3CRET" not in reply.text
    assert get("/live").status_code == 200
    assert get("/live/data?hours=49").status_code == 422


def test_a_wrong_airport_stops_it_at_once(home, monkeypatch):
    monkeypatch.setenv("FLIGHT_DELAYS_LIVE_AIRPORTS", "NOWHERE")
    with pytest.raises(UserError, match="No airport has the code"):
        Board(home)


def test_old_tracks_are_shown_up_to_their_end_with_gaps_and_split_holds(
    serve, db, home, monkeypatch
):
    monkeypatch.setenv("FLIGHT_DELAYS_LIVE_AIRPORTS", "CDG")
    watch(db, at(10, "12:00"), at(10, "12:20"), ["LFPG"])
    watch(db, at(10, "12:30"), at(10, "12:45"), ["KJFK"])
    watch(db, at(10, "12:45"), at(10, "12:58"), ["LFPG"])
    event(db, "a", at(10, "11:50"), "LFPG", "hold", minutes=28)
    event(db, "a", at(10, "12:15"), "LFPG")
    event(db, "b", at(10, "12:14:59"), "LFPG", "go_around")
    position(db, "a", at(10, "12:58"))
    data = serve(home)("/live/data?hours=1").json()
    assert data["is_past"] and "since 2025-03-10 12:58 UTC" in data["problem"]
    assert data["silent_seconds"] == pytest.approx(
        (datetime.now(UTC) - at(10, "12:58")).total_seconds(), abs=600
    )
    names = ("watched_minutes", "arrivals", "go_arounds", "holding_minutes")
    assert {q["start"][11:16]: [q[name] for name in names] for q in data["quarters"]} == {
        "12:00": [15, 0, 1, 15],
        "12:15": [5, 1, 0, 3],
        "12:30": [0, None, None, None],
        "12:45": [10, 0, 0, 0],
    }


def test_only_alerts_in_force_are_shown_once_each_and_the_worst_first(serve, db, home):
    write_afternoon(db)
    alerts = serve(home)("/live/data").json()["alerts"]
    assert [(alert["event"], alert["airports"]) for alert in alerts] == [
        ("Gale Warning", ["KEWR"]),
        ("Wind Advisory", ["KJFK", "KLGA"]),
    ]


def test_only_a_hold_that_is_still_being_reported_is_under_way(db, home):
    now = datetime.now(UTC)
    for name, ago, ongoing in (("now", 9, "true"), ("ended", 8, "false"), ("lost", 30, "true")):
        began = now - timedelta(minutes=ago)
        event(db, name, began, type="hold", minutes=7, evidence=f'{{"ongoing": {ongoing}}}')
    events = read_board(db, load_live_settings(home), 6)["events"]
    assert {e["icao24"]: e["ongoing"] for e in events} == {
        "now": True,
        "ended": False,
        "lost": False,
    }
