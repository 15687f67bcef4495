select
    airport,
    hour_utc
from {{ ref('mart_live_airport_hour') }}
where
    greatest(weather_utc, wind_utc) > hour_utc
    or least(weather_utc, wind_utc) < hour_utc - to_minutes({{ var('max_weather_age_minutes') }})
