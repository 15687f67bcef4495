select
    period,
    carrier_dot_id,
    origin_airport_id,
    dest_airport_id,
    count(*) as flights,
    count(dep_del15) as departures,
    coalesce(sum(dep_del15), 0) as late_departures
from {{ ref('fact_flight') }}
group by all
