"""One lake, its marts and its report, against SQL that uses no mart and no declared rate."""

import json
import random
import shutil
from datetime import date

import pytest

from flight_contracts.contract import SOURCE_COLUMNS
from flight_contracts.marts import MART_AIRPORT_HOUR, RATES, REPORT_MARTS
from flight_delays.checks.catalog import CHECKS
from flight_delays.checks.health import why_partial
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest, write_manifest
from flight_delays.orchestration.dbt import run_dbt
from flight_delays.periods import between
from flight_delays.pipeline.marts_plan import mart_failures, stale_marts
from flight_delays.report import chunks, cubes, write
from flight_delays.report.version import report_is_stale
from flight_delays.settings import Settings
from tests.flights import AIRPORTS, CARRIERS, flight, month_of_flights, write_archive
from tests.report_page import build_marts, open_report, percent, report_file, tenths
from tests.reports import as_reply, hourly, report
from tests.support import checks, fingerprints, query

MONTHS = ["2017-11", "2017-12", "2018-01", "2018-03"]
HOSTILE = "=<IMG SRC=X ONERROR=ALERT(1)></SCRIPT><A HREF=X>"
STRANGER = {"Reporting_Airline": HOSTILE, "DOT_ID_Reporting_Airline": ""}
NO_ARRIVAL = dict.fromkeys(("ArrDelay", "ArrTime", "ActualElapsedTime"), "")
ODD = {
    "2017-12": [
        flight("2017-12-31", 2300, "LAX", "DEN", number=901, delay=20, minutes=120),
        flight("2017-12-05", 2400, number=902),
        flight("2017-12-06", number=903, Diverted="1.00", **NO_ARRIVAL),
        flight("2017-12-07", number=904, cancelled=True, DepTime="0940", DepDelay="40.00"),
        flight("2017-12-08", number=905, cancelled=True, CRSDepTime=""),
    ],
    "2018-01": [
        flight("2018-01-01", 700, "GUM", "HNL", number=906, minutes=420),
        flight("2018-01-01", 5, "JFK", "ORD", number=907),
        flight("2018-01-09", number=908, **STRANGER),
    ],
}
FILTERS = {
    "all": ({}, "true"),
    "some": (
        {
            "from": "2017-12",
            "to": "2018-01",
            "carrier": CARRIERS["DL"],
            "airport": AIRPORTS["ORD"][0],
        },
        "f.period between '2017-12' and '2018-01' and carrier_code = 'DL' and {} = 'ORD'",
    ),
}
OUTCOMES = """
count(*), avg((arr_delay < 15)::int), count_if(arr_delay < 15) / count(*), avg(cancelled::int),
avg(diverted::int), avg(arr_delay)
"""
IN_WEATHER = """
fact_flight f asof join fact_weather
on dest_airport_id = airport_id and sched_arr_utc >= observed_utc
where observed_utc >= sched_arr_utc - interval 90 minute
"""


def skies():
    """Each station misses a report in five, so that some flights have none that is recent."""
    chance, spans = random.Random(1), (("2017-11-01", 93), ("2018-03-01", 31))
    rows = [row for code in ("JFK", "ORD") for span in spans for row in hourly(code, *span)]
    rows = [row for row in rows if chance.random() > 0.2 and "2018-01-01 0" not in row["valid"]]
    seen = [row | {"vsby": chance.choice(["10", "10", "10", "4", "2", "0.5"])} for row in rows]
    return [*seen, report("2018-01-01 04:51", vsby="0.25", wxcodes="SN")]


@pytest.fixture(scope="module")
def lake(load, tmp_path_factory):
    """2018-02 is missing, 2018-03 lacks its last days, and 2018-04 has failed twice."""
    folder = tmp_path_factory.mktemp("report")
    home = Home(folder / "home")
    for period in MONTHS:
        rows = [row for row in month_of_flights(period, 40) if row["FlightDate"] < "2018-03-20"]
        write_archive(folder, period, rows + ODD.get(period, []))
    (folder / "asos.csv").write_text(as_reply(skies()))
    assert not any(load(home, folder, MONTHS, "gold", weather=str(folder / "asos.csv")).values())
    for copies in (2, 3):
        write_archive(folder, "2018-04", [flight("2018-04-02", **STRANGER)] * copies)
        assert load(home, folder, ["2018-04"])["2018-04"]
    assert build_marts(home) == MONTHS
    return home


@pytest.fixture
def copy(lake, home):
    shutil.copytree(lake.root, home.root)
    return home


def outcomes(flights, *rest):
    *shares, delay = rest
    return (f"{flights:,}", *map(percent, shares), f"{tenths(delay)} min")


def unmarked(rows):
    return [(row[0].removesuffix(" †"), *row[1:]) for row in rows]


@pytest.mark.parametrize(("filters", "where"), FILTERS.values(), ids=FILTERS)
def test_the_filtered_figures_are_those_of_the_flights(lake, chromium, filters, where):
    def by(key, columns=OUTCOMES, where=where, rest="order by 1"):
        chosen = f"from silver_flights f where {where.format('origin')}"
        return query(lake, f"select {key}, {columns} {chosen} group by 1 {rest}")

    with open_report(chromium, report_file(lake)) as page:
        page.choose(**filters)
        assert page.page.locator(".js-plotly-plot").count() == 6
        assert tuple(page.cards().values()) == outcomes(*by("'all'")[0][1:])
        months = [(period, *outcomes(*rest), "yes") for period, *rest in by("period")]
        assert page.table("on-time-by-month") == page.table("cancelled-by-month") != []
        assert unmarked(page.table("on-time-by-month")) == months
        carriers = by("carrier_code", where=where.replace("carrier_code = 'DL'", "true"))
        assert {row[1:] for row in page.table("carriers")} == {outcomes(*r[1:]) for r in carriers}
        airports = {(row[0][:3], *row[1:]) for row in page.table("airports")}
        assert airports == {(r[0], *outcomes(*r[1:])) for r in by("dest" if filters else "origin")}

        late = "avg((arr_delay >= 15)::int)"
        order = f"order by count(arr_delay) >= {30 if filters else 60} desc, 2 desc, count(*) desc"
        worst = by("origin || ' → ' || dest", late, rest=f"{order} limit 12")
        assert [row[:2] for row in unmarked(page.table("routes"))] == [
            (route, percent(share)) for route, share in worst
        ]
        hours = by(
            "strftime(timezone(origin_time_zone, sched_dep_utc), '%A %H:00')",
            "count(*), avg((dep_delay >= 15)::int)",
            f"{where} and not cancelled",
        )
        assert set(page.table("hours")) == {
            (hour + " †" * (n < 30), str(n), percent(share)) for hour, n, share in hours
        }
        [(_, minutes, times, behind, causes)] = by(
            "'all'",
            "sum(carrier_delay), count_if(carrier_delay > 0), "
            "sum(arr_delay) filter (arr_delay > 0), sum(carrier_delay + nas_delay)",
        )
        first, *_, last = unmarked(page.table("causes"))
        share, each = percent(minutes / behind), tenths(minutes / times)
        assert first == ("Carrier", f"{minutes:,}", share, f"{times:,}", each)
        assert last[:3] == (
            "No cause given",
            f"{behind - causes:,}",
            percent((behind - causes) / behind),
        )

        page.view("weather")
        for panel, key in (("categories", "'all'"), ("weather-by-airport", "dest")):
            expected = query(
                lake,
                f"select flight_category, avg(arr_delay), quantile_disc(arr_delay, 0.9), {late}, "
                "avg(cancelled::int), count(*), count(arr_delay), "
                "count(distinct (dest, flight_date)) filter (arr_delay is not null) "
                f"from {IN_WEATHER} and {where.format('dest')} group by 1, {key} || ''",
            )
            assert {row[-7:] for row in page.table(panel)} == {
                (
                    f"{tenths(mean)} min",
                    f"{p90} min",
                    percent(a),
                    percent(b),
                    *(f"{n:,}" for n in ns),
                )
                for _, mean, p90, a, b, *ns in expected
            }
        assert [(row[0], row[3]) for row in page.table("weather-and-airspace")] == by(
            "period[:4]", "(sum(nas_delay) / 60 + 1e-9)::int::varchar"
        )
        worst_day = query(
            lake,
            "select day::varchar, code, count_if(cancelled or delay >= 15 or diverted) from ("
            "select origin code, timezone(origin_time_zone, sched_dep_utc)::date as day, "
            "cancelled, "
            "dep_delay delay, false diverted from silver_flights union all select dest, "
            "timezone(dest_time_zone, sched_arr_utc)::date, cancelled, arr_delay, diverted "
            "from silver_flights) where code = 'ORD' and day between "
            + ("'2017-12-01' and '2018-01-31'" if filters else "'2017-11-01' and '2018-03-31'")
            + " group by all order by 3 desc, 1 limit 1",
        )
        day, code, cancelled, others, *_ = unmarked(page.table("worst-days"))[0]
        assert [(day, code, int(cancelled) + int(others))] == worst_day


def test_a_day_of_only_cancelled_flights_counts_for_cancellations_alone(lake, chromium):
    [(flown, scheduled)] = query(
        lake,
        "select count(distinct flight_date) filter (not cancelled), count(distinct flight_date) "
        f"from {IN_WEATHER} and (dest, carrier_code, flight_category) = ('ORD', 'DL', 'VFR')",
    )
    assert flown < scheduled
    with open_report(chromium, report_file(lake)) as page:
        page.view("weather")
        page.choose(carrier=CARRIERS["DL"], airport=AIRPORTS["ORD"][0])
        assert f"completed on {flown} days" in page.page.inner_text("[data-card^=VFR]")
        cell = page.page.locator("#weather-by-airport td.number").first
        assert cell.inner_text().endswith(f"{flown} days")
        page.page.click("#weather-by-airport [data-key=cancelled]")
        page.settle()
        assert cell.inner_text().endswith(f"{scheduled} days")


def test_gaps_text_and_health_on_a_narrow_screen(lake, chromium):
    with open_report(chromium, report_file(lake), width=360) as page:
        line = page.page.eval_on_selector("#on-time-by-month .chart", "chart => chart.data[0].y")
        assert [value is None for value in line] == [False, False, False, True, False, True]
        assert HOSTILE[:12] in page.text("carriers")
        assert f"'{HOSTILE}" in [row["Carrier"] for row in page.csv("carriers")]
        assert page.page.locator("img, main a").count() == 0
        page.choose(airport=AIRPORTS["GUM"][0], to="2017-12")
        assert "No flight matches these filters" in page.text("cards")
        page.page.get_by_role("button", name="Reset").click()
        for view in ("performance", "weather", "model", "health"):
            page.view(view)
            assert page.page.evaluate("document.documentElement.scrollWidth") <= 360

        assert "2018-04 is overdue" in page.text("freshness")
        cells = page.page.eval_on_selector_all(
            "td[data-month]",
            "all => all.map((c) => [c.dataset.month, c.parentNode.dataset.check, c.className])",
        )
        never = {(p, check): "not_run" for p in between("2017-11", "2018-04") for check in CHECKS}
        stored = query(lake, "select period, check_name, status from check_results")
        shown = {(period, check): status for period, check, status in cells}
        assert shown == never | {(period, check): status for period, check, status in stored}
        assert len(set(shown.values())) == 5

        page.page.click("[data-check=rows_set_aside] [data-month='2018-04']")
        dialog = page.page.get_by_role("dialog")
        assert dialog.locator(".card strong").all_inner_texts() == ["3", "2"]
        assert [text[:11] for text in dialog.locator(".history p").all_inner_texts()] == [
            "2 of 3 rows",
            "1 of 2 rows",
        ]
        assert HOSTILE in dialog.locator("table").inner_text()
        assert dialog.locator("a").first.get_attribute("href") == "http://127.0.0.1:3000/runs/test"


def test_status_shows_the_same_grid_and_cells(lake, command):
    lines = [line.split() for line in command("status", "--home", lake.root).stdout.splitlines()]
    assert ["silver", "rows_set_aside", "..........++", "+.+X........"] in lines
    words = ["status", "--home", lake.root, "--month", "2018-04", "--check", "rows_set_aside"]
    assert "Earlier, failed: 1 of 2 rows" in command(*words).stdout
    cell = json.loads(command(*words, "--format", "json").stdout)["rows_set_aside"]
    assert (cell["status"], [r["rows_failed"] for r in cell["results"]]) == ("failed", [2, 1])


def test_the_airport_marts_have_every_local_hour_and_cross_months(lake):
    hours = "select period, count(*), count_if(outbound_flights + inbound_flights = 0) > 0"
    assert query(
        lake, f"{hours} from mart_airport_hour where airport_id = 12478 group by 1 order by 1"
    ) == [*zip(MONTHS, (721, 744, 744, 743), [True] * 4, strict=True)]
    assert query(
        lake,
        "select code, period, local_date, local_hour from mart_airport_hour join dim_airport "
        "using (airport_id) where code in ('DEN', 'HNL') and inbound_flights > 0 order by 1",
    ) == [("DEN", "2018-01", date(2018, 1, 1), 2), ("HNL", "2017-12", date(2017, 12, 31), 18)]
    assert query(
        lake, "select sum(outbound_flights), sum(dep_delay_minutes) from mart_airport_day"
    ) == query(lake, "select count(*), sum(dep_delay) filter (not cancelled) from fact_flight")
    # January's first flight leaves in the snow that was reported in December.
    assert query(lake, "select local_date from mart_airport_day where snow_hours > 0") == [
        (date(2017, 12, 31),)
    ]
    assert query(
        lake,
        "select flight_category from mart_weather_day where flight_date = '2018-01-01' "
        "and side = 'departure' and airport_id = 12478 and carrier_dot_id = 19805 and "
        "flight_category = 'LIFR'",
    ) == [("LIFR",)]


def test_an_airports_days_have_every_count_of_the_contract(lake):
    """The departure with no scheduled time is in no hour, and must still be in its day."""
    counts = [c.name for c in MART_AIRPORT_HOUR.columns if c.type == "long"]
    hours, days = (
        query(lake, f"select {', '.join(f'sum({name})' for name in counts)} from {mart}")[0]
        for mart in ("mart_airport_hour", "mart_airport_day")
    )
    assert all(hours)
    assert {
        n: day - hour for n, hour, day in zip(counts, hours, days, strict=True) if day != hour
    } == (
        dict.fromkeys(
            ("outbound_flights", "outbound_cancelled", "inbound_flights", "inbound_cancelled"), 1
        )
    )


def test_the_rates_sql_gives_btss_two_figures_for_april_2020(lake):
    april = "select 313382 arr_known_flights, 183006 arrivals, 9038 late_arrivals"
    rates = ", ".join(RATES[name].sql for name in ("on_time", "on_time_scheduled"))
    assert [*map(percent, *query(lake, f"select {rates} from ({april})"))] == ["95.1%", "55.5%"]


def test_a_change_redoes_only_its_neighbours_and_its_year(copy, monkeypatch):
    report_file(copy)
    manifest = read_manifest(copy)
    assert not report_is_stale(copy, manifest, Settings())
    assert build_marts(copy, dbt=None) == []
    manifest["months"]["2018-04"]["versions"]["gold"] = "new"
    assert stale_marts(manifest) == ["2018-03", "2018-04"]
    manifest["weather"]["2017-11"]["published"]["version"] = "new"
    assert stale_marts(manifest) == ["2017-11", "2017-12", "2018-03", "2018-04"]
    assert report_is_stale(copy, manifest, Settings())

    encoded, encode = [], chunks.encode
    monkeypatch.setattr(chunks, "encode", lambda *it: encoded.append(it[0].name) or encode(*it))
    manifest = read_manifest(copy)
    manifest["tables"]["mart_hour_of_week"]["files"]["2018-03"] *= 2
    write_manifest(copy, manifest)
    report_file(copy)
    assert sorted(encoded) == ["airport_hours", "hours"]


def test_a_report_that_would_be_too_large_folds_old_years_and_says_so(copy, chromium, monkeypatch):
    monkeypatch.setattr(write, "TARGET_BYTES", 0)
    monkeypatch.setattr(cubes, "EXACT_DELAY_ROWS", 0)
    copy.report.unlink(missing_ok=True)
    with open_report(chromium, report_file(copy)) as page:
        page.view("weather")
        extra = "Also includes, outside the period"
        assert extra not in page.csv("categories")[0]
        assert "includes" not in page.text("tabs")
        page.choose(**{"from": "2017-12"})
        assert "Includes Nov 2017" in page.text("categories")
        assert {row[extra] for row in page.csv("categories")} == {"Nov 2017"}
        assert page.text("tab-weather").endswith("against VFR; includes Nov 2017")
        assert "includes" not in page.text("tab-performance")
        [(flights, p90)] = query(
            copy,
            f"select count(*), quantile_disc(arr_delay, 0.9) from {IN_WEATHER} "
            "and flight_category = 'VFR'",
        )
        vfr = page.table("categories")[0]
        assert (vfr[5], vfr[2]) == (f"{flights:,}", f"≈ {p90 // 15 * 15 + 7} min")


@pytest.mark.heavy
def test_marts_that_do_not_add_up_hold_back_only_their_month(copy, command):
    def careless_dbt(project, selection):
        model = project / "models" / "report" / "mart_performance_month.sql"
        model.write_text(f"from ({model.read_text()}) where period != '2018-03' or flights > 9")
        return run_dbt(project, selection)

    names = [mart.name for mart in REPORT_MARTS]
    before, manifest = fingerprints(copy, names), read_manifest(copy)
    del manifest["marts"]["2017-12"], manifest["marts"]["2018-03"]
    write_manifest(copy, manifest)
    build_marts(copy, careless_dbt)
    assert [*mart_failures(read_manifest(copy))] == stale_marts(read_manifest(copy)) == ["2018-03"]
    assert checks(copy, "2018-03")["marts_add_up"]["status"] == "failed"
    # A month built alone has the rows that it had when built with its neighbours.
    assert fingerprints(copy, names) == before

    assert "marts for 2018-03 with dbt" in command("report", "--home", copy.root).stderr
    assert not report_is_stale(copy, read_manifest(copy), Settings())


def test_a_month_with_no_arrival_delays_is_not_counted_as_late(copy, load, source, chromium):
    with open_report(chromium, report_file(copy)) as report:
        before = report.cards()["On time, of scheduled"]
    columns = [name for name in SOURCE_COLUMNS if name not in NO_ARRIVAL]
    write_archive(source, "2018-06", month_of_flights("2018-06"), columns)
    assert not load(copy, source, ["2018-06"], "gold")["2018-06"]
    build_marts(copy)
    with open_report(chromium, report_file(copy)) as report:
        assert report.cards()["On time, of scheduled"] == before
        assert "300 flights of months with no arrival delays" in report.text("cards")


def test_a_refused_reload_does_not_change_why_a_month_is_partial(copy, load, source):
    before = read_manifest(copy)["months"]["2017-11"]["partial"]
    write_archive(source, "2017-11", [flight("2017-11-01")])
    assert load(copy, source, ["2017-11"])["2017-11"]
    refused = checks(copy, "2017-11")["month_complete"]
    month = read_manifest(copy)["months"]["2017-11"]
    assert why_partial(month, [refused]) == before != refused["message"]


def test_a_report_that_cannot_be_written_says_so_and_fails_the_command(copy, command):
    shutil.rmtree(copy.cache, ignore_errors=True)
    copy.report.unlink(missing_ok=True)
    copy.cache.mkdir()
    (copy.cache / "report").write_text("not a folder")
    done = command("report", "--home", copy.root, code=1)
    assert "The report could not be written" in done.stderr
    assert "The report is not up to date" in done.stdout
