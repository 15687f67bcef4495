{# An airport's counts, from rows of outcomes() that have a side. Without rows they are zero. #}
{% macro airport_counts() -%}
    {%- for name, side, outcome in [
        ('outbound_flights', 'departure', 'flights'),
        ('outbound_cancelled', 'departure', 'cancelled_flights'),
        ('departures', 'departure', 'departures'),
        ('late_departures', 'departure', 'late_departures'),
        ('dep_delay_minutes', 'departure', 'dep_delay_minutes'),
        ('inbound_flights', 'arrival', 'flights'),
        ('inbound_cancelled', 'arrival', 'cancelled_flights'),
        ('inbound_diverted', 'arrival', 'diverted_flights'),
        ('arrivals', 'arrival', 'arrivals'),
        ('late_arrivals', 'arrival', 'late_arrivals'),
        ('arr_delay_minutes', 'arrival', 'arr_delay_minutes'),
    ] %}
    sum(case when side = '{{ side }}' then {{ outcome }} else 0 end)::bigint as {{ name }}
    {{- ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
