"""The three things that moved a flight's chance most, in plain words.

Along a flight's path through a tree, each split moves the score, and the move is credited to the
topic of the split's input. Exact Shapley values would take a hundred times as long.
"""

import calendar
from collections.abc import Callable, Mapping, Sequence
from math import isnan
from typing import Any

import numpy as np

from flight_contracts.contract import ALLOW_LISTS
from flight_delays.features.ledger import Array, Columns
from flight_delays.models.booster import Trees
from flight_delays.prediction.flights import Flight

REASONS = 3

_AVERAGE = "times as often as the average flight"


def _weather(end: str) -> tuple[str, ...]:
    return (
        f"The last weather at {{{end}}} had {{{end}_visibility_m:,.0f}} m of visibility, "
        f"{{{end}_wind_mps:.0f}} m/s of wind and {{{end}_precip_mm:.1f}} mm of precipitation",
        f"The last weather at {{{end}}} had {{{end}_visibility_m:,.0f}} m of visibility",
        f"There is no recent weather report for {{{end}}}",
    )


# For each topic, the first sentence whose values are all known.
_SENTENCES = {
    "time": ("It leaves at {time}",),
    "weekday": ("It leaves on a {weekday_name}",),
    "season": ("It leaves {holiday}", "It leaves in {month_name}", "It is not near a holiday"),
    "carrier": (
        "{carrier_late_rate_90d:.0%} of {carrier}'s flights left late in the last 90 days",
        f"{{carrier}} leaves late {{carrier_usual_ratio:.1f}} {_AVERAGE}",
        "The carrier is {carrier}",
    ),
    "origin": (
        "{base_late_rate_56d:.0%} of {carrier}'s flights from {origin} at this time of day have "
        "left late",
        "At this time of day, {carrier} leaves {origin} late {base_usual_ratio:.1f} " + _AVERAGE,
        "It leaves from {origin}",
    ),
    "dest": (
        f"Flights to {{dest}} leave late {{dest_usual_ratio:.1f}} {_AVERAGE}",
        "It goes to {dest}",
    ),
    "record": (
        "This flight and those like it have left late about {flight_late_rate_28d:.0%} of the time "
        "in recent weeks",
        f"This flight and those like it leave late {{flight_usual_ratio:.1f}} {_AVERAGE}",
        "This flight has no record",
    ),
    "congestion": (
        "{origin} has {origin_hour_departures:.0f} departures in that hour, and {carrier} has "
        "{base_day_departures:.0f} there that day",
        "{origin} usually has {origin_hour_usual_departures:.0f} departures in that hour",
        "How busy the airports will be is not known",
    ),
    "turn": (
        "Its usual aircraft is scheduled to be on the ground for {turn} before it",
        "Its aircraft is usually on the ground for {usual_turn} before it",
        "Where its aircraft comes from is not known",
    ),
    "lately": (
        "The day before, flights from {origin} ran {origin_day} and {carrier}'s {carrier_day}",
    ),
    "origin_weather": _weather("origin"),
    "dest_weather": _weather("dest"),
    "network_now": ("{carrier}'s flights are running {carrier_now}",),
    "origin_now": (
        "{origin_now_late_share:.0%} of the last two hours' flights from {origin} ran late",
    ),
    "dest_now": ("{to_dest_now_late_share:.0%} of the last two hours' flights to {dest} ran late",),
    "inbound": ("Its usual aircraft is expected {slack}", "No flight usually brings its aircraft"),
    "connections": (
        "{carrier}'s flights into {origin} just before it are {bank}",
        "None of {carrier}'s flights into {origin} just before it is under way yet",
    ),
}


class Explainer:
    def __init__(self, model: str, trees: Trees) -> None:
        self._trees, self._uses_month = trees, trees.importance()["month_of_year"] > 0
        topic_of = {feature.name: feature.topic for feature in ALLOW_LISTS[model]}
        self._topics = list(dict.fromkeys(topic_of.values()))
        places = [self._topics.index(topic_of[name]) for name in trees.booster.feature_name()]
        found = trees.booster.dump_model()["tree_info"]
        shape = (len(found), max(tree["num_leaves"] for tree in found), len(self._topics))
        self._moves = np.zeros(shape, np.float32)
        for moves, tree in zip(self._moves, found, strict=True):
            _credit(tree["tree_structure"], [0.0] * len(self._topics), places, moves)

    def moves(self, features: Columns) -> Array:
        """A line for each flight, of each topic's effect on the log-odds."""
        leaves = self._trees.leaves(features)
        total = np.zeros((len(leaves), len(self._topics)), np.float32)
        for moves, reached in zip(self._moves, leaves.T, strict=True):
            total += moves[reached]
        return total

    def reasons(self, features: Columns, flights: Sequence[Flight]) -> list[list[str]]:
        moves = self.moves(features)
        # A model that has not seen a whole year ignores the month, which is then no reason.
        if not self._uses_month:
            features = {
                name: values for name, values in features.items() if name != "month_of_year"
            }
        strongest = np.argsort(-np.abs(moves), axis=1, kind="stable")[:, :REASONS]
        found = []
        for row, (flight, topics) in enumerate(zip(flights, strongest.tolist(), strict=True)):
            words = _Words(features, row, flight)
            found.append([_say(self._topics[n], words, moves[row, n]) for n in topics])
        return found


def _credit(node: Mapping[str, Any], so_far: list[float], topics: list[int], leaves: Array) -> None:
    if "split_feature" not in node:
        leaves[node.get("leaf_index", 0)] = so_far
        return
    for child in (node["left_child"], node["right_child"]):
        moved = so_far.copy()
        value = child.get("internal_value", child.get("leaf_value"))
        moved[topics[node["split_feature"]]] += value - node["internal_value"]
        _credit(child, moved, topics, leaves)


def _say(topic: str, words: "_Words", move: float) -> str:
    effect = "raises" if move > 0 else "lowers" if move < 0 else "does not change"
    for sentence in _SENTENCES[topic]:
        try:
            return f"{sentence.format_map(words)}, which {effect} the chance."
        except KeyError:
            continue
    return f"The {topic.replace('_', ' ')} {effect} the chance."


def _span(minutes: float) -> str:
    return f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:.0f} hours"


def _against_usual(minutes: float) -> str:
    return (
        "later than usual"
        if minutes > 0.5
        else "better than usual"
        if minutes < -0.5
        else "as usual"
    )


_PHRASES: dict[str, tuple[str, Callable[[float], object]]] = {
    "weekday_name": ("weekday", lambda n: calendar.day_name[int(n) - 1]),
    "month_name": ("month_of_year", lambda n: calendar.month_name[int(n)]),
    "holiday": ("days_from_holiday", lambda n: "close to a holiday" if n else "on a holiday"),
    "turn": ("turn_minutes", _span),
    "usual_turn": ("usual_turn_minutes", lambda n: _span(n) if n < 170 else "hours"),
    "origin_day": ("origin_excess_minutes_24h", _against_usual),
    "carrier_day": ("carrier_excess_minutes_24h", _against_usual),
    "carrier_now": ("carrier_now_minutes_1h", _against_usual),
    "slack": (
        "slack_minutes",
        lambda n: f"{_span(abs(n))} {'before' if n >= 0 else 'after'} this flight is due to leave",
    ),
    "bank": ("bank_known_delay_minutes", lambda n: f"{_span(n)} late" if n >= 2 else "on time"),
}


class _Words:
    """What a sentence may name. A value that is null is missing."""

    def __init__(self, features: Columns, row: int, flight: Flight) -> None:
        self._features, self._row = features, row
        self._given = {
            "carrier": flight.carrier.code,
            "origin": flight.origin.code,
            "dest": flight.dest.code,
            "time": flight.time,
        }

    def __getitem__(self, name: str) -> object:
        if name in self._given:
            return self._given[name]
        feature, phrase = _PHRASES.get(name, (name, float))
        if isnan(value := float(self._features[feature][self._row])):
            raise KeyError(name)
        return phrase(value)
