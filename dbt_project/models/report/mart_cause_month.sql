select
    period,
    carrier_dot_id,
    origin_airport_id,
    dest_airport_id,
    cause,
    count(*) as occurrences,
    sum(delay_minutes) as delay_minutes
from {{ ref('fact_delay_attribution') }}
semi join {{ source('report', 'mart_months') }} using (period)
group by all
