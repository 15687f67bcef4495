-- Days whose counts differ from the sources', or whose scores lack both a value and a reason.

with detections as (
    select
        airport,
        event_utc::date as day,
        count(distinct id) as arrivals
    from {{ source('live', 'events') }}
    where event_type = 'arrival'
    group by all
),

expected as (
    select
        coalesce(detections.airport, pulled.airport) as airport,
        coalesce(detections.day, pulled.day) as day,
        coalesce(detections.arrivals, 0) as detected,
        coalesce(pulled.arrivals, 0) as reference
    from detections
    full join {{ source('run', 'reference_days') }} as pulled
        on detections.airport = pulled.airport and detections.day = pulled.day
)

select expected.*
from expected
inner join {{ source('run', 'scored_days') }} as scored on expected.day = scored.day
left join {{ ref('mart_detection_score') }} as score
    on expected.airport = score.airport and expected.day = score.day
where
    score.detected is distinct from expected.detected
    or score.reference is distinct from expected.reference
    or (score.precision is null) = (score.precision_withheld is null)
    or (score.recall is null) = (score.recall_withheld is null)
