with landed as (
    select
        airport,
        list(day_utc) as landed_days
    from {{ ref('int_airport_days') }}
    where reference_status = 'landed'
    group by all
),

pairs as (
    select
        *,
        (detected_utc - to_seconds({{ var('match_seconds') }}))::date as earliest_day,
        (detected_utc + to_seconds({{ var('match_seconds') }}))::date as latest_day
    from {{ ref('int_pairs') }}
)

select
    pairs.airport,
    pairs.icao24,
    pairs.callsign,
    pairs.event_id,
    pairs.detected_utc,
    pairs.reference_utc,
    coalesce(pairs.detected_utc, pairs.reference_utc)::date as day_utc,
    case
        when pairs.event_id is null then 'missed'
        when pairs.reference_utc is not null then 'matched'
        when list_has_all(landed.landed_days, [pairs.earliest_day, pairs.latest_day]) then 'extra'
        -- Its partner may be in a list that has not landed: this day's or, at midnight, another's.
        else 'undecided'
    end as outcome
from pairs
left join landed on pairs.airport = landed.airport
