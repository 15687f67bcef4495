"""`evaluate`: the model's scores on the test period."""

import json
import sys

from flight_delays.cli.text import table
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest, read_manifest
from flight_delays.models.scorecard import read_scores
from flight_delays.pipeline.plan import model_state

_METRICS = ("auc", "pr_auc", "brier", "ece")


def show_scores(home: Home, as_json: bool) -> None:
    manifest = read_manifest(home)
    scores = read_scores(home, manifest)
    if not scores:
        raise UserError(describe_model(home, manifest))
    if model_state(manifest) == "stale":
        print("These scores are stale: the lake has changed since. Run again.", file=sys.stderr)
    if as_json:
        shown = [{name: row[name] for name in ("model", "rows", *_METRICS)} for row in scores]
        print(json.dumps(shown, indent=2))
    else:
        print(describe_model(home, manifest))


def describe_model(home: Home, manifest: Manifest) -> str:
    if "model" not in manifest:
        return "No model has been trained yet. Train one with `flight-delays run`."
    lines = []
    if reason := manifest["model"]["not_trained"]:
        lines.append(f"No model was trained: {reason}")
    if scores := read_scores(home, manifest):
        whose = "The earlier model's scores" if reason else "Scores"
        lines.append(f"{whose} on {scores[0]['test_from']} to {scores[0]['test_to']}:")
        rows = [[s["model"], f"{s['rows']:,}", *(f"{s[m]:.4f}" for m in _METRICS)] for s in scores]
        lines.append(table(["model", "rows", *_METRICS], rows, right=range(1, 6)))
    return "\n".join(lines)
