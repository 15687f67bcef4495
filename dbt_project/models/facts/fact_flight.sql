-- Places are described in dim_airport, and causes are rows of fact_delay_attribution.
select
    * exclude (
        origin_city, origin_state, origin_time_zone,
        dest_city, dest_state, dest_time_zone,
        carrier_delay, weather_delay, nas_delay, security_delay, late_aircraft_delay,
        _source_sha256
    )
from {{ source('lake', 'silver_flights') }}
