"""Which folder may import which."""

import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

# Each imports only from the lines above its own.
ORDER = """
    flight_contracts digest errors garbage waiting
    periods storage reference
    home
    settings extras lake reading
    checks engines
    landing alerts
    bronze silver gold features
    weather models
    pipeline
    prediction report
    live
    server orchestration
    cli
"""
LEVELS = {name: n for n, line in enumerate(ORDER.splitlines()) for name in line.split()}


def part(module):
    return module.removeprefix("flight_delays.").partition(".")[0]


def imports():
    """Pairs of a folder and what it imports, late imports included."""
    for base, package in ((ROOT, "flight_delays"), (ROOT / "shared", "flight_contracts")):
        for file in (base / package).rglob("*.py"):
            own = part(".".join(file.relative_to(base).with_suffix("").parts))
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import | ast.ImportFrom) and not own.startswith("__"):
                    start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    yield from ((own, part(start + alias.name)) for alias in node.names)


def test_imports_go_one_way_and_only_orchestration_has_dagster():
    pairs = {(own, other) for own, other in imports() if own != other}
    assert {own for own, _ in pairs} == set(LEVELS)
    assert {(own, other) for own, other in pairs if LEVELS.get(other, 0) >= LEVELS[own]} == set()
    assert {own for own, other in pairs if other.startswith("dagster")} == {"orchestration"}


def test_light_commands_import_no_engine():
    script = (
        "import sys, flight_delays.cli.run, flight_delays.cli.sql, flight_delays.cli.status\n"
        "print({'dagster', 'pyspark', 'deltalake', 'lightgbm', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
