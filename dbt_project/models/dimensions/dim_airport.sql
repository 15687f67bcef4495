-- Each attribute is the latest that is known, whatever order the months were loaded in.
select
    id as airport_id,
    arg_max(code, last_date) as code,
    arg_max(name, last_date) as name,
    arg_max(city, last_date) as city,
    arg_max(state, last_date) as state,
    arg_max(latitude, last_date) as latitude,
    arg_max(longitude, last_date) as longitude,
    arg_max(time_zone, last_date) as time_zone
from {{ source('lake', 'dimension_members') }}
where dimension = 'airport'
group by id
