{% set counts = [
    'outbound_flights', 'outbound_cancelled', 'departures', 'late_departures', 'dep_delay_minutes',
    'inbound_flights', 'inbound_cancelled', 'inbound_diverted',
    'arrivals', 'late_arrivals', 'arr_delay_minutes', 'weather_reports'
] %}

with untimed_sides as (
    select
        period,
        airport_id,
        flight_date as local_date,
        side,
        {{ outcomes() }}
    from {{ ref('int_movements') }}
    where {{ being_built() }} and sched_utc is null
    group by all
),

parts as (
    select * from {{ ref('mart_airport_hour') }}
    union all by name
    select
        period,
        airport_id,
        local_date,
        {{ airport_counts() }}
    from untimed_sides
    group by all
)

select
    period,
    airport_id,
    local_date,
    count(hour_utc) as day_hours,
    {% for name in counts %}
        sum({{ name }}) as {{ name }},
    {% endfor %}
    {{ worst_category() }} as flight_category,
    round(sum(precip_mm), 3) as precip_mm,
    max(max_wind_mps) as max_wind_mps,
    sum((flight_category in ('IFR', 'LIFR'))::int) as ifr_hours,
    sum(thunder::int) as thunder_hours,
    sum(snow::int) as snow_hours
from parts
group by all
