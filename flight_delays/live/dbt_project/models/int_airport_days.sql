-- How long each day was observed, and whether OpenSky's list for it can be believed.

with observed as (
    select
        airport,
        day_utc,
        count_if(is_observed)::int as observed_hours
    from {{ ref('int_airport_hours') }}
    group by all
),

detections as (
    select
        airport,
        event_utc::date as day_utc,
        count(*) as arrivals
    from {{ source('live', 'events') }}
    where event_type = 'arrival'
    group by all
),

counted as (
    select
        observed.*,
        pulled.arrivals as listed,
        pulled.recent_most,
        coalesce(detections.arrivals, 0) as detected,
        observed.observed_hours >= {{ var('min_observed_hours') }} as is_observed
    from observed
    left join
        detections
        on observed.airport = detections.airport and observed.day_utc = detections.day_utc
    left join {{ source('run', 'reference_days') }} as pulled
        on observed.airport = pulled.airport and observed.day_utc = pulled.day_utc
),

expectations as (
    select
        *,
        case
            when recent_most is null then detected
            -- A day can really be quiet, as in a blizzard. Then the detector saw few too.
            when is_observed then least(recent_most, detected)
            else recent_most
        end as expected
    from counted
)

select
    airport,
    day_utc,
    observed_hours,
    is_observed,
    case
        when listed is null then 'not pulled'
        when listed = 0 then 'empty'
        -- The second test is for a batch that has been thin for a week.
        when listed < expected / 2 or listed < detected / 10 then 'thin'
        else 'landed'
    end as reference_status
from expectations
