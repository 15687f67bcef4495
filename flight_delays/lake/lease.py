"""Keeps two machines from writing one lake in object storage, where there are no file locks.

The lease is one object, changed only by conditional writes. Its holder rewrites it every few
seconds. A run that sees it unchanged for its whole term takes it over, so no clocks are compared.
"""

import json
import logging
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from typing import Any
from uuid import uuid4

from flight_delays.errors import UserError
from flight_delays.storage.blob import Blob
from flight_delays.storage.bucket import Overtaken

log = logging.getLogger(__name__)

TERM_SECONDS = 60.0
_RENEWALS_A_TERM = 12


class Lease:
    def __init__(self, file: Blob) -> None:
        self._file = file
        self._id = uuid4().hex
        self._tag: str | None = None
        self._lock = Lock()
        self.was_abandoned = False
        """Whether the last holder never gave it up, and so might yet wake."""

    def acquire(self) -> None:
        seen, since = None, 0.0
        while True:
            holder, tag = _read(self._file)
            if tag != seen:
                if holder["id"] and not seen:
                    log.info(
                        "A run on %s is writing to %s. Waiting until it finishes, or has been "
                        "silent for %.0f s.",
                        *(holder["machine"], self._file.bucket.address, holder["seconds"]),
                    )
                seen, since = tag, time.monotonic()
            if not holder["id"] or time.monotonic() - since > holder["seconds"]:
                with suppress(Overtaken):
                    self._tag = self._file.write_if(tag, self._content(self._id))
                    self.was_abandoned = bool(holder["id"])
                    return
            time.sleep(min(1, TERM_SECONDS / _RENEWALS_A_TERM))

    def require_conditional_writes(self) -> None:
        """Some S3-compatible servers accept the conditions and ignore them."""
        for tag in (None, f'"{uuid4().hex}"'):
            with self._lock, suppress(Overtaken):
                self._tag = self._file.write_if(tag, self._content(self._id))
                raise UserError(
                    f"The server of {self._file.bucket.address} ignores conditional writes, so "
                    "two runs could damage the lake. Upgrade it, or use other storage."
                )

    def renew(self, release: bool = False) -> None:
        """Raises Overtaken if another run has it now."""
        content = self._content(None if release else self._id)
        with self._lock:
            try:
                self._tag = self._file.write_if(self._tag, content)
            except Overtaken:
                # An earlier renewal may have arrived though its answer did not.
                holder, tag = _read(self._file)
                if holder["id"] != self._id:
                    raise
                self._tag = self._file.write_if(tag, content)

    def _content(self, holder: str | None) -> bytes:
        """Never the same twice, because S3's tag is a checksum."""
        lease = {"id": holder, "machine": socket.gethostname(), "seconds": TERM_SECONDS}
        return json.dumps(lease | {"renewal": uuid4().hex}).encode()


def _read(file: Blob) -> tuple[dict[str, Any], str | None]:
    try:
        content, tag = file.read_tagged()
    except FileNotFoundError:
        return {"id": None}, None
    try:
        holder = json.loads(content)
        return {key: holder[key] for key in ("id", "machine", "seconds")}, tag
    except (ValueError, LookupError, TypeError):
        return {"id": "damaged", "machine": "some machine", "seconds": TERM_SECONDS}, tag


def seems_leased(file: Blob) -> bool:
    """A guess by this machine's clock, for those who would rather not wait."""
    holder, _ = _read(file)
    return bool(holder["id"]) and time.time() - file.stat().st_mtime < holder["seconds"]


@contextmanager
def hold_lease(file: Blob) -> Iterator[Lease]:
    lease, done = Lease(file), Event()

    def keep() -> None:
        # A renewal that fails is tried again. Each commit is preceded by one that must succeed.
        while not done.wait(TERM_SECONDS / _RENEWALS_A_TERM):
            with suppress(UserError):
                lease.renew()

    lease.acquire()
    keeper = Thread(target=keep, daemon=True)
    keeper.start()
    try:
        lease.require_conditional_writes()
        yield lease
    finally:
        done.set()
        keeper.join()
        with suppress(UserError):
            lease.renew(release=True)
