"""Scoring with BTS's data alone."""

import csv
import io
import json
from datetime import date, time

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from flight_delays import Predictor, UserError
from flight_delays.prediction import schedule
from flight_delays.prediction.flights import parse_flights
from tests.flights import scheduled

CLEAN = """date,carrier,origin,dest,time,flight_number
2019-08-30,AA,JFK,ORD,06:00,100
2019-08-13,UA,ORD,DEN,21:15,
"""


@pytest.fixture(scope="module")
def predictor(trained):
    return Predictor(trained.root)


@pytest.fixture
def score(predictor, tmp_path):
    def run(text):
        (tmp_path / "flights.csv").write_text(text, "utf-8", newline="")
        return predictor.predict(tmp_path / "flights.csv")

    return run


def test_an_answer_has_a_chance_a_usual_rate_three_reasons_and_its_model(score):
    early, late = score(CLEAN)
    assert (early["date"], early["time"], early["flight_number"]) == (
        date(2019, 8, 30),
        "06:00",
        100,
    )
    assert 0 < early["probability"] < early["usual_rate"] < late["usual_rate"] < late["probability"]
    assert (early["model"], early["note"], len(set(early["reasons"]))) == ("planning", "", 3)
    assert "It leaves at 06:00, which lowers the chance." in early["reasons"]


def test_a_flight_scores_the_same_alone_as_in_a_crowd(predictor, score):
    crowd = "".join(f"2019-08-30,AA,JFK,ORD,06:{n:02},{n}\n" for n in range(60))
    alone = predictor.predict([next(csv.DictReader(io.StringIO(CLEAN)))])
    assert score(CLEAN + crowd)[:1] == alone


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeffMy trips\r\n\r\nDate;Airline;From;To;Local Time;Flight No\r\n"
        "30.08.2019; aa ;jfk;ord;6:00;AA 100\r\n;;;;;\r\n13.08.2019;ua;ord;den;21.15\r\n",
        "date\tcarrier\torigin\tdestination\tdeparture\tflight\n"
        "8/30/19\tAA\tKJFK\tKORD\t6am\t100.0\nAug 13, 2019\tUA\tORD\tDEN\t9:15 PM\tNA\n",
        "FL_DATE,OP_CARRIER,ORIGIN,DEST,DEP_TIME,CRS_DEP_TIME,OP_CARRIER_FL_NUM,\n"
        "20190830,AA,JFK,ORD,559,600,100,\n20190813,UA,ORD,DEN,2300,2115,,\n",
        "date,carrier,from,to,time,flight\n2019-08-30,AA,JFK,ORD,6.00,100\n2019-08-13,UA,ORD,DEN,2115",
        "carrier,origin,dest,scheduled_departure,number\n"
        "AA,JFK,ORD,2019-08-30T06:00:00,100\nUA,ORD,DEN,2019-08-13 21:15,\n",
    ],
)
def test_a_file_as_people_type_it_scores_as_a_clean_one(score, typed):
    assert score(typed) == score(CLEAN)


def test_parquet_and_a_data_frame_score_as_csv(predictor, score, tmp_path):
    columns = {"date": [date(2019, 8, 30), date(2019, 8, 13)], "carrier": ["AA", "UA"]}
    columns |= {"origin": ["JFK", "ORD"], "dest": ["ORD", "DEN"], "flight_number": [100, None]}
    pq.write_table(pa.table(columns | {"time": [time(6), time(21, 15)]}), tmp_path / "day.parquet")
    assert predictor.predict(tmp_path / "day.parquet") == score(CLEAN)
    assert predictor.predict(pd.read_csv(io.StringIO(CLEAN), parse_dates=["date"])) == score(CLEAN)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2019-08-30,AA,QQQ,ORD,06:00", "Row 5 of flights.csv: 'QQQ' is not a known US airport"),
        ("2019-08-30,AA,JFK,LHR,06:00", "'LHR' is not a known US airport"),
        ("2019-08-30,American,JFK,ORD,06:00", "'American' is not a known carrier"),
        ("2019-08-30,AAL,JFK,ORD,06:00", "'AAL' is not a known carrier"),
        ("2019-08-30,AA,JFK,JFK,06:00", "are both JFK"),
        ("2019-02-30,AA,JFK,ORD,06:00", "Row 5 of flights.csv: '2019-02-30' is not a date"),
        ("2919-08-30,AA,JFK,ORD,06:00", "is not a date"),
        ("03/04/2019,AA,JFK,ORD,06:00", "could be 2019-03-04 or 2019-04-03"),
        ("2019-08-30,AA,JFK,ORD,9", "'9' is not a clear local time"),
        ("2019-08-30,AA,JFK,ORD,06:75", "is not a clear local time"),
        ("2019-08-30,AA,JFK,ORD,2019-08-30T06:00Z", "is not a clear local time"),
        ("2019-08-30,AA,JFK,ORD,2019-08-29 06:00", "two dates"),
        ("2019-08-30,AA,JFK,ORD,06:00,UA1", "is not a flight number of AA"),
        ("2019-08-30,AA,JFK,ORD,06:00,1,2", "has 7 fields"),
        ('2019-08-30,AA,"JFK,ORD,06:00', "is not CSV"),
    ],
)
def test_a_bad_row_is_named(score, row, message):
    with pytest.raises(UserError, match=message):
        score(f"{CLEAN}\n{row}\n")


def test_a_bad_file_is_refused(score, monkeypatch):
    monkeypatch.setattr(schedule, "MAX_FLIGHTS", 1)
    for text, message in {
        "": "with a header of date, carrier",
        "date,carrier,origin,dest\n": "no column for time",
        "date,carrier,origin,dest,time\n": "has no flights",
        "PAR1": "not valid Parquet",
        CLEAN: "over the limit of 1 flights",
    }.items():
        with pytest.raises(UserError, match=message):
            score(text)


def test_a_new_route_and_old_history_get_an_answer_that_says_so(score):
    route, airport = score(
        "date,carrier,origin,dest,time\n2030-01-04,DL,JFK,LAX,9:00\n2019-08-30,DL,SEA,LAX,9:00"
    )
    assert route["note"].startswith(
        "The history ends in 2019-06. The lake has few or no flights on"
    )
    assert "few or no flights from SEA" in airport["note"]
    assert min(route["probability"], airport["probability"]) > 0


@pytest.mark.parametrize(
    ("day", "hhmm"), [("2019-03-10", 230), ("2019-11-03", 130), ("2019-05-31", 2400)]
)
def test_instants_follow_silvers_rules(day, hhmm):
    flight = {"date": day, "carrier": "AA", "origin": "DEN", "dest": "ORD", "time": hhmm}
    (parsed,) = parse_flights(schedule.from_records([flight]), {}, {})
    assert parsed.sched_dep == scheduled(day, hhmm, "DEN")


def test_the_command_gives_what_python_does(trained, command, score, tmp_path):
    expected = score(CLEAN)
    printed = command("predict", tmp_path / "flights.csv", "--home", trained.root).stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [(float(row["probability"]), row["reason_3"]) for row in rows] == [
        (row["probability"], row["reasons"][2]) for row in expected
    ]
    one = "--date 2019-08-30 --carrier AA --origin JFK --dest ORD --time 06:00 --flight 100"
    printed = command("predict", *one.split(), "--format", "json", "--home", trained.root).stdout
    assert json.loads(printed) == [expected[0] | {"date": "2019-08-30"}]
