"""The saved models, and which of them is served. It imports no modelling library."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flight_contracts.contract import LABEL, MODELS, Label
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import Lineage, Manifest
from flight_delays.storage.files import Place, move

Card = dict[str, Any]
"""A model.json."""

_CARD, _BOOSTER = "model.json", "booster.txt"


def current_label(manifest: Manifest) -> Label:
    return manifest["model"]["label"] if "model" in manifest else LABEL


def lineage(manifest: Manifest, name: str, label: Label) -> Lineage:
    blank = Lineage(served=[], latest=None, refusal=None)
    return manifest["lineages"].get(label, {}).get(name, blank)


def set_lineage(manifest: Manifest, name: str, label: Label, line: Lineage) -> None:
    manifest["lineages"].setdefault(label, {})[name] = line


def served_version(manifest: Manifest, name: str) -> str | None:
    return next(reversed(lineage(manifest, name, current_label(manifest))["served"]), None)


def read_card(home: Home, name: str, version: str) -> Card:
    return _read(home.model(name, version))


def damaged(folder: Place) -> UserError:
    return UserError(
        f"The model in {folder} is missing or damaged. Put a copy of it back, or delete the folder "
        "and train again with `flight-delays run`."
    )


def _read(folder: Place) -> Card:
    try:
        card: Card = json.loads((folder / _CARD).read_bytes())
    except (FileNotFoundError, ValueError):
        raise damaged(folder) from None
    # Format 1 had one model, with no ids among its inputs, no sampling and a fixed curve.
    before = {"categories": {}, "offset": 0.0, "method": "isotonic", "profile": {}, "rows": None}
    return before | card | {"model": folder.parent.name, "version": folder.name}


def read_booster(home: Home, name: str, version: str) -> str:
    return (home.model(name, version) / _BOOSTER).read_bytes().decode()


def is_saved(home: Home, name: str, version: str) -> bool:
    return all((home.model(name, version) / file).exists() for file in (_CARD, _BOOSTER))


def all_cards(home: Home) -> list[Card]:
    """Oldest first."""
    files: list[Place] = list(home.models.glob(f"*/*/{_CARD}"))
    files.sort(key=lambda file: file.stat().st_mtime)
    return [_read(file.parent) for file in files]


def save(folder: Place, draft: Path, booster: str, card: Mapping[str, object]) -> None:
    """Written aside and moved into place, so that a reader finds whole files."""
    draft.mkdir(parents=True)
    for name, text in ((_BOOSTER, booster), (_CARD, json.dumps(card, indent=1, default=str))):
        (draft / name).write_text(text, "utf-8")
        move(draft / name, folder / name)


def restore(home: Home, manifest: Manifest, name: str, version: str | None) -> str:
    """Serves that version, or else the one that was served before. Returns which."""
    if name not in MODELS:
        raise UserError(f"There is no model {name}. Choose one of {', '.join(MODELS)}.")
    label = current_label(manifest)
    line = lineage(manifest, name, label)
    served = line["served"]
    saved = [c["version"] for c in all_cards(home) if (c["model"], c["label"]) == (name, label)]
    if version is None and len(served) < 2:
        raise UserError(f"No other {name} has been served. `flight-delays models` lists them all.")
    wanted = version or served[-2]
    if wanted not in saved:
        raise UserError(f"{name} has no saved version {wanted} for {label}: {', '.join(saved)}.")
    if version is None:
        served.pop()
    elif served[-1:] != [version]:
        served.append(version)
    set_lineage(manifest, name, label, line)
    return wanted
