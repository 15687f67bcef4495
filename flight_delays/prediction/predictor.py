"""Scores flights with the sharpest served model whose inputs are there."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from flight_contracts.contract import MODELS
from flight_contracts.tables import DIM_AIRPORT, DIM_CARRIER, MODEL_OUTCOMES
from flight_delays.errors import UserError
from flight_delays.features import facts as sql
from flight_delays.features.compute import cutoffs, planning_features, published_histories
from flight_delays.features.facts import lake_facts
from flight_delays.features.ledger import DAY, Array, Columns
from flight_delays.features.published import USUAL_MONTHS
from flight_delays.features.world import Schedule, month_at
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.reader import fetch_dicts, open_views
from flight_delays.models import registry
from flight_delays.models.booster import Trees
from flight_delays.models.calibration import Calibrator, Outcomes
from flight_delays.models.recipe import RECIPES
from flight_delays.periods import shift
from flight_delays.prediction.flights import Flight, as_schedule, parse_flights
from flight_delays.prediction.operations import with_operations
from flight_delays.prediction.reasons import Explainer
from flight_delays.prediction.recent import SHARPEST_FIRST, Recent, Served
from flight_delays.prediction.schedule import from_records, read_schedule
from flight_delays.prediction.usual import UsualRates
from flight_delays.reference import Airport, Carrier

Location = str | os.PathLike[str]
Flights = Location | Iterable[Mapping[str, object]]


class Prediction(TypedDict):
    date: date
    carrier: str
    flight_number: int | None
    origin: str
    dest: str
    time: str
    probability: float
    usual_rate: float
    model: str
    reasons: list[str]
    note: str
    label: str
    model_version: str


@dataclass(frozen=True)
class _Scorer:
    version: str
    trees: Trees
    calibrator: Calibrator
    explainer: Explainer


class Predictor:
    """Holds the lake, its models and the operations as they were when it was made. Keep one to
    score many requests, from one thread at a time."""

    def __init__(
        self,
        home: Location | None = None,
        operations: Location | None = None,
        weather: Location | None = None,
        as_of: datetime | None = None,
    ) -> None:
        if (weather or as_of) and not operations:
            raise UserError("Recent weather and an as-of time go with recent operations.")
        if as_of and not as_of.tzinfo:
            raise UserError("The as-of time needs a zone, such as 2025-03-01T14:00Z.")
        self._home = Home.find(home)
        self._manifest = manifest = read_manifest(self._home)
        self._db = open_views(self._home, manifest, [DIM_AIRPORT, DIM_CARRIER, MODEL_OUTCOMES])
        self._label = registry.current_label(manifest)
        self.served = {n: v for n in MODELS if (v := registry.served_version(manifest, n))}
        if not self.served:
            raise self._no_model()
        self._lake = lake_facts(self._db, self._home, manifest)
        self._published = published_histories(self._lake)
        self._scorers: dict[str, _Scorer] = {}
        self._recent = None
        if operations:
            paths = Path(operations).expanduser(), Path(weather).expanduser() if weather else None
            stated = int(as_of.timestamp()) // 60 if as_of else None
            facts, end = with_operations(self._lake, self._home, *paths, stated)
            self._recent = Recent(self._lake, facts, end)

    def warmed(self) -> "Predictor":
        """Does now what the first request would otherwise wait for."""
        for model in self.served if self._recent else {"planning"} & self.served.keys():
            self._scorer(model)
        now = np.array([self._recent.as_of if self._recent else time.time() // 60])
        self._published(month_at(cutoffs("planning", now)[0]))
        _ = self._usual, self._codes
        return self

    def predict(self, flights: Flights) -> list[Prediction]:
        """`flights` is a CSV or Parquet file, or a DataFrame or mappings with its columns."""
        if isinstance(flights, str | os.PathLike):
            typed = read_schedule(Path(flights).expanduser())
        elif isinstance(flights, pd.DataFrame):
            typed = from_records(flights.to_dict("records"))
        else:
            typed = from_records([flights] if isinstance(flights, Mapping) else flights)
        parsed = parse_flights(typed, *self._codes)
        schedule, notes = as_schedule(parsed), np.full(len(parsed), "", object)
        answers: dict[int, Prediction] = {}
        for served in self.features(schedule, notes):
            some = schedule.take(served.places)
            its = [parsed[place] for place in served.places]
            found = self._answer(served.model, served.features, some, its, notes[served.places])
            answers |= zip(served.places.tolist(), found, strict=True)
        return [answers[place] for place in range(len(parsed))]

    def features(self, schedule: Schedule, notes: Array) -> list[Served]:
        """Shares the flights out among the models, and writes in `notes` why not a sharper one."""
        models = [model for model in SHARPEST_FIRST if model in self.served]
        served = list(self._recent.serve(schedule, models, notes)) if self._recent else []
        rest = np.ones(len(schedule), bool)
        for some in served:
            rest[some.places] = False
        if len(places := np.flatnonzero(rest)):
            if "planning" not in self.served:
                raise self._no_model()
            features = planning_features(self._published, schedule.take(places))
            served.append(Served("planning", places, features))
        return served

    def _answer(
        self, model: str, features: Columns, some: Schedule, flights: Sequence[Flight], notes: Array
    ) -> list[Prediction]:
        scorer, days = self._scorer(model), cutoffs(model, some.sched_dep) // DAY
        chances = scorer.calibrator.probabilities(scorer.trees.scores(features), days)
        reasons = scorer.explainer.reasons(features, flights)
        ages = {day: self._age(day) if model == "planning" else "" for day in set(days.tolist())}
        answers, flown = [], {carrier.carrier_dot_id for carrier in self._codes[1].values()}
        for flight, chance, why, note, day in zip(
            flights, chances, reasons, notes, days, strict=True
        ):
            usual, novelty = self._usual.of(flight)
            if flight.carrier.carrier_dot_id not in flown:
                novelty += f" The lake has no flights of {flight.carrier.code}."
            answers.append(
                Prediction(
                    date=flight.date,
                    carrier=str(flight.carrier.code),
                    flight_number=flight.number,
                    origin=str(flight.origin.code),
                    dest=str(flight.dest.code),
                    time=flight.time,
                    probability=round(float(chance), 4),
                    usual_rate=round(usual, 4),
                    model=model,
                    reasons=why,
                    note=" ".join(filter(None, [note, ages[day], novelty.strip()])),
                    label=self._label,
                    model_version=scorer.version,
                )
            )
        return answers

    def _age(self, cutoff_day: int) -> str:
        month = month_at(cutoff_day * DAY)
        if not (held := self._published(month).months):
            return "The lake has no month that was published before this flight."
        return "" if held[-1] == shift(month, -1) else f"The history ends in {held[-1]}."

    def _scorer(self, model: str) -> _Scorer:
        if model not in self._scorers:
            self._scorers[model] = self._load(model)
        return self._scorers[model]

    def _load(self, model: str) -> _Scorer:
        card = registry.read_card(self._home, model, self.served[model])
        trees = Trees.load(self._home, card)
        outcomes = Outcomes(
            *self._lake.fetch(
                f"select {sql.days('known_date')}, band, flights, late_flights, "
                f"score_sum from {MODEL_OUTCOMES.name} where model = '{model}' "
                f"and model_version = '{card['version']}' order by all"
            ).values()
        )
        if not len(outcomes.band):
            raise UserError(
                f"{model} has not been calibrated. Finish that with `flight-delays run`."
            )
        if self._recent and model != "planning":
            counted = int(outcomes.known_day.max(initial=0))
            outcomes = sum(self._recent.outcomes(model, trees, self._label, counted), outcomes)
        calibrator = Calibrator(outcomes, card["method"], RECIPES[model].half_life_days)
        return _Scorer(card["version"], trees, calibrator, Explainer(model, trees))

    @cached_property
    def _usual(self) -> UsualRates:
        return UsualRates(self._lake, self._lake.periods[-USUAL_MONTHS:], self._label)

    @cached_property
    def _codes(self) -> tuple[dict[str, Airport], dict[str, Carrier]]:
        airports = fetch_dicts(self._db, f"from {DIM_AIRPORT.name} order by airport_id")
        carriers = fetch_dicts(self._db, f"from {DIM_CARRIER.name} order by carrier_dot_id")
        return {a["code"]: Airport(**a) for a in airports}, {
            c["code"]: Carrier(**c) for c in carriers
        }

    def _no_model(self) -> UserError:
        if refusal := registry.lineage(self._manifest, "planning", self._label)["refusal"]:
            return UserError(
                f"The planning model did not pass its gates: {refusal}. Load more months, or serve "
                "it anyway (see `flight-delays models`)."
            )
        reason = self._manifest["model"]["not_trained"] if "model" in self._manifest else None
        return UserError(
            f"There is no planning model yet: {reason or 'train one with `flight-delays run`.'}"
        )
