{{ config(materialized='ephemeral') }}

with movements as (
    select legs.*
    from {{ ref('int_movements') }} as legs
    where
        {{ being_built() }}
        and legs.airport_id in (select seen.airport_id from {{ ref('fact_weather') }} as seen)
)

select
    movements.*,
    reports.flight_category
from movements
asof join {{ ref('fact_weather') }} as reports
    on movements.airport_id = reports.airport_id and movements.sched_utc >= reports.observed_utc
where
    epoch(movements.sched_utc) - epoch(reports.observed_utc) <= 90 * 60
    and reports.flight_category is not null
