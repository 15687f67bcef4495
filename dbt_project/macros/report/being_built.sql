{# Leaves out the neighbouring months that gold's views also hold. #}
{% macro being_built() -%}
    period in (select months.period from {{ source('report', 'mart_months') }} as months)
{%- endmacro %}
