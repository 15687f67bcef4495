{% set max_age = 'to_minutes(' ~ var('max_weather_age_minutes') ~ ')' %}

with hours as (
    select
        every_hour.*,
        every_hour.hour_utc + interval 1 hour as next_utc
    from {{ ref('int_airport_hours') }} as every_hour
    inner join {{ source('run', 'scored_days') }} as scored
        on every_hour.day_utc = scored.day_utc and every_hour.hour_utc <= scored.copied_utc
),

begun as (
    select
        airport,
        date_trunc('hour', event_utc) as hour_utc,
        count_if(event_type = 'arrival')::int as arrivals,
        count_if(event_type = 'go_around')::int as go_arounds,
        count_if(event_type = 'hold')::int as holds
    from {{ source('live', 'events') }}
    group by all
),

held as (
    select
        hours.airport,
        hours.hour_utc,
        sum(epoch(least(e.end_utc, hours.next_utc) - greatest(e.event_utc, hours.hour_utc)))
        / 60 as holding_minutes
    from hours
    inner join {{ source('live', 'events') }} as e
        on hours.airport = e.airport and hours.next_utc > e.event_utc and hours.hour_utc < e.end_utc
    where e.event_type = 'hold'
    group by all
),

counted as (
    select
        hours.*,
        begun.arrivals,
        begun.go_arounds,
        begun.holds,
        held.holding_minutes,
        -- In an hour that nobody watched, finding nothing is not a zero.
        if(hours.watched_minutes > 0 or begun.holds is not null, 0, null) as if_none
    from hours
    left join begun on hours.airport = begun.airport and hours.hour_utc = begun.hour_utc
    left join held on hours.airport = held.airport and hours.hour_utc = held.hour_utc
),

-- Known when the hour began, so that it is later than none of the hour's events.
known as (
    select
        hours.airport,
        hours.hour_utc,
        max(o.observed_utc) as weather_utc,
        -- Many observations lack the wind.
        max(o.observed_utc) filter (where o.wind_mps is not null) as wind_utc
    from hours
    left join {{ source('live', 'observations') }} as o
        on
            hours.airport = o.station
            and o.observed_utc between hours.hour_utc - {{ max_age }} and hours.hour_utc
    group by all
)

select
    counted.airport,
    counted.day_utc,
    counted.hour_utc,
    counted.watched_minutes,
    counted.is_observed,
    {% for name in ['arrivals', 'go_arounds', 'holds', 'holding_minutes'] %}
        coalesce(counted.{{ name }}, counted.if_none) as {{ name }},
    {% endfor %}
    known.weather_utc,
    sky.temperature_c,
    sky.visibility_m,
    sky.ceiling_m,
    sky.precip_mm,
    sky.description,
    known.wind_utc,
    wind.wind_mps,
    wind.gust_mps,
    wind.wind_from_deg
from counted
inner join known on counted.airport = known.airport and counted.hour_utc = known.hour_utc
left join {{ source('live', 'observations') }} as sky
    on known.airport = sky.station and known.weather_utc = sky.observed_utc
left join {{ source('live', 'observations') }} as wind
    on known.airport = wind.station and known.wind_utc = wind.observed_utc
