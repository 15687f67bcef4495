"""What the page says of the models, from their tables and cards. It trains and scores nothing."""

import json
from typing import Any

from flight_contracts.contract import ALLOW_LISTS, BASELINE
from flight_contracts.tables import MODEL_SLICES
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest
from flight_delays.models import registry
from flight_delays.models.scorecard import read_scores
from flight_delays.pipeline.plan import model_state


def model_summary(home: Home, manifest: Manifest) -> dict[str, Any]:
    record, scores = manifest.get("model"), read_scores(home, manifest)
    summary = {"scores": scores, "not_trained": record and record["not_trained"]}
    if not record or not scores:
        return summary
    versions = {row["model"]: row["model_version"] for row in scores if row["model"] != BASELINE}
    label, ablations = registry.current_label(manifest), home.ablations(record["version"])
    return summary | {
        "label": scores[0]["label"] or label,
        "baseline": BASELINE,
        "stale": model_state(manifest) == "stale",
        "unserved": [n for n, v in versions.items() if registry.served_version(manifest, n) != v],
        "months": [
            r for r in read_scores(home, manifest, MODEL_SLICES) if r["dimension"] == "month"
        ],
        "importance": {name: _importance(home, name, v) for name, v in versions.items()},
        "ablations": json.loads(ablations.read_bytes()) if ablations.exists() else None,
    }


def _importance(home: Home, name: str, version: str) -> list[dict[str, Any]]:
    """Nothing if the model's folder is gone, which must not cost the rest of the report."""
    try:
        shares = registry.read_card(home, name, version).get("importance", {})
    except UserError:
        return []
    known = {feature.name: feature for feature in ALLOW_LISTS[name]}
    return [
        {
            "feature": feature,
            "share": share,
            "topic": known[feature].topic if feature in known else "other",
            "description": known[feature].description if feature in known else "",
        }
        for feature, share in shares.items()
    ]
