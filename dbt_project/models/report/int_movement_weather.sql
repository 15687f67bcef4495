{{ config(materialized='ephemeral') }}

with movements as (
    select *
    from {{ ref('int_movements') }}
    semi join {{ source('report', 'mart_months') }} using (period)
    semi join {{ ref('fact_weather') }} using (airport_id)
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
