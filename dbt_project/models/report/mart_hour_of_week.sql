with counted as (
    select
        period,
        carrier_dot_id,
        origin_airport_id,
        isodow(flight_date + sched_dep_hhmm // 2400) as weekday,
        sched_dep_hhmm // 100 % 24 as sched_dep_hour,
        {{ outcomes() }}
    from {{ ref('fact_flight') }}
    where {{ being_built() }} and sched_dep_hhmm is not null
    group by all
)

select
    *,
    {{ timed_flights() }}
from counted
