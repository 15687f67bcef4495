"""Where each query keeps its place, and the lock that keeps a second stream away from it."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from flight_delays.digest import digest
from flight_delays.errors import UserError
from flight_delays.home import Home

log = logging.getLogger(__name__)


@contextmanager
def own_checkpoints(home: Home) -> Iterator[Path]:
    folder = home.live
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / "stream.lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"A stream is already running in {home.root}. Stop it first.") from None
    with held:
        yield folder


def checkpoint(folder: Path, query: str, topic_ids: Sequence[str]) -> Path:
    """Offsets mean nothing in a topic that was made again, so that one is read from its start."""
    current = folder / "checkpoints" / query / digest(*topic_ids)
    for old in current.parent.glob("*"):
        if old != current:
            log.warning(
                "Kafka's topics are not those that the %s query was reading. It starts on the new "
                "ones, and whatever it had not read of the old ones is lost.",
                query,
            )
            shutil.rmtree(old)
    return current
