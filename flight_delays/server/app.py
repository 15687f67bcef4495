"""The routes, and the limits on what reaches them."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.reader import require_lake
from flight_delays.prediction.predictor import Prediction
from flight_delays.server.models import CurrentModels, Unready
from flight_delays.server.report import CurrentReport

# Twice the largest day's national schedule.
MAX_FLIGHTS = 50_000
MAX_BODY_BYTES = 16 * 2**20


class Flight(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_max_length=40)

    date: Annotated[str, Field(description="Local date of departure.", examples=["2027-03-19"])]
    carrier: Annotated[str, Field(examples=["AA"])]
    origin: Annotated[str, Field(examples=["JFK"])]
    dest: Annotated[
        str, Field(validation_alias=AliasChoices("dest", "destination"), examples=["LAX"])
    ]
    time: Annotated[str, Field(description="Scheduled, local at the origin.", examples=["17:30"])]
    flight_number: Annotated[str | None, Field(examples=["185"])] = None


class Question(BaseModel):
    flights: Annotated[list[Flight], Field(min_length=1, max_length=MAX_FLIGHTS, fail_fast=True)]


class Answer(BaseModel):
    predictions: list[Prediction]


class Problem(BaseModel):
    detail: str


def build_app(home: Home, models: CurrentModels, hosts: Sequence[str]) -> FastAPI:
    """`hosts` are the names that it answers to, so that a web page cannot reach it by its own."""
    report = CurrentReport(home)
    # FastAPI's pages of documentation load their scripts from another site.
    app = FastAPI(
        title="flight-delays", version=version("flight-delays"), docs_url=None, redoc_url=None
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)

    @app.exception_handler(UserError)
    def refuse(_: Request, error: UserError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 503 if isinstance(error, Unready) else 422)

    @app.exception_handler(RequestValidationError)
    def misshapen(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:10])
        return JSONResponse({"detail": "; ".join(faults)}, 422)

    @app.get("/", response_class=HTMLResponse, responses={503: {"model": Problem}})
    def page() -> HTMLResponse:
        """The report, with a form that scores a flight."""
        try:
            require_lake(home, read_manifest(home))
        except UserError as reason:
            raise Unready(str(reason)) from None
        return HTMLResponse(report.html(), headers={"X-Frame-Options": "DENY"})

    @app.post("/predict", responses={422: {"model": Problem}, 503: {"model": Problem}})
    def predict(question: Question) -> Answer:
        """Scores flights, in the order given."""
        with models.hold() as predictor:
            return Answer(predictions=predictor.predict(vars(f) for f in question.flights))

    @app.get("/health", responses={503: {"model": Problem}})
    def health() -> dict[str, str]:
        """The version of each model that is served."""
        with models.hold() as predictor:
            return predictor.served

    @app.get("/alive")
    async def alive() -> dict[str, bool]:
        """Answers as long as the server runs, whatever the state of the lake and the models."""
        return {"alive": True}

    return app
