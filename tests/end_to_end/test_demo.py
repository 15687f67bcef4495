import json

import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from flight_contracts.contract import FEATURE_KEY
from flight_delays.home import Home
from flight_delays.models.split import SPLITS
from tests.support import query


@pytest.fixture(scope="module")
def demo(command, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("demo"))
    return home, command("demo", "--home", home.root).stdout


def test_it_prints_findings_scores_and_the_next_command(demo):
    home, printed = demo
    assert "Of 336,776 flights from New York in 2013, 2.5% were cancelled" in printed
    assert "2013-02-08, with 472 of 930" in printed
    assert "route_rate" in printed
    assert f"flight-delays ui --home {home.root}" in printed


def test_every_flight_is_in_gold_with_its_ids_and_instants(demo):
    assert query(
        demo[0],
        "select count(*), count_if(cancelled), count_if(diverted), count(sched_arr_utc), "
        "min(least(origin_airport_id, dest_airport_id, carrier_dot_id)) > 0 from fact_flight",
    ) == [(336_776, 8255, 1175, 336_776, True)]
    assert query(
        demo[0],
        "select carrier_dot_id, dep_utc::varchar, arr_utc::varchar from fact_flight "
        "where flight_date = '2013-01-01' and flight_number = 1545",
    ) == [(19977, "2013-01-01 10:17:00+00", "2013-01-01 14:30:00+00")]


def test_its_weather_is_loaded_without_the_absurd_wind(demo):
    assert query(
        demo[0],
        "select count(*), count(distinct airport_id), round(max(wind_speed_mps)), "
        "count(ceiling_m), count(thunder), count(flight_category) from fact_weather",
    ) == [(26_115, 3, 19, 0, 0, 26_115)]


def test_splits_are_whole_days_in_time_order(demo):
    spans = query(
        demo[0],
        "select split, min(flight_date), max(flight_date) from predictions "
        "where model = 'day_ahead' group by split order by 2",
    )
    assert tuple(name for name, _, _ in spans) == SPLITS
    assert all(spans[n][2] < spans[n + 1][1] for n in range(len(spans) - 1))


def test_scores_follow_from_the_predictions_and_beat_the_baseline(demo, command):
    scores = json.loads(command("evaluate", "--home", demo[0].root, "--format", "json").stdout)
    for row in scores:
        assert list(row) == ["model", "rows", "auc", "pr_auc", "brier", "ece"]
        tested = query(
            demo[0],
            "select f.dep_del15, probability from predictions join fact_flight f "
            f"using ({', '.join(FEATURE_KEY)}) "
            f"where split = 'test' and model = '{row['model']}'",
        )
        labels, probabilities = zip(*tested, strict=True)
        assert row["rows"] == len(tested)
        assert row["auc"] == pytest.approx(roc_auc_score(labels, probabilities))
        assert row["brier"] == pytest.approx(brier_score_loss(labels, probabilities))
    assert [row["model"] for row in scores] == ["planning", "day_ahead", "two_hour", "route_rate"]
    planning, day_ahead, two_hour, baseline = (row["auc"] for row in scores)
    assert baseline + 0.05 < planning < day_ahead < two_hour
    assert scores[2]["ece"] < 0.01


def test_the_command_that_it_suggests_scores_a_flight(demo, command):
    line = next(line for line in demo[1].splitlines() if "Score a flight" in line)
    printed = command(*line.partition("flight-delays ")[2].split()).stdout
    assert printed.startswith("B6 from JFK to MCO, 2014-03-14 at 19:30")
    assert "From the planning model." in printed


def test_real_months_stay_out_of_the_demos_home(demo, command, tmp_path):
    assert (
        "must not mix"
        in command("run", "--home", demo[0].root, "--source", tmp_path, code=1).stderr
    )
