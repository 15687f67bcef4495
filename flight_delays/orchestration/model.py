"""The model's assets. They span every month, so they have no partitions."""

from collections.abc import Iterator

import dagster as dg
from pydantic import Field

from flight_contracts.contract import ALLOW_LISTS
from flight_contracts.tables import FEATURES_DAY_AHEAD, MODEL_SCORES, PREDICTIONS
from flight_delays.models.scorecard import read_scores
from flight_delays.orchestration.events import asset_metadata
from flight_delays.orchestration.resources import Lakehouse
from flight_delays.orchestration.specs import MODEL, column_schema, table_spec
from flight_delays.pipeline.model import refresh_model


class ModelConfig(dg.Config):
    force: bool = Field(False, description="Train again even if the model is up to date.")


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            MODEL,
            description="LightGBM with isotonic calibration: will the flight leave 15 minutes "
            "late or more, as seen a day ahead? The columns are its inputs.",
            group_name="model",
            kinds={"lightgbm"},
            deps=[FEATURES_DAY_AHEAD.name],
            metadata=column_schema(ALLOW_LISTS["day_ahead"]),
            skippable=True,
        ),
        table_spec(PREDICTIONS, "model", {"lightgbm"}, [MODEL]),
        table_spec(MODEL_SCORES, "model", {"scikitlearn"}, [PREDICTIONS.name]),
    ],
    can_subset=True,
)
def train_model(
    context: dg.AssetExecutionContext, config: ModelConfig, lakehouse: Lakehouse
) -> Iterator[dg.AssetMaterialization]:
    with lakehouse.open() as (lake, settings):
        record = refresh_model(lake, settings, config.force)
        if record["not_trained"]:
            context.log.warning(f"No model was trained: {record['not_trained']}")
            return
        model, baseline = read_scores(lake.home, lake.manifest)
        yield dg.AssetMaterialization(
            MODEL,
            metadata={
                "dagster/uri": str(lake.home.model(model["model"], record["version"])),
                "dagster/row_count": model["rows"],
                **{
                    name: model[name] for name in ("model_version", "auc", "pr_auc", "brier", "ece")
                },
                "baseline_auc": baseline["auc"],
            },
        )
        for table in (PREDICTIONS, MODEL_SCORES):
            yield dg.AssetMaterialization(table.name, metadata=asset_metadata(lake, table.name))
