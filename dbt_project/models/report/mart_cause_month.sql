select
    period,
    carrier_dot_id,
    origin_airport_id,
    dest_airport_id,
    cause,
    count(*) as occurrences,
    sum(delay_minutes) as delay_minutes
from {{ ref('fact_delay_attribution') }}
where {{ being_built() }}
group by all
