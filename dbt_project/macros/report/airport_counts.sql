{# An airport's counts on each side, and the column of outcomes() that each one is. #}
{% macro airport_counts() %}
    {{ return({
        'departure': {
            'outbound_flights': 'flights',
            'outbound_cancelled': 'cancelled_flights',
            'departures': 'departures',
            'late_departures': 'late_departures',
            'dep_delay_minutes': 'dep_delay_minutes',
        },
        'arrival': {
            'inbound_flights': 'flights',
            'inbound_cancelled': 'cancelled_flights',
            'inbound_diverted': 'diverted_flights',
            'arrivals': 'arrivals',
            'late_arrivals': 'late_arrivals',
            'arr_delay_minutes': 'arr_delay_minutes',
        },
    }) }}
{% endmacro %}
