"""Made-up flights in BTS's layout. Their clocks are worked out here with zoneinfo alone."""

import csv
import io
import random
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from flight_contracts.contract import BRONZE_COLUMNS, SOURCE_COLUMNS
from flight_delays.landing.sources import archive_names
from flight_delays.periods import days_in

AIRPORTS = {
    "JFK": (12478, "NY", "America/New_York"),
    "ATL": (10397, "GA", "America/New_York"),
    "ORD": (13930, "IL", "America/Chicago"),
    "DEN": (11292, "CO", "America/Denver"),
    "PHX": (14107, "AZ", "America/Phoenix"),
    "LAX": (12892, "CA", "America/Los_Angeles"),
    "HNL": (12173, "HI", "Pacific/Honolulu"),
    "GUM": (12016, "TT", "Pacific/Guam"),
    "IND": (12339, "IN", "America/Indiana/Indianapolis"),
}
CARRIERS = {"AA": 19805, "DL": 19790, "UA": 19977}
MARKETING_LAYOUT = tuple(BRONZE_COLUMNS)


def scheduled(day, hhmm, airport):
    wall = datetime.combine(date.fromisoformat(day), time()) + timedelta(
        hours=hhmm // 100, minutes=hhmm % 100
    )
    return wall.replace(tzinfo=ZoneInfo(AIRPORTS[airport][2])).astimezone(UTC)


def clock(instant, minutes, airport):
    local = (instant + timedelta(minutes=minutes)).astimezone(ZoneInfo(AIRPORTS[airport][2]))
    return local.strftime("%H%M").replace("0000", "2400")


def flight(
    day="2019-01-15",
    at=900,
    origin="JFK",
    dest="LAX",
    carrier="AA",
    number=1,
    delay=0,
    minutes=360,
    cancelled=False,
    **columns,
):
    """A row that agrees with itself, until `columns` overrides part of it."""
    leaves = scheduled(day, at, origin)
    year, month, day_of_month = (str(int(part)) for part in day.split("-"))
    row = {
        "Year": year,
        "Month": month,
        "DayofMonth": day_of_month,
        "FlightDate": day,
        "Reporting_Airline": carrier,
        "IATA_CODE_Reporting_Airline": carrier,
        "DOT_ID_Reporting_Airline": CARRIERS[carrier],
        "Flight_Number_Reporting_Airline": number,
        "CRSDepTime": f"{at:04}",
        "CRSArrTime": clock(leaves, minutes, dest),
        "CRSElapsedTime": f"{minutes}.00",
        "Cancelled": f"{cancelled:.2f}",
        "CancellationCode": "B" if cancelled else "",
        "Diverted": "0.00",
        "Distance": "2475.00",
    }
    for side, code in (("Origin", origin), ("Dest", dest)):
        id_, state, _ = AIRPORTS[code]
        row |= {side: code, f"{side}AirportID": id_, f"{side}State": state}
        row[f"{side}CityName"] = f"{code} City, {state}"
    if not cancelled:
        row |= {
            "Tail_Number": "N100AA",
            "DepTime": clock(leaves, delay, origin),
            "DepDelay": f"{delay}.00",
            "TaxiOut": "12.00",
            "WheelsOff": clock(leaves, delay + 12, origin),
            "WheelsOn": clock(leaves, delay + minutes - 5, dest),
            "TaxiIn": "5.00",
            "ArrTime": clock(leaves, delay + minutes, dest),
            "ArrDelay": f"{delay}.00",
            "ActualElapsedTime": f"{minutes}.00",
            "AirTime": f"{minutes - 17}.00",
        }
        if delay >= 15 and day >= "2003-06":
            row |= dict.fromkeys(("WeatherDelay", "SecurityDelay", "LateAircraftDelay"), "0.00")
            row |= {"CarrierDelay": f"{delay - 5}.00", "NASDelay": "5.00"}
    return row | columns


def sold_by(carrier, number=1):
    return {
        "Marketing_Airline_Network": carrier,
        "DOT_ID_Marketing_Airline": CARRIERS[carrier],
        "Flight_Number_Marketing_Airline": number,
    }


def month_of_flights(period, per_day=10, seed=0):
    """Evening flights and flights from ORD are late more often, so there is something to learn."""
    chance = random.Random(f"{period} {seed}")
    rows = []
    for day in days_in(period):
        for number in range(1, per_day + 1):
            origin, dest = chance.sample(["JFK", "ATL", "ORD", "PHX", "LAX"], 2)
            hour = chance.randrange(6, 23)
            late = chance.random() < 0.05 + 0.5 * (hour >= 17) + 0.3 * (origin == "ORD")
            delay = chance.randrange(15, 200) if late else chance.randrange(-10, 15)
            carrier = chance.choice(sorted(CARRIERS))
            at, cancelled = hour * 100 + chance.randrange(60), chance.random() < 0.03
            rows.append(flight(str(day), at, origin, dest, carrier, number, delay, 200, cancelled))
    return rows


def as_csv(rows, columns=tuple(SOURCE_COLUMNS)):
    """As BTS writes it, with a trailing comma."""
    text = io.StringIO()
    lines = [[*columns, ""], *([*(row.get(name, "") for name in columns), ""] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def as_zip(content, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zipped:
        zipped.writestr(zipfile.ZipInfo("flights.csv"), content, compression)
        zipped.writestr(zipfile.ZipInfo("readme.html"), "<html>Fields</html>")
    return packed.getvalue()


def write_archive(folder, period, rows=None, columns=tuple(SOURCE_COLUMNS), content=None):
    rows = month_of_flights(period) if rows is None else rows
    archive = folder / archive_names(period)[0]
    archive.write_bytes(as_zip(as_csv(rows, columns) if content is None else content))
    return archive
