with counted as (
    select
        period,
        carrier_dot_id,
        origin_airport_id,
        dest_airport_id,
        {{ outcomes() }}
    from {{ ref('fact_flight') }}
    where {{ being_built() }}
    group by all
)

select
    *,
    {{ timed_flights() }}
from counted
