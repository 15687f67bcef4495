-- Each half of a pair counts on its own day, so a pair across midnight adds to both.

with detections as (
    select
        airport,
        day_utc,
        count(*) as detected,
        count_if(outcome = 'matched') as confirmed,
        count_if(outcome = 'undecided') as undecided
    from {{ ref('int_outcomes') }}
    where event_id is not null
    group by all
),

listings as (
    select
        hours.airport,
        hours.day_utc,
        count(*) as reference,
        count(outcomes.event_id) as found,
        avg((outcomes.event_id is not null)::int) filter (where hours.is_observed) as while_observed
    from {{ ref('int_outcomes') }} as outcomes
    inner join {{ ref('int_airport_hours') }} as hours
        on
            outcomes.airport = hours.airport
            and date_trunc('hour', outcomes.reference_utc) = hours.hour_utc
    group by all
),

counted as (
    select
        judged.*,
        listings.while_observed,
        coalesce(detections.detected, 0)::int as detected,
        coalesce(detections.confirmed, 0)::int as confirmed,
        coalesce(detections.undecided, 0)::int as undecided,
        coalesce(listings.reference, 0) as reference,
        coalesce(listings.found, 0) as found,
        case judged.reference_status
            when 'not pulled' then 'OpenSky''s list has not been pulled'
            when 'empty' then 'OpenSky''s list is still empty'
            when 'thin' then 'OpenSky''s list is too short to be complete'
        end as not_landed
    from {{ ref('int_airport_days') }} as judged
    inner join {{ source('run', 'scored_days') }} as scored on judged.day_utc = scored.day_utc
    left join
        detections
        on judged.airport = detections.airport and judged.day_utc = detections.day_utc
    left join listings on judged.airport = listings.airport and judged.day_utc = listings.day_utc
),

explained as (
    select
        *,
        case
            when not_landed is not null then not_landed
            when detected = undecided then 'There is no detected arrival to judge'
        end as precision_withheld,
        case
            when not_landed is not null then not_landed
            when not is_observed then format('Only {} of 24 hours were observed', observed_hours)
        end as recall_withheld
    from counted
)

select
    * exclude (is_observed, while_observed, not_landed),
    if(precision_withheld is null, confirmed / (detected - undecided), null)
        as precision, -- noqa: RF04
    if(recall_withheld is null, found / reference, null) as recall,
    if(recall_withheld is null, while_observed, null) as recall_while_observed
from explained
