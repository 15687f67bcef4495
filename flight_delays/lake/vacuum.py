"""Deletes data files that nothing needs any more."""

import json
import logging
import shutil
import time
from collections import defaultdict

from flight_contracts.tables import FEATURE_TABLES, TABLES
from flight_delays.lake.delta import roll_back
from flight_delays.lake.writer import LakeWriter
from flight_delays.storage.blob import Blob

log = logging.getLogger(__name__)

_DAY_SECONDS = 86400


def vacuum(lake: LakeWriter, retention_days: int) -> int:
    """Keeps what was superseded within the retention, for readers that are still open, and the
    features that each saved model was trained on. Returns how many files were deleted."""
    pinned = defaultdict(list)
    for card in lake.home.models.glob("*/*/model.json"):
        table = FEATURE_TABLES[card.parent.parent.name]
        pinned[table.name].append(json.loads(card.read_bytes())["features_delta_version"])
    deleted = 0
    for name, record in lake.manifest["tables"].items():
        lake.confirm()
        unneeded = roll_back(lake.home.table(name), record["version"]).vacuum(
            retention_hours=retention_days * 24,
            dry_run=True,
            enforce_retention_duration=False,
            full=True,
            keep_versions=[record["version"], *pinned.get(name, [])],
        )
        # The list holds only if no other run took over while it was being made.
        lake.confirm()
        for path in unneeded:
            (lake.home.table(name) / path).unlink(missing_ok=True)
        deleted += len(unneeded)
    # What a killed survey left, and downloads that were never finished.
    for leftover in lake.home.cache.glob("*/*"):
        is_old = _days_since(leftover.stat().st_mtime) > max(retention_days, 1)
        if leftover.is_dir() and is_old and leftover.parent != lake.home.copies:
            shutil.rmtree(leftover, ignore_errors=True)
    _drop_copies(lake)
    lake.manifest["vacuumed_at"] = time.time()
    lake.publish([])
    if deleted:
        log.info("Vacuumed %d superseded files.", deleted)
    return deleted


def _drop_copies(lake: LakeWriter) -> None:
    """This machine's copy of a file lasts as long as the file."""
    for table in TABLES.values():
        if isinstance(folder := lake.home.table(table.name), Blob):
            published = set(lake.files(table))
            for copy in folder.copy.rglob("*.parquet"):
                file = folder / copy.relative_to(folder.copy).as_posix()
                if file not in published and not file.exists():
                    copy.unlink(missing_ok=True)


def vacuum_daily(lake: LakeWriter, retention_days: int) -> None:
    """For lakes that only the command line touches, where no schedule ever fires."""
    if lake.manifest["tables"] and _days_since(lake.manifest.get("vacuumed_at", 0)) >= 1:
        vacuum(lake, retention_days)


def _days_since(moment: float) -> float:
    return (time.time() - moment) / _DAY_SECONDS
