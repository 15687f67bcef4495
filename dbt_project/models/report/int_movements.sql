{{ config(materialized='ephemeral') }}

-- Each leg twice: as its origin sees it, and as its destination does.
{% for side, place, moment in [('departure', 'origin', 'dep'), ('arrival', 'dest', 'arr')] %}
    select
        period,
        flight_date,
        carrier_dot_id,
        '{{ side }}' as side,
        {{ place }}_airport_id as airport_id,
        sched_{{ moment }}_utc as sched_utc,
        {{ completed_delay(side) }} as delay,
        cancelled,
        diverted,
        dep_delay,
        dep_del15,
        arr_delay,
        arr_del15
    from {{ ref('fact_flight') }}
    {{ 'union all' if not loop.last }}
{% endfor %}
