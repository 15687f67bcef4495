select
    id as carrier_dot_id,
    arg_max(code, last_date) as code,
    arg_max(name, last_date) as name
from {{ source('lake', 'dimension_members') }}
where dimension = 'carrier'
group by id
