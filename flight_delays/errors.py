"""Errors that are shown as a message, without a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and the way out."""


class CheckError(UserError):
    """A fault that stops a month before the named check could count anything."""

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check
