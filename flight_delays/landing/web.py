"""Archives over HTTP: BTS's PREZIP folder, or a mirror of it."""

from datetime import UTC, datetime
from functools import cached_property
from urllib.parse import unquote

from flight_contracts.contract import FIRST_MARKETING_PERIOD
from flight_delays.digest import digest
from flight_delays.errors import CheckError, Unavailable, UserError
from flight_delays.home import Home
from flight_delays.landing.download import Absent, Client
from flight_delays.landing.sources import (
    ARCHIVE_NAME,
    Fetched,
    archive_names,
    named_period,
    named_table,
)
from flight_delays.periods import due_date, period_of
from flight_delays.settings import Settings, public_url
from flight_delays.storage.files import scratch_folder

_NINETIES = (
    "1990 to 1999 is not in BTS's archive folder. Get those months from the download form at "
    "transtats.bts.gov (Reporting Carrier On-Time Performance; select all fields), and load the "
    "files with --source DIR."
)
_NOT_YET = "It is not published yet: BTS takes six to eight weeks after a month ends."


class WebSource:
    def __init__(self, home: Home, settings: Settings) -> None:
        self.location = public_url(settings.source).rstrip("/") + "/"
        self.refused: list[str] = []
        self._client = Client(settings.source, settings.ca_bundle)
        self._settings = settings
        self._downloads = home.cache / "downloads" / digest(self.location)

    @cached_property
    def _listed(self) -> list[str] | str:
        """The months in the folder's index, or why it cannot be read."""
        try:
            with scratch_folder(self._downloads) as scratch:
                self._client.download(self.location, scratch / "index", "Index", page=True)
                index = unquote((scratch / "index").read_text("utf-8", "replace"))
        except (Absent, CheckError) as error:
            return str(error)
        names = [n for n in ARCHIVE_NAME.finditer(index) if named_table(n) == self._settings.table]
        return sorted(set(map(named_period, names))) or f"{self.location} lists no BTS archive."

    def periods(self) -> list[str]:
        if isinstance(self._listed, str):
            way_out = "You can name the months with --from and --to, or a folder with --source."
            raise UserError(f"{self._listed} {way_out}")
        return self._listed

    def validator(self, period: str) -> str | None:
        names = archive_names(period, self._settings.table)
        return next(filter(None, (self._client.validator(self.location + n) for n in names)), None)

    def fetch(self, period: str) -> Fetched:
        today = datetime.now(UTC).date()
        if period >= period_of(today):
            raise Unavailable(_NOT_YET)
        if self._settings.table == "marketing" and period < FIRST_MARKETING_PERIOD:
            raise Unavailable(f"The Marketing Carrier table starts in {FIRST_MARKETING_PERIOD}.")
        answers = []
        for name in archive_names(period, self._settings.table):
            file = self._downloads / name
            try:
                validator = self._client.download(self.location + name, file, period)
                return Fetched([file], validator, temporary=True)
            except Absent as answer:
                answers.append(answer)
        said = f"Its address {answers[0].answer}."
        if "1990" <= period < "2000":
            raise Unavailable(f"{_NINETIES} {said}")
        if today <= due_date(period, self._settings.max_lag_days) or self._is_after_newest(period):
            raise Unavailable(f"{_NOT_YET} {said}")
        raise CheckError("archive_fetched", f"{answers[0]} The month should be there: try later.")

    def _is_after_newest(self, period: str) -> bool:
        return not isinstance(self._listed, str) and period > self._listed[-1]

    def close(self) -> None:
        self._client.stopped.set()
