import re

import pytest
from playwright.sync_api import expect, sync_playwright

from flight_contracts.contract import MODELS
from tests.dagster_ui import dagster_ui, finished_runs, wait_for_ui
from tests.flights import month_of_flights, write_archive
from tests.support import query


def materialise(page, url, months, button):
    page.goto(f"{url}/asset-groups")
    page.get_by_role("button", name="Materialize all").click()
    field = page.get_by_placeholder("ex: 1987-10")
    field.fill(months)
    field.press("Enter")
    with page.expect_response(re.compile("op=Launch")):
        page.get_by_role("button", name=button).click()


@pytest.mark.heavy
def test_a_month_a_backfill_and_their_checks_in_a_browser(chromium, home, source):
    write_archive(source, "2019-01", month_of_flights("2019-01", 80))
    write_archive(source, "2019-02")
    write_archive(source, "2019-03", month_of_flights("2019-03") * 2)
    write_archive(source, "2019-04")
    with dagster_ui(home, "--source", source) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1600, "height": 1000})

        materialise(page, url, "2019-01", "Launch 1 run")
        assert wait_for_ui(lambda: finished_runs(url), "the month") == ["SUCCESS"]
        assert query(home, "select model from model_scores") == [
            (name,) for name in (*MODELS, "route_rate")
        ]

        materialise(page, url, "[2019-02...2019-04]", "Launch backfill")
        wait_for_ui(lambda: "FAILURE" in finished_runs(url), "the backfill")
        assert query(home, "select distinct period from features_day_ahead order by all") == [
            *(("2019-01",), ("2019-02",), ("2019-04",))
        ]

        page.goto(f"{url}/assets/silver_flights?view=checks&checkDetail=rows_set_aside")
        page.get_by_role("tab", name="Execution history").click()
        failed = page.get_by_text("2019-03 failed: 310 of 620 rows were set aside")
        expect(failed).to_be_visible(timeout=30_000)
        page.get_by_role("tab", name="Partitions").last.click()
        for count in ("Passed (3)", "Failed (1)"):
            expect(page.get_by_text(count, exact=True)).to_be_visible(timeout=30_000)

        page.goto(f"{url}/assets/fact_flight")
        for text in ("3,060", "sched_dep_utc"):
            expect(page.get_by_text(text, exact=True).first).to_be_visible(timeout=30_000)
