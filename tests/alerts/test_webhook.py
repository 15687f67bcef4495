import json
import logging
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from flight_delays.alerts import webhook
from flight_delays.alerts.webhook import post_new_failures
from flight_delays.checks.health import run_link
from flight_delays.errors import UserError
from flight_delays.settings import Settings, load_settings
from tests.flights import flight, write_archive

SECRET = "T0PS3CRET"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.posts.append([(f["period"], f["check"]) for f in body["failures"]])
        self.server.may_answer.wait()
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(logging.getLogger("flight_delays"), "propagate", True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.posts, server.status, server.may_answer = [], 200, Event()
        server.url = f"http://127.0.0.1:{server.server_port}/{SECRET}"
        server.may_answer.set()
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def test_a_failure_is_posted_once_and_again_if_it_comes_back(hook, load, home, source, caplog):
    def run(copies):
        write_archive(source, "2019-01", [flight()] * copies)
        load(home, source, ["2019-01"])
        post_new_failures(home, Settings(webhook_url=hook.url))
        return len(hook.posts)

    hook.status = 500
    assert run(2) == 1
    assert "HTTP 500" in caplog.text
    hook.status = 200
    assert [run(copies) for copies in (2, 3, 1, 2)] == [2, 2, 2, 3]
    assert hook.posts == [[("2019-01", "rows_set_aside")]] * 3


def test_a_dead_or_silent_server_stops_nothing(hook, old, caplog, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as closed:
        gone = f"http://127.0.0.1:{closed.server_port}/{SECRET}"
    post_new_failures(old, Settings(webhook_url=gone))
    assert "ConnectionError" in caplog.text

    monkeypatch.setattr(webhook, "WAIT_SECONDS", 0.5)
    hook.may_answer.clear()
    for _ in range(2):
        post_new_failures(old, Settings(webhook_url=hook.url))
    assert caplog.text.count("did not answer") == 1
    assert SECRET not in caplog.text


def test_a_post_that_never_connected_is_made_later(hook, old, monkeypatch):
    released, connect = Event(), socket.getaddrinfo
    old.alerts.write_text("")
    with monkeypatch.context() as patch:
        patch.setattr(webhook, "WAIT_SECONDS", 0.1)
        patch.setattr(socket, "getaddrinfo", lambda *args: released.wait() and connect(*args))
        post_new_failures(old, Settings(webhook_url=hook.url))
    post_new_failures(old, Settings(webhook_url=hook.url))
    released.set()
    assert hook.posts == [[("2019-02", "newest_month_on_time")]]


def test_a_source_that_is_down_is_no_reason_to_keep_quiet(hook, old, command):
    words = ["run", "--home", old.root, "--source", old.root / "unmounted"]
    command(*words, code=1, env={"FLIGHT_DELAYS_WEBHOOK_URL": hook.url})
    assert hook.posts == [[("2019-02", "newest_month_on_time")]]


def test_a_link_to_a_run_has_no_credentials():
    settings = Settings(dagster_url=f"https://ops:{SECRET}@dagster.test/ui/")
    assert run_link(settings, "7") == "https://dagster.test/ui/runs/7"


@pytest.mark.heavy
def test_commands_post_across_restarts_and_keep_the_address_out(hook, old, source, command):
    write_archive(source, "2019-03", [flight("2019-03-02")] * 2)
    words = ["run", "--home", old.root, "--source", source, "--until", "silver"]
    for _ in range(2):
        done = command(*words, code=1, env={"FLIGHT_DELAYS_WEBHOOK_URL": hook.url})
        assert SECRET not in done.stdout + done.stderr
    assert hook.posts == [[("2019-03", "rows_set_aside"), ("2019-02", "newest_month_on_time")]]
    files = [file for file in old.root.rglob("*") if file.is_file()]
    assert [file for file in files if SECRET.encode() in file.read_bytes()] == []


def test_a_wrong_address_is_refused_without_being_shown(old):
    old.config.write_text(f'webhook_url = "hooks.example/{SECRET}"')
    with pytest.raises(UserError, match=r"webhook_url.*http://") as refusal:
        load_settings(old)
    assert SECRET not in str(refusal.value)
