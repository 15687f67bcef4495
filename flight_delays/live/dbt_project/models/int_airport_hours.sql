-- Every hour of each day on which anything is known of an airport.

with airport_days as (
    select
        airport,
        slot_utc::date as day_utc
    from {{ source('live', 'polls') }}
    union
    select
        airport,
        unnest([event_utc, coalesce(end_utc, event_utc)])::date as day_utc
    from {{ source('live', 'events') }}
    union
    select
        airport,
        day_utc
    from {{ source('run', 'reference_days') }}
),

hours as (
    select
        airport,
        day_utc,
        day_utc::timestamptz + to_hours(unnest(range(24))) as hour_utc
    from airport_days
),

watched as (
    select
        airport,
        date_trunc('hour', slot_utc) as hour_utc,
        5 * count(*) as slot_minutes
    from {{ source('live', 'polls') }}
    group by all
)

select
    hours.*,
    coalesce(watched.slot_minutes, 0) as watched_minutes,
    coalesce(watched.slot_minutes, 0) >= {{ var('min_watched_minutes') }} as is_observed
from hours
left join watched on hours.airport = watched.airport and hours.hour_utc = watched.hour_utc
