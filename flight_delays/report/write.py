"""Makes the report from what the lake has published. It takes no lock."""

import logging
from collections import defaultdict
from pathlib import Path

from flight_delays.checks.health import read_grid
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.reader import open_duckdb
from flight_delays.report.chunks import Chunks
from flight_delays.report.context import page_context
from flight_delays.report.document import Document, pack_json
from flight_delays.report.version import page_is_stale, page_version
from flight_delays.settings import Settings
from flight_delays.storage.files import replace_file

log = logging.getLogger(__name__)

# What is left of 15 MB is for the chunks' layouts.
TARGET_BYTES = 14_700_000


def write_report(home: Home, settings: Settings, force: bool = False) -> Path:
    """Brings the home's own report up to date."""
    if force or page_is_stale(home, read_manifest(home), settings):
        log.info("Writing the report.")
        replace_file(home.report, render(home, settings))
    return home.report


def render(
    home: Home, settings: Settings, first: str | None = None, last: str | None = None
) -> bytes:
    manifest = read_manifest(home)
    version = page_version(home, manifest, settings)
    grid = read_grid(home, manifest)
    whole = not first and not last
    if not whole:
        grid = {p: cells for p, cells in grid.items() if (first or p) <= p <= (last or p)}
        if not grid:
            raise UserError(
                "The lake has no month in that range. `flight-delays status` lists them."
            )

    document = Document()
    document.add("context", pack_json(page_context(home, manifest, settings, grid)))
    document.add("health", pack_json(grid))
    layouts = defaultdict(list)
    with open_duckdb() as db:
        chunks = Chunks(db, home, manifest)
        for chunk in chunks.within(grid, TARGET_BYTES - document.size()):
            layouts[chunk.cube.name].append(chunk.layout)
            document.add(f"{chunk.cube.name}-{chunk.layout['year']}", chunk.data)
    document.add("layouts", pack_json(layouts))
    if whole:
        chunks.forget_others()
    return document.html(version if whole else "")
