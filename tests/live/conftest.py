import pytest

from flight_delays.live.database import open_database


@pytest.fixture
def db(live_database):
    with open_database() as connection:
        yield connection
