import pytest

from flight_delays.landing import download
from flight_delays.weather import sources
from tests.iem_server import serve_iem


@pytest.fixture
def iem(monkeypatch):
    monkeypatch.setattr(download, "RETRY_SECONDS", (0.01, 0.02))
    monkeypatch.setattr(sources, "PAUSE_SECONDS", 0)
    with serve_iem() as server:
        yield server
