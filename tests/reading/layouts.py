"""Small files in each layout that people have, written from the same flights."""

import csv
import gzip
import io
import re
from datetime import date

from flight_contracts.contract import SOURCE_COLUMNS
from tests.flights import as_csv, as_zip, flight

FLIGHTS = [
    flight("2019-01-02", 5, number=1, delay=-8),
    flight("2019-01-12", 2350, "ORD", "HNL", "UA", number=2, delay=1030, minutes=540),
    flight("2019-01-13", 2400, "LAX", "ATL", "DL", number=3, cancelled=True),
    flight("2019-02-01", 1200, "PHX", "DEN", number=4, delay=15, minutes=100),
]
FILLED = [name for name in SOURCE_COLUMNS if any(name in row for row in FLIGHTS)]

OLD_ARCHIVE = {
    "Reporting_Airline": "UniqueCarrier",
    "DOT_ID_Reporting_Airline": "AirlineID",
    "IATA_CODE_Reporting_Airline": "Carrier",
    "Tail_Number": "TailNum",
    "Flight_Number_Reporting_Airline": "FlightNum",
}
FORM = {
    "DayofMonth": "DAY_OF_MONTH",
    "FlightDate": "FL_DATE",
    "Reporting_Airline": "OP_UNIQUE_CARRIER",
    "DOT_ID_Reporting_Airline": "OP_CARRIER_AIRLINE_ID",
    "IATA_CODE_Reporting_Airline": "OP_CARRIER",
    "Tail_Number": "TAIL_NUM",
    "Flight_Number_Reporting_Airline": "OP_CARRIER_FL_NUM",
    "OriginState": "ORIGIN_STATE_ABR",
    "DestState": "DEST_STATE_ABR",
}
FORM = {
    n: FORM.get(n) or re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", n).upper()
    for n in FILLED
}
OLD_FORM = FORM | {
    "Reporting_Airline": "UNIQUE_CARRIER",
    "DOT_ID_Reporting_Airline": "AIRLINE_ID",
    "IATA_CODE_Reporting_Airline": "CARRIER",
    "Flight_Number_Reporting_Airline": "FL_NUM",
}
LOWER = {name: spelt.lower() for name, spelt in FORM.items()}
DATE_PARTS = ("Year", "Month", "DayofMonth")


def write(names=None, dates="{:%Y-%m-%d}", number="{}", blank="", without=(), **dialect):
    def cell(row, name):
        text = str(row.get(name, ""))
        if name == "FlightDate":
            return dates.format(date.fromisoformat(text))
        if re.fullmatch(r"-?[0-9.]+", text) and number != "{}":
            return number(float(text))
        return text or blank

    columns = [name for name in FILLED if name not in without]
    text = io.StringIO()
    lines = [[(names or {}).get(n, n) for n in columns]] + [
        [cell(r, n) for n in columns] for r in FLIGHTS
    ]
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(lines)
    return text.getvalue()


PLAIN = write()
HEADER, *ROWS = PLAIN.splitlines(keepends=True)
EMPTY_CELLS = "," * (len(FILLED) - 1) + "\n"

LAYOUTS = {
    "old archive header": write(OLD_ARCHIVE, quoting=csv.QUOTE_ALL),
    "form": write(FORM),
    "form with times": write(FORM, "{0.month}/{0.day}/{0.year} 12:00:00 AM", without=DATE_PARTS),
    "old form": write(OLD_FORM),
    "no ids": write(without=[name for name in FILLED if "ID" in name]),
    "ids alone": write(
        without=["Origin", "Dest", "Reporting_Airline", "IATA_CODE_Reporting_Airline"]
    ),
    "date in parts": write(without=["FlightDate"]),
    "excel": write(FORM, "{0.month}/{0.day}/{0.year} 0:00", "{:g}".format, lineterminator="\r\n"),
    "british excel": write(dates="{:%d/%m/%Y}", without=DATE_PARTS),
    "german excel": "\ufeffsep=;\r\n"
    + write(LOWER, "{:%d.%m.%y}", lambda n: f"{n:.1f}".replace(".", ","), delimiter=";"),
    "thousands": write(number="{:,.0f}".format, without=["Year"]),
    "pandas": "".join(
        f"{n - 1 if n else ''},{line}\n"
        for n, line in enumerate(write(LOWER, "{:%Y-%m-%d 00:00:00}", str).splitlines())
    ),
    "r": write(blank="NA"),
    "month names": write(dates="{:%d-%b-%y}", without=DATE_PARTS),
    "tabs": write(delimiter="\t"),
    "title rows": f"On-time flights, 2019\n\n{EMPTY_CELLS}{PLAIN}",
    "blank rows": "".join([HEADER, "\n", ROWS[0], EMPTY_CELLS, "  \n", *ROWS[1:], "\n\n"]),
    "two files joined": "".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "spaces": write(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "case": PLAIN.replace("JFK,", "jfk,").replace(",AA,", ",aa,").replace(HEADER, HEADER.upper()),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip("\n"),
    "comma after rows only": HEADER + "".join(ROWS).replace("\n", ",\n"),
    "comma after header only": HEADER.replace("\n", ",\n") + "".join(ROWS),
}
FILES = {name: text.encode() for name, text in LAYOUTS.items()} | {
    "gzip": gzip.compress(PLAIN.encode()),
    "zip": as_zip(as_csv(FLIGHTS)),
}
