"""The board's routes in `serve`."""

from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import HTMLResponse

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.live.board.data import read_board
from flight_delays.live.board.document import BoardDocument, script
from flight_delays.live.board.silence import PATIENCE_SECONDS
from flight_delays.live.scoring.tables import connected
from flight_delays.live.settings import load_live_settings

MAX_HOURS = 48
_LINK = b'<a href="live" style="margin-right: auto; color: white">Live board</a>'


class Board:
    def __init__(self, home: Home) -> None:
        """A wrong setting stops `serve` at once. A database that is down does not."""
        self._home, self._settings = home, load_live_settings(home)

    def linked_from(self, report: bytes) -> bytes:
        return report.replace(b"</h1>", b"</h1>" + _LINK, 1)

    def routes(self) -> APIRouter:
        router, document = APIRouter(prefix="/live"), cache(BoardDocument)

        @router.get("", response_class=HTMLResponse)
        def board() -> HTMLResponse:
            """The live board, which refreshes itself."""
            page = document().page(has_report=self._home.report.exists())
            return HTMLResponse(page, headers={"X-Frame-Options": "DENY"})

        @router.get("/board.js", include_in_schema=False)
        def board_script() -> Response:
            return Response(script(), media_type="text/javascript")

        @router.get("/data", responses={503: {"description": "The database cannot be read."}})
        def board_data(hours: Annotated[int, Query(ge=1, le=MAX_HOURS)] = 6) -> dict[str, Any]:
            """What the board shows. A count is null where nothing was being watched."""
            try:
                with connected(PATIENCE_SECONDS) as db:
                    return read_board(db, self._settings, hours)
            except UserError as error:
                raise HTTPException(503, str(error)) from None

        return router
