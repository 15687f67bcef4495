import pytest

from flight_contracts.contract import SOURCE_COLUMNS
from flight_delays.settings import Thresholds
from tests.flights import write_archive
from tests.support import records


@pytest.fixture
def silver(load, home, source):
    """Loads rows of one month, however many are set aside, and returns silver by flight number."""

    def run(*rows, columns=tuple(SOURCE_COLUMNS)):
        period = rows[0]["FlightDate"][:7]
        write_archive(source, period, rows, columns)
        assert load(home, source, [period], checks=Thresholds(max_rejected_share=1)) == {
            period: None
        }
        return records(
            home, f"from silver_flights where period = '{period}' order by flight_number"
        )

    return run
