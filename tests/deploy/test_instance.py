import pytest

from flight_delays.errors import UserError
from flight_delays.orchestration.instance import DATABASE_VARIABLE
from flight_delays.orchestration.prepare import prepare
from flight_delays.pipeline.first_load import FIRST_MONTHS_VARIABLE


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("flights:s3cret@127.0.0.1:{}/postgres", "must look like"),
        ("postgresql+psycopg2://flights:s3cret@127.0.0.1:port/postgres", "must look like"),
        ("postgresql+psycopg2://flights:s3cret@127.0.0.1:{}/postgres", "authentication failed"),
    ],
)
def test_a_wrong_database_is_refused_and_not_shown(postgres, home, monkeypatch, url, said):
    monkeypatch.setenv(DATABASE_VARIABLE, url.format(postgres.port))
    with pytest.raises(UserError, match=said) as refusal:
        prepare(home)
    assert "s3cret" not in str(refusal.value)
    assert not home.root.exists()


@pytest.mark.parametrize("given", ["all", "-1"])
def test_a_wrong_number_of_first_months_stops_the_start(home, monkeypatch, given):
    monkeypatch.setenv(FIRST_MONTHS_VARIABLE, given)
    with pytest.raises(UserError, match="Give a number of months"):
        prepare(home)
