"""The board in Chromium, from `serve` on a home that has no lake."""

from datetime import UTC, datetime

import pytest

from tests.live.board.afternoon import MARKUP, minutes, write_afternoon
from tests.live.scoring.rows import event
from tests.report_page import open_report, tenths
from tests.support import served

pytestmark = pytest.mark.heavy


def traces(board, panel):
    found = board.page.eval_on_selector(f"#{panel} .js-plotly-plot", "(chart) => chart.data")
    return {trace.get("name"): trace for trace in found}


def check_figures(board, db, gap):
    def one(query, *values):
        return db.execute(query, values).fetchone()[0]

    bars = traces(board, "arrivals")
    for code, bar in bars.items():
        assert len(bar["x"]) == 24
        for middle, shown in zip(bar["x"], bar["y"], strict=True):
            start = datetime.fromisoformat(middle).replace(tzinfo=UTC) - minutes(7.5)
            counted = one(
                "select count(*) from events where type = 'arrival' and airport = %s "
                "and time >= %s and time < %s",
                *(code, start, start + minutes(15)),
            )
            if gap <= start < gap + minutes(60):
                assert shown is None
            else:
                # A quarter that has only just begun is not yet watched.
                assert shown == counted or (middle, shown, counted) == (bar["x"][-1], None, 0)
    held = one("select sum(end_time - time) from events") / minutes(1)
    cards = board.cards()
    assert cards.pop("Newest position").endswith(" s ago")
    assert cards == {
        "Aircraft flying": "51",
        "Arrivals": str(sum(y or 0 for bar in bars.values() for y in bar["y"])),
        "Holding": f"{tenths(held)} min",
        "Go-arounds": "1",
    }
    assert sum(y or 0 for y in traces(board, "holding")["KJFK"]["y"]) == 22
    wind = traces(board, "wind")["KLGA"]
    hours = db.execute(
        "select wind_mps * 3600 / 1852, arrivals from mart_live_airport_hour "
        "where airport = 'KLGA' and watched_minutes = 60 order by hour_utc"
    )
    knots, arrivals = zip(*hours, strict=True)
    assert (wind["x"], wind["y"]) == (pytest.approx(list(knots), abs=0.01), list(arrivals))
    assert [row[2:] for row in board.table("scores")] == [
        ("–", "–", "610", "0", "24", "OpenSky's list is still empty"),
        ("98.0%", "97.4%", "600", "604", "24", ""),
        ("99.0%", "–", "300", "590", "12", "Only 12 of 24 hours were observed"),
    ]
    dots = traces(board, "map")
    assert [len(dots[name]["x"]) for name in ("Flying", "On the ground", "Hold")] == [51, 9, 2]
    newark, kennedy, _ = zip(dots[None]["x"], dots[None]["y"], strict=True)
    assert (kennedy[0] - newark[0], kennedy[1] - newark[1]) == pytest.approx((33, -6), abs=0.5)


def test_the_board_shows_the_database_and_keeps_up_with_it(db, home, chromium):
    with served(home) as address, open_report(chromium, f"{address}/live") as board:
        page = board.page
        page.clock.install()

        def wait_for_a_refresh():
            with page.expect_response("**/live/data*"):
                page.clock.fast_forward(15_000)
            board.settle()

        assert board.text("notice").startswith("No position has arrived yet.")
        assert set(board.cards().values()) == {"–"}

        gap = write_afternoon(db)
        page.reload()
        board.settle()
        assert page.is_hidden("#notice")
        check_figures(board, db, gap)
        assert MARKUP in board.text("alerts") and MARKUP in board.text("events")
        flying = traces(board, "map")["Flying"]["hovertext"]
        point = {"curveNumber": 1, "pointNumber": ["&lt;img" in t for t in flying].index(True)}
        page.eval_on_selector("#map .js-plotly-plot", "(c, p) => Plotly.Fx.hover(c, [p])", point)
        assert MARKUP in page.text_content("#map .hovertext")
        assert page.locator("main img").count() == 0

        page.select_option("[name=airport]", "KLGA")
        board.settle()
        assert list(traces(board, "arrivals")) == ["KLGA"]
        assert "Gale" not in board.text("alerts")
        event(db, "new", datetime.now(UTC), "KLGA", "go_around")
        wait_for_a_refresh()
        assert board.cards()["Go-arounds"] == "2"

        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_function("() => document.documentElement.scrollWidth <= 390")
        assert board.errors == []

        db.execute("alter table polls rename to hidden")
        wait_for_a_refresh()
        assert board.text("notice").startswith("The live database failed")
        db.execute("alter table hidden rename to polls")
        db.execute("update latest_positions set time_position = time_position - interval '1 hour'")
        wait_for_a_refresh()
        assert board.text("notice").startswith("No position has arrived since")
        assert board.cards()["Aircraft flying"] == "–"

        board.errors = [error for error in board.errors if "status of 503" not in error]
        board.requests = [url for url in board.requests if not url.startswith(f"{address}/live/")]
