"""`make check-wheel` runs these, on the demo of a copy that it installed from a wheel."""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sklearn.metrics import brier_score_loss, roc_auc_score

from flight_contracts.contract import FEATURE_KEY
from flight_delays import Predictor
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.models.split import SPLITS
from tests.report_page import open_report, percent
from tests.support import query, served

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def demo(command, tmp_path_factory):
    if folder := os.environ.get("FINISHED_DEMO"):
        return Home(Path(folder, "home")), Path(folder, "printed.txt").read_text("utf-8")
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


def test_its_report_shows_departure_delay_and_the_models(demo, chromium):
    home, printed = demo
    assert home.report.as_uri() in printed
    with open_report(chromium, home.report.as_uri()) as report:
        assert report.cards()["Flights"] == "336,776"
        assert "All of this delay has no cause" in report.text("causes")
        report.view("weather")
        assert "The source has only departures" in report.text("categories")
        assert [row[:3] for row in report.table("categories")] == query(
            home,
            "select flight_category, format('{:.1f} min', avg(dep_delay)), "
            "quantile_disc(dep_delay, 0.9) || ' min' from fact_flight asof join fact_weather "
            "on origin_airport_id = airport_id and sched_dep_utc >= observed_utc "
            "where observed_utc >= sched_dep_utc - interval 90 minute group by 1 "
            "order by list_position(['VFR', 'MVFR', 'IFR', 'LIFR'], flight_category)",
        )

        report.view("model")
        aucs = query(home, "select format('{:.3f}', auc) from model_scores")
        assert [(auc,) for auc in report.cards().values()] == aucs
        assert len(report.table("scores-by-month")) == 3 * len(aucs)
        assert "evaluate --ablations" in report.text("groups")
        assert "flight-delays serve" in report.text("score-a-flight")
        report.choose(carrier=20409, **{"from": "2013-12"})
        curve = [row[2:] for row in report.table("reliability") if "Two hours" in row[0]]
        assert curve == [
            (percent(late), f"{flights:,}")
            for late, flights in query(
                home,
                "select avg(dep_del15), count(*) from predictions where model = 'two_hour' "
                "and period = '2013-12' and carrier_dot_id = 20409 "
                "group by floor(probability * 10) order by min(probability)",
            )
        ]
        assert "Not filtered by period or carrier." in report.text("scores")


def test_the_served_report_follows_the_ablations_and_scores_a_flight(demo, chromium):
    home = demo[0]
    scores = {"auc": 0.75, "auc_low": 0.74, "auc_high": 0.76, "against": None}
    less = {"auc": 0.7, "against": "two_hour", "change_low": -0.06, "change_high": -0.04}
    kept = home.ablations(read_manifest(home)["model"]["version"])
    kept.parent.mkdir()
    rows = [{"model": "two_hour"} | scores, {"model": "two_hour_without_state"} | scores | less]
    kept.write_text(json.dumps(rows))
    flight = {"date": "2014-03-14", "time": "19:30", "carrier": "B6", "origin": "JFK"}
    (expected,) = Predictor(home.root).predict([flight | {"dest": "MCO"}])
    with served(home) as url, open_report(chromium, f"{url}/") as report:
        report.view("model")
        assert report.table("groups") == [
            ("Without state", "Two hours ahead", "0.700", "−0.050", "−0.060", "−0.040")
        ]
        for dest, said in (
            ("QQQ", "'QQQ' is not a known US airport"),
            ("MCO", expected["reasons"][0]),
        ):
            for name, value in (flight | {"dest": dest}).items():
                report.page.fill(f"input[name={name}]", value)
            report.page.get_by_role("button", name="Score it").click()
            expect(report.page.get_by_role("status")).to_contain_text(said, timeout=30_000)
        assert percent(expected["probability"]) in report.text("score-a-flight")
        assert report.requests == [f"{url}/predict"] * 2
        # Chromium itself logs the refusal.
        assert ["422" in error for error in report.errors] == [True]
        report.requests.clear()
        report.errors.clear()
