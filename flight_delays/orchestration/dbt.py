"""dbt, through dagster-dbt: its manifest for the graph, and its runs in a private copy.

Where no project's files are given, the monthly project is meant.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dagster_dbt import DbtCliResource
from dagster_dbt.core.dbt_cli_invocation import DbtCliInvocation
from packaging.version import Version
from platformdirs import user_cache_path

from flight_delays.digest import digest
from flight_delays.errors import UserError
from flight_delays.gold import dbt_main
from flight_delays.gold.project import ProjectFiles, copy_project, monthly_project

_PARSE_CACHE = "partial_parse.msgpack"
_BUILD = ["build", "--exclude-resource-type", "unit_test"]


class _InstalledDbt(DbtCliResource):
    @property
    def _cli_version(self) -> Version:
        """dagster-dbt would run `dbt --version`, which takes seconds and asks PyPI for news."""
        return Version(version("dbt-core"))

    def _initialize_dbt_core_adapter(self, args: Sequence[str]) -> Any:
        """It would take a second to load the project here too, for metadata that we do not use."""


def invoke(project: Path, arguments: Sequence[str]) -> DbtCliInvocation:
    """Runs dbt to its end. A failed test is a result, and raises nothing."""
    dbt = _InstalledDbt(
        project_dir=str(project),
        profiles_dir=str(project),
        dbt_executable=sys.executable,
        global_config_flags=["-m", dbt_main.__name__, "--quiet", "--log-level-file", "none"],
    )
    return dbt.cli(list(arguments), target_path=project / "target", raise_on_error=False).wait()


def parsed_project(files: ProjectFiles | None = None) -> Path:
    """A folder with dbt's manifest and parse cache, made once for each version of the project."""
    name = digest(digest(files or monthly_project()), version("dbt-core"), version("dbt-duckdb"))
    parsed = user_cache_path("flight-delays", ensure_exists=True) / f"dbt-{name}"
    if not parsed.exists():
        with tempfile.TemporaryDirectory(dir=parsed.parent) as draft:
            copy_project(Path(draft), files)
            run = invoke(Path(draft), ["parse"])
            if error := run.get_error():
                raise UserError(f"dbt could not parse its project: {error}")
            # Another process may have got there first, with the same result.
            with suppress(OSError):
                run.target_path.rename(parsed)
    return parsed


def _results(
    project: Path, arguments: Sequence[str], artifact: str, files: ProjectFiles | None
) -> Sequence[Mapping[str, Any]]:
    (project / "target").mkdir()
    shutil.copy(parsed_project(files) / _PARSE_CACHE, project / "target")
    run = invoke(project, arguments)
    if not (run.target_path / artifact).exists():
        raise UserError(f"dbt did not run: {run.get_error()}")
    results: list[dict[str, Any]] = json.loads((run.target_path / artifact).read_bytes())["results"]
    return results


def run_dbt(
    project: Path, selection: Sequence[str], files: ProjectFiles | None = None
) -> Sequence[Mapping[str, Any]]:
    return _results(project, [*_BUILD, *selection], "run_results.json", files)


def source_freshness(project: Path, files: ProjectFiles) -> Sequence[Mapping[str, Any]]:
    return _results(project, ["source", "freshness"], "sources.json", files)
