{# A relationship over several columns, in which nulls match each other. #}
{% test composite_relationship(model, to, columns) %}

select
    child.*,
    1 as rows_at_fault
from {{ model }} as child
anti join {{ to }} as parent
    on
        {% for column in columns %}
            child.{{ column }} is not distinct from parent.{{ column }}
            {{ 'and' if not loop.last }}
        {% endfor %}

{% endtest %}
