{# Replaces dbt's own test, whose failures would not say which month they are in. #}
{% test relationships(model, column_name, to, field) %}

with used as (
    select
        period,
        {{ column_name }},
        count(*) as rows_at_fault
    from {{ model }}
    where {{ column_name }} is not null
    group by all
)

select used.*
from used
anti join {{ to }} as parent on used.{{ column_name }} = parent.{{ field }}

{% endtest %}
