"""Brings the model up to date with the published features."""

from flight_delays.lake.manifest import ModelRecord
from flight_delays.lake.writer import LakeWriter
from flight_delays.models.split import TooLittleData
from flight_delays.pipeline import plan
from flight_delays.settings import Settings


def refresh_model(lake: LakeWriter, settings: Settings, force: bool = False) -> ModelRecord:
    if force or plan.model_is_stale(lake.manifest, settings):
        # Imported late: LightGBM and scikit-learn take a second, and only this step needs them.
        from flight_delays.models.train import train_model

        record = ModelRecord(version=plan.model_version(lake.manifest, settings), not_trained=None)
        try:
            parts = train_model(lake, settings.test_from, record["version"])
        except TooLittleData as reason:
            parts, record["not_trained"] = [], str(reason)
        lake.manifest["model"] = record
        lake.publish(parts)
    return lake.manifest["model"]
