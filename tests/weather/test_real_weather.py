"""Real replies of IEM's, against figures that were worked out without this code."""

import csv

import pytest

from flight_delays.periods import between
from tests.flights import flight, write_archive
from tests.report_page import build_marts, open_report, report_file
from tests.support import query


def test_rain_at_laguardia_adds_up_to_noaas_total(shared_data, load, home, source):
    months = between("2017-03", "2017-06")
    for period in months:
        write_archive(source, period, [flight(f"{period}-15", Origin="LGA", OriginAirportID=12953)])
    load(home, source, months, "gold", weather=str(shared_data / "weather"))

    with (shared_data / "weather" / "noaa_daily_LGA_2017.csv").open() as file:
        days = [day for day in csv.DictReader(file) if "20170330" <= day["DATE"] <= "20170601"]
    [(inches,)] = query(home, "select sum(precip_mm) / 25.4 from fact_weather")
    assert round(inches, 2) == round(sum(float(day["PRCP"]) for day in days), 2) == 12.18


@pytest.mark.heavy
def test_arrival_delay_at_jfk_by_flight_category(shared_data, load, home, chromium):
    flights = shared_data / "bts" / "resaved" / "delta_jfk_2019_11_to_2020_12.csv.gz"
    load(home, flights, between("2019-11", "2020-12"), "gold", weather=str(shared_data / "weather"))
    assert query(
        home,
        """
        select flight_category, round(avg(arr_delay), 1), count(*)
        from fact_flight asof join fact_weather
            on dest_airport_id = airport_id and sched_arr_utc >= observed_utc
        where dest = 'JFK' and arr_delay is not null and flight_category is not null
            and observed_utc >= sched_arr_utc - interval 90 minute
        group by all order by 2
        """,
    ) == [("VFR", -6.5, 17855), ("MVFR", -2.9, 1939), ("IFR", 0.0, 1260), ("LIFR", 1.9, 606)]

    build_marts(home)
    with open_report(chromium, report_file(home)) as report:
        report.view("weather")
        shown = [(row[0], row[1], row[6]) for row in report.table("categories")]
    assert shown == [
        ("VFR", "−6.5 min", "17,855"),
        ("MVFR", "−2.9 min", "1,939"),
        ("IFR", "0.0 min", "1,260"),
        ("LIFR", "1.9 min", "606"),
    ]
