"""The rows of a flight or weather file, as batches of text under the contract's column names."""

import codecs
import csv
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from flight_delays.errors import CheckError
from flight_delays.reading.header import FLIGHTS, Header, Vocabulary, find_header
from flight_delays.reading.unpack import is_packed, limit_lines, members

_BLOCK_BYTES = 16 << 20


@dataclass(frozen=True)
class CsvFile:
    name: str
    header: Header
    text: Path
    """A copy in valid UTF-8, which lasts until the next file is opened."""

    def batches(self, fields: Collection[str] | None = None) -> Iterator[pa.Table]:
        """All columns, or those named. Blank rows, and the header if repeated, are left out."""
        header = self.header
        names = [field or f"_{place}" for place, field in enumerate(header.fields)]
        schema = pa.schema([(name, pa.string()) for name in names if not fields or name in fields])
        if self.text.stat().st_size <= header.end:
            return
        ragged: list[str] = []

        def keep_for_later(row: pyarrow.csv.InvalidRow) -> str:
            ragged.append(row.text)
            return "skip"

        def mended() -> pa.Table:
            lines = [ragged.pop() for _ in range(len(ragged))]
            rows = [dict(zip(names, self._mend(line), strict=False)) for line in reversed(lines)]
            return pa.Table.from_pylist(rows, schema)

        with pa.OSFile(str(self.text)) as file:
            file.seek(header.end)
            try:
                for batch in pyarrow.csv.open_csv(
                    file,
                    pyarrow.csv.ReadOptions(
                        column_names=names, block_size=_BLOCK_BYTES, use_threads=False
                    ),
                    pyarrow.csv.ParseOptions(
                        delimiter=header.separator,
                        newlines_in_values=True,
                        invalid_row_handler=keep_for_later,
                    ),
                    pyarrow.csv.ConvertOptions(
                        column_types=schema,
                        include_columns=schema.names,
                        null_values=[""],
                        strings_can_be_null=True,
                    ),
                ):
                    yield self._tidy(pa.concat_tables([pa.table(batch), mended()]))
            except pa.ArrowInvalid as error:
                raise CheckError("schema", f"{self.name} is not valid CSV: {error}") from None
        yield self._tidy(mended())

    def _mend(self, line: str) -> list[str | None]:
        """Empty fields at the end may come and go. Any other misfit could shift or cut a value."""
        header = self.header
        # IEM puts these above each reply, and replies get joined into one file.
        if line.startswith("#DEBUG:"):
            return []
        try:
            cells = next(csv.reader([line], delimiter=header.separator, skipinitialspace=True))
        except csv.Error:
            cells = [line]
        named = max(place for place, cell in enumerate(header.cells) if cell.strip()) + 1
        blank = not "".join(cells).strip()
        if not blank and (len(cells) < named or "".join(cells[named:]).strip()):
            raise CheckError(
                "schema",
                f"Line {self._line_number(line):,} of {self.name} has {len(cells)} fields, and its "
                f"header has {named}: {line[:60]!r}. Mend or remove the line.",
            )
        return [cell or None for cell in cells]

    def _line_number(self, row: str) -> int:
        start = row.splitlines()[0]
        with self.text.open(encoding="utf-8") as lines:
            return next((n for n, line in enumerate(lines, 1) if line.rstrip("\n") == start), 0)

    def _tidy(self, rows: pa.Table) -> pa.Table:
        if self.header.padded:
            rows = pa.table({n: pc.utf8_trim(rows[n], ' "') for n in rows.column_names})
        _refuse_line_breaks(rows, self.name)
        rows = rows.select([name for name in rows.column_names if name in self.header.fields])
        first = rows.column_names[0]
        cells = pc.utf8_trim(pc.fill_null(rows[first], ""), ' \t\ufeff"')
        heading = self.header.cells[self.header.fields.index(first)].strip()
        keep = pc.not_equal(cells, heading)
        if pc.any(pc.equal(cells, "")).as_py():
            whole = pc.binary_join_element_wise(*rows.columns, "", null_handling="replace")
            keep = pc.and_(keep, pc.not_equal(pc.utf8_trim_whitespace(whole), ""))
        return rows if pc.all(keep).as_py() else rows.filter(keep)


def _refuse_line_breaks(rows: pa.Table, name: str) -> None:
    """A stray quote swallows the lines up to the next one, and with them their flights."""
    for column in rows.columns:
        broken = pc.match_substring_regex(values := pc.unique(column), "[\r\n]")
        if pc.any(broken).as_py():
            value = values.filter(broken)[0].as_py()[:60]
            message = f"A value in {name} runs over lines, as when a quote is left open: {value!r}."
            raise CheckError("schema", message)


def flight_files(file: Path, name: str, scratch: Path) -> Iterator[CsvFile]:
    return csv_files(file, name, scratch, FLIGHTS)


def csv_files(file: Path, name: str, scratch: Path, vocabulary: Vocabulary) -> Iterator[CsvFile]:
    """The file, or each file inside it, that has a header in the vocabulary."""
    text = scratch / "text.csv"
    for member, chunks in members(file, name):
        label = name if member == name else f"{member} in {name}"
        start = next(chunks, b"")
        if is_packed(start):
            raise CheckError("schema", f"{label} is packed twice. Unpack the outer file first.")
        header = find_header(start.decode("utf-8-sig", "replace"), label, vocabulary)
        if header:
            lines = limit_lines(chain([start], chunks), label)
            with text.open("w", encoding="utf-8", newline="") as copy:
                copy.writelines(codecs.iterdecode(lines, "utf-8-sig", "replace"))
            yield CsvFile(label, header, text)
