"""HTTP from a slow and flaky server: retries, resumed downloads and progress."""

import logging
import ssl
import time
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from urllib.parse import unquote, urlsplit

import requests

from flight_delays.errors import CheckError, UserError
from flight_delays.reading.unpack import MAX_BYTES, is_web_page

log = logging.getLogger(__name__)

# The waits between tries that bring no new byte. Any progress starts the list again.
RETRY_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
PROGRESS_SECONDS = 10.0

_TIMEOUT_SECONDS = (20, 60)
_MAX_RETRY_AFTER_SECONDS = 300
_CHUNK_BYTES = 1 << 14
_TRY_AGAIN = (408, 429, 500, 502, 503, 504)


class Absent(Exception):
    """The server says that it has no such file: with a 404, or with a web page."""

    def __init__(self, url: str, answer: str) -> None:
        super().__init__(f"{url} {answer}.")
        self.answer = answer


class _Passing(Exception):
    """A fault that may be gone at the next try."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


def validator_of(reply: requests.Response) -> str | None:
    marks = [reply.headers.get(name) for name in ("ETag", "Last-Modified")]
    return " ".join(filter(None, marks)) or None


@dataclass(frozen=True)
class _Partial:
    """An unfinished download, with the mark of the version that its bytes are from."""

    data: Path

    @property
    def mark(self) -> Path:
        return self.data.with_suffix(".mark")

    def size(self) -> int:
        return self.data.stat().st_size if self.data.exists() else 0

    def resume_headers(self) -> dict[str, str]:
        mark = self.mark.read_text("utf-8") if self.mark.exists() else ""
        return {"Range": f"bytes={self.size()}-", "If-Range": mark} if mark and self.size() else {}

    def restart(self, mark: str = "") -> None:
        self.data.write_bytes(b"")
        self.mark.write_text(mark, "utf-8")


class Client:
    def __init__(self, url: str, ca_bundle: str | None) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UserError("The source must be a folder, a file, or an http or https URL.")
        if ca_bundle and not Path(ca_bundle).exists():
            raise UserError(f"ca_bundle is {ca_bundle}, which does not exist.")
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        self._auth = (user, password) if user else None
        self._query = parts.query
        self._verify: str | bool = ca_bundle or True
        self.stopped = Event()

    def request(self, method: str, url: str, **headers: str) -> requests.Response:
        return requests.request(
            method,
            url,
            params=self._query,
            # Byte ranges count the file's own bytes, so the server must not compress it.
            headers={"Accept-Encoding": "identity", **headers},
            auth=self._auth,
            verify=self._verify,
            stream=True,
            timeout=_TIMEOUT_SECONDS,
        )

    def validator(self, url: str) -> str | None:
        try:
            with self.request("HEAD", url) as reply:
                is_file = reply.ok and "html" not in reply.headers.get("Content-Type", "")
                return validator_of(reply) if is_file else None
        except requests.RequestException:
            return None

    def download(self, url: str, target: Path, label: str, page: bool = False) -> str | None:
        """Returns the file's validator. What has arrived is kept for the next try, or next run."""
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = _Partial(target.with_name(f"{target.name}.part"))
        furthest, waits = partial.size(), iter(RETRY_SECONDS)
        while True:
            try:
                validator = self._try(url, partial, label)
                break
            except _Passing as fault:
                if partial.size() > furthest:
                    furthest, waits = partial.size(), iter(RETRY_SECONDS)
                if (wait := next(waits, None)) is None:
                    raise _failed(f"{fault} It was tried several times. Run again.") from None
                log.info("%s  %s Trying again in %g s.", label, fault, max(wait, fault.wait))
                self._wait(max(wait, fault.wait))
        partial.mark.unlink()
        if not page and is_web_page(partial.data):
            partial.data.unlink()
            raise Absent(url, "sent a web page, not an archive")
        partial.data.replace(target)
        return validator

    def _wait(self, seconds: float) -> None:
        if self.stopped.wait(seconds):
            raise _failed("The download was stopped.")

    def _try(self, url: str, partial: _Partial, label: str) -> str | None:
        try:
            reply = self.request("GET", url, **partial.resume_headers())
        except requests.RequestException as error:
            cause = _root_cause(error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise _failed(
                    f"The certificate of {url} could not be verified: {cause.verify_message}. If "
                    "you trust its issuer, name a file of certificates as ca_bundle in config.toml."
                ) from None
            raise _Passing(f"Could not reach {url}: {cause}.") from None
        with reply:
            _accept(reply, url, partial)
            self._save(reply, url, partial, label)
        return validator_of(reply)

    def _save(self, reply: requests.Response, url: str, partial: _Partial, label: str) -> None:
        size, length = partial.size(), reply.headers.get("Content-Length", "")
        total = size + int(length) if length.isdigit() else 0
        of_total = f" of {total / 1e6:.1f}" if total else ""
        shown = time.monotonic()
        with partial.data.open("ab") as file:
            try:
                for chunk in reply.iter_content(_CHUNK_BYTES):
                    size += file.write(chunk)
                    if max(size, total) > MAX_BYTES:
                        raise _failed(f"{url} is over the limit of {MAX_BYTES // 10**9} GB.")
                    if time.monotonic() - shown >= PROGRESS_SECONDS:
                        shown = time.monotonic()
                        log.info("%s  downloaded %.1f%s MB", label, size / 1e6, of_total)
                    self._wait(0)
            except requests.RequestException:
                cut = f"The download of {url} was truncated at {size / 1e6:.1f}{of_total} MB."
                raise _Passing(cut) from None


def _accept(reply: requests.Response, url: str, partial: _Partial) -> None:
    """Readies the partial file for the reply's body. A server may ignore the range."""
    status = reply.status_code
    # If-Range allows no weak tag.
    tag = reply.headers.get("ETag", "W/")
    mark = reply.headers.get("Last-Modified", "") if tag.startswith("W/") else tag
    if status == 200:
        partial.restart(mark)
    elif status in (206, 416):
        follows = reply.headers.get("Content-Range", "").startswith(f"bytes {partial.size()}-")
        if not follows or mark != partial.resume_headers().get("If-Range"):
            partial.restart()
            raise _Passing(f"{url} could not be resumed.")
    elif status == 404:
        raise Absent(url, "was not found (HTTP 404)")
    elif status in _TRY_AGAIN:
        after = reply.headers.get("Retry-After", "")
        wait = min(int(after), _MAX_RETRY_AFTER_SECONDS) if after.isdigit() else 0
        raise _Passing(f"{url} answered HTTP {status}.", wait)
    else:
        raise _failed(f"{url} answered HTTP {status}.")


def _root_cause(error: BaseException) -> BaseException:
    """The innermost reason, without the layers of connection pool around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return error


def _failed(message: str) -> CheckError:
    return CheckError("archive_fetched", message)
