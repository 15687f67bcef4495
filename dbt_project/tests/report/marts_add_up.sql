-- Each pair of totals must cancel out in every month.
{% set pairs = [
    ('mart_performance_month', 'sum(flights)', 'fact_flight', 'count(*)'),
    ('mart_hour_of_week', 'sum(flights)', 'fact_flight', 'count(sched_dep_hhmm)'),
    ('mart_cause_month', 'sum(delay_minutes)', 'fact_delay_attribution', 'sum(delay_minutes)'),
    ('mart_airport_day', 'sum(day_hours)', 'mart_airport_hour', 'count(*)'),
    ('mart_weather_delay', 'sum(flights)',
        'mart_weather_day', "sum(if(side = 'arrival', arrivals, departures))"),
] %}

with totals as (
    {% for mart, found, other, expected in pairs %}
        select
            period,
            '{{ mart }}' as mart,
            {{ found }} as total
        from {{ ref(mart) }}
        group by all
        union all
        select
            period,
            '{{ mart }}' as mart,
            -{{ expected }} as total
        from {{ ref(other) }}
        group by all
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    period,
    mart,
    abs(sum(total)) as rows_at_fault
from totals
where {{ being_built() }}
group by all
having sum(total) != 0
