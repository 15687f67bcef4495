"""One lake with made-up weather, and copies of it to reload."""

import json
import shutil
from types import SimpleNamespace

import dagster as dg
import pytest

from flight_contracts.weather import WEATHER_TABLES
from flight_delays.cli.status import read_status
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.orchestration.dbt import run_dbt
from flight_delays.pipeline import weather as pipeline
from flight_delays.pipeline.watch import find_news
from flight_delays.pipeline.weather_plan import weather_version
from flight_delays.settings import Settings
from tests.flights import flight, write_archive
from tests.reports import as_reply, hourly, report
from tests.support import checks, fingerprints, query, records

MONTHS = ["2019-01", "2019-02", "2019-03"]
WEATHER = [table.name for table in WEATHER_TABLES]

SKIES = [
    ({"vsby": "6.00", "skyc1": "OVC", "skyl1": "3100"}, "VFR"),
    ({"skyc1": "SCT", "skyl1": "200", "skyl2": "300"}, "VFR"),
    ({"vsby": "5.00"}, "MVFR"),
    ({"skyc1": "FEW", "skyl1": "400", "skyc2": "BKN", "skyl2": "3000"}, "MVFR"),
    ({"vsby": "3.00", "skyc1": "OVC", "skyl1": "1000"}, "MVFR"),
    ({"vsby": "1.00", "skyc1": "OVC", "skyl1": "500"}, "IFR"),
    ({"vsby": "0.75"}, "LIFR"),
    ({"skyc1": "VV ", "skyl1": "400"}, "LIFR"),
    ({"vsby": "M"}, None),
]
CODES = {
    "M": (False, False, False),
    "VCTS -RA BR": (True, False, False),
    "-RASN FZFG": (False, True, True),
    "BLSN VCFG": (False, False, False),
    "#NAME?": (None, None, None),
}
# One hour's rain, on both sides of the midnight that ends January in New York.
RAIN = {"04:51": "0.10", "04:57": "0.02", "05:20": "0.05", "05:51": "0.06", "06:51": "T"}
REPORTS = [
    *hourly("PHNL", "2018-12-31", 62),
    *(report(f"2019-01-02 {n:02}:51", **sky) for n, (sky, _) in enumerate(SKIES)),
    *(report(f"2019-01-03 {n:02}:51", wxcodes=codes) for n, codes in enumerate(CODES)),
    *(report(f"2019-02-01 {clock}", p01i=inches) for clock, inches in RAIN.items()),
    report("2019-01-04 12:51", tmpf="14.00", gust="36.00", alti="29.92", skyc1="BKN", skyl1="1000"),
    report("2019-01-05 12:51", sknt="911.00", tmpf="warm", skyc1="grey"),
    report("2019-01-06 12:51", tmpf="41.00"),
    report("2019-01-06 12:51", tmpf="59.00", remarks="COR"),
    report("2019-01-06 12:55", remarks="MADISHF", p01i="0.50"),
    report(station="ORD"),
]


@pytest.fixture(scope="module")
def loaded(load, tmp_path_factory):
    root = tmp_path_factory.mktemp("loaded")
    lake = SimpleNamespace(home=Home(root / "home"), source=root / "source", builds=[])
    lake.source.mkdir()
    for period in MONTHS:
        write_archive(lake.source, period, [flight(f"{period}-15", dest="HNL")])
    lake.weather = root / "asos.csv"
    lake.weather.write_text(as_reply(REPORTS))

    def dbt(project, selection):
        """It doubles March's weather."""
        lake.builds.append(selection)
        model = project / "models" / "weather" / "fact_weather.sql"
        facts = f"from ({model.read_text()})"
        model.write_text(f"{facts} union all {facts} where period = '2019-03'")
        return run_dbt(project, selection)

    load(lake.home, lake.source, MONTHS, "gold", dbt=dbt, weather=str(lake.weather))
    return lake


@pytest.fixture
def reload(loaded, load, home, tmp_path):
    """Loads January's weather again, in a copy of the lake, from a location or from rows."""
    shutil.copytree(loaded.home.root, home.root)

    def run(weather, **options):
        if not isinstance(weather, str):
            (tmp_path / "new.csv").write_text(as_reply(weather))
            weather = str(tmp_path / "new.csv")
        options = {"until": "gold", "dbt": None} | options
        assert load(home, loaded.source, ["2019-01"], weather=weather, **options) == {
            "2019-01": None
        }
        return {n: c for n, c in checks(home, "2019-01").items() if c["status"] == "failed"}

    return run


def on(loaded, day, columns):
    where = f"station = 'JFK' and observed_utc::date = '{day}'"
    return query(
        loaded.home, f"select {columns} from fact_weather where {where} order by observed_utc"
    )


def test_flights_and_weather_share_one_run_of_dbt(loaded):
    assert len(loaded.builds) == 1
    assert checks(loaded.home, "2019-01").keys() >= {"row_counts_equal", "weather_gold"}


def test_units_are_metric(loaded):
    names = "temp_c, wind_speed_mps, wind_gust_mps, visibility_m, ceiling_m, altimeter_hpa"
    assert on(loaded, "2019-01-04", f"airport_id, {names}") == [
        (12478, -10, 5.144, 18.52, 16093.44, 304.8, 1013.208)
    ]


def test_categories_and_codes(loaded):
    assert on(loaded, "2019-01-02", "flight_category") == [(name,) for _, name in SKIES]
    assert on(loaded, "2019-01-03", "thunder, snow, fog") == list(CODES.values())


def test_rain_is_counted_once_across_the_end_of_a_local_month(loaded):
    assert on(loaded, "2019-02-01", "period, precip_hour_mm, precip_mm, precip_trace") == [
        ("2019-01", 2.54, 2.54, False),
        ("2019-01", 0.508, 0.508, False),
        ("2019-02", 1.27, 0.762, False),
        ("2019-02", 1.524, 0.254, False),
        ("2019-02", 0, 0, True),
    ]


def test_implausible_values_are_null_and_counted(loaded):
    assert on(loaded, "2019-01-05", "temp_c, wind_speed_mps, visibility_m") == [
        (None, None, 16093.44)
    ]
    found = checks(loaded.home, "2019-01")["weather_plausible"]
    assert (found["status"], found["rows_failed"]) == ("warned", 2)
    assert "tmpf = WARM, sknt = 911.00, skyc1 = GREY" in found["sample_rows"]


def test_every_bronze_row_is_accounted_for(loaded):
    january = "where period = '2019-01' group by all order by all"
    assert on(loaded, "2019-01-06", "temp_c") == [(15,)]
    assert query(loaded.home, f"select reason, count(*) from silver_weather_rejects {january}") == [
        ("five_minute", 1),
        ("other_month", 24 + 3),
        ("repeated", 1),
    ]
    assert query(loaded.home, f"select station, count(*) from fact_weather {january}") == [
        ("JFK", 19),
        ("PHNL", 31 * 24),
    ]
    assert query(loaded.home, f"select count(*) from bronze_weather {january}") == [(29 + 763,)]


def test_an_airport_with_gaps_is_named(loaded):
    found = checks(loaded.home, "2019-02")["weather_coverage"]
    assert found["status"] == "warned"
    assert json.loads(found["sample_rows"]) == [{"airport": "JFK", "days_with_reports": 1}]


def test_the_same_reports_or_no_reports_change_nothing(loaded, reload, home):
    for weather in (str(loaded.weather), "none", REPORTS, []):
        assert reload(weather) == {}
        tables = read_manifest(home)["tables"]
        assert tables["fact_weather"] == read_manifest(loaded.home)["tables"]["fact_weather"]


def test_a_faulty_reload_leaves_the_last_good_weather(loaded, reload, home, monkeypatch):
    local_times = [row | {"valid": row["valid"][:11] + "03:51"} for row in REPORTS]
    assert "weather_times_agree" in reload(local_times)
    assert "--append" in reload([report()])["weather_no_loss"]["message"]
    assert list(reload(str(home.root / "unmounted"))) == ["weather_fetched"]
    load_bronze = pipeline.load_bronze
    monkeypatch.setattr(
        pipeline, "load_bronze", lambda engine, files, *rest: load_bronze(engine, files * 2, *rest)
    )
    assert list(reload([*REPORTS, report()])) == ["weather_rows_accounted"]

    assert fingerprints(home, WEATHER) == fingerprints(loaded.home, WEATHER)
    versions = [weather_version(read_manifest(h), "2019-01") for h in (home, loaded.home)]
    assert versions[0] == versions[1] is not None
    news = find_news(home, Settings(source=str(loaded.source), weather=str(loaded.weather)), "")
    assert list(news.validators) == ["2019-01", "2019-03"]


def test_a_fault_in_dbt_holds_back_one_months_weather_and_no_flights(loaded):
    failed = "select period, check_name from check_results where status = 'failed'"
    assert query(loaded.home, failed) == [("2019-03", "weather_gold")]
    assert query(loaded.home, "select max(period) from bronze_weather") == [("2019-02",)]
    assert query(loaded.home, "select count(*) from fact_flight") == [(3,)]
    assert weather_version(read_manifest(loaded.home), "2019-03") is None


def test_a_server_that_failed_is_asked_again_and_then_no_more(loaded, reload, home, iem):
    iem.reports, iem.faults = hourly("JFK", "2018-12-31", 34), [503] * 3
    assert "HTTP 503" in reload(iem.url, reload="append")["weather_fetched"]["message"]
    assert reload(iem.url, reload="append", dbt=run_dbt) == {}
    assert reload(iem.url) == {}
    assert [query["station"] for query in iem.requests] == [["KJFK", "PHNL"]] * 4
    assert records(
        home,
        "select count(*) as reports, min(temp_c) as coldest from fact_weather "
        "where period = '2019-01'",
    ) == [{"reports": 2 * 31 * 24 + 1, "coldest": 10}]
    versions = [weather_version(read_manifest(h), "2019-01") for h in (home, loaded.home)]
    assert versions[0] != versions[1]
    # With no dbt to call, --replace gets as far as gold without the server or the guard.
    assert list(reload(iem.url, reload="replace")) == ["weather_gold"]
    assert len(iem.requests) == 4


def test_the_command_reports_failed_weather_and_succeeds(loaded, command, home, tmp_path):
    shutil.copytree(loaded.home.root, home.root)
    run = ["run", "--home", home.root, "--source", loaded.source, "--to", "2019-02"]
    run += ["--until", "gold", "--weather"]
    assert "does not exist" in command(*run, tmp_path / "nowhere", code=1).stderr
    assert command(*run, loaded.weather).stdout.startswith("Nothing to do.")

    (tmp_path / "few").mkdir()
    (tmp_path / "few" / "one.csv").write_text(as_reply([report()]))
    (tmp_path / "few" / "cut.csv").write_text(as_reply([report()])[:-40])
    said = command(*run, tmp_path / "few").stdout
    assert "Weather failed for 2019-01: This reload would drop" in said
    assert "Weather not read: Line 2 of cut.csv" in said
    assert checks(home, "2019-01")["weather_files_read"]["status"] == "warned"
    january = read_status(home)["months"][0]
    assert (january["weather"]["state"], january["weather"]["reports"]) == ("failed", 763)
    assert (january["steps"]["gold"], january["failure"]) == ("ok", None)
    with dg.DagsterInstance.from_config(str(home.dagster)) as instance:
        assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.SUCCESS]
        assert instance.get_materialized_partitions(dg.AssetKey("fact_weather")) == {"2019-02"}
        key = dg.AssetCheckKey(dg.AssetKey("fact_weather"), "weather_no_loss")
        result = instance.get_latest_asset_check_evaluation_record(key).evaluation
    assert (result.partition, result.passed) == ("2019-01", False)
