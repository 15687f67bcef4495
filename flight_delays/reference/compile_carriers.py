"""Carriers and their codes, from BTS's list of DOT ids and its history of codes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from flight_delays.reference.lookup import Carrier, without_suffix
from flight_delays.reference.spans import FIRST_DAY, Span, without_overlaps

Row = dict[str, str]

# Entries of the carrier history that a name cannot settle: (code, first year) -> DOT id.
CARRIER_HOLDERS = {
    # Two airlines were called Pan American World Airways.
    ("PA", 1960): 20384,
    ("PA", 1997): 20386,
    ("PA", 1998): 20386,
    # USAir changed its code and, later, its name.
    ("AL", 1979): 20355,
}

CARRIER_NAMES = {
    # BTS appends "d/b/a aha!", a brand of its last year, which few of its flights carried.
    20366: "ExpressJet Airlines LLC",
}


class Tenure(NamedTuple):
    """One entry of BTS's carrier history: a code, used under one name for some years."""

    code: str
    name: str
    first_year: int
    last_year: int


def compile_carriers(id_lookup: list[Row], history: list[Row]) -> tuple[list[Carrier], list[Span]]:
    """Every carrier with a DOT id, and the years in which it had each code."""
    carriers, unique_codes = [], {}
    for row in sorted(id_lookup, key=lambda row: int(row["Code"])):
        name, _, code = row["Description"].rpartition(":")
        dot_id, code = int(row["Code"]), code.strip()
        carriers.append(Carrier(dot_id, without_suffix(code), _carrier_name(name)))
        unique_codes[dot_id] = code

    spans = [
        Span(tenure.code, dot_id, date(tenure.first_year, 1, 1), date(tenure.last_year, 12, 31))
        for tenure, dot_id in _holders(_tenures(history), carriers).items()
    ]
    # BTS's unique codes, such as `OH (1)`, are not in the history and name one carrier for ever.
    dated = {span.code for span in spans}
    for dot_id, code in unique_codes.items():
        if code and code not in dated:
            bare = without_suffix(code)
            own = [span for span in spans if span.holder_id == dot_id and span.code == bare]
            first = min((span.valid_from for span in own), default=FIRST_DAY)
            last = max((span.valid_to for span in own), default=date.max)
            spans.append(Span(code, dot_id, first, last))

    named = [replace(c, name=CARRIER_NAMES.get(c.carrier_dot_id, c.name)) for c in carriers]
    return named, without_overlaps(spans)


def _carrier_name(name: str) -> str:
    return " ".join(without_suffix(re.sub(r"\(Merged .*", "", name).strip()).split())


def _tenures(history: list[Row]) -> Iterator[Tenure]:
    for row in history:
        match = re.fullmatch(r"(.*)\((\d{4}) - (\d{4})?\)", row["Description"])
        if match and row["Code"]:
            name, first, last = match.groups()
            yield Tenure(row["Code"], _carrier_name(name), int(first), int(last or date.max.year))


def _holders(tenures: Iterable[Tenure], carriers: list[Carrier]) -> dict[Tenure, int]:
    """The history has no ids, and an id is listed only under its last name and code."""
    by_name = defaultdict(list)
    for carrier in carriers:
        by_name[carrier.name].append(carrier)

    holders: dict[Tenure, int] = {}
    successors: dict[str, Tenure] = {}
    for tenure in sorted(tenures, key=lambda t: (t.first_year, t.last_year, t), reverse=True):
        namesakes = by_name[tenure.name]
        same_code = [carrier for carrier in namesakes if carrier.code == tenure.code]
        successor = successors.get(tenure.code)
        if (tenure.code, tenure.first_year) in CARRIER_HOLDERS:
            holders[tenure] = CARRIER_HOLDERS[tenure.code, tenure.first_year]
        elif len(same_code) == 1:
            holders[tenure] = same_code[0].carrier_dot_id
        elif successor and successor.first_year - tenure.last_year <= 1:
            # The code went on without a break, so the carrier was renamed.
            holders[tenure] = holders[successor]
        elif len(namesakes) == 1:
            # The name went on under another code.
            holders[tenure] = namesakes[0].carrier_dot_id
        else:
            continue
        successors[tenure.code] = tenure
    return holders
