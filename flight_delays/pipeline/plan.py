"""Decides what is out of date. It imports no engine, so a run with nothing to do is quick.

Each published step records a digest of its input's version and of its own recipe. A step is
stale when that digest would now come out differently.
"""

from collections.abc import Collection

from flight_contracts.contract import SPLIT
from flight_delays.digest import digest
from flight_delays.features.query import feature_query
from flight_delays.gold.project import project_version
from flight_delays.home import Home
from flight_delays.lake.manifest import STEPS, Manifest, MonthRecord, Step, periods_at
from flight_delays.landing.sources import Source
from flight_delays.models import recipe
from flight_delays.reference.lookup import reference_version
from flight_delays.settings import Settings

# Raise a step's number when its Python code starts to give other rows. Lakes then rebuild it.
_REVISIONS = {"bronze": 1, "silver": 1, "gold": 1, "features": 1, "model": 1}

TABLE_STEPS: tuple[Step, ...] = ("bronze", "silver", "gold")
"""The steps that are published together for a month, or not at all."""


def month_record(manifest: Manifest, period: str) -> MonthRecord:
    return manifest["months"].get(period, MonthRecord(versions={}))


def upstream(step: Step) -> Step:
    return STEPS[STEPS.index(step) - 1]


def step_version(step: Step, month: MonthRecord, settings: Settings) -> str:
    """The version that bronze, silver or gold would have if it were built now."""
    recipes = {
        "bronze": (),
        "silver": (reference_version(), settings.checks.model_dump()),
        "gold": (project_version(),),
    }
    return digest(month["versions"].get(upstream(step)), _REVISIONS[step], *recipes[step])


def needs_landing(home: Home, month: MonthRecord, period: str, source: Source) -> bool:
    archive = month.get("archive")
    return (
        archive is None
        or _failed_at(month, ["landing"])
        or not home.archive(period, archive["sha256"]).exists()
        or archive["validator"] is None
        or archive["validator"] != source.validator(period)
    )


def stale_steps(month: MonthRecord, steps: Collection[Step], settings: Settings) -> list[Step]:
    """Which of bronze, silver and gold to build: the first stale one, and those after it."""
    chosen = [step for step in TABLE_STEPS if step in steps]
    if _failed_at(month, chosen):
        return chosen
    for place, step in enumerate(chosen):
        if month["versions"].get(step) != step_version(step, month, settings):
            return chosen[place:]
    return []


def feature_versions(manifest: Manifest) -> dict[str, str]:
    """A month's features depend on its own gold and on that of every month before it."""
    versions = {}
    history = digest(_REVISIONS["features"], feature_query("day_ahead"))
    for period in periods_at(manifest, "gold"):
        history = digest(history, period, manifest["months"][period]["versions"]["gold"])
        versions[period] = history
    return versions


def stale_features(manifest: Manifest) -> list[str]:
    return [
        period
        for period, version in feature_versions(manifest).items()
        if manifest["months"][period]["versions"].get("features") != version
        or _failed_at(manifest["months"][period], ["features"])
    ]


def model_version(manifest: Manifest, settings: Settings) -> str:
    months = manifest["months"]
    features = [
        months[period]["versions"]["features"] for period in periods_at(manifest, "features")
    ]
    training = (recipe.PARAMETERS, recipe.MAX_ROUNDS, recipe.PATIENCE_ROUNDS, SPLIT)
    return digest(_REVISIONS["model"], features, settings.test_from, training)


def model_is_stale(manifest: Manifest, settings: Settings) -> bool:
    model = manifest.get("model")
    return model is None or model["version"] != model_version(manifest, settings)


def _failed_at(month: MonthRecord, steps: Collection[Step]) -> bool:
    return "failure" in month and month["failure"]["step"] in steps
