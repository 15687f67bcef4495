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
    {% for side, counts in airport_counts().items() %}
        union all by name
        select
            {% for name, outcome in counts.items() %}
                {{ outcome }}::bigint as {{ name }},
            {% endfor %}
            period,
            airport_id,
            local_date
        from untimed_sides
        where side = '{{ side }}'
    {% endfor %}
)

select
    period,
    airport_id,
    local_date,
    count(hour_utc) as day_hours,
    {% for counts in airport_counts().values() %}
        {% for name in counts %}
            coalesce(sum({{ name }}), 0) as {{ name }},
        {% endfor %}
    {% endfor %}
    sum(weather_reports) as weather_reports,
    {{ worst_category() }} as flight_category,
    round(sum(precip_mm), 3) as precip_mm,
    max(max_wind_mps) as max_wind_mps,
    sum((flight_category in ('IFR', 'LIFR'))::int) as ifr_hours,
    sum(thunder::int) as thunder_hours,
    sum(snow::int) as snow_hours
from parts
group by all
