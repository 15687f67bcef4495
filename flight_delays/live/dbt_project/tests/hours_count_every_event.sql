-- Days whose hours do not add up to their events.

with expected as (
    select
        e.airport,
        scored.day_utc,
        count(distinct e.id) as events
    from {{ source('live', 'events') }} as e
    inner join {{ source('run', 'scored_days') }} as scored
        on
            e.event_utc::date = scored.day_utc
            and date_trunc('hour', e.event_utc) <= scored.copied_utc
    group by all
)

select expected.*
from expected
left join {{ ref('mart_live_airport_hour') }} as hours
    on expected.airport = hours.airport and expected.day_utc = hours.day_utc
group by all
having sum(hours.arrivals + hours.go_arounds + hours.holds) is distinct from expected.events
