"""The dbt project's files, and the private copies that dbt runs in."""

from functools import cache
from pathlib import Path

from flight_delays.digest import digest

DATABASE = "gold.duckdb"
MARTS_SELECTOR = "flight_delays.report"

_WEATHER = "models/weather/"
_MARTS = ("models/report/", "macros/report/", "tests/report/")


@cache
def _files() -> dict[str, bytes]:
    # A wheel carries the project beside this module; a checkout keeps it at the top.
    packaged = Path(__file__).with_name("dbt_project")
    root = packaged if packaged.exists() else Path(__file__).parents[2] / "dbt_project"
    files = [root / "dbt_project.yml", root / "profiles.yml"]
    files += [f for part in ("models", "macros", "tests") for f in (root / part).rglob("*.*")]
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in sorted(files)}


def project_version() -> str:
    return digest(_files())


def flight_models_version() -> str:
    """Without the weather's and the report's, so that a change there rebuilds no flights."""
    others = (_WEATHER, *_MARTS)
    return digest({name: text for name, text in _files().items() if not name.startswith(others)})


@cache
def weather_models_version() -> str:
    return digest({name: text for name, text in _files().items() if name.startswith(_WEATHER)})


@cache
def mart_models_version() -> str:
    return digest({name: text for name, text in _files().items() if name.startswith(_MARTS)})


def copy_project(folder: Path) -> None:
    for name, content in _files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
