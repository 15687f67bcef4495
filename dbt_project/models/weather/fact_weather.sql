{{ config(materialized='view') }}

-- The FAA draws its categories in feet and statute miles, and the limits are inclusive.
with reports as (
    select
        * exclude (implausible, _source_sha256),
        round(ceiling_m / 0.3048) as ceiling_ft,
        round(visibility_m / 1609.344, 2) as visibility_mi,
        -- Snow that is only blown about, and fog that is shallow or elsewhere.
        regexp_replace(weather_codes, '(BL|DR)SN|(MI|VC)FG', '', 'g') as codes
    from {{ source('weather', 'silver_weather') }}
)

select
    * exclude (ceiling_ft, visibility_mi, codes),
    case
        when ceiling_ft < 500 or visibility_mi < 1 then 'LIFR'
        when ceiling_ft < 1000 or visibility_mi < 3 then 'IFR'
        when ceiling_ft <= 3000 or visibility_mi <= 5 then 'MVFR'
        when coalesce(ceiling_ft, visibility_mi) is not null then 'VFR'
    end as flight_category,
    contains(codes, 'TS') as thunder,
    regexp_matches(codes, 'SN|SG') as snow,
    contains(codes, 'FG') as fog
from reports
