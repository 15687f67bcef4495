from datetime import date

import pytest

from flight_delays.errors import CheckError
from flight_delays.reading.dates import DateCells, resolve_dates


def resolve(*rows):
    cells = [DateCells(*row) if isinstance(row, tuple) else DateCells(row) for row in rows]
    return [str(day) for day in resolve_dates(cells, "f.csv").values()]


@pytest.mark.parametrize(
    "text",
    [
        *("2019-03-04", "2019/3/4", "2019-03-04T00:00:00Z", "20190304", "43528", "04.03.19"),
        *("3/4/2019 12:00:00 AM", "4 March 2019", "04-Mar-19", "Mar 4, 2019"),
    ],
)
def test_spellings_that_settle_themselves(text):
    assert resolve(text) == [str(date(2019, 3, 4))]


def test_one_row_or_a_month_column_settles_the_file():
    assert resolve("3/4/2019", "3/13/2019") == ["2019-03-04", "2019-03-13"]
    assert resolve("3/4/2019", "13/4/2019") == ["2019-04-03", "2019-04-13"]
    assert resolve(("3/4/2019", "", "4")) == ["2019-04-03"]
    assert resolve("3/4/2019 12:00:00 AM", "13/4/2019 12:00:00 AM") == ["2019-04-03", "2019-04-13"]
    assert resolve("03.04.2019", "03.24.2019") == ["2019-03-04", "2019-03-24"]
    assert resolve("3/3/88") == ["1988-03-03"]


@pytest.mark.parametrize(
    "texts", [["3/4/2019"], ["19-03-14"], ["3/13/2019", "13/3/2019", "3/4/2019"]]
)
def test_truly_ambiguous_dates_are_refused(texts):
    with pytest.raises(CheckError, match=r"dates in f\.csv are ambiguous.*YYYY-MM-DD"):
        resolve(*texts)


def test_what_is_no_date_falls_back_on_the_parts_or_is_none():
    assert resolve(("1760830800000", "2025", "10", "19"), "2019-02-30", "2091-01-01", "") == [
        *("2025-10-19", "None", "None", "None")
    ]
