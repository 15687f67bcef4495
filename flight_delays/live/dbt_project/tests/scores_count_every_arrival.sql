-- Days whose counts differ from the sources', or whose scores lack both a value and a reason.

with detections as (
    select
        airport,
        event_utc::date as day_utc,
        count(distinct id) as arrivals
    from {{ source('live', 'events') }}
    where event_type = 'arrival'
    group by all
),

expected as (
    select
        coalesce(detections.airport, pulled.airport) as airport,
        coalesce(detections.day_utc, pulled.day_utc) as day_utc,
        coalesce(detections.arrivals, 0) as detected,
        coalesce(pulled.arrivals, 0) as reference
    from detections
    full join {{ source('run', 'reference_days') }} as pulled
        on detections.airport = pulled.airport and detections.day_utc = pulled.day_utc
)

select expected.*
from expected
inner join {{ source('run', 'scored_days') }} as scored on expected.day_utc = scored.day_utc
left join {{ ref('mart_detection_score') }} as score
    on expected.airport = score.airport and expected.day_utc = score.day_utc
where
    score.detected is distinct from expected.detected
    or score.reference is distinct from expected.reference
    or (score.precision is null) = (score.precision_withheld is null)
    or (score.recall is null) = (score.recall_withheld is null)
