with causes as (
    select
        period,
        flight_date,
        carrier_dot_id,
        flight_number,
        origin_airport_id,
        dest_airport_id,
        sched_dep_hhmm,
        sched_dep_utc,
        carrier_delay as carrier,
        weather_delay as weather,
        nas_delay as nas,
        security_delay as security,
        late_aircraft_delay as late_aircraft
    from {{ source('lake', 'silver_flights') }}
    where
        coalesce(
            carrier_delay, weather_delay, nas_delay, security_delay, late_aircraft_delay
        ) is not null
)

select *
from causes
unpivot (delay_minutes for cause in (carrier, weather, nas, security, late_aircraft))
where delay_minutes != 0
