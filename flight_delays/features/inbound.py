"""Where the usual inbound flight and the legs before it are at the cutoff, and what that leaves."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from flight_contracts.contract import LATE_MINUTES
from flight_delays.features.ledger import (
    HOUR,
    NEVER,
    NONE,
    Array,
    Columns,
    Ledger,
    blocks,
    joined,
    key,
    ratio,
    where_found,
)
from flight_delays.features.rotation import CANDIDATES, LEGS, Links, chain
from flight_delays.features.state import CARRIER_FROM, FROM, ROUTE, TO, Circle, took_off, usual
from flight_delays.features.world import World, kept

_BANK_FLIGHTS, _BANK_MINUTES = 16, 150
_SOON_MINUTES = 5


@dataclass(frozen=True)
class Progress:
    """Some legs as they stand at the cutoffs. A time that is not yet known is NaN."""

    due: Array
    departed: Array
    took_off: Array
    arrived: Array
    known_delay: Array

    @property
    def stage(self) -> Array:
        steps = (self.departed, self.took_off, self.arrived)
        stage: Array = self.due + np.sum([~np.isnan(step) for step in steps], axis=0)
        return stage


def progress(world: World, legs: Array, cutoffs: Array) -> Progress:
    """The only place where a single flight's outcomes are read other than through a ledger."""
    # Nothing is known of the row NONE.
    until = np.where(legs == NONE, 0, cutoffs)

    def if_known(times: Array) -> Array:
        times = times[legs]
        return np.where(times < until, times, np.nan)

    departed, off, arrived = map(if_known, (world.departed, took_off(world), world.arrived))
    planned, taxi, waiting = world.sched_dep[legs], usual(world).taxi[legs], np.isnan(off)
    due = planned < until
    # Until a step has happened, it is at least as late as the cutoff.
    rolled = np.where(waiting, np.maximum(np.fmin(departed, cutoffs), cutoffs - taxi), off)
    so_far = rolled - planned - np.where(waiting, 0, taxi)
    delay = np.where(np.isnan(arrived), so_far, arrived - world.sched_arr[legs])
    return Progress(due, departed, off, arrived, np.where(due, delay, np.nan))


def _expected_arrival(world: World, legs: Array, cutoffs: Array, ready: Array) -> Array:
    """What has happened, then the usual times bent by the state of the airports."""
    circle, at, normal = (
        partial(Circle, world, cutoffs),
        progress(world, legs, cutoffs),
        usual(world),
    )
    carrier, origin, dest = world.carrier[legs], world.origin[legs], world.dest[legs]
    planned, soon = world.sched_dep[legs], cutoffs + _SOON_MINUTES
    to_dest = circle(TO, dest)
    mood = circle(CARRIER_FROM, carrier, origin).excess("lateness", 2 * HOUR)
    mood += to_dest.excess("lateness", 90)
    # The longer a flight is overdue, the longer it will still take.
    overdue = soon + np.clip(cutoffs - planned, 0, HOUR) / 2
    alone = np.where(at.due, overdue, planned + 0.6 * (normal.lateness[legs] + mood))
    # A soft maximum: two risks of delay make more than either.
    leaves = 6 * np.logaddexp(alone / 6, np.nan_to_num(ready) / 6)
    leaves = np.where(np.isnan(at.departed), leaves, at.departed)
    taxi = normal.taxi[legs] + 0.7 * circle(FROM, origin).excess("taxi", HOUR)
    off = np.where(np.isnan(at.took_off), np.maximum(leaves + taxi, soon), at.took_off)
    slower = to_dest.excess("air", 75) + circle(ROUTE, origin, dest).excess("air", 10 * HOUR)
    lands = np.maximum(off + normal.air[legs] + slower / 2, soon)
    return np.where(np.isnan(at.arrived), lands, at.arrived)


def _slack(
    world: World, rows: Array, cutoffs: Array, links: Links, legs: list[Array], quick: Array
) -> Array:
    """Carries delay forward through the legs, from the earliest."""
    # Once a leg has left, those before it no longer matter.
    matter = [np.flatnonzero(legs[0] != NONE)]
    for later, leg in pairwise(legs):
        some = matter[-1]
        waiting = np.isnan(progress(world, later[some], cutoffs[some]).departed)
        matter.append(some[waiting & (leg[some] != NONE)])
    arrives = np.full(len(rows), np.nan)
    for leg, some in zip(legs[::-1], matter[::-1], strict=True):
        leg, planned = leg[some], world.sched_dep[leg[some]]
        push = arrives[some] + 0.9 * quick[some] - planned
        # A delay is passed on only as far as the link is sure.
        sure = np.minimum(links(leg).shares[:, 0] + 0.2, 1)
        ready = planned + push * np.where(push > 0, sure, 1)
        arrives[some] = _expected_arrival(world, leg, cutoffs[some], ready)
    slack: Array = world.sched_dep[rows] - arrives
    return slack


def inbound(world: World, rows: Array, cutoffs: Array, links: Links, quick: Array) -> Columns:
    """`quick` is how long each flight's turn takes in a hurry."""
    candidates = links(rows)
    chains = [
        chain(world, links, rows, candidates.rows[:, place], 2 if place else LEGS)
        for place in range(CANDIDATES)
    ]
    slacks = [_slack(world, rows, cutoffs, links, legs, quick) for legs in chains]
    spare = np.column_stack(slacks) - quick[:, None]
    too_late = np.nan_to_num((1 - np.tanh((spare + LATE_MINUTES) / 16)) / 2)
    first, second = chains[0][:2]
    turn = world.sched_dep[rows] - world.sched_arr[first]
    its_base = Circle(world, cutoffs, CARRIER_FROM, world.carrier[first], world.origin[first])
    columns = {
        "inbound_expected_delay_minutes": turn - slacks[0],
        "slack_minutes": slacks[0],
        "spare_slack_minutes": spare[:, 0],
        "other_spare_slack_minutes": spare[:, 1],
        "late_aircraft_share": (too_late * candidates.shares).sum(axis=1),
        "upstream_now_minutes_2h": where_found(first, its_base.excess("lateness", 2 * HOUR)),
    }
    for name, legs in (("inbound", first), ("second_inbound", second)):
        at = progress(world, legs, cutoffs)
        columns[f"{name}_stage"] = where_found(legs, at.stage)
        columns[f"{name}_known_delay_minutes"] = at.known_delay
    return columns | _bank(world, rows, cutoffs)


@kept
def _arrivals(w: World) -> Ledger:
    """By the schedule. Flights of a later date are left out: a day's schedule must be enough."""
    scheduled = np.full(len(w), NEVER)
    scheduled[w.current] = w.sched_arr[w.current]
    return Ledger(key(w.carrier, w.dest), scheduled)


def _bank(world: World, rows: Array, cutoffs: Array) -> Columns:
    """The carrier's arrivals just before the flight bring its crew and passengers."""
    past = _arrivals(world).before(world.base[rows], world.sched_dep[rows] - LATE_MINUTES)
    legs = past.latest(_BANK_FLIGHTS, _BANK_MINUTES)
    return joined([_banked(world, rows[b], cutoffs[b], legs[b]) for b in blocks(len(rows))])


def _banked(world: World, rows: Array, cutoffs: Array, legs: Array) -> Columns:
    leaves = world.sched_dep[rows]
    flight, place = np.nonzero((legs != NONE) & (world.day.take(legs) <= world.day[rows, None]))
    leg = legs[flight, place].astype(np.intp)
    delay = np.clip(progress(world, leg, cutoffs[flight]).known_delay, -10, 90)
    slack = np.full(legs.shape, np.nan, order="F")
    slack[flight, place] = leaves[flight] - world.sched_arr[leg] - delay

    def total(values: Array | None) -> Array:
        return np.bincount(flight, values, len(rows))

    return {
        "bank_known_delay_minutes": ratio(total(np.nan_to_num(delay)), total(~np.isnan(delay))),
        "bank_least_slack_minutes": np.fmin.reduce(slack, axis=1),
        "bank_last_slack_minutes": slack[:, 0],
        "bank_missed_share": (slack < LATE_MINUTES).sum(axis=1) / (total(None) + 0.5),
    }
