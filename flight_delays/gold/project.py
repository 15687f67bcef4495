"""A dbt project's files, and the private copies that dbt runs in."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from flight_delays.digest import digest

DATABASE = "gold.duckdb"
MARTS_SELECTOR = "flight_delays.report"

_WEATHER = "models/weather/"
_MARTS = ("models/report/", "macros/report/", "tests/report/")

ProjectFiles = Mapping[str, bytes]


def read_project(root: Path) -> ProjectFiles:
    files = [file for name in ("dbt_project.yml", "profiles.yml") for file in root.glob(name)]
    files += [f for part in ("models", "macros", "tests") for f in (root / part).rglob("*.*")]
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in sorted(files)}


@cache
def monthly_project() -> ProjectFiles:
    # A wheel carries the project beside this module; a checkout keeps it at the top.
    packaged = Path(__file__).with_name("dbt_project")
    root = packaged if packaged.exists() else Path(__file__).parents[2] / "dbt_project"
    return read_project(root)


def flight_models_version() -> str:
    """Without the weather's and the report's, so that a change there rebuilds no flights."""
    files, others = monthly_project(), (_WEATHER, *_MARTS)
    return digest({name: text for name, text in files.items() if not name.startswith(others)})


def _version_of(*folders: str) -> str:
    files = monthly_project()
    return digest({name: text for name, text in files.items() if name.startswith(folders)})


@cache
def weather_models_version() -> str:
    return _version_of(_WEATHER)


@cache
def mart_models_version() -> str:
    return _version_of(*_MARTS)


def copy_project(folder: Path, files: ProjectFiles | None = None) -> None:
    for name, content in (files or monthly_project()).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
