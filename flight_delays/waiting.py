"""Waiting for work that is done in other threads."""

from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TypeVar

Result = TypeVar("Result")


def first_done(jobs: Collection[Future[Result]]) -> set[Future[Result]]:
    """With Sail's signal handler in place, Ctrl-C does not end a wait that has no timeout."""
    while not (done := wait(jobs, timeout=0.2, return_when=FIRST_COMPLETED).done):
        pass
    return done
