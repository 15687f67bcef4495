"""`models`: the saved versions, and going back to one."""

from flight_delays.cli.evaluate import describe_models, figure
from flight_delays.cli.text import table
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.models import registry
from flight_delays.pipeline.request import Request
from flight_delays.settings import load_settings


def _no_model(home: Home) -> UserError:
    return UserError(f"There is no model in {home.root}. Train one with `flight-delays run`.")


def list_models(home: Home) -> None:
    manifest, rows = read_manifest(home), []
    for card in sorted(registry.all_cards(home), key=lambda card: card["model"]):
        line, version = registry.lineage(manifest, card["model"], card["label"]), card["version"]
        if line["served"][-1:] == [version]:
            state = "served" if card["label"] == registry.current_label(manifest) else "other label"
        elif version == line["latest"] and line["refusal"]:
            state = f"refused: {line['refusal']}"
        else:
            state = "served before" if version in line["served"] else ""
        splits, name = card["splits"], card["model"]
        auc = next(s["auc"] for s in card["scores"] if s.get("split", "test") == "test")
        tested = " to ".join(splits["test"])
        rows.append([name, version, card["label"], splits["train"][1], tested, figure(auc), state])
    if not rows:
        raise _no_model(home)
    print(table(["model", "version", "label", "trained to", "tested on", "auc", ""], rows, [5]))
    print("\nTo serve another: flight-delays models --restore MODEL [--version VERSION]")


def restore_model(home: Home, name: str, version: str | None) -> None:
    from flight_delays.lake.writer import open_writer
    from flight_delays.orchestration.launch import launch

    if "model" not in read_manifest(home):
        raise _no_model(home)
    with open_writer(home) as lake:
        version = registry.restore(home, lake.manifest, name, version)
        lake.publish([])
    # Its predictions, scores and calibration are brought up to date, on the same test period.
    record = lake.manifest["model"]
    same = {"test_from": record["test_from"], "label": record["label"]}
    launch(home, Request([], ["features"], load_settings(home).model_copy(update=same)), model=True)
    manifest = read_manifest(home)
    if (served := registry.served_version(manifest, name)) != version:
        print(f"The lake had changed, and a new {name} passed its gates against {version}.")
    print(f"{name} {served} is served.\n\n{describe_models(home, manifest)}")
