{# Rows that repeat the grain or leave part of it null. Name `period` first in a monthly model:
   it tells the pipeline which month to hold back. #}
{% test grain(model, columns, nullable=[]) %}

select
    {{ columns | join(', ') }},
    count(*) as rows_at_fault
from {{ model }}
group by all
having
    count(*) > 1
    {% for column in columns if column not in nullable %}
        or {{ column }} is null
    {% endfor %}

{% endtest %}
