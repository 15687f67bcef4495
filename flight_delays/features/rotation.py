"""Which flight usually brings this one's aircraft, learnt from the tail numbers of past days.

BTS records the aircraft that finally flew, so the day's own tails are hindsight. Each past day
votes for the flight that fed this one then, if that flight is in today's schedule.
"""

import weakref
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from flight_delays.features.history import PRIOR_DELAY, PRIOR_LATE_RATE, WEEK, arrivals
from flight_delays.features.ledger import (
    DAY,
    NEVER,
    NONE,
    Array,
    Columns,
    Ledger,
    Lookup,
    blocks,
    key,
    numbered,
    smoothed,
    where_found,
)
from flight_delays.features.world import World, kept

CANDIDATES = 3
LEGS = 4
_VOTING_DAYS, _VOTING_WINDOW_DAYS = 14, 28
# A vote fades with its age in days, and counts three times on the same weekday.
_AGES = np.arange(_VOTING_WINDOW_DAYS + 3)
_VOTE = (0.85**_AGES * np.where(_AGES % 7, 1, 3) * (_AGES > 0)).astype(np.float32)
_RETIMED, _SAME_NUMBER, _DOUBT = np.float32(0.3), np.float32(0.8), np.float32(0.3)
_MIN_TURN_MINUTES, _PRIOR_TURN_MINUTES = 10, 40


@dataclass(frozen=True)
class Candidates:
    """A column for each candidate, the likeliest first."""

    rows: Array
    shares: Array


class Links(Protocol):
    def __call__(self, rows: Array) -> Candidates: ...


@kept
def previous_legs(w: World) -> Array:
    """For each flight, the one that its aircraft really came from. Known once it has left."""
    flown = Ledger(w.tail, np.where(w.tail == 0, NEVER, w.departed)).rows[:-1]
    first, then = flown[:-1], flown[1:]
    follows = (w.tail[first] == w.tail[then]) & (w.dest[first] == w.origin[then])
    days = w.day[then] - w.day[first]
    follows &= (days == 0) | (days == 1)
    previous = np.full(len(w), NONE, np.int32)
    previous[then[follows]] = first[follows]
    return previous


class UsualLinks:
    """Each flight's candidates, as they could be told `lead` minutes before it."""

    def __init__(self, w: World, lead: int) -> None:
        # The world keeps this, and a cycle would hold its arrays long after their use.
        self._world: World = weakref.proxy(w)
        self._lead = lead
        self._todo = np.append(np.ones(len(w), bool), False)
        self._rows = np.full((len(w) + 1, CANDIDATES), NONE, np.int32)
        self._shares = np.zeros((len(w) + 1, CANDIDATES), np.float32)

    def __call__(self, rows: Array) -> Candidates:
        if len(new := np.sort(pd.unique(rows[self._todo[rows]]))):
            w = self._world
            past = _feeding(w).linked.before(w.flight[new], w.sched_dep[new] - self._lead)
            voters = past.latest(_VOTING_DAYS, _VOTING_WINDOW_DAYS * DAY)
            for block in blocks(len(new)):
                self._vote(new[block], voters[block].astype(np.intp))
            self._todo[new] = False
        return Candidates(self._rows.take(rows, axis=0), self._shares.take(rows, axis=0))

    def _vote(self, rows: Array, voters: Array) -> None:
        w = self._world
        feeding = _feeding(w)
        leaves, day = w.sched_dep[rows, None], w.day[rows, None]
        worth = _VOTE.take(day - feeding.day[voters], mode="clip")
        # A flight that arrives under the same number nearly always goes on with the same aircraft.
        through = feeding.numbers.find(key(w.flight[rows], w.day[rows]))
        feeders = np.column_stack([feeding.rows(feeding.leg[voters], day), through])
        turns = leaves - w.sched_arr.take(feeders)
        votes = worth * np.where(turns[:, :-1] == feeding.turn[voters], 1, _RETIMED)
        usable = (feeders != NONE) & (turns >= _MIN_TURN_MINUTES)
        usable &= w.sched_dep.take(feeders) < leaves
        # The vote of a day whose feeder is not in today's schedule still adds to the doubt.
        lost = np.where(usable[:, :-1], votes, worth * _RETIMED).sum(axis=1)
        total = lost + _DOUBT + _SAME_NUMBER * usable[:, -1]
        votes = np.column_stack([votes, np.full(len(rows), _SAME_NUMBER)]) * usable

        feeders, votes = np.ascontiguousarray(feeders.T, np.int32), np.ascontiguousarray(votes.T)
        tally = np.zeros(votes.shape, np.float32)
        for feeder, vote in zip(feeders, votes, strict=True):
            tally += (feeders == feeder) * vote
        for place in range(CANDIDATES):
            best = tally.argmax(axis=0), np.arange(len(rows))
            self._rows[rows, place] = np.where(tally[best] > 0, feeders[best], NONE)
            self._shares[rows, place] = tally[best] / total
            tally *= feeders != feeders[best]


class _Feeding:
    """Which leg fed each flight, and where that leg is in any current day's schedule."""

    def __init__(self, w: World) -> None:
        previous, current = previous_legs(w), w.current
        fed = previous != NONE
        self.linked = Ledger(w.flight, np.where(fed, w.departed, NEVER))
        self.numbers = Lookup(key(key(w.carrier, w.number, w.dest), w.day), current)

        legs, codes = numbered(key(w.flight, w.dest))
        self._legs, self._first_day = len(legs), int(w.day.min()) - 1
        self._rows = np.full((w.day.max() + 1 - self._first_day) * len(legs), NONE, np.int32)
        # Backwards, so that of a leg that is flown twice in a day the first stands.
        self._rows[self._place(codes[current], w.day[current])[::-1]] = current[::-1]
        self.leg = codes[previous] - (fed & (w.day[previous] < w.day)) * len(legs)
        self.turn = w.sched_dep - w.sched_arr[previous]
        # The row NONE reads this last day, which is too late to have a vote.
        self.day = np.append(w.day, np.int32(NEVER))

    def _place(self, legs: Array, days: Array) -> Array:
        """In a table of days by legs, where a negative leg is one of the day before."""
        return (days - self._first_day) * self._legs + legs

    def rows(self, legs: Array, days: Array) -> Array:
        return self._rows.take(self._place(legs, days))


@kept
def _feeding(w: World) -> _Feeding:
    return _Feeding(w)


@kept
def usual_links(world: World, lead: int) -> Links:
    return UsualLinks(world, lead)


def real_links(world: World) -> Links:
    """The day's own tails. This leaks, and is only for measuring what the leak is worth."""
    real = np.full((len(world) + 1, CANDIDATES), NONE, np.int32)
    real[:-1, 0] = previous_legs(world)
    return lambda rows: Candidates(real[rows], (real[rows] != NONE).astype(np.float32))


def chain(world: World, links: Links, rows: Array, inbound: Array, legs: int) -> list[Array]:
    """The inbound flight and those before it, back to the day before the flight's own."""
    found = [inbound]
    while len(found) < legs:
        before = links(found[-1]).rows[:, 0]
        found.append(np.where(world.day[before] >= world.day[rows] - 1, before, NONE))
    return found


@kept
def _turns(w: World) -> dict[str, Ledger]:
    previous = previous_legs(w)
    came = w.arrived[previous]
    turned = (previous != NONE) & (came <= w.departed)
    hurried = np.where(turned & (w.sched_dep - came < 20), w.departed, NEVER)
    unhurried = np.where(turned & (w.sched_dep - came >= 35), w.departed, NEVER)
    took = np.clip(w.departed - came, 0, 90)
    return {
        "carrier": Ledger(key(w.carrier), hurried, took),
        "base": Ledger(w.base, hurried, took),
        "flight": Ledger(w.flight, hurried, took),
        "unhurried": Ledger(w.flight, unhurried, w.late),
    }


def rotation(world: World, rows: Array, cutoffs: Array, links: Links) -> Columns:
    turns, flight = _turns(world), world.flight[rows]
    quick = np.full(len(rows), _PRIOR_TURN_MINUTES)
    subjects = {"carrier": key(world.carrier[rows]), "base": world.base[rows], "flight": flight}
    for grain, subject in subjects.items():
        quick = turns[grain].before(subject, cutoffs).mean(4 * WEEK, quick, 5)
    count, late = turns["unhurried"].before(flight, cutoffs).totals(8 * WEEK)

    candidates = links(rows)
    legs = chain(world, links, rows, candidates.rows[:, 0], LEGS)
    inbound, second = legs[:2]
    turn = where_found(inbound, world.sched_dep[rows] - world.sched_arr[inbound])
    its_delay = arrivals(world, inbound, cutoffs).mean(4 * WEEK, PRIOR_DELAY, 3)
    return {
        "inbound_share": candidates.shares[:, 0],
        "turn_minutes": turn,
        "inbound_turn_minutes": where_found(
            second, world.sched_dep[inbound] - world.sched_arr[second]
        ),
        "inbound_lead_minutes": where_found(
            inbound, world.sched_dep[rows] - world.sched_dep[inbound]
        ),
        "legs_before": np.sum(
            [(leg != NONE) & (world.day[leg] == world.day[rows]) for leg in legs], axis=0
        ),
        "quick_turn_minutes": quick,
        "spare_turn_minutes": turn - quick,
        "usual_slack_minutes": turn - its_delay,
        "unhurried_late_rate_56d": smoothed(late, count, PRIOR_LATE_RATE / 2, 8),
    }
