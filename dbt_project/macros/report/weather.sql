{% macro worst_category() -%}
    arg_max(flight_category, list_position(['VFR', 'MVFR', 'IFR', 'LIFR'], flight_category))
{%- endmacro %}
