select
    period,
    carrier_dot_id,
    airport_id,
    side,
    flight_category,
    delay,
    count(*) as flights
from {{ ref('int_movement_weather') }}
where delay is not null
group by all
