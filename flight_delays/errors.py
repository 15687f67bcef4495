"""Errors that are shown as a message, without a traceback."""

import os
import re
from traceback import format_exception
from urllib.parse import quote


class UserError(Exception):
    """Something the user can put right. The message names the cause and the way out."""


class CheckError(UserError):
    """A fault that stops a month before the named check could count anything."""

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check


_SECRET_VARIABLE = re.compile(r"(AWS|AZURE|OPENSKY)_\w*(KEY|KEY_ID|SECRET|TOKEN|CONNECTION_STRING)")
_SECRET_PARAMETER = re.compile(r"\b(sig|signature|token|accountkey)=[^\s&;'\"]+", re.IGNORECASE)


def redact(text: str) -> str:
    """For a library's or a server's words, which can repeat the credentials of a request."""
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_VARIABLE.fullmatch(name):
            text = text.replace(value, "***").replace(quote(value, safe=""), "***")
    return _SECRET_PARAMETER.sub(r"\1=***", text)


def trace(error: BaseException) -> str:
    return redact("".join(format_exception(error)))


def disk_advice(message: str) -> str | None:
    """Each library reports a full or read-only disk in a type of its own, but in the same words."""
    if re.search("No space left on device|disk is full|Disk quota exceeded", message):
        return "The disk is full. What was published is intact: free some space and run again."
    if "disk I/O error" in message:
        return "The disk is full or failing. What was published is intact: check it and run again."
    if re.search("Read-only file system|readonly database", message):
        return "The home is read-only. It can be queried; to load months, make it writable."
    return None


class Unavailable(Exception):
    """Why a source has no such month, when that is to be expected. It is not a failure."""
