"""Which months a local file holds. Reading its rows takes seconds, so the answer is kept."""

import json
import logging
from pathlib import Path

from flight_contracts.contract import BtsTable, table_of
from flight_delays.digest import digest
from flight_delays.home import Home
from flight_delays.storage.files import replace_file, scratch_folder

log = logging.getLogger(__name__)

_SLOW_FROM_BYTES = 20 * 10**6


def stamp(file: Path) -> str:
    stat = file.stat()
    return digest(str(file), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


def survey(home: Home, file: Path) -> list[tuple[str, BtsTable]]:
    """Each month in the file, with the table that it is from. Nothing if it is no flight file."""
    kept = home.cache / "surveys" / f"{stamp(file)}.json"
    if not kept.exists():
        # Imported late, so that a run with nothing to do loads no pyarrow.
        from flight_delays.reading.rows import flight_files
        from flight_delays.reading.split import read_calendar

        if file.stat().st_size >= _SLOW_FROM_BYTES:
            log.info("Finding the months in %s.", file.name)
        with scratch_folder(kept.parent) as scratch:
            months = [
                (period, table_of(found.header.present))
                for found in flight_files(file, file.name, scratch)
                for period in read_calendar(found).periods
            ]
        replace_file(kept, json.dumps(months).encode())
    return [(period, table) for period, table in json.loads(kept.read_bytes())]
