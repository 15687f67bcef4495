"""Deletes data files that nothing needs any more."""

import json
import logging
import shutil
import time
from collections import defaultdict

from deltalake import DeltaTable

from flight_contracts.tables import FEATURE_TABLES
from flight_delays.lake.delta import roll_back
from flight_delays.lake.writer import LakeWriter

log = logging.getLogger(__name__)

_DAY_SECONDS = 86400


def vacuum(lake: LakeWriter, retention_days: int) -> int:
    """Keeps what was superseded within the retention, for readers that are still open, and the
    features that each saved model was trained on. Returns how many files were deleted."""
    pinned = defaultdict(list)
    for card in lake.home.models.glob("*/*/model.json"):
        table = FEATURE_TABLES[card.parents[1].name]
        pinned[table.name].append(json.loads(card.read_bytes())["features_delta_version"])
    deleted = 0
    for name, record in lake.manifest["tables"].items():
        roll_back(lake.home.table(name), record["version"])
        deleted += len(
            DeltaTable(lake.home.table(name)).vacuum(
                retention_hours=retention_days * 24,
                dry_run=False,
                enforce_retention_duration=False,
                full=True,
                keep_versions=[record["version"], *pinned.get(name, [])],
            )
        )
    # What a killed survey left, and downloads that were never finished.
    for leftover in lake.home.cache.glob("*/*"):
        if leftover.is_dir() and _days_since(leftover.stat().st_mtime) > max(retention_days, 1):
            shutil.rmtree(leftover, ignore_errors=True)
    lake.manifest["vacuumed_at"] = time.time()
    lake.publish([])
    if deleted:
        log.info("Vacuumed %d superseded files.", deleted)
    return deleted


def vacuum_daily(lake: LakeWriter, retention_days: int) -> None:
    """For lakes that only the command line touches, where no schedule ever fires."""
    if lake.manifest["tables"] and _days_since(lake.manifest.get("vacuumed_at", 0)) >= 1:
        vacuum(lake, retention_days)


def _days_since(moment: float) -> float:
    return (time.time() - moment) / _DAY_SECONDS
