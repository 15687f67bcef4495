import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from flight_delays.engines.embedded import open_embedded
from flight_delays.home import DATABASE_VARIABLE, Home
from flight_delays.lake.manifest import STEPS
from flight_delays.lake.writer import open_writer
from flight_delays.landing import download
from flight_delays.orchestration.dbt import run_dbt
from flight_delays.orchestration.resources import pyspark_session
from flight_delays.periods import days_in
from flight_delays.pipeline.request import Request
from flight_delays.pipeline.run import run_months
from flight_delays.settings import Settings
from tests import airline
from tests.bts_server import serve_bts
from tests.flights import write_archive
from tests.reports import as_reply
from tests.servers.postgres import serve_postgres
from tests.servers.storage import serve_azure, serve_s3
from tests.support import clean_environment, need, train

ROOT = Path(__file__).parents[1]
OUTSIDE = ("FLIGHT_DELAYS_", "AWS_", "AZURE_", "OPENSKY_")


@pytest.fixture(scope="session", autouse=True)
def no_outside_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(OUTSIDE)]:
            patch.delenv(name)
        patch.setenv("FLIGHT_DELAYS_HOME", str(tmp_path_factory.mktemp("default-home")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    need(folder.is_dir(), "copies of real BTS files, which are not part of this repository")
    return folder


@pytest.fixture(scope="session")
def java():
    need(shutil.which("java"), "Java 17 or newer")


@pytest.fixture(scope="session")
def chromium():
    return need(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium on PATH")


@pytest.fixture(scope="session")
def postgres():
    with serve_postgres() as server:
        yield server


@pytest.fixture
def live_database(postgres, monkeypatch):
    """An empty database, which the live path is pointed at."""
    monkeypatch.setenv(DATABASE_VARIABLE, url := postgres.new_database())
    return url


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with serve_s3(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture(scope="session")
def azure_server(tmp_path_factory):
    with serve_azure(tmp_path_factory.mktemp("azurite")) as server:
        yield server


def _signed_in(server, monkeypatch):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture
def s3(s3_server, monkeypatch):
    return _signed_in(s3_server, monkeypatch)


@pytest.fixture
def azure(azure_server, monkeypatch):
    return _signed_in(azure_server, monkeypatch)


@pytest.fixture(params=["s3", "azure"])
def storage(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def engine():
    with open_embedded(pyspark_session) as started:
        yield started


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def old(home):
    """A lake of format 1, which tests/lake/test_format.py describes."""
    with tarfile.open(ROOT / "tests" / "lake" / "format_1.tar.xz") as packed:
        packed.extractall(home.root, filter="data")
    return home


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    return tmp_path / "source"


@pytest.fixture
def bts(monkeypatch):
    monkeypatch.setattr(download, "RETRY_SECONDS", (0.01, 0.02))
    with serve_bts() as server:
        yield server


@pytest.fixture(scope="session")
def load(engine):
    """Runs the real pipeline without Dagster. Returns each month's failure, or None."""

    def run(
        home,
        source,
        periods,
        until="silver",
        force=False,
        steps=None,
        dbt=run_dbt,
        reload="guard",
        **settings,
    ):
        steps = steps or STEPS[: STEPS.index(until) + 1]
        chosen = Settings(source=str(source), **settings)
        request = Request(periods, steps, chosen, "test", force, reload, "weather" in settings)
        with open_writer(home) as lake:
            return {o.period: o.failure for o in run_months(lake, request, lambda: engine, dbt)}

    return run


@pytest.fixture(scope="session")
def command():
    """Runs `flight-delays` in a process of its own, and checks how it exits."""

    def run(*words, code=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "flight_delays", *map(str, words)],
            capture_output=True,
            text=True,
            env=clean_environment() | (env or {}),
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def trained(load, tmp_path_factory):
    """Six months of the made-up airline, with weather and models. Tests must not change it."""
    source, home = tmp_path_factory.mktemp("source"), Home(tmp_path_factory.mktemp("trained"))
    weather = tmp_path_factory.mktemp("weather") / "asos.csv"
    weather.write_text(as_reply(airline.reports(airline.MONTHS)))
    for period in airline.MONTHS:
        write_archive(source, period, airline.flights(days_in(period)))
    assert not any(load(home, source, airline.MONTHS, "features", weather=str(weather)).values())
    assert train(home)["not_trained"] is None
    return home


@pytest.fixture
def copied(trained, home):
    shutil.copytree(trained.root, home.root)
    return home
