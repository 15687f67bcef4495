"""Brings the models up to date with the published features."""

import logging

from flight_contracts.contract import MODELS
from flight_contracts.tables import PREDICTIONS
from flight_delays.checks.store import as_result, read_results, stage_results
from flight_delays.features.facts import lake_facts
from flight_delays.lake.manifest import MODELS_STAGE, ModelRecord
from flight_delays.lake.reader import open_duckdb
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.models.dataset import Dataset
from flight_delays.models.split import TooLittleData, model_splits
from flight_delays.pipeline import plan
from flight_delays.settings import Settings

log = logging.getLogger(__name__)


def refresh_models(lake: LakeWriter, settings: Settings, run_id: str, force: bool) -> ModelRecord:
    manifest = lake.manifest
    if force or plan.model_is_stale(lake.home, manifest, settings):
        if (was := manifest.get("model")) and was["test_from"] and not settings.test_from:
            log.info(
                "The last models were tested from %s, and these get the default split. To keep a "
                "test period, set test_from in config.toml.",
                was["test_from"],
            )
        version, reason = plan.model_version(manifest, settings.test_from, settings.label), None
        try:
            parts = _renew(lake, settings, version, run_id, force)
        except TooLittleData as lack:
            parts, reason = [], str(lack)
        manifest["model"] = ModelRecord(
            version=version,
            test_from=settings.test_from,
            label=settings.label,
            not_trained=reason,
            reported=plan.report_version(manifest, settings),
        )
        lake.publish(parts)
    return manifest["model"]


def _renew(
    lake: LakeWriter, settings: Settings, version: str, run_id: str, force: bool
) -> list[Staged]:
    # Imported late: LightGBM and scikit-learn take a second, and only this step needs them.
    from flight_delays.models.cores import for_each
    from flight_delays.models.lifecycle import renew
    from flight_delays.models.results import Results
    from flight_delays.models.train import require_enough

    periods = plan.fresh_features(lake.manifest)
    with open_duckdb(lake.staging) as db:
        data = Dataset(
            lake_facts(db, lake.home, lake.manifest), periods, settings.label, lake.files
        )
        splits = {name: model_splits(list(data.days), settings.test_from, name) for name in MODELS}
        for its_splits in splits.values():
            require_enough(data, its_splits)
        results = Results(lake.staging, data, splits[MODELS[0]])
        log.info("Training the models. The test period starts on %s.", results.test_from)
        for tested in for_each(
            data, lambda name: renew(lake, data, name, splits[name], version, force), MODELS
        ):
            results.add(tested)
            # Or it would be held while the next model is trained.
            del tested

    before = lake.manifest["tables"].get(PREDICTIONS.name)
    months = sorted({*periods, *(before["files"] if before else ())})
    parts, findings = results.parts(months), results.findings(settings.checks)
    for period in months:
        was_tested = any(row["step"] == MODELS_STAGE for row in read_results(lake, period))
        if was_tested or period in findings:
            rows = [as_result(f, settings.checks, run_id) for f in findings.get(period, [])]
            parts += stage_results(lake, period, [MODELS_STAGE], rows)
    return parts
