with defined as (
    select *
    from (
        values
        ('A', 'Carrier'),
        ('B', 'Weather'),
        ('C', 'National Air System'),
        ('D', 'Security')
    ) as bts (cancellation_code, name)
),

seen as (
    select distinct code as cancellation_code
    from {{ source('lake', 'dimension_members') }}
    where dimension = 'cancellation_code'
)

select
    coalesce(defined.cancellation_code, seen.cancellation_code) as cancellation_code,
    coalesce(defined.name, 'Unknown') as name
from defined
full join seen on defined.cancellation_code = seen.cancellation_code
