"""The board's page. It borrows the report's styles, widgets and packed copy of Plotly."""

from importlib.resources import files
from string import Template

from flight_delays.report.document import Document

_BORROWED = (
    "1_core/data.js",
    "1_core/dom.js",
    "1_core/format.js",
    "2_widgets/chart.js",
    "2_widgets/table.js",
)
_OWN = ("map.js", "panels.js", "main.js")


def _own(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")


def script() -> str:
    scripts = files("flight_delays.report") / "page" / "scripts"
    borrowed = ((scripts / name).read_text("utf-8") for name in _BORROWED)
    return "\n".join(['"use strict";', *borrowed, *map(_own, _OWN)])


class BoardDocument(Document):
    def page(self, has_report: bool) -> str:
        return Template(_own("index.html")).substitute(
            self._parts,
            own_style=_own("board.css"),
            plotly=self._blocks["plotly"],
            unless_report="" if has_report else "hidden",
        )
