"""Keeps a warm predictor, and makes a new one when the lake or the operations change."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.prediction.loading import inputs_stamp
from flight_delays.prediction.predictor import Predictor
from flight_delays.storage.bucket import StorageError
from flight_delays.storage.files import file_version


class Unready(UserError):
    """The fault is the server's, and not the request's."""


class CurrentModels:
    def __init__(self, home: Home, operations: Path | None, weather: Path | None) -> None:
        self._home, self._paths = home, (operations, weather)
        self._lock = Lock()
        self._stamp = ""
        self._made: Predictor | str = ""

    @contextmanager
    def hold(self) -> Iterator[Predictor]:
        """One request at a time. Operations that fail to load are never replaced by older ones."""
        with self._lock:
            stamp = ""
            try:
                stamp = file_version(self._home.manifest) + inputs_stamp(*self._paths)
                if stamp != self._stamp:
                    self._stamp, self._made = stamp, "The models could not be loaded."
                    self._made = Predictor(self._home.root, *self._paths).warmed()
            except StorageError as error:
                # A warm predictor answers through an outage. Or else the next request tries again.
                if isinstance(self._made, str):
                    self._stamp, self._made = "", str(error)
            except (UserError, OSError) as error:
                # With no stamp the files were out of reach, and they may come back unchanged.
                self._stamp, self._made = stamp, str(error)
            if isinstance(self._made, str):
                raise Unready(self._made)
            yield self._made
