select
    period,
    flight_date,
    carrier_dot_id,
    airport_id,
    side,
    flight_category,
    {{ outcomes() }}
from {{ ref('int_movement_weather') }}
group by all
