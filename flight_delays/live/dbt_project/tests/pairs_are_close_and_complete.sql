-- Pairs that are too far apart, and lone arrivals that should have made a pair.

select
    detection.event_id,
    listing.reference_utc
from {{ ref('mart_arrival_match') }} as detection
inner join {{ ref('mart_arrival_match') }} as listing
    on detection.airport = listing.airport and detection.icao24 = listing.icao24
where
    if(
        abs(epoch(detection.detected_utc - listing.reference_utc)) <= {{ var('match_seconds') }},
        detection.reference_utc is null and listing.event_id is null,
        detection.event_id = listing.event_id and listing.reference_utc is not null
    )
