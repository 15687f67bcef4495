select
    period,
    carrier_dot_id,
    origin_airport_id,
    dest_airport_id,
    {{ outcomes() }}
from {{ ref('fact_flight') }}
semi join {{ source('report', 'mart_months') }} using (period)
group by all
