"""Commits staged files to a Delta table with `deltalake`, without rewriting them."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, Schema
from deltalake.transaction import AddAction

from flight_contracts.types import Table
from flight_delays.lake.manifest import WHOLE, TableRecord
from flight_delays.lake.staging import Staged, arrow_schema


def create_table(folder: Path, table: Table) -> None:
    """Starts the table empty. Whatever an unfinished run left there stays in its history."""
    DeltaTable.create(
        folder,
        Schema.from_arrow(arrow_schema(table.columns)),
        mode="overwrite",
        partition_by=["period"] if table.monthly else None,
        name=table.name,
        description=table.description,
        # A saved model names the version that it was trained on, however old that gets.
        configuration={"delta.enableExpiredLogCleanup": "false"},
    )


def roll_back(folder: Path, version: int) -> None:
    """Undoes commits that never reached the manifest, as when their run was killed."""
    delta = DeltaTable(folder)
    if delta.version() > version and set(delta.file_uris()) != set(
        DeltaTable(folder, version=version).file_uris()
    ):
        delta.restore(version)


def add_new_columns(folder: Path, table: Table) -> None:
    """Gives a table from an earlier release the contract's newer columns. No file is rewritten."""
    delta = DeltaTable(folder)
    known = {field.name for field in delta.schema().fields}
    if new := [column for column in table.columns if column.name not in known]:
        delta.alter.add_columns(Schema.from_arrow(arrow_schema(new)).fields)


def commit_files(folder: Path, parts: Sequence[Staged]) -> None:
    """Replaces the parts' months, or the whole of a table that is not monthly, in one commit."""
    actions = []
    for part in parts:
        (folder / part.partition).mkdir(exist_ok=True)
        for file in part.files():
            if rows := pq.read_metadata(file).num_rows:
                name = Path(part.partition, f"{uuid4()}.parquet")
                # On disk before any log or manifest names it, in case the power fails.
                with file.open("rb+") as data:
                    os.fsync(data.fileno())
                stat = file.replace(folder / name).stat()
                actions.append(
                    AddAction(
                        path=name.as_posix(),
                        size=stat.st_size,
                        partition_values={"period": part.period} if part.period else {},
                        modification_time=int(stat.st_mtime * 1000),
                        data_change=True,
                        stats=json.dumps({"numRecords": rows}),
                    )
                )
    monthly = parts[0].table.monthly
    delta = DeltaTable(folder)
    delta.create_write_transaction(
        list(actions),
        mode="overwrite",
        schema=delta.schema(),
        partition_by=["period"] if monthly else None,
        partition_filters=[("period", "in", [part.period for part in parts])] if monthly else None,
    )


def describe_table(folder: Path) -> TableRecord:
    delta = DeltaTable(folder)
    record = TableRecord(version=delta.version(), files={}, rows={})
    for action in pa.table(delta.get_add_actions(flatten=True)).to_pylist():
        period = action.get("partition.period", WHOLE)
        record["files"].setdefault(period, []).append(action["path"])
        record["rows"][period] = record["rows"].get(period, 0) + action["num_records"]
    return record
