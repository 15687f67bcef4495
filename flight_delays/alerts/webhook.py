"""Posts each failure once. Nothing here can fail a run, and no message holds the address."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict
from html import escape
from io import BytesIO
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

import requests
from filelock import FileLock, Timeout

from flight_delays.alerts.problems import Problem, find_problems
from flight_delays.home import Home
from flight_delays.settings import Settings
from flight_delays.storage.files import replace_file

log = logging.getLogger(__name__)

WAIT_SECONDS = 3.0
_LINES = 20


def post_new_failures(home: Home, settings: Settings) -> None:
    post_new(home.alerts, settings, lambda: find_problems(home, settings))


def post_new(record: Path, settings: Settings, find: Callable[[], Sequence[Problem]]) -> None:
    """`record` is the file that remembers which of `find`'s problems have been told."""
    if not settings.webhook_url:
        return
    try:
        with FileLock(record.with_suffix(".lock"), timeout=WAIT_SECONDS):
            _post_new(record, settings.webhook_url.get_secret_value(), find())
    except Timeout:
        log.info("Another run is posting to the webhook.")
    except Exception as error:
        log.warning("The webhook was not told: %s", error)


def _post_new(record: Path, url: str, problems: Sequence[Problem]) -> None:
    """A failure that has been mended is forgotten, so that it is news if it comes back."""
    told = _told(record)
    new = [problem for problem in problems if problem.key not in told]
    # Recorded first: a run that is killed while it posts must not post again.
    _remember(record, problems)
    if new and (refusal := _post(url, new)):
        _remember(record, [problem for problem in problems if problem not in new])
        log.warning("The webhook was not told (%s). The next run tries again.", refusal)


def _told(record: Path) -> list[str]:
    try:
        return list(json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError):
        return []


def _remember(record: Path, problems: Sequence[Problem]) -> None:
    replace_file(record, json.dumps([problem.key for problem in problems]).encode())


class _Body(BytesIO):
    """Is read only once there is a connection. After `close`, it can no longer be sent."""

    was_read = False

    def read(self, size: int | None = -1) -> bytes:
        self.was_read = True
        return super().read(size)


def _post(url: str, problems: Sequence[Problem]) -> str | None:
    """Says why, if the post is known to have failed. One that gets no answer may have arrived."""
    answer: SimpleQueue[str | None] = SimpleQueue()
    body, headers = (
        _Body(json.dumps(_body(problems)).encode()),
        {"Content-Type": "application/json"},
    )

    def send() -> None:
        timeouts = (WAIT_SECONDS / 2, WAIT_SECONDS * 2)
        try:
            with requests.post(
                url, body, headers=headers, timeout=timeouts, allow_redirects=False, stream=True
            ) as reply:
                answer.put(None if reply.status_code < 300 else f"HTTP {reply.status_code}")
        except Exception as error:
            # Its text would name the address.
            answer.put(type(error).__name__)

    # A timeout of requests' own is for each read, so a slow server could hold the run for ever.
    Thread(target=send, daemon=True).start()
    try:
        return answer.get(timeout=WAIT_SECONDS)
    except Empty:
        if not body.was_read:
            body.close()
            return "no connection"
        log.warning("The webhook did not answer. These failures will not be posted again.")
        return None


def _body(problems: Sequence[Problem]) -> dict[str, object]:
    """Chat services show `text`, in which they would obey angle brackets from the data."""
    lines = [f"{problem.key}: {problem.message}" for problem in problems[:_LINES]]
    if len(problems) > _LINES:
        lines.append(f"And {len(problems) - _LINES} more.")
    text = escape("\n".join(["flight-delays needs attention.", *lines]), quote=False)
    return {"text": text, "failures": [asdict(problem) for problem in problems]}
