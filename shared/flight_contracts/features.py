"""The models' inputs, by topic. `contract.ALLOW_LISTS` says which topics each model may see.

"Lateness" is departure delay clipped to −3…20 minutes, so that near misses count and one very
late day does not dominate. "Excess" is a value less what is usual for that same flight.
"""

from dataclasses import dataclass
from typing import Literal

from flight_contracts.types import Column, Type, Unit

Trend = Literal["none", "rising", "category"]


@dataclass(frozen=True)
class Feature(Column):
    topic: str = ""
    """What a reason given to a user is about."""
    trend: Trend = "none"
    """rising: more of it may never lower the chance. That keeps trees from memorising days."""


def _topic(topic: str, trend: Trend, *rows: tuple[str, str]) -> tuple[Feature, ...]:
    """A name's last word gives its unit, and with that its type."""

    def feature(name: str, text: str) -> Feature:
        words = name.split("_")
        unit: Unit | None = (
            "share" if {"rate", "share"} & set(words) else "minutes" if "minutes" in words else None
        )
        type_: Type = "integer" if name in _WHOLE else "float"
        return Feature(name, type_, text, unit=unit, topic=topic, trend=trend)

    return tuple(feature(name, text) for name, text in rows)


_WHOLE = {
    *("carrier_dot_id", "origin_airport_id", "dest_airport_id"),
    *("sched_dep_hour", "weekday", "month_of_year", "days_from_holiday"),
    *("origin_hour_departures", "dest_hour_arrivals"),
}

IDENTITY = (
    *_topic("carrier", "category", ("carrier_dot_id", "DOT id of the carrier.")),
    *_topic("origin", "category", ("origin_airport_id", "BTS id of the origin.")),
    *_topic("dest", "category", ("dest_airport_id", "BTS id of the destination.")),
)

CALENDAR = (
    *_topic(
        "time",
        "none",
        ("sched_dep_hour", "Local hour of the scheduled departure, 0 to 23."),
        ("sched_dep_minutes", "Minutes from the flight date's midnight to that departure."),
    ),
    *_topic("weekday", "none", ("weekday", "1 is Monday, 7 is Sunday.")),
    *_topic(
        "season",
        "none",
        ("month_of_year", "1 to 12."),
        ("days_from_holiday", "Days after (or, if negative, before) a federal holiday, up to 3."),
    ),
)

_USUAL = "in the latest twelve published months, however old, as a multiple of all flights'"
_LATELY = "in the three months before the cutoff, as a multiple of all flights'"

PUBLISHED = (
    *_topic("carrier", "rising", ("carrier_usual_ratio", f"The carrier's late rate {_USUAL}.")),
    *_topic(
        "origin",
        "rising",
        ("origin_hour_usual_ratio", f"The origin's late rate in that hour, {_USUAL}."),
        ("base_usual_ratio", f"The carrier's late rate there at that time of day, {_USUAL}."),
    ),
    *_topic("dest", "rising", ("dest_usual_ratio", f"Late rate towards it {_USUAL}.")),
    *_topic(
        "record",
        "rising",
        (
            "route_usual_late_rate",
            "Share of the route's departures that were late in those months.",
        ),
        ("slot_usual_ratio", f"The carrier's late rate on the route in that hour, {_USUAL}."),
        ("flight_usual_ratio", f"That flight number's late rate, {_USUAL}."),
    ),
    *_topic(
        "weekday",
        "rising",
        (
            "weekday_usual_ratio",
            "The carrier's late rate at that time on that weekday, to any day.",
        ),
    ),
    *_topic(
        "congestion",
        "none",
        ("origin_hour_usual_departures", "Departures usually scheduled there in that hour."),
        ("base_usual_departures", "The carrier's usual departures there in a day."),
        ("dest_hour_usual_arrivals", "Arrivals usually scheduled there when such a flight lands."),
    ),
)

PUBLISHED_LATELY = (
    *_topic(
        "record",
        "rising",
        ("slot_lately_ratio", f"The carrier's late rate on the route in that hour, {_LATELY}."),
        ("flight_lately_ratio", f"That flight number's late rate, {_LATELY}."),
    ),
    *_topic(
        "turn",
        "none",
        ("usual_turn_minutes", "Scheduled time on the ground before it, in the last such month."),
        ("usual_first_leg_share", "How often it was the aircraft's first flight of the day."),
    ),
)


def _plain_rates(grain: str, topic: str) -> tuple[Feature, ...]:
    text = f"Share of the {grain}'s departures that were late"
    return _topic(
        topic,
        "rising",
        (f"{grain}_late_rate_all", f"{text}, ever; null if none."),
        (f"{grain}_late_rate_90d", f"{text}, in 90 days."),
    )


HISTORY = (
    *_plain_rates("route", "record"),
    *_plain_rates("origin", "origin"),
    *_plain_rates("carrier", "carrier"),
    *_topic(
        "origin",
        "rising",
        ("base_late_rate_56d", "The carrier's late rate at the origin at that time of day."),
    ),
    *_topic(
        "record",
        "rising",
        ("slot_late_rate_56d", "The carrier's late rate on the route in that hour."),
        ("slot_lateness_minutes", "Its lateness over 56 days, recent ones counting more."),
        ("flight_late_rate_7d", "The flight number's late rate from that origin."),
        ("flight_late_rate_28d", "The same, over four weeks."),
        ("flight_lateness_minutes", "Its lateness at this same scheduled time."),
        ("flight_delay_minutes_56d", "Its mean delay at this time, each capped at an hour."),
        ("flight_last_delay_minutes", "Its delay when it last left, within a week."),
        ("flight_arrival_late_rate_28d", "Share of its arrivals that were late."),
    ),
    *_topic("record", "none", ("flight_departures_28d", "Its departures at this scheduled time.")),
    *_topic(
        "weekday",
        "rising",
        ("flight_weekday_lateness_minutes", "The flight's lateness on that weekday."),
        ("carrier_weekday_minutes", "What that weekday adds to the carrier's lateness then."),
        ("base_weekday_minutes", "What it adds for the carrier at the origin."),
        ("dest_weekday_minutes", "What it adds for flights that reach the destination then."),
    ),
    *_topic(
        "lately",
        "rising",
        (
            "carrier_excess_minutes_24h",
            "The carrier's excess lateness before the day-ahead cutoff.",
        ),
        ("origin_excess_minutes_24h", "The same, for departures from the origin."),
        ("dest_excess_minutes_24h", "The same, for departures towards the destination."),
        ("carrier_excess_minutes_3h", "The carrier's, in the same hours of the day before."),
        ("origin_excess_minutes_3h", "The origin's, in those hours."),
        ("dest_excess_minutes_3h", "That towards the destination, in those hours."),
        ("base_excess_minutes_72h", "The carrier's at the origin, in three days."),
    ),
)

SCHEDULE = _topic(
    "congestion",
    "none",
    ("origin_hour_departures", "Departures scheduled there in that hour."),
    ("dest_hour_arrivals", "Arrivals scheduled there in the arrival hour."),
    ("dest_near_arrivals", "Arrivals scheduled there within half an hour of this one."),
    ("origin_prior_arrivals", "Arrivals scheduled at the origin in the 75 minutes before."),
    ("base_prior_arrivals", "The carrier's own, of those."),
    ("base_near_departures", "The carrier's departures there within half an hour of this one."),
    ("base_day_departures", "The carrier's departures there that day."),
    ("base_later_departures", "Those of them from this one on."),
    ("sched_block_minutes", "Scheduled time from gate to gate."),
)

ROTATION = _topic(
    "turn",
    "none",
    ("inbound_share", "How reliably the usual inbound flight has fed this one."),
    ("turn_minutes", "From its scheduled arrival to this scheduled departure."),
    ("inbound_turn_minutes", "Its own scheduled turn."),
    ("inbound_lead_minutes", "From its scheduled departure to this one."),
    ("legs_before", "Flights that the aircraft usually makes earlier that day, up to 4."),
    ("quick_turn_minutes", "How long the turn has taken when the aircraft came in late."),
    ("spare_turn_minutes", "The scheduled turn less that."),
    ("usual_slack_minutes", "The scheduled turn less the inbound flight's usual arrival delay."),
    ("unhurried_late_rate_56d", "This flight's late rate when its aircraft was there in time."),
)


def _weather(end: str) -> tuple[Feature, ...]:
    last = f"at the {end.replace('dest', 'destination')}, as last observed before the cutoff"
    return (
        *_topic(
            f"{end}_weather",
            "rising",
            (f"{end}_precip_mm", f"Precipitation in the hour {last}."),
            (f"{end}_wind_mps", f"Wind or gust, whichever is stronger, {last}."),
            (f"{end}_flight_category", f"0 is VFR, 1 MVFR, 2 IFR and 3 LIFR {last}."),
            (f"{end}_thunder_or_snow", f"1 for thunder or snow {last}."),
        ),
        *_topic(
            f"{end}_weather",
            "none",
            (f"{end}_visibility_m", f"Visibility {last}."),
            (f"{end}_temp_c", f"Temperature {last}."),
        ),
    )


WEATHER = (*_weather("origin"), *_weather("dest"))

_EXCESS, _HELD = "Excess lateness of departures", "Share of those due in two hours that"


def _airport_state(end: str) -> tuple[Feature, ...]:
    return _topic(
        f"{end}_now",
        "rising",
        (f"{end}_now_taxi_minutes", "Excess taxi-out time there, in the last hour."),
        (f"{end}_now_air_minutes", "Excess time in the air of flights that just arrived there."),
        (f"{end}_now_holding_share", "Flights overdue in the air towards it, to those expected."),
        (f"to_{end}_now_taxi_minutes", "Excess taxi-out time of flights leaving for it."),
    )


STATE = (
    *_topic(
        "network_now",
        "rising",
        ("network_now_minutes_1h", f"{_EXCESS} anywhere, in the last hour."),
        ("carrier_now_minutes_1h", f"{_EXCESS} of the carrier."),
        ("carrier_now_minutes_4h", "The same, in four hours."),
    ),
    *_topic(
        "origin_now",
        "rising",
        ("origin_now_minutes_1h", f"{_EXCESS} from the origin."),
        ("origin_now_minutes_4h", "The same, in four hours."),
        ("origin_now_minutes_24h", "The same, in a day."),
        ("base_now_minutes_4h", f"{_EXCESS} of the carrier from the origin."),
        ("base_now_minutes_24h", "The same, in a day."),
        ("to_origin_now_minutes_1h", f"{_EXCESS} towards the origin."),
        ("origin_now_late_share", "Share of its departures due in two hours that ran late."),
        ("origin_now_grounded_share", f"{_HELD} are overdue and still on the ground."),
        ("base_now_late_share", "Share of the carrier's departures there that ran late."),
        ("to_base_now_late_share", "Share of the carrier's flights towards it that ran late."),
        ("to_base_now_grounded_share", "Share of those that are overdue and still on the ground."),
    ),
    *_airport_state("origin"),
    *_topic(
        "dest_now",
        "rising",
        ("to_dest_now_minutes_1h", f"{_EXCESS} towards the destination."),
        ("to_dest_now_minutes_4h", "The same, in four hours."),
        ("carrier_to_dest_now_minutes_4h", "The same, for the carrier's flights."),
        ("route_now_minutes_6h", "The same, for the carrier on this route."),
        ("to_dest_now_late_share", "Share of flights towards it due in two hours that ran late."),
        ("to_dest_now_grounded_share", f"{_HELD} are overdue and still on the ground."),
    ),
    *_airport_state("dest"),
    *_topic(
        "record",
        "rising",
        (
            "flight_yesterday_delay_minutes",
            "The flight's delay when it last left, within two days.",
        ),
    ),
)

INBOUND = (
    *_topic(
        "inbound",
        "none",
        ("inbound_stage", "0 not yet due, 1 overdue at the gate, 2 taxiing, 3 flying, 4 arrived."),
        ("inbound_known_delay_minutes", "Its delay so far; null if it is not yet due."),
        ("second_inbound_stage", "The stage of the flight before it."),
        ("second_inbound_known_delay_minutes", "That flight's delay so far."),
        ("inbound_expected_delay_minutes", "Its expected arrival delay, given the legs before it."),
        ("slack_minutes", "From that expected arrival to this scheduled departure."),
        ("spare_slack_minutes", "That, less a quick turn."),
        ("other_spare_slack_minutes", "The same for the next most usual inbound flight."),
        (
            "late_aircraft_share",
            "How likely the aircraft is to be too late, over three candidates.",
        ),
        ("upstream_now_minutes_2h", f"{_EXCESS} of the carrier where the inbound starts."),
    ),
    *_topic(
        "connections",
        "none",
        ("bank_known_delay_minutes", "Mean known delay of the carrier's arrivals just before it."),
        ("bank_least_slack_minutes", "The least time that one of them leaves."),
        ("bank_last_slack_minutes", "The time that the last of them leaves."),
        ("bank_missed_share", "Share of them that leave under 15 minutes."),
    ),
)

# Inputs that can be wholly absent when a flight is scored, so training hides them at times.
OPTIONAL = (WEATHER, PUBLISHED_LATELY)
