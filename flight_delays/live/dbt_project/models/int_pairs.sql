-- Walks through each aircraft's two lists of arrivals in order of time. That makes the most pairs
-- that can be made, which joining each arrival to its nearest does not.

with recursive detections as (
    select
        *,
        epoch(event_utc) as seconds,
        row_number() over visits as place,
        lead(epoch(event_utc)) over visits as next_seconds
    from {{ source('live', 'events') }}
    where event_type = 'arrival'
    window visits as (partition by airport, icao24 order by event_utc, id)
),

listings as (
    select
        *,
        epoch(reference_utc) as seconds,
        row_number() over visits as place,
        lead(epoch(reference_utc)) over visits as next_seconds
    from {{ source('live', 'reference_arrivals') }}
    window visits as (partition by airport, icao24 order by reference_utc)
),

-- A row is a step taken, and the place in each list that comes next.
walk as (
    select distinct
        airport,
        icao24,
        1 as detection,
        1 as listing,
        false as is_pair
    from detections
    union all
    select
        airport,
        icao24,
        detection + (step != 'pass listing')::int as detection,
        listing + (step != 'pass detection')::int as listing,
        step = 'pair' as is_pair
    from (
        select
            walk.*,
            case
                when l.seconds - d.seconds > {{ var('match_seconds') }} then 'pass detection'
                when d.seconds - l.seconds > {{ var('match_seconds') }} then 'pass listing'
                when abs(d.next_seconds - l.next_seconds) <= {{ var('match_seconds') }} then 'pair'
                -- Two compete for one partner, and the nearer gets it.
                when abs(d.next_seconds - l.seconds) < abs(d.seconds - l.seconds)
                    then 'pass detection'
                when abs(l.next_seconds - d.seconds) < abs(d.seconds - l.seconds)
                    then 'pass listing'
                else 'pair'
            end as step
        from walk
        inner join detections as d
            on walk.airport = d.airport and walk.icao24 = d.icao24 and walk.detection = d.place
        inner join listings as l
            on walk.airport = l.airport and walk.icao24 = l.icao24 and walk.listing = l.place
    ) as steps
)

select
    d.id as event_id,
    d.event_utc as detected_utc,
    l.reference_utc,
    coalesce(d.airport, l.airport) as airport,
    coalesce(d.icao24, l.icao24) as icao24,
    coalesce(d.callsign, l.callsign) as callsign
from detections as d
left join walk
    on
        d.airport = walk.airport and d.icao24 = walk.icao24
        and d.place = walk.detection - 1 and walk.is_pair
full join listings as l
    on walk.airport = l.airport and walk.icao24 = l.icao24 and walk.listing - 1 = l.place
