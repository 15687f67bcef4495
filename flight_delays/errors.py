"""Errors that are shown as a message, without a traceback."""

import re


class UserError(Exception):
    """Something the user can put right. The message names the cause and the way out."""


class CheckError(UserError):
    """A fault that stops a month before the named check could count anything."""

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check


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
