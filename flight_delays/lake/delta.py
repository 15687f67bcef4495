"""Commits staged files to a Delta table with `deltalake`, without rewriting them."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
from deltalake import DeltaTable, Schema
from deltalake.transaction import AddAction

from flight_contracts.types import Table
from flight_delays.lake.manifest import WHOLE, TableRecord
from flight_delays.lake.staging import Staged, arrow_schema, count_rows
from flight_delays.storage.blob import Blob
from flight_delays.storage.files import TRANSFERS, Place, all_on_disk, move


def _address(folder: Place) -> tuple[Path | str, dict[str, str] | None]:
    return (str(folder), folder.bucket.options) if isinstance(folder, Blob) else (folder, None)


def open_table(folder: Place, version: int | None = None) -> DeltaTable:
    address, options = _address(folder)
    return DeltaTable(address, version, options)


def prepare_table(folder: Place, table: Table, record: TableRecord | None) -> int:
    """Brings the table to what the manifest says, with the contract's columns. Returns its
    version. Whatever an unfinished run left there stays in its history."""
    if not record:
        address, options = _address(folder)
        return DeltaTable.create(
            address,
            Schema.from_arrow(arrow_schema(table.columns)),
            mode="overwrite",
            partition_by=["period"] if table.monthly else None,
            name=table.name,
            description=table.description,
            # A saved model names the version that it was trained on, however old that gets.
            configuration={"delta.enableExpiredLogCleanup": "false"},
            storage_options=options,
        ).version()
    # First, because rolling back also restores the schema.
    delta = roll_back(folder, record["version"])
    known = {field.name for field in delta.schema().fields}
    if new := [column for column in table.columns if column.name not in known]:
        delta.alter.add_columns(Schema.from_arrow(arrow_schema(new)).fields)
    return delta.version()


def roll_back(folder: Place, version: int) -> DeltaTable:
    """Undoes commits that never reached the manifest, as when their run was killed."""
    delta = open_table(folder)
    if delta.version() > version and set(delta.file_uris()) != set(
        open_table(folder, version).file_uris()
    ):
        delta.restore(version)
    return delta


def _move_in(folder: Place, part: Staged) -> list[AddAction]:
    actions = []
    for file in all_on_disk(part.files()):
        if rows := count_rows([file]):
            name, stat = Path(part.partition, f"{uuid4()}.parquet").as_posix(), file.stat()
            # On disk before any log or manifest names it, in case the power fails.
            with file.open("rb+") as data:
                os.fsync(data.fileno())
            move(file, folder / name)
            actions.append(
                AddAction(
                    path=name,
                    size=stat.st_size,
                    partition_values={"period": part.period} if part.period else {},
                    modification_time=int(stat.st_mtime * 1000),
                    data_change=True,
                    stats=json.dumps({"numRecords": rows}),
                )
            )
    return actions


def commit_files(folder: Place, parts: Sequence[Staged]) -> None:
    """Replaces the parts' months, or the whole of a table that is not monthly, in one commit."""
    with ThreadPoolExecutor(TRANSFERS) as pool:
        spread = pool.map if isinstance(folder, Blob) else map
        moved = list(spread(partial(_move_in, folder), parts))
    monthly = parts[0].table.monthly
    delta = open_table(folder)
    delta.create_write_transaction(
        list(chain.from_iterable(moved)),
        mode="overwrite",
        schema=delta.schema(),
        partition_by=["period"] if monthly else None,
        partition_filters=[("period", "in", [part.period for part in parts])] if monthly else None,
    )


def describe_table(folder: Place) -> TableRecord:
    delta = open_table(folder)
    record = TableRecord(version=delta.version(), files={}, rows={})
    for action in pa.table(delta.get_add_actions(flatten=True)).to_pylist():
        period = action.get("partition.period", WHOLE)
        record["files"].setdefault(period, []).append(action["path"])
        record["rows"][period] = record["rows"].get(period, 0) + action["num_records"]
    return record
