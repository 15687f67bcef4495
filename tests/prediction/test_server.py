import socket

import pytest
import requests

from flight_delays import Predictor
from flight_delays.server.app import MAX_BODY_BYTES, MAX_FLIGHTS
from tests.support import served, train

FLIGHT = {"date": "2019-08-30", "carrier": "AA", "origin": "JFK", "dest": "ORD", "time": "06:00"}


@pytest.fixture
def url(copied):
    with served(copied, "--allow-host", "proxy.test") as address:
        yield address


def test_it_scores_refuses_and_follows_the_lake(url, copied):
    session = requests.Session()
    session.trust_env = False

    def post(*flights, **options):
        return session.post(f"{url}/predict", json={"flights": flights}, **options)

    assert url.startswith("http://127.0.0.1:")
    (expected,) = Predictor(copied.root).predict([FLIGHT | {"flight_number": 100}])
    assert post(FLIGHT | {"flight_number": 100}).json() == {
        "predictions": [expected | {"date": FLIGHT["date"]}]
    }
    described = session.get(f"{url}/openapi.json").json()["components"]["schemas"]
    assert set(described["Prediction"]["properties"]) == set(expected)

    for flights, message in (
        ([FLIGHT, FLIGHT | {"dest": "QQQ"}], "Row 2: 'QQQ' is not a known US airport"),
        ([{"date": "2019-08-30"}], "flights.0.carrier: Field required"),
        ([{}] * (MAX_FLIGHTS + 1), "flights"),
        ([], "at least 1 item"),
    ):
        reply = post(*flights)
        assert (reply.status_code, message in reply.json()["detail"]) == (422, True)
    assert post(FLIGHT, headers={"Host": "elsewhere.test"}).status_code == 400
    assert post(FLIGHT, headers={"Host": "proxy.test"}).status_code == 200
    with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as raw:
        head = f"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MAX_BODY_BYTES + 1}"
        raw.sendall(f"{head}\r\n\r\n".encode())
        assert b" 413 " in raw.recv(100)

    version = train(copied, test_from="2019-06")["version"]
    assert session.get(f"{url}/health").json()["planning"] == version != expected["model_version"]
