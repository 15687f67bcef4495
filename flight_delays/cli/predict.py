"""`predict`: scores a schedule, or one flight."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from flight_delays.cli.export import export_format, write_result
from flight_delays.cli.text import table
from flight_delays.lake.reader import open_duckdb
from flight_delays.prediction.predictor import Flights, Prediction, Predictor

_VERBS = {"dep_del15": "leaving", "arr_del15": "arriving"}


def run_predict(
    predictor: Predictor, flights: Flights, format_: str | None, output: Path | None
) -> None:
    if output:
        format_ = export_format(output, format_)
    found = predictor.predict(flights)
    format_ = format_ or ("csv" if isinstance(flights, Path) else "table")
    if format_ == "table":
        print(_in_words(found[0]) if len(found) == 1 else _as_table(found))
    elif format_ == "json" and not output:
        print(json.dumps(found, indent=2, default=str))
    else:
        rows = pa.Table.from_pylist([_flat(row) if format_ == "csv" else row for row in found])
        with open_duckdb() as db:
            numbered = db.from_arrow(rows).project(
                "* replace (flight_number::int as flight_number)"
            )
            write_result(db, numbered, format_, output)


def _flat(row: Prediction) -> Mapping[str, object]:
    flat: dict[str, object] = {}
    for name, value in row.items():
        if name == "reasons":
            flat |= {f"reason_{n}": reason for n, reason in enumerate(row["reasons"], 1)}
        else:
            flat[name] = None if value == "" else value
    return flat


def _name(row: Prediction) -> str:
    return f"{row['carrier']} {row['flight_number'] or ''}".strip()


def _in_words(row: Prediction) -> str:
    lines = [
        f"{_name(row)} from {row['origin']} to {row['dest']}, {row['date']} at {row['time']}",
        f"{row['probability']:.0%} chance of {_VERBS[row['label']]} 15 minutes late or more. "
        f"The usual rate is {row['usual_rate']:.0%}.",
        *(f"- {reason}" for reason in row["reasons"]),
        f"From the {row['model']} model. {row['note']}".strip(),
    ]
    return "\n".join(lines)


def _as_table(rows: Sequence[Prediction]) -> str:
    cells = [
        [
            *(str(row["date"]), row["time"], _name(row), row["origin"], row["dest"]),
            *(f"{row['probability']:.1%}", f"{row['usual_rate']:.1%}", row["model"]),
            " ".join([*row["reasons"], row["note"]]),
        ]
        for row in rows
    ]
    headers = [
        "date",
        "time",
        "flight",
        "origin",
        "dest",
        "probability",
        "usual",
        "model",
        "reasons",
    ]
    return table(headers, cells, right=(5, 6))
