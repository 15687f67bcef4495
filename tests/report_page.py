"""Builds a report without Dagster, and works it in Chromium as a reader would."""

import csv
from contextlib import contextmanager
from decimal import ROUND_HALF_UP, Decimal

from playwright.sync_api import sync_playwright

from flight_delays.lake.writer import open_writer
from flight_delays.orchestration.dbt import run_dbt
from flight_delays.pipeline.marts import refresh_marts
from flight_delays.pipeline.request import Request
from flight_delays.report.write import write_report
from flight_delays.settings import Settings


def build_marts(home, dbt=run_dbt):
    """Returns the months that were tried."""
    with open_writer(home) as lake:
        return [o.period for o in refresh_marts(lake, Request([], [], Settings(), "marts"), dbt)]


def report_file(home):
    return write_report(home, Settings()).as_uri()


def tenths(value):
    rounded = Decimal(repr(value)).quantize(Decimal("0.1"), ROUND_HALF_UP)
    return f"{rounded + 0:,}".replace("-", "−")


def percent(share):
    return f"{tenths(100 * share)}%"


class Report:
    def __init__(self, page, url):
        self.page, self.errors, self.requests = page, [], []
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda r: r.url == url or self.requests.append(r.url))
        page.goto(url, timeout=120_000)
        self.settle()

    def settle(self):
        """A change of address is announced in a later task, so the wait starts after a frame."""
        self.page.evaluate(
            "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
        )
        self.page.wait_for_selector("body[aria-busy=false]")

    def view(self, name):
        self.page.click(f"#tab-{name}")
        self.page.wait_for_selector(f"#tab-{name}[aria-current]")
        self.settle()

    def choose(self, **filters):
        for name, value in filters.items():
            self.page.select_option(f"select[name={name}]", str(value))
            self.page.wait_for_selector(f"#tab-model[href*='{name}={value}']")
        self.settle()

    def text(self, panel):
        return self.page.inner_text(f"#{panel}")

    def cards(self):
        return dict(
            self.page.eval_on_selector_all(
                "main .card", "all => all.map((c) => [c.dataset.card, c.children[1].textContent])"
            )
        )

    def table(self, panel):
        """The panel's rows as they are shown, after pressing Table if it has a chart."""
        if (button := self.page.locator(f"#{panel} [data-key=table][aria-pressed=false]")).count():
            button.dispatch_event("click")
            self.settle()
        rows = self.page.eval_on_selector_all(
            f"#{panel} tbody tr",
            "all => all.map((row) => [...row.cells].map((c) => c.textContent))",
        )
        return [tuple(row) for row in rows]

    def csv(self, panel):
        with self.page.expect_download() as download:
            self.page.click(f"#{panel} [data-key=csv]")
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@contextmanager
def open_report(chromium, url, width=1280):
    """Fails if the page asked the network for anything, or logged an error."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        report = Report(browser.new_page(viewport={"width": width, "height": 900}), url)
        try:
            yield report
        finally:
            assert (report.errors, report.requests) == ([], [])
