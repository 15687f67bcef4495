"""Archives over HTTP: BTS's PREZIP folder, or a mirror of it."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

import requests

from flight_delays.errors import CheckError, UserError
from flight_delays.landing.archive import is_web_page
from flight_delays.landing.sources import ARCHIVE_NAME, Fetched, archive_names, named_period

_TIMEOUT_SECONDS = (30, 120)
_CHUNK_BYTES = 1 << 16


class WebSource:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UserError("The source must be a folder, or an http or https URL with a host.")
        # Credentials in the URL are sent, and kept out of messages and logs.
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        self._auth = (user, password) if user else None
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}/"

    def _request(self, method: str, name: str) -> requests.Response:
        return requests.request(
            method, self.url + name, auth=self._auth, stream=True, timeout=_TIMEOUT_SECONDS
        )

    def _find(self, method: str, period: str) -> tuple[str, requests.Response]:
        """The reply for the first spelling that the server has, or else for the plain one."""
        plain, other = archive_names(period)
        first = self._request(method, plain)
        if _is_absent(first):
            second = self._request(method, other)
            if second.ok and not _is_absent(second):
                first.close()
                return other, second
            second.close()
        return plain, first

    def periods(self) -> list[str]:
        way_out = "Name the months with --from and --to, or load a folder with --source."
        try:
            with self._request("GET", "") as reply:
                reply.raise_for_status()
                index = unquote(reply.text)
        except requests.RequestException as error:
            raise UserError(f"Could not list {self.url}: {_cause(error)}. {way_out}") from None
        periods = sorted({named_period(name) for name in ARCHIVE_NAME.finditer(index)})
        if not periods:
            raise UserError(f"{self.url} lists no BTS archive. {way_out}")
        return periods

    def validator(self, period: str) -> str | None:
        try:
            with self._find("HEAD", period)[1] as reply:
                return _validator(reply) if reply.ok else None
        except requests.RequestException:
            return None

    def fetch(self, period: str, target: Path) -> Fetched:
        try:
            name, reply = self._find("GET", period)
        except requests.RequestException as error:
            raise _not_fetched(f"Could not reach {self.url}: {_cause(error)}.") from None
        url = self.url + name
        with reply:
            if reply.status_code == 404:
                raise _not_fetched(f"{url} was not found (HTTP 404). {_why_absent(period)}")
            if reply.status_code != 200:
                raise _not_fetched(f"{url} answered HTTP {reply.status_code}. Try again later.")
            _save(reply, url, target)
        if is_web_page(target):
            raise _not_fetched(f"{url} sent a web page, not an archive. {_why_absent(period)}")
        return Fetched(name, _validator(reply))


def _save(reply: requests.Response, url: str, target: Path) -> None:
    with target.open("wb") as file:
        try:
            file.writelines(reply.iter_content(_CHUNK_BYTES))
        except requests.RequestException:
            size = reply.headers.get("Content-Length")
            raise _not_fetched(
                f"The download of {url} was truncated: the connection ended before "
                f"{f'all {size} bytes' if size else 'the file'} had arrived. Run again."
            ) from None


def _is_absent(reply: requests.Response) -> bool:
    return reply.status_code == 404 or "html" in reply.headers.get("Content-Type", "")


def _validator(reply: requests.Response) -> str | None:
    marks = [reply.headers.get(name) for name in ("ETag", "Last-Modified")]
    return (
        " ".join(filter(None, [*marks, reply.headers.get("Content-Length")]))
        if any(marks)
        else None
    )


def _why_absent(period: str) -> str:
    if "1990" <= period < "2000":
        return "BTS's archive folder lacks 1990 to 1999: load those months from a folder."
    return f"{period} may not be published yet: BTS takes six to eight weeks."


def _cause(error: BaseException) -> str:
    """The innermost reason, without the layers of connection pool around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error)


def _not_fetched(message: str) -> CheckError:
    return CheckError("archive_fetched", message)
