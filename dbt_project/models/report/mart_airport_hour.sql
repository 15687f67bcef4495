-- Every US zone is a whole number of hours from UTC, so rows meet by the hour since 1970, and only
-- each zone's hours are converted to local time.
with airports as (
    select
        airport_id,
        coalesce(time_zone, 'UTC') as time_zone
    from {{ ref('dim_airport') }}
),

zones as (
    select distinct time_zone from airports
),

utc_hours as (
    select
        period,
        unnest(range(
            (period || '-01')::timestamptz - interval 1 day,
            (period || '-01')::timestamptz + interval 32 day,
            interval 1 hour
        )) as hour_utc
    from {{ source('report', 'mart_months') }}
),

zone_hours as (
    select
        utc_hours.period,
        utc_hours.hour_utc,
        zones.time_zone,
        epoch_ms(utc_hours.hour_utc) // 3600000 as hour_number,
        timezone(zones.time_zone, utc_hours.hour_utc) as local_time
    from utc_hours
    cross join zones
),

spine as (
    select
        zone_hours.*,
        airports.airport_id
    from zone_hours
    inner join airports on zone_hours.time_zone = airports.time_zone
    where strftime(zone_hours.local_time, '%Y-%m') = zone_hours.period
),

-- Each side is counted apart, so that DuckDB leaves out the outcomes that only the other needs.
{% for side in airport_counts() %}
    {{ side }}_hours as (
        select
            airport_id,
            epoch_ms(sched_utc) // 3600000 as hour_number,
            {{ outcomes() }}
        from ({{ movements(side) }}) as legs
        where
            sched_utc >= (select min(utc_hours.hour_utc) from utc_hours)
            and sched_utc < (select max(utc_hours.hour_utc) + interval 1 hour from utc_hours)
        group by all
    ),
{% endfor %}

traffic as (
    select
        {% for side, counts in airport_counts().items() %}
            {% for name, outcome in counts.items() %}
                coalesce({{ side }}_hours.{{ outcome }}, 0)::bigint as {{ name }},
            {% endfor %}
        {% endfor %}
        spine.period,
        spine.airport_id,
        spine.hour_utc,
        spine.hour_number,
        spine.local_time
    from spine
    {% for side in airport_counts() %}
        left join {{ side }}_hours
            on
                spine.airport_id = {{ side }}_hours.airport_id
                and spine.hour_number = {{ side }}_hours.hour_number
    {% endfor %}
),

-- An airport whose flights have ended can still receive the last of them in the next month.
in_use as (
    select
        period,
        id as airport_id
    from {{ source('lake', 'dimension_members') }}
    where dimension = 'airport'
    union distinct
    select
        period,
        airport_id
    from traffic
    where outbound_flights + inbound_flights > 0
),

weather as (
    select
        airport_id,
        epoch_ms(observed_utc) // 3600000 as hour_number,
        count(*) as weather_reports,
        {{ worst_category() }} as flight_category,
        round(sum(precip_mm), 3) as precip_mm,
        max(greatest(wind_speed_mps, wind_gust_mps)) as max_wind_mps,
        bool_or(thunder) as thunder,
        bool_or(snow) as snow
    from {{ ref('fact_weather') }}
    group by all
)

select
    traffic.*,
    weather.flight_category,
    weather.precip_mm,
    weather.max_wind_mps,
    weather.thunder,
    weather.snow,
    traffic.local_time::date as local_date,
    hour(traffic.local_time) as local_hour,
    coalesce(weather.weather_reports, 0) as weather_reports
from traffic
semi join in_use on traffic.period = in_use.period and traffic.airport_id = in_use.airport_id
left join weather
    on traffic.airport_id = weather.airport_id and traffic.hour_number = weather.hour_number
