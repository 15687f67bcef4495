"""Brings the model up to date with the published features."""

import logging

from flight_delays.lake.manifest import ModelRecord
from flight_delays.lake.writer import LakeWriter
from flight_delays.models.split import TooLittleData
from flight_delays.pipeline import plan
from flight_delays.settings import Settings

log = logging.getLogger(__name__)


def refresh_model(lake: LakeWriter, settings: Settings, force: bool = False) -> ModelRecord:
    if force or plan.model_is_stale(lake.manifest, settings.test_from):
        # Imported late: LightGBM and scikit-learn take a second, and only this step needs them.
        from flight_delays.models.train import train_model

        if (was := lake.manifest.get("model")) and was["test_from"] and not settings.test_from:
            log.info(
                "The last model was tested from %s, and this one gets the default split. To keep a "
                "test period, set test_from in config.toml.",
                was["test_from"],
            )
        version = plan.model_version(lake.manifest, settings.test_from)
        record = ModelRecord(version=version, test_from=settings.test_from, not_trained=None)
        try:
            parts = train_model(lake, settings.test_from, record["version"])
        except TooLittleData as reason:
            parts, record["not_trained"] = [], str(reason)
        lake.manifest["model"] = record
        lake.publish(parts)
    return lake.manifest["model"]
