import re
import subprocess
import sys
from pathlib import Path

import pytest

from flight_contracts.dictionary import dictionary
from tests.support import clean_environment, query

ROOT = Path(__file__).parents[2]


def test_the_data_dictionary_is_current():
    written = (ROOT / "docs" / "data-dictionary.md").read_text("utf-8")
    assert written == dictionary(), "Run `make dictionary`."


@pytest.mark.parametrize(
    "tool", ["DuckDB", "pandas", pytest.param("Spark", marks=pytest.mark.heavy)]
)
def test_the_examples_of_reading_gold(tool, old, request):
    if tool == "Spark":
        request.getfixturevalue("java")
    page = (ROOT / "docs" / "tables.md").read_text("utf-8")
    code = re.search(rf"## {tool}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]
    environment = clean_environment() | {"FLIGHT_DELAYS_HOME": str(old.root)}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment)
    expected = query(
        old,
        "select format('{} {:.3f}', origin, count_if(dep_delay >= 15) / count(dep_delay)) "
        "from silver_flights group by origin order by origin",
    )
    assert printed.splitlines()[-5:] == [line for (line,) in expected]
