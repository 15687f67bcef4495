"""Compile the reference tables from BTS's lookups and `airportsdata`.

    python -m flight_delays.reference.compile LOOKUPS_DIR

Ids, codes, dates, names and positions come from BTS; zones come from `airportsdata`.
"""

import argparse
import csv
import gzip
from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

from flight_delays.reference.compile_airports import compile_airports
from flight_delays.reference.compile_carriers import compile_carriers
from flight_delays.reference.lookup import TABLES_DIR, Airport, Carrier


def compile_tables(lookups: Path, out: Path) -> dict[str, int]:
    """Write the four tables to `out`, and return the number of rows in each."""
    airports, airport_codes = compile_airports(
        _read(lookups, "T_MASTER_CORD"), _read(lookups, "L_AIRPORT_ID")
    )
    carriers, carrier_codes = compile_carriers(
        _read(lookups, "L_AIRLINE_ID"), _read(lookups, "L_CARRIER_HISTORY")
    )
    tables: dict[str, tuple[list[str], Sequence[Sequence[object]]]] = {
        "airports.csv": ([f.name for f in fields(Airport)], [astuple(a) for a in airports]),
        "airport_codes.csv": (["code", "airport_id", "valid_from", "valid_to"], airport_codes),
        "carriers.csv": ([f.name for f in fields(Carrier)], [astuple(c) for c in carriers]),
        "carrier_codes.csv": (["code", "carrier_dot_id", "valid_from", "valid_to"], carrier_codes),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, (header, rows) in tables.items():
        with (out / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(header)
            writer.writerows([f"{v:.4f}" if isinstance(v, float) else v for v in r] for r in rows)
    return {name: len(rows) for name, (_, rows) in tables.items()}


def _read(lookups: Path, table: str) -> list[dict[str, str]]:
    plain, packed = lookups / f"{table}.csv", lookups / f"{table}.csv.gz"
    if not plain.is_file() and not packed.is_file():
        raise FileNotFoundError(f"{plain} is missing. docs/tables.md says where BTS publishes it.")
    data = plain.read_bytes() if plain.is_file() else gzip.decompress(packed.read_bytes())
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    return list(csv.DictReader(text.splitlines()))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compile the airport and carrier tables.")
    parser.add_argument("lookups", type=Path, metavar="LOOKUPS_DIR", help="BTS's lookup files")
    parser.add_argument("--out", type=Path, default=TABLES_DIR, help="default: inside the package")
    args = parser.parse_args(argv)
    try:
        counts = compile_tables(args.lookups, args.out)
    except OSError as error:
        raise SystemExit(str(error)) from None
    for name, count in counts.items():
        print(f"{name}: {count} rows")


if __name__ == "__main__":
    main()
