{# The numerators and denominators of every rate, over rows with fact_flight's columns. #}
{% macro outcomes() -%}
    count(*) as flights,
    count(cancelled) as cancel_known_flights,
    count(case when cancelled then 1 end) as cancelled_flights,
    count(diverted) as divert_known_flights,
    count(case when diverted then 1 end) as diverted_flights,
    count({{ completed_delay('arrival') }}) as arrivals,
    count(case when arr_del15 = 1 then {{ completed_delay('arrival') }} end) as late_arrivals,
    coalesce(sum({{ completed_delay('arrival') }}), 0) as arr_delay_minutes,
    coalesce(sum(greatest({{ completed_delay('arrival') }}, 0)), 0) as arr_behind_minutes,
    count({{ completed_delay('departure') }}) as departures,
    coalesce(sum(dep_del15), 0) as late_departures,
    coalesce(sum({{ completed_delay('departure') }}), 0) as dep_delay_minutes
{%- endmacro %}

{# A cancelled flight can have a delay, from leaving the gate and returning. It does not count. #}
{% macro completed_delay(side) -%}
    {%- if side == 'arrival' -%}
        case when arr_del15 is not null and diverted is not true then arr_delay end
    {%- else -%}
        case when dep_del15 is not null then dep_delay end
    {%- endif -%}
{%- endmacro %}

{# Over rows of outcomes(). A month with no such delays at all is unknown, not 0% on time. #}
{% macro timed_flights() -%}
    if(sum(arrivals) over (partition by period) > 0, flights, 0) as arr_known_flights,
    if(sum(departures) over (partition by period) > 0, flights, 0) as dep_known_flights
{%- endmacro %}
