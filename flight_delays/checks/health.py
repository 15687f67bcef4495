"""Every month against every check, with each result's history. `status` and the report show it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from flight_contracts.tables import CHECK_HISTORY, CHECK_RESULTS
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest, MonthRecord
from flight_delays.lake.reader import fetch_dicts, open_views
from flight_delays.settings import Settings, public_url

COMPLETE = "month_complete"
NOT_RUN = "not_run"
EARLIER_RESULTS = 10

_RESULTS = f"""
select period, check_name, latest, status, rows_checked, rows_failed, message, sample_rows,
    _run_id as run_id,
    strftime(make_timestamp(epoch_us(_checked_at)), '%Y-%m-%d %H:%M:%S UTC') as checked_at
from (select true as latest, * from check_results union all select false, * from check_history)
qualify row_number() over (partition by period, check_name, latest order by _checked_at desc)
    <= {EARLIER_RESULTS}
order by period, check_name, _checked_at desc
"""


class Cell(TypedDict):
    status: str
    results: list[dict[str, Any]]
    """Newest first. Unless the status is not_run, the first is the one that stands."""


Grid = dict[str, dict[str, Cell]]
"""By month, then by check. A check that never ran has no cell."""


def tried_months(manifest: Manifest) -> list[str]:
    return sorted(
        p for p, month in manifest["months"].items() if month["versions"] or "failure" in month
    )


def read_grid(home: Home, manifest: Manifest) -> Grid:
    grid: Grid = defaultdict(dict, {period: {} for period in tried_months(manifest)})
    if manifest["tables"]:
        with open_views(home, manifest, [CHECK_RESULTS, CHECK_HISTORY]) as db:
            for result in fetch_dicts(db, _RESULTS):
                month, check = grid[result.pop("period")], result.pop("check_name")
                cell = month.setdefault(check, Cell(status=NOT_RUN, results=[]))
                result["sample_rows"] = json.loads(result["sample_rows"], parse_constant=str)
                if result.pop("latest"):
                    cell["status"] = result["status"]
                    cell["results"].insert(0, result)
                else:
                    cell["results"].append(result)
    return dict(sorted(grid.items()))


def why_partial(month: MonthRecord, latest: Iterable[Mapping[str, Any]]) -> str | None:
    """Of the published month. `latest` is the check's last result, perhaps of a refused reload."""
    found = "".join(result["message"] for result in latest if result["status"] == "warned")
    return month.get("partial", found) or None


def run_link(settings: Settings, run_id: str) -> str:
    """Without any credentials, since it goes into a file that is mailed."""
    return f"{public_url(settings.dagster_url).rstrip('/')}/runs/{run_id}"
