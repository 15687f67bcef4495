"""`evaluate`: the models' scores on the test period."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from flight_contracts.contract import BASELINE, LABEL, MODELS
from flight_contracts.tables import MODEL_SLICES
from flight_delays.cli.text import command_line, table
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest, read_manifest
from flight_delays.models import registry
from flight_delays.models.scorecard import read_scores
from flight_delays.pipeline.plan import fresh_features, model_state

_METRICS = ("auc", "pr_auc", "brier", "ece")
_SHOWN = (*_METRICS, "recall_at_80")

Rows = Sequence[Mapping[str, Any]]


def show_scores(home: Home, as_json: bool, ablations: bool, by: str | None) -> None:
    manifest = read_manifest(home)
    scores = read_scores(home, manifest)
    if not scores:
        raise UserError(describe_models(home, manifest))
    if model_state(manifest) == "stale":
        if ablations:
            raise UserError("The lake has changed since the models were trained. Run again first.")
        print("These scores are stale: the lake has changed since. Run again.", file=sys.stderr)
    if ablations:
        from flight_delays.models import ablations as more

        rows: Rows = more.ablations(home, manifest, fresh_features(manifest))
        text = f"{_heading(scores)}, with 95% intervals from resampling days:\n{_ablated(rows)}"
    elif by:
        rows = [row for row in read_scores(home, manifest, MODEL_SLICES) if row["dimension"] == by]
        rows = sorted(rows, key=lambda row: row["slice"])
        text = f"{_heading(scores)}:\n{_table(rows, ['slice', 'model'], (*_SHOWN, 'late_rate'))}"
    else:
        rows = [{name: row[name] for name in ("model", "rows", *_METRICS)} for row in scores]
        text = describe_models(home, manifest)
    print(json.dumps(rows, indent=2) if as_json else text)


def describe_models(home: Home, manifest: Manifest) -> str:
    if "model" not in manifest:
        return "No model has been trained yet. Train one with `flight-delays run`."
    lines = []
    if reason := manifest["model"]["not_trained"]:
        lines.append(f"No model was trained: {reason}")
    if scores := read_scores(home, manifest):
        lines.append(f"{'From the earlier models. ' * bool(reason)}{_heading(scores)}:")
        lines.append(_table(scores, ["model"], _SHOWN))
    shown = {row["model"]: row["model_version"] for row in scores}
    for name in MODELS:
        line = registry.lineage(manifest, name, registry.current_label(manifest))
        if line["refusal"] and line["served"][-1:] != [line["latest"]]:
            whose = "new" if shown.get(name) == line["latest"] else "served"
            anyway = command_line(
                home, "models", "--restore", name, "--version", str(line["latest"])
            )
            lines.append(
                f"The new {name} is not served: {line['refusal']}. The scores are the {whose} "
                f"one's.\n  To serve it anyway: {anyway}"
            )
    return "\n".join(lines)


def _heading(scores: Rows) -> str:
    first = next(row for row in scores if row["model"] == BASELINE)
    return f"Scores for {first['label'] or LABEL} on {first['test_from']} to {first['test_to']}"


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _table(rows: Rows, names: Sequence[str], metrics: Sequence[str]) -> str:
    headers = [*names, "rows", *metrics]
    cells = [
        [*(row[n] for n in names), f"{row['rows']:,}", *(figure(row[m]) for m in metrics)]
        for row in rows
    ]
    return table(headers, cells, right=range(len(names), len(headers)))


def _ablated(rows: Rows) -> str:
    cells = [
        [
            row["model"],
            figure(row["auc"]),
            f"{row['auc_low']:.3f} to {row['auc_high']:.3f}",
            *(figure(row[name]) for name in _SHOWN[1:]),
            f"{row['change_low']:+.4f} to {row['change_high']:+.4f} on {row['against']}"
            if row["against"]
            else "",
        ]
        for row in rows
    ]
    return table(["model", "auc", "interval", *_SHOWN[1:], "change in auc"], cells, range(1, 7))
