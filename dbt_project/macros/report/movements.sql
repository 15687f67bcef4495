{# Each leg as its origin sees it (departure), or as its destination does (arrival). #}
{% macro movements(side) -%}
    {%- set place, moment = ('origin', 'dep') if side == 'departure' else ('dest', 'arr') -%}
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
{%- endmacro %}
