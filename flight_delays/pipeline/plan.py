"""Decides what is out of date. It imports no engine, so a run with nothing to do is quick.

Each published step records a digest of its input's version and of its own recipe. A step is
stale when that digest would now come out differently.
"""

from collections.abc import Collection
from itertools import dropwhile

from flight_contracts.contract import MODELS, SPLIT, Label
from flight_contracts.tables import FEATURE_TABLES, MODEL_SCORES
from flight_delays.digest import digest
from flight_delays.gold.project import flight_models_version
from flight_delays.home import Home
from flight_delays.lake.manifest import STEPS, Manifest, MonthRecord, Step, periods_at
from flight_delays.landing.sources import Source
from flight_delays.models import recipe, registry
from flight_delays.periods import shift
from flight_delays.pipeline.inputs import bronze_inputs, checksums
from flight_delays.pipeline.request import Request
from flight_delays.pipeline.weather_plan import weather_version
from flight_delays.reference.lookup import reference_version
from flight_delays.settings import MODEL_THRESHOLDS, Settings

# Raise a step's number when its Python code starts to give other rows. Lakes then rebuild it.
_REVISIONS = {"bronze": 1, "silver": 1, "gold": 1, "features": 2, "model": 2}

TABLE_STEPS: tuple[Step, ...] = ("bronze", "silver", "gold")
"""The steps that are published together for a month, or not at all."""


def month_record(manifest: Manifest, period: str) -> MonthRecord:
    return manifest["months"].get(period, MonthRecord(versions={}))


def upstream(step: Step) -> Step:
    return STEPS[STEPS.index(step) - 1]


def step_version(step: Step, month: MonthRecord, request: Request) -> str:
    """The version that bronze, silver or gold would have if it were built now."""
    if step == "bronze":
        return digest(checksums(bronze_inputs(month, request.reload)), _REVISIONS[step])
    checks = request.settings.checks.model_dump(exclude=MODEL_THRESHOLDS)
    parts = (reference_version(), checks) if step == "silver" else flight_models_version()
    return digest(month["versions"].get(upstream(step)), _REVISIONS[step], parts)


def needs_landing(home: Home, month: MonthRecord, period: str, source: Source) -> bool:
    landing = month.get("landing")
    return (
        landing is None
        or "unavailable" in month
        or _failed_at(month, ["landing"])
        or not all((home.landing / file["path"]).exists() for file in landing["files"])
        or landing["validator"] is None
        or landing["validator"] != source.validator(period)
    )


def steps_to_build(month: MonthRecord, request: Request) -> list[Step]:
    """Of bronze, silver and gold as requested: the first that is stale, and those after it."""
    steps = [step for step in TABLE_STEPS if step in request.steps]
    if not request.force and not _failed_at(month, steps):
        versions = month["versions"]
        steps = list(dropwhile(lambda s: versions.get(s) == step_version(s, month, request), steps))
    # New bronze never replaces old without silver, which guards against loss and must add up to it.
    if "bronze" in steps and "silver" not in steps and "bronze" in month:
        published = checksums(month["bronze"]["files"])
        if published != checksums(bronze_inputs(month, request.reload)):
            steps.insert(1, "silver")
    return steps


def feature_versions(manifest: Manifest) -> dict[str, str]:
    """A month's features depend on its gold and that of every month before it, and on its own
    weather and the last month's."""
    versions = {}
    history = digest(_REVISIONS["features"], [table.names for table in FEATURE_TABLES.values()])
    for period in periods_at(manifest, "gold"):
        history = digest(history, period, manifest["months"][period]["versions"]["gold"])
        weather = [weather_version(manifest, month) for month in (shift(period, -1), period)]
        versions[period] = digest(history, weather)
    return versions


def stale_features(manifest: Manifest) -> list[str]:
    return [
        period
        for period, version in feature_versions(manifest).items()
        if manifest["months"][period]["versions"].get("features") != version
        or _failed_at(manifest["months"][period], ["features"])
    ]


def fresh_features(manifest: Manifest) -> list[str]:
    """The months that models learn from."""
    months, versions = manifest["months"], feature_versions(manifest)
    return [
        p for p, version in versions.items() if months[p]["versions"].get("features") == version
    ]


def model_version(manifest: Manifest, test_from: str | None, label: Label) -> str:
    features = [manifest["months"][p]["versions"]["features"] for p in fresh_features(manifest)]
    return digest(_REVISIONS["model"], features, test_from, label, recipe.SETTINGS, SPLIT)


def report_version(manifest: Manifest, settings: Settings) -> str:
    """Changes when another version is served, or the models' checks have other thresholds."""
    lines = manifest["lineages"].get(settings.label, {})
    served = [(name, line["served"][-1]) for name, line in sorted(lines.items()) if line["served"]]
    return digest(served, settings.checks.model_dump(include=MODEL_THRESHOLDS))


def model_is_stale(home: Home, manifest: Manifest, settings: Settings) -> bool:
    model = manifest.get("model")
    served = {name: registry.served_version(manifest, name) for name in MODELS}
    return (
        model is None
        or model["version"] != model_version(manifest, settings.test_from, settings.label)
        or model["reported"] != report_version(manifest, settings)
        or not (
            model["not_trained"]
            or all(registry.is_saved(home, n, v) for n, v in served.items() if v)
        )
    )


def model_state(manifest: Manifest) -> str:
    """ok, stale (the months have changed since they were trained) or missing."""
    model = manifest.get("model")
    if model is None or MODEL_SCORES.name not in manifest["tables"]:
        return "missing"
    behind = model["version"] != model_version(manifest, model["test_from"], model["label"])
    return "stale" if behind or stale_features(manifest) or model["not_trained"] else "ok"


def _failed_at(month: MonthRecord, steps: Collection[Step]) -> bool:
    return "failure" in month and month["failure"]["step"] in steps
