"""Shifted copies: real archives with their dates moved to other months, to measure scale."""

import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from flight_delays.landing.sources import archive_names
from flight_delays.periods import days_in, first_day

# A month that is moved to another season has some clocks an hour out. They are still checked.
CONFIG = "[checks]\nmin_agreement = 0.8\n"


def _marks(period: str) -> tuple[bytes, bytes]:
    """How a row of the month starts, and how its date does."""
    day = first_day(period)
    return f"\n{day.year},{(day.month + 2) // 3},{day.month},".encode(), f",{period}-".encode()


def _write_copies(archive: Path, month: str, targets: Mapping[str, Path], one_in: int) -> None:
    with zipfile.ZipFile(archive) as zipped:
        text = zipped.read(next(name for name in zipped.namelist() if name.endswith(".csv")))
    text = b"".join(text.splitlines(keepends=True)[::one_in])

    def write(period: str) -> None:
        moved = text
        for old, new in zip(_marks(month), _marks(period), strict=True):
            moved = moved.replace(old, new)
        draft = targets[period].with_suffix(".draft")
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
            zipped.writestr(f"{period}.csv", moved)
        draft.rename(targets[period])

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, targets))


def write_shifted(
    real: Mapping[str, Path], folder: Path, periods: Sequence[str], one_in: int = 1
) -> Path:
    """Each month is a copy of the largest real one whose days it has, with one row in `one_in`."""
    folder.mkdir(parents=True, exist_ok=True)
    left = {p: file for p in periods if not (file := folder / archive_names(p)[0]).exists()}
    for month in sorted(real, key=lambda p: -real[p].stat().st_size):
        fitting = [period for period in left if len(days_in(period)) >= len(days_in(month))]
        if fitting:
            _write_copies(real[month], month, {p: left.pop(p) for p in fitting}, one_in)
    if left:
        raise SystemExit("The archives must include a February, to make shifted copies of.")
    return folder


def shifted_home(home: Path) -> Path:
    home.mkdir(parents=True)
    (home / "config.toml").write_text(CONFIG)
    return home
